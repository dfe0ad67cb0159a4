#include "engine/packed_weights.h"

#include "core/cache_file.h"
#include "core/error.h"
#include "engine/system.h"
#include "formats/file.h"

namespace allot {

class PackedWeights::Cache final : public WeightCache {
 public:
  Cache(PackedWeights& shared, std::string folder) : shared_(shared), folder_(std::move(folder)) {}

  Result<Bytes> Get(const std::string& key, size_t size, const std::function<Result<Bytes>()>& pack) const override {
    std::shared_ptr<const Bytes> weights = Share(key, nullptr);
    if (!weights || weights->size() != size) {
      ALLOT_ASSIGN(Bytes made,
                   folder_.empty() ? pack() : ThroughFile(fmt::format("{}/{}.weights", folder_, key), size, pack));
      weights = Share(key, std::make_shared<const Bytes>(std::move(made)));
    }
    return Bytes(weights, weights->span());
  }

 private:
  // Those in use under this key. If there are none of their size, `offered` become them.
  std::shared_ptr<const Bytes> Share(const std::string& key, std::shared_ptr<const Bytes> offered) const {
    const std::scoped_lock lock(shared_.mutex_);
    std::weak_ptr<const Bytes>& entry = shared_.in_use_[key];
    std::shared_ptr<const Bytes> found = entry.lock();
    if (offered && (!found || found->size() != offered->size())) entry = found = std::move(offered);
    return found;
  }

  static Result<Bytes> ThroughFile(const std::string& path, size_t size, const std::function<Result<Bytes>()>& pack) {
    constexpr std::string_view kFormat = "allot-weights 1";
    if (const Result<Bytes> file = MapFile(path); file.ok()) {
      const auto value = CachedValue(path, kFormat, file->span());
      if (value && value->size() == size) return file->Share(*value);
    }
    ALLOT_ASSIGN(Bytes packed, pack());
    WriteCacheFile(path, kFormat, packed.span());
    return packed;
  }

  PackedWeights& shared_;
  std::string folder_;
};

std::shared_ptr<const WeightCache> PackedWeights::CacheWith(std::string folder) {
  return std::make_shared<Cache>(*this, std::move(folder));
}

std::shared_ptr<PackedWeights> MakePackedWeights() { return std::make_shared<PackedWeights>(); }

}  // namespace allot
