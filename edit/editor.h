// Adds operators to a graph, and infers their shapes as it goes.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/operator.h"
#include "core/ops/elementwise.h"

namespace allot::edit {

// A tensor's type and quantization.
struct Kind {
  DataType type = DataType::kFloat32;
  Quantization quantization = {};
};
inline Kind KindOf(const TensorInfo& tensor) { return {tensor.type, tensor.quantization}; }

// `name`, or that with the first suffix of _1, _2, ... that is not in `taken`, to which it is added.
std::string ClaimName(const std::string& name, std::set<std::string>& taken);

// Tensors are passed by index. The first problem is kept and later calls go on, so a caller checks once, at its end.
class Editor {
 public:
  Editor(Graph& graph, const Registry& registry);

  const Status& status() const { return status_; }
  Graph& graph() { return graph_; }
  Shape shape(int tensor) const { return graph_.tensors[tensor].shape; }
  Kind kind(int tensor) const { return KindOf(graph_.tensors[tensor]); }
  // New tensors are named "SCOPE/what".
  void set_scope(std::string scope) { scope_ = std::move(scope); }
  void Rename(int tensor, const std::string& name);

  int Input(const TensorInfo& tensor);
  int Constant(const Kind& kind, const Shape& shape, std::span<const std::byte> bytes);
  int Floats(const std::vector<float>& values, const Shape& shape);
  int Floats(const std::vector<float>& values) { return Floats(values, {std::ssize(values)}); }
  int Ints(const Shape& values, const Shape& shape);
  int Ints(const Shape& values) { return Ints(values, {std::ssize(values)}); }
  // Of a code type.
  int Codes(const Kind& kind, const Shape& shape, const std::vector<int32_t>& codes);
  // These values as an operand for tensors of `type`: if that is a code type, quantized to their own range.
  int Operand(DataType type, const Shape& shape, const std::vector<float>& reals);

  std::vector<int> MultiOp(const std::string& type, const std::vector<int>& inputs, const std::vector<Kind>& outputs,
                           std::any attributes = {});
  int OpTo(const Kind& output, const std::string& type, const std::vector<int>& inputs, std::any attributes = {}) {
    return MultiOp(type, inputs, {output}, std::move(attributes))[0];
  }
  // The output is of the first input's kind.
  int Op(const std::string& type, const std::vector<int>& inputs, std::any attributes = {}) {
    return OpTo(kind(inputs[0]), type, inputs, std::move(attributes));
  }
  int Add(int a, int b) { return Op("ADD", {a, b}, ops::ArithmeticAttrs()); }
  int Sub(int a, int b) { return Op("SUB", {a, b}, ops::ArithmeticAttrs()); }
  int Mul(int a, int b) { return Op("MUL", {a, b}, ops::ArithmeticAttrs()); }

  // These add nothing if there is nothing to do.
  int Reshape(int tensor, const Shape& to);
  int Transpose(int tensor, const Shape& permutation);
  int Slice(int tensor, int axis, int64_t begin, int64_t count);
  int Concat(const std::vector<int>& parts, int axis);
  int Pad(int tensor, const Shape& margins);  // Before and after each axis.
  int Convert(int tensor, const Kind& to);    // Quantizes, dequantizes or requantizes.

  // Gives all that read `tensor` the value of `replacement`, under the old name and index. Only nodes that this editor
  // added still get the old value. The caller then restores the order of the nodes.
  void Replace(int tensor, int replacement);

 private:
  int NewTensor(std::string_view what, const Kind& kind, const Shape& shape);
  void Note(const Status& status) {
    if (status_.ok()) status_ = status;
  }

  Graph& graph_;
  const Registry& registry_;
  size_t first_new_node_;
  std::set<std::string> names_;
  std::string scope_;
  Status status_;
};

}  // namespace allot::edit
