#pragma once

#include <optional>
#include <string>

#include "core/bytes.h"

namespace allot::kernels::simd {

// Where packed weights outlive a session. Several threads may use it at once, and whatever goes wrong is only a miss.
class WeightCache {
 public:
  virtual ~WeightCache() = default;

  // A key is made of letters and digits. What is found is aligned to kAlignment, and has a readable tail.
  virtual std::optional<Bytes> Find(const std::string& key) const = 0;
  virtual void Keep(const std::string& key, const Bytes& weights) const = 0;
};

}  // namespace allot::kernels::simd
