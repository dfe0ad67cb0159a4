#include <fmt/core.h>

#include "analysis/inputs/reals.h"
#include "analysis/inputs/sources.h"
#include "core/quantization.h"

namespace allot {
namespace {

// Unlike the standard library's distributions, it gives the same numbers everywhere.
class SplitMix64 {
 public:
  explicit SplitMix64(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

 private:
  uint64_t state_;
};

// The values first, first + step, and so on.
struct Choices {
  double first;
  double step;
  uint64_t count;
  std::string_view description;
};

Choices ChoicesFor(const TensorInfo& input) {
  if (IsQuantized(input)) {
    const auto [min, max] = CodeRange(input.type);
    return {static_cast<double>(min), 1, static_cast<uint64_t>(max - min + 1), "any code"};
  }
  // Without negative values, logarithms and roots stay finite.
  if (IsFloat(input.type)) return {0, 0x1p-24, 1 << 24, "from 0 to 1"};
  // Plain integers are often indices.
  return {0, 1, 2, "0 or 1"};
}

}  // namespace

LoadedInput FromRandom(const TensorInfo& input, uint64_t seed, size_t input_index) {
  TensorInfo stored = SplitComplex(input);
  const Choices choices = ChoicesFor(stored);
  stored.quantization = {};

  Array array = ArrayFor(input, input.shape);
  const RealWriter writer({stored, array.bytes.data()});
  SplitMix64 random(SplitMix64(seed).Next() + input_index);
  for (int64_t i = 0, count = stored.element_count(); i < count; ++i) {
    writer.Set(i, choices.first + choices.step * static_cast<double>(random.Next() % choices.count));
  }
  return {.array = std::move(array),
          .description = fmt::format("no file given, so random data ({}, seed {})", choices.description, seed),
          .random = true};
}

}  // namespace allot
