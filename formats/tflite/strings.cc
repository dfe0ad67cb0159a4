#include "formats/tflite/strings.h"

#include <cstring>
#include <string_view>

#include "core/error.h"

namespace allot::tflite {

Result<Bytes> ReadStrings(const Bytes& stored, int64_t count) {
  const auto field = [&](int64_t index) {
    uint32_t value;
    std::memcpy(&value, stored.data() + index * sizeof(value), sizeof(value));
    return value;
  };
  ALLOT_VALIDATE(
      count == 0 || (std::cmp_greater_equal(stored.size() / sizeof(uint32_t), count + 2) && field(0) == count),
      "its buffer of {} bytes does not hold {} strings", stored.size(), count);

  const auto owner = std::make_shared<std::pair<Bytes, Buffer>>(stored, Buffer());
  ALLOT_ASSIGN(owner->second, Buffer::Allocate(count * sizeof(std::string_view)));
  const std::span<std::string_view> views = owner->second.as<std::string_view>();
  for (int64_t i = 0; i < count; ++i) {
    const uint32_t begin = field(i + 1);
    const uint32_t end = field(i + 2);
    ALLOT_VALIDATE(begin <= end && end <= stored.size(), "string {} lies outside its buffer", i);
    views[i] = {reinterpret_cast<const char*>(stored.data()) + begin, end - begin};
  }
  return Bytes(owner, {owner->second.data(), owner->second.size()});
}

}  // namespace allot::tflite
