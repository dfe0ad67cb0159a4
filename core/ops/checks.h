// What the operators' `infer` functions have in common. `what` names a tensor in the message: "the filter".
#pragma once

#include <initializer_list>
#include <string_view>

#include "core/error.h"
#include "core/operator.h"

namespace allot::ops {

Status CheckRank(const Tensor& tensor, std::string_view what, int rank);
Status CheckMinRank(const Tensor& tensor, std::string_view what, int rank);
Status CheckShapeIs(const Tensor& tensor, std::string_view what, const Shape& shape);
// One element, whatever the rank.
Status CheckScalar(const Tensor& tensor, std::string_view what);

Status CheckType(const Tensor& tensor, std::string_view what, std::initializer_list<DataType> types);
// int32 or int64.
Status CheckIndexType(const Tensor& tensor, std::string_view what);
// One scale at most.
Status CheckPerTensor(const Tensor& tensor, std::string_view what);
// The inputs at these positions, if present, and every output have the first one's type and one scale at most.
Status CheckOneType(const NodeView& node, std::initializer_list<int> inputs = {0});
// The same for all inputs.
Status CheckOneTypeThroughout(const NodeView& node);

// The values of a steering input of int32 or int64.
Result<std::vector<int64_t>> ReadIntegers(const Tensor& tensor, std::string_view what);
// The same, when there must be `count` of them.
Result<std::vector<int64_t>> ReadIntegers(const Tensor& tensor, std::string_view what, int64_t count);
Result<int64_t> ReadInteger(const Tensor& tensor, std::string_view what);

// Counts a negative axis from the end.
constexpr int WrapAxis(int64_t axis, int rank) { return static_cast<int>(axis < 0 ? axis + rank : axis); }
// The same for an axis that has not been checked yet.
Result<int> ResolveAxis(int64_t axis, int rank);

// NumPy's rules.
Result<Shape> BroadcastShapes(const Shape& a, const Shape& b);

// `infer` for an operator whose output is like its first input.
Result<Shapes> InferLikeInput(const NodeView& node);

}  // namespace allot::ops
