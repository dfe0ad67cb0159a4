#include "core/tensor.h"

#include <algorithm>
#include <limits>

#include "core/encodings.h"
#include "core/error.h"
#include "core/text.h"

namespace allot {

TensorInfo Tensor::AsInFile() const {
  TensorInfo info = *this;
  if (file_axes.size() != shape.size()) return info;
  for (size_t axis = 0; axis < shape.size(); ++axis) info.shape[file_axes[axis]] = shape[axis];
  if (quantization.per_axis()) info.quantization.axis = static_cast<int>(file_axes[quantization.axis]);
  return info;
}

Result<Bytes> Tensor::Values() const { return Decode(*constant); }

std::vector<int64_t> Tensor::Integers() const {
  using Limits = std::numeric_limits<int32_t>;
  if (type == DataType::kInt32) {
    const auto values = constant->stored.as<int32_t>();
    return {values.begin(), values.end()};
  }
  std::vector<int64_t> values;
  for (const int64_t value : constant->stored.as<int64_t>()) {
    values.push_back(std::clamp<int64_t>(value, Limits::min(), Limits::max()));
  }
  return values;
}

Status CheckShape(const Shape& shape, DataType type) {
  ALLOT_REQUIRE(shape.size() <= kMaxRank, kUnsupported, "its rank is {}, above the limit of {}", shape.size(),
                kMaxRank);
  // Empty dimensions are left out, so that no partial product overflows later either.
  double bytes = static_cast<double>(std::max<size_t>(ElementSize(type), 1));
  for (const int64_t size : shape) {
    ALLOT_VALIDATE(size >= 0, "its shape {} has a negative dimension", ToString(shape));
    bytes *= static_cast<double>(std::max<int64_t>(size, 1));
  }
  ALLOT_REQUIRE(bytes <= kMaxTensorBytes, kOutOfMemory, "{} {} takes {}, above the limit of {} for one tensor",
                ToString(shape), Name(type), FormatBytes(bytes), FormatBytes(kMaxTensorBytes));
  return {};
}

Shape Strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace allot
