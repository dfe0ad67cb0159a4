#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/inputs/reals.h"
#include "analysis/inputs/sources.h"
#include "core/error.h"
#include "core/text.h"

namespace allot {
namespace {

// `shape`, with a batch axis if it lacks one, when the input takes that.
std::optional<Shape> Accepted(Shape shape, const TensorInfo& input) {
  if (shape.size() + 1 == input.shape.size()) shape.insert(shape.begin(), 1);
  if (shape.size() != input.shape.size()) return std::nullopt;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (shape[axis] != input.shape[axis] && !IsOpen(input, axis)) return std::nullopt;
  }
  return shape;
}

std::string LayoutHint(const Shape& shape, const TensorInfo& input) {
  if (input.rank() != 4 || shape.size() < 3) return "";
  const auto fits_rotated = [&](int steps) {
    Shape rotated = shape;
    std::rotate(rotated.end() - 3, rotated.end() - 3 + steps, rotated.end());
    return Accepted(rotated, input).has_value();
  };
  const bool batched = shape.size() == 4;
  if (fits_rotated(1)) {
    return fmt::format("; the array looks like NCHW and the model wants NHWC, so save array.transpose({})",
                       batched ? "0, 2, 3, 1" : "1, 2, 0");
  }
  if (fits_rotated(2)) {
    return fmt::format("; the array looks like NHWC and the model wants NCHW, so save array.transpose({})",
                       batched ? "0, 3, 1, 2" : "2, 0, 1");
  }
  return "";
}

// Returns how many values lay outside the range of the codes.
Result<int64_t> Quantize(TensorView from, MutableTensorView to) {
  const RealReader source(from);
  const RealReader stored(to);
  const RealWriter writer(to);
  const float step = std::ranges::max(to.info().quantization.scales);
  int64_t clamped = 0;
  for (int64_t i = 0; i < source.size(); ++i) {
    ALLOT_REQUIRE(!std::isnan(source[i]), kInvalidInput, "element {} is NaN, which cannot be quantized", i);
    writer.Set(i, source[i]);
    // Rounding moves a value by half a step at most.
    if (std::fabs(stored[i] - source[i]) > 0.51 * step) ++clamped;
  }
  return clamped;
}

// A float may be rounded to another float. Every other value must survive unchanged.
Status Cast(TensorView from, MutableTensorView to) {
  constexpr double kFirstInexactInteger = 0x1p53;
  const bool from_float = IsFloat(from.info().type);
  const bool may_round = from_float && IsFloat(to.info().type);
  const RealReader source(from);
  const RealReader stored(to);
  const RealWriter writer(to);
  for (int64_t i = 0; i < source.size(); ++i) {
    const double value = source[i];
    writer.Set(i, value);
    ALLOT_REQUIRE(may_round || !std::isfinite(value) || std::fabs(value) < kFirstInexactInteger, kInvalidInput,
                  "element {} is too large to convert exactly; save the array as {}", i, Name(to.info().type));
    ALLOT_REQUIRE(may_round ? std::isinf(stored[i]) == std::isinf(value) : stored[i] == value, kInvalidInput,
                  "element {} is {}, which the input's type, {}, cannot hold", i, value, Name(to.info().type));
  }
  return {};
}

// Fills `to` from an array of another type, and says how.
Result<std::string> Convert(const Array& from, Array& to) {
  const TensorInfo source = SplitComplex(from.info);
  TensorInfo target = SplitComplex(to.info);
  ALLOT_REQUIRE(IsReal(source.type) && IsReal(target.type) && IsReal(from.info.type) == IsReal(to.info.type),
                kInvalidInput, "the array is {}, which cannot be converted to the input's {}", Name(from.info.type),
                Name(to.info.type));

  if (IsQuantized(target) && IsFloat(source.type)) {
    ALLOT_ASSIGN(const int64_t clamped, Quantize(from.view(), {target, to.bytes.data()}));
    return fmt::format("quantized to {}{}", Name(target.type),
                       clamped > 0 ? fmt::format(" with {} clamped", Counted(clamped, "value")) : "");
  }
  target.quantization = {};  // Integers are codes already.
  ALLOT_TRY(Cast({source, from.bytes.data()}, {target, to.bytes.data()}));
  return fmt::format("converted to {}{}", Name(to.info.type), IsQuantized(to.info) ? " and taken as codes" : "");
}

}  // namespace

Result<LoadedInput> FromArray(Array array, const TensorInfo& input) {
  const Shape& given = array.info.shape;
  const std::optional<Shape> shape = Accepted(given, input);
  ALLOT_REQUIRE(shape, kInvalidInput, "the array's shape is {}, but the model expects {}{}", ToString(given),
                AcceptedShape(input), LayoutHint(given, input));

  std::vector<std::string> steps = {ToString(array.info)};
  if (shape->size() != given.size()) steps.emplace_back("batch axis added");
  if (*shape != input.shape) steps.push_back("input resized from " + ToString(input.shape));

  Array fitted{.info = input};
  fitted.info.shape = *shape;
  if (array.info.type == input.type) {
    fitted.bytes = std::move(array.bytes);
    fitted.strings = std::move(array.strings);
  } else {
    fitted.bytes.resize(fitted.info.byte_size());
    ALLOT_ASSIGN(steps.emplace_back(), Convert(array, fitted));
  }
  return LoadedInput{.array = std::move(fitted), .description = Join(steps)};
}

}  // namespace allot
