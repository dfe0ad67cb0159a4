#include "delegates/xnnpack/shared_weights.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/cache_file.h"
#include "core/error.h"
#include "core/guard.h"

namespace allot::xnnpack {
namespace {

SharedWeights& Of(void* context) { return *static_cast<SharedWeights*>(context); }

// Of a sample, so that the first session pays next to nothing. Whatever it finds is compared in full.
std::string KeyOf(std::span<const std::byte> packed) {
  constexpr size_t kSample = 1024;
  const size_t length = std::min(kSample, packed.size());
  return fmt::format("xnnpack{}{}{}", packed.size(), Fingerprint(packed.first(length)),
                     Fingerprint(packed.subspan((packed.size() - length) / 2, length)));
}

}  // namespace

SharedWeights::SharedWeights(const WeightCache* cache)
    : cache_(cache),
      provider_{
          .context = this,
          .look_up = [](void*, const xnn_weights_cache_look_up_key*) { return size_t{SIZE_MAX}; },
          .reserve_space = [](void* self, size_t size) { return Of(self).Reserve(size); },
          .look_up_or_insert = [](void* self, const xnn_weights_cache_look_up_key*, void*,
                                  size_t size) { return Of(self).Share(size); },
          .is_finalized = [](void*) { return true; },
          .offset_to_addr = [](void* self, size_t index) -> void* {
            return const_cast<std::byte*>(Of(self).layers_[index].data());
          },
          .delete_cache = [](void*) { return xnn_status_success; },
      } {}

void* SharedWeights::Reserve(size_t size) noexcept {
  const Result<void*> room = Guarded([&]() -> Result<void*> {
    ALLOT_ASSIGN(Buffer buffer, Buffer::Allocate(size));
    void* start = buffer.data();
    layers_.emplace_back(std::move(buffer));
    return start;
  });
  return room.ok() ? *room : nullptr;
}

size_t SharedWeights::Share(size_t size) noexcept {
  constexpr size_t kWorthSharing = 4 << 10;
  Bytes& packed = layers_.back();
  if (cache_ && size >= kWorthSharing) {
    const Result<Bytes> found = Guarded(
        [&] { return cache_->Get(KeyOf(packed.span().first(size)), packed.size(), [&] { return Result(packed); }); });
    if (found.ok() && (found->data() == packed.data() || std::memcmp(found->data(), packed.data(), size) == 0))
      packed = *found;
  }
  return layers_.size() - 1;
}

}  // namespace allot::xnnpack
