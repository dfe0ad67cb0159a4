#include "core/ops/checks.h"

#include <algorithm>

#include "core/text.h"

namespace allot::ops {
namespace {

Status CheckLike(const Tensor& tensor, std::string_view kind, int position, DataType type) {
  if (tensor.type == type && !tensor.quantization.per_axis()) return {};
  const std::string what = fmt::format("{} {}", kind, position);
  ALLOT_TRY(CheckType(tensor, what, {type}));
  return CheckPerTensor(tensor, what);
}

}  // namespace

Status CheckRank(const Tensor& tensor, std::string_view what, int rank) {
  ALLOT_VALIDATE(tensor.rank() == rank, "{} must have rank {}, but its shape is {}", what, rank,
                 ToString(tensor.shape));
  return {};
}

Status CheckMinRank(const Tensor& tensor, std::string_view what, int rank) {
  ALLOT_VALIDATE(tensor.rank() >= rank, "{} must have rank {} or more, but its shape is {}", what, rank,
                 ToString(tensor.shape));
  return {};
}

Status CheckShapeIs(const Tensor& tensor, std::string_view what, const Shape& shape) {
  ALLOT_VALIDATE(tensor.shape == shape, "{} must have the shape {}, but has {}", what, ToString(shape),
                 ToString(tensor.shape));
  return {};
}

Status CheckScalar(const Tensor& tensor, std::string_view what) {
  ALLOT_VALIDATE(tensor.element_count() == 1, "{} must be one value, but its shape is {}", what,
                 ToString(tensor.shape));
  return {};
}

Status CheckType(const Tensor& tensor, std::string_view what, std::initializer_list<DataType> types) {
  if (std::ranges::count(types, tensor.type) != 0) return {};
  std::vector<std::string> names;
  for (const DataType type : types) names.emplace_back(Name(type));
  return MakeError(ErrorCode::kInvalidModel, "the type of {} must be {}, but is {}", what, Enumerate(names, "or"),
                   Name(tensor.type));
}

Status CheckIndexType(const Tensor& tensor, std::string_view what) {
  return CheckType(tensor, what, {DataType::kInt32, DataType::kInt64});
}

Status CheckPerTensor(const Tensor& tensor, std::string_view what) {
  ALLOT_VALIDATE(!tensor.quantization.per_axis(), "{} must have one quantization scale, but has {}", what,
                 tensor.quantization.scales.size());
  return {};
}

Status CheckOneType(const NodeView& node, std::initializer_list<int> inputs) {
  const DataType type = node.input(*inputs.begin()).type;
  for (const int i : inputs) {
    if (node.has_input(i)) ALLOT_TRY(CheckLike(node.input(i), "input", i, type));
  }
  for (int i = 0; i < node.output_count(); ++i) ALLOT_TRY(CheckLike(node.output(i), "output", i, type));
  return {};
}

Status CheckOneTypeThroughout(const NodeView& node) {
  for (int i = 1; i < node.input_count(); ++i) ALLOT_TRY(CheckLike(node.input(i), "input", i, node.input().type));
  return CheckOneType(node);
}

Result<std::vector<int64_t>> ReadIntegers(const Tensor& tensor, std::string_view what) {
  ALLOT_TRY(CheckIndexType(tensor, what));
  return tensor.Integers();
}

Result<std::vector<int64_t>> ReadIntegers(const Tensor& tensor, std::string_view what, int64_t count) {
  ALLOT_VALIDATE(tensor.element_count() == count, "{} must have {}, but its shape is {}", what, Counted(count, "value"),
                 ToString(tensor.shape));
  return ReadIntegers(tensor, what);
}

Result<int64_t> ReadInteger(const Tensor& tensor, std::string_view what) {
  ALLOT_ASSIGN(const std::vector<int64_t> values, ReadIntegers(tensor, what, 1));
  return values[0];
}

Result<int> ResolveAxis(int64_t axis, int rank) {
  ALLOT_VALIDATE(axis >= -rank && axis < rank, "axis {} does not exist in a tensor of rank {}", axis, rank);
  return WrapAxis(axis, rank);
}

Result<Shape> BroadcastShapes(const Shape& a, const Shape& b) {
  Shape common(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= common.size(); ++back) {
    const int64_t from_a = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t from_b = back <= b.size() ? b[b.size() - back] : 1;
    ALLOT_VALIDATE(from_a == from_b || from_a == 1 || from_b == 1, "the shapes {} and {} do not broadcast together",
                   ToString(a), ToString(b));
    common[common.size() - back] = from_a == 1 ? from_b : from_a;
  }
  return common;
}

Result<Shapes> InferLikeInput(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  return Shapes{node.input().shape};
}

}  // namespace allot::ops
