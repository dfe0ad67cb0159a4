// How one ONNX operator becomes nodes of the graph. Each family in ops/ has a table of these.
#pragma once

#include <functional>

#include "formats/onnx/algebra.h"
#include "formats/onnx/proto.h"

namespace allot::onnx {

// An operator of the file, with its operands.
struct Call {
  Builder& builder;
  const NodeProto& node;
  int64_t opset;
  Values inputs;

  Value in(size_t position = 0) const;
  Value optional(size_t position) const { return position < inputs.size() ? inputs[position] : Value(); }
  bool wants(size_t output) const { return output < node.outputs.size() && !node.outputs[output].empty(); }

  // Attributes. Integers are saturated to 32 bits, so that arithmetic on shapes cannot overflow.
  const Attribute* Find(std::string_view name) const;
  int64_t Int(std::string_view name, int64_t absent) const;
  float Real(std::string_view name, float absent) const;
  std::string Text(std::string_view name, std::string_view absent) const;
  Shape Ints(std::string_view name, const Shape& absent = {}) const;
  // What was an attribute in earlier opsets, and is a steering input in later ones.
  Shape Ints(std::string_view name, size_t position, const Shape& absent = {}) const;
  // "axis", of the first input.
  int Axis(int64_t absent) const { return ResolveAxis(Int("axis", absent), in().rank()); }
  // The position of a text among `choices`, the first of which is the default.
  size_t Choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
};

struct Results : Values {
  Results(const Value& only) : Values{only} {}
  Results(std::initializer_list<Value> values) : Values(values) {}
  Results(Values values) : Values(std::move(values)) {}
};

// An output's type, for when its shape and so its lowering must wait for the run.
using TypeRule = DataType (*)(const Call&, size_t output);

template <size_t Position>
DataType LikeInput(const Call& call, size_t /*output*/) {
  return call.in(Position).type();
}

template <DataType Type>
DataType Always(const Call& /*call*/, size_t /*output*/) {
  return Type;
}

struct Lowering {
  std::function<Results(const Call&)> lower;  // Every input has a static shape.
  InputSet steering = {};                     // And these are constant.
  TypeRule type = LikeInput<0>;
  // Whether it takes the result of a QuantizeLinear with its scale. Any other gets plain integers.
  bool keeps_codes = false;
};

using Lowerings = std::map<std::string, Lowering, std::less<>>;

void AddElementwise(Lowerings& table);
void AddIndexing(Lowerings& table);
void AddLayers(Lowerings& table);
void AddNormalizations(Lowerings& table);
void AddPools(Lowerings& table);
void AddProducts(Lowerings& table);
void AddRecurrent(Lowerings& table);
void AddReductions(Lowerings& table);
void AddSampling(Lowerings& table);
void AddShapes(Lowerings& table);
// After the others, whose quantized forms it makes.
void AddQuantized(Lowerings& table);

// By ONNX type.
const Lowerings& AllLowerings();

// Calls the lowering, and checks that it gives each output that the node has.
Values Lower(const Lowering& lowering, Call call);

}  // namespace allot::onnx
