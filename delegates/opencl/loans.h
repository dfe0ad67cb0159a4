// How an app's buffers reach a segment, past an engine that knows tensors only by their place in host memory.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

namespace allot::opencl {

// A buffer that stands in for a tensor during one run.
struct Loan {
  std::span<const std::byte> tensor;
  cl_mem buffer;
  bool taken = false;
};

class Loans {
 public:
  void Offer(std::span<Loan> loans) {
    const std::scoped_lock lock(mutex_);
    for (Loan& loan : loans) offered_.push_back(&loan);
  }

  void Withdraw(std::span<const Loan> loans) {
    const std::scoped_lock lock(mutex_);
    for (const Loan& loan : loans) std::erase(offered_, &loan);
  }

  // Null if none is offered.
  cl_mem Take(std::span<const std::byte> tensor) {
    const std::scoped_lock lock(mutex_);
    const auto loan = std::ranges::find_if(offered_, [&](const Loan* offer) {
      return offer->tensor.data() == tensor.data() && offer->tensor.size() == tensor.size();
    });
    if (loan == offered_.end()) return nullptr;
    (*loan)->taken = true;
    return (*loan)->buffer;
  }

 private:
  std::mutex mutex_;
  std::vector<Loan*> offered_;
};

}  // namespace allot::opencl
