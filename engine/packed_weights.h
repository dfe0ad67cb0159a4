#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/weight_cache.h"

namespace allot {

// What a model's sessions have packed, for as long as one of them uses it.
class PackedWeights {
 public:
  // A cache that looks here first, and then in `folder` unless that is empty. It must not outlive this.
  std::shared_ptr<const WeightCache> CacheWith(std::string folder);

 private:
  class Cache;

  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const Bytes>> in_use_;
};

}  // namespace allot
