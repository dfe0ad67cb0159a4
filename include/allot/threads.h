#pragma once

#include <memory>

#include "allot/status.h"

namespace allot {

// Worker threads for several sessions, in place of each one's own. Copies are the same threads, which end with the last
// copy or session. Sessions that run at once take turns with them, operator by operator.
class SharedThreads {
 public:
  // `count` includes the thread that calls Session::Run, so 1 starts none.
  static Result<SharedThreads> Start(int count);

  int count() const { return count_; }

 private:
  friend class ThreadPool;
  SharedThreads() = default;

  int count_ = 1;
  std::shared_ptr<void> pool_;
};

}  // namespace allot
