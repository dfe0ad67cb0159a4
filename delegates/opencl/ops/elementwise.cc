#include "core/ops/elementwise.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/ops/conversion.h"
#include "delegates/opencl/operators.h"
#include "delegates/opencl/ops/code_tables.h"
#include "delegates/opencl/ops/lowerings.h"
#include "kernels/portable/requantization.h"

namespace allot::opencl {
namespace {

using enum DataType;

constexpr SourceFile kMap = {
    "map.cl",
#include "delegates/opencl/kernels/map.cl.inc"
};

std::string NameOf(DataType type) { return std::string(TypeName(type)); }

bool HasCodes(const NodeView& node) { return IsCodeType(node.input().type); }

Shape OperandShape(const NodeView& node, int position) {
  const bool is_condition = position == 0 && RowOf(node).formula == ApplySelect;
  return is_condition ? ops::ConditionShape(node) : node.input(position).shape;
}

// The most neighbours in the output along which each operand either advances or stays put.
int64_t LongestRow(const Step& step) {
  const Shape& shape = step.node().output().shape;
  int64_t columns = ElementCount(shape);
  for (const Node* node : step.chain()) {
    const NodeView view(step.graph(), *node);
    for (int i = 0; i < view.input_count(); ++i) {
      columns = std::min(columns, BroadcastLoops<1>(shape, {OperandShape(view, i)}).row().count);
    }
  }
  return columns;
}

// The formula of that name for floats, or its twin for plain integers.
Term Calculate(Epilogue& epilogue, std::string_view formula, const std::vector<Term>& terms) {
  const DataType number = terms[0].number;
  std::vector<std::string> operands;
  if (number != kFloat32) operands.push_back(NameOf(number));
  for (const Term& term : terms) operands.push_back(term.name);
  return epilogue.Let(number, fmt::format("{}{}", formula, number == kFloat32 ? "" : "_INTEGERS"), operands);
}

Term ReadReals(Epilogue& epilogue, const NodeView& node, int position) {
  return epilogue.Dequantize(epilogue.Read(node, position), node.input(position));
}

Result<Term> LookUp(Epilogue& epilogue, const NodeView& node) {
  ALLOT_ASSIGN(const Table table, TabulateNode(node));
  const DataType type = node.output().type;
  return epilogue.Let(kInt32, "LOOK_UP",
                      {NameOf(type), epilogue.Pass({table, type}), epilogue.Read(node, 0).name,
                       epilogue.Pass("int", Int(CodeRange(node.input().type).min))});
}

std::optional<Range<float>> ClampOf(std::string_view type) {
  if (type == "RELU") return ops::ClampRange(ops::Activation::kRelu);
  if (type == "RELU6") return ops::ClampRange(ops::Activation::kRelu6);
  if (type == "RELU_N1_TO_1") return ops::ClampRange(ops::Activation::kReluN1To1);
  if (type == "RELU_0_TO_1") return Range<float>{0, 1};
  return {};
}

Recipe RecipeOf(const NodeView& node) {
  if (node.type() == "ADD" || node.type() == "SUB") {
    const kernels::QuantizedSum sum(node, /*subtracts=*/false);  // The formula has the sign.
    return {.a = ToRescaling(sum.a_multiplier, sum.a_zero_point),
            .b = ToRescaling(sum.b_multiplier, sum.b_zero_point),
            .result = ToRescaling(sum.multiplier, sum.zero_point),
            .headroom_bits = sum.shift};
  }
  // Only PRELU uses the first multiplier, for the values that it leaves as they are.
  const kernels::QuantizedProduct product(node);
  return {.a = ToRescaling(kernels::Requantizer(node.input(), node.output()).multiplier, product.a_zero_point),
          .b = {.zero_point = product.b_zero_point},
          .result = ToRescaling(product.multiplier, product.zero_point)};
}

}  // namespace

Result<Launches> LowerElementwise(Step& step) {
  const NodeView node = step.node();
  const int64_t columns = LongestRow(step);
  const Tiling tiling = step.Choose(VectorTilings(step.device(), columns));
  Epilogue epilogue(step, columns, kInt32);
  ALLOT_ASSIGN(const Term result, RowOf(node).formula(epilogue, node));
  const int64_t rows = node.output().element_count() / columns;
  return std::move(epilogue).Finish(result,
                                    {{{"map", {kMap}}, tiling}, {rows * tiling.VectorsIn(columns)}, {Int(columns)}});
}

Result<Term> ApplyUnary(Epilogue& epilogue, const NodeView& node) {
  if (HasCodes(node)) return LookUp(epilogue, node);
  const Term x = epilogue.Read(node, 0);
  if (const std::optional<Range<float>> range = ClampOf(node.type())) return epilogue.Limit(x, *range, node.output());
  if (const auto* leaky = std::any_cast<ops::LeakyReluAttrs>(&node.node().attributes)) {
    return epilogue.Let(kFloat32, "PRELU", {x.name, epilogue.Pass("float", Value(leaky->alpha))});
  }
  const auto* gelu = std::any_cast<ops::GeluAttrs>(&node.node().attributes);
  return Calculate(epilogue, gelu && gelu->approximate ? "GELU_APPROXIMATE" : node.type(), {x});
}

Result<Term> ApplyBinary(Epilogue& epilogue, const NodeView& node) {
  const Term result = Calculate(epilogue, node.type(), {ReadReals(epilogue, node, 0), ReadReals(epilogue, node, 1)});
  const Range<float> range = ops::ClampRange(ops::FusedActivation(node));
  // Without an activation the bounds are infinite, and so the same program serves.
  return HasCodes(node) ? epilogue.Quantize(result, node.output(), range)
                        : epilogue.Limit(result, range, node.output());
}

Result<Term> ApplyArithmetic(Epilogue& epilogue, const NodeView& node) {
  if (!HasCodes(node)) return ApplyBinary(epilogue, node);
  const Term result = epilogue.Let(
      kInt32, fmt::format("{}_CODES", node.type()),
      {epilogue.Read(node, 0).name, epilogue.Read(node, 1).name, epilogue.Pass("Recipe", Value(RecipeOf(node)))});
  return epilogue.Limit(result, ops::ClampRange(ops::FusedActivation(node)), node.output());
}

Result<Term> ApplyAsStored(Epilogue& epilogue, const NodeView& node) {
  std::vector<std::string> operands;
  operands.reserve(node.input_count());
  for (int i = 0; i < node.input_count(); ++i) operands.push_back(epilogue.Read(node, i).name);
  return epilogue.Let(NumberType(node.output().type), node.type(), operands);
}

Result<Term> ApplyAddN(Epilogue& epilogue, const NodeView& node) {
  Term sum = epilogue.Read(node, 0);
  for (int i = 1; i < node.input_count(); ++i) sum = Calculate(epilogue, "ADD", {sum, epilogue.Read(node, i)});
  return sum;
}

Result<Term> ApplyComparison(Epilogue& epilogue, const NodeView& node) {
  return epilogue.Let(kInt32, node.type(), {ReadReals(epilogue, node, 0).name, ReadReals(epilogue, node, 1).name});
}

Result<Term> ApplySelect(Epilogue& epilogue, const NodeView& node) {
  const DataType number = NumberType(node.output().type);
  return epilogue.Let(
      number, "SELECT",
      {NameOf(number == kInt64 ? kInt64 : kInt32), epilogue.Read(node.node().inputs[0], OperandShape(node, 0)).name,
       epilogue.Read(node, 1).name, epilogue.Read(node, 2).name});
}

Result<Term> ApplyCast(Epilogue& epilogue, const NodeView& node) {
  const DataType to = node.output().type;
  Term x = epilogue.Read(node, 0);
  if (to == kBool || node.input().type == kBool) x = epilogue.Let(kInt32, "NONZERO", {NameOf(x.number), x.name});
  const bool saturates = x.number == kFloat32 && to != kFloat32;
  return epilogue.Let(NumberType(to), saturates ? "CAST_SATURATING" : "CAST",
                      {NameOf(to), NameOf(NumberType(to)), x.name});
}

Result<Term> ApplyQuantize(Epilogue& epilogue, const NodeView& node) {
  if (HasCodes(node)) return LookUp(epilogue, node);
  return epilogue.Quantize(epilogue.Read(node, 0), node.output());
}

Result<Term> ApplyDequantize(Epilogue& epilogue, const NodeView& node) { return ReadReals(epilogue, node, 0); }

Result<Term> ApplyFakeQuant(Epilogue& epilogue, const NodeView& node) {
  const ops::FakeQuantLevels levels(node.attrs<ops::FakeQuantAttrs>());
  return epilogue.Let(
      kFloat32, "FAKE_QUANT",
      {epilogue.Read(node, 0).name, epilogue.Pass("Bounds", Value(Bounds{levels.range.min, levels.range.max})),
       epilogue.Pass("float", Value(levels.step))});
}

}  // namespace allot::opencl
