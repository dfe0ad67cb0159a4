#pragma once

#include <cstdint>

struct pthreadpool;

namespace allot {

// Shares loops among the threads of a session. This base class has only the caller's.
class ParallelFor {
 public:
  virtual ~ParallelFor() = default;

  // Calls body(begin, end) on ranges that together cover [0, count) once. `cost` is the rough number of operations
  // for one index; it keeps small loops on one thread.
  template <typename Body>
  void operator()(int64_t count, int64_t cost, const Body& body) {
    if (count == 0) return;
    Run(count, cost, &body,
        [](const void* context, int64_t begin, int64_t end) { (*static_cast<const Body*>(context))(begin, end); });
  }

  // Calls body(thread, index) for each index below `count`, which should be several times size(). Each thread takes
  // its own run of them in order, and then helps the others from their far ends.
  template <typename Body>
  void Share(int64_t count, const Body& body) {
    RunShared(count, &body, [](const void* context, int64_t thread, int64_t index) {
      (*static_cast<const Body*>(context))(thread, index);
    });
  }

  // How many threads there are, the caller's included.
  virtual int size() const { return 1; }
  // The pool behind this, for XNNPACK to share. Null with one thread.
  virtual pthreadpool* pool() const { return nullptr; }
  // Whoever runs work on pool() says so first, since its workers have to be sent back to sleep.
  virtual void NoteUseOfPool() {}

 protected:
  using Task = void (*)(const void* context, int64_t, int64_t);
  virtual void Run(int64_t count, int64_t /*cost*/, const void* context, Task task) { task(context, 0, count); }
  virtual void RunShared(int64_t count, const void* context, Task task) {
    for (int64_t index = 0; index < count; ++index) task(context, 0, index);
  }
};

}  // namespace allot
