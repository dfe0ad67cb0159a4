#pragma once

#include <functional>
#include <string>

#include "core/bytes.h"

namespace allot {

// Where packed weights are found again. Several threads may use it at once.
class WeightCache {
 public:
  virtual ~WeightCache() = default;

  // The `size` bytes that `pack` gave for this key before, or gives now. A key is made of letters and digits.
  virtual Result<Bytes> Get(const std::string& key, size_t size, const std::function<Result<Bytes>()>& pack) const = 0;
};

}  // namespace allot
