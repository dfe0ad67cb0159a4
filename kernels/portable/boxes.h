// What the suppression kernels share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>

namespace allot::kernels {

struct Box {
  float y1, x1, y2, x2;

  Box Upright() const { return {std::min(y1, y2), std::min(x1, x2), std::max(y1, y2), std::max(x1, x2)}; }
  float area() const { return y2 > y1 && x2 > x1 ? (y2 - y1) * (x2 - x1) : 0; }
};

// Intersection over union, or 0 if either box has no area.
inline float Overlap(const Box& a, const Box& b) {
  if (a.area() <= 0 || b.area() <= 0) return 0;
  const float common =
      Box{std::max(a.y1, b.y1), std::max(a.x1, b.x1), std::min(a.y2, b.y2), std::min(a.x2, b.x2)}.area();
  return common / (a.area() + b.area() - common);
}

struct Candidate {
  float score;    // Never NaN.
  int32_t group;  // A class, where boxes of different classes do not compete; otherwise 0.
  int32_t row;
  int32_t compared = 0;  // With this many of the accepted boxes, in soft suppression.

  // Whether it ranks below `other`. A tie goes to the lower group, then to the lower row.
  bool operator<(const Candidate& other) const {
    return std::tie(score, other.group, other.row) < std::tie(other.score, group, row);
  }
};

// Yields candidates best first. A heap orders only as many as suppression comes to ask for.
class CandidateQueue {
 public:
  explicit CandidateQueue(std::span<Candidate> storage) : storage_(storage) {}

  bool empty() const { return size_ == 0; }
  void Push(const Candidate& candidate) {
    storage_[size_++] = candidate;
    std::push_heap(storage_.data(), storage_.data() + size_);
  }
  Candidate Pop() {
    std::pop_heap(storage_.data(), storage_.data() + size_);
    return storage_[--size_];
  }

 private:
  std::span<Candidate> storage_;
  size_t size_ = 0;
};

}  // namespace allot::kernels
