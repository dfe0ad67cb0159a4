#pragma once

#include <xnnpack.h>

#include <memory>
#include <vector>

#include "core/weight_cache.h"

namespace allot::xnnpack {

// Holds the packed weights of one runtime. XNNPACK's own keys are the addresses of the unpacked ones, which say nothing
// of scales and are reused once decoded weights are freed. So each layer is packed, and then dropped if another runtime
// has the same bytes.
class SharedWeights {
 public:
  // `cache` may be null, and is used only while the runtime is created.
  explicit SharedWeights(const WeightCache* cache);
  SharedWeights(const SharedWeights&) = delete;
  SharedWeights& operator=(const SharedWeights&) = delete;

  xnn_weights_cache_t provider() { return &provider_; }

 private:
  void* Reserve(size_t size) noexcept;
  size_t Share(size_t size) noexcept;

  const WeightCache* cache_;
  xnn_weights_cache_provider provider_;
  std::vector<Bytes> layers_;  // XNNPACK knows each by its index.
};

}  // namespace allot::xnnpack
