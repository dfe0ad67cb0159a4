#include "core/ops/elementwise.h"

#include <numeric>

#include "delegates/opencl/ops/lowerings.h"
#include "kernels/portable/kernels.h"
#include "kernels/portable/requantization.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kFile = {
    "elementwise.cl",
#include "delegates/opencl/ops/elementwise.cl.inc"
};

// Runs the node's portable kernel on each of the 256 codes, and has the device look up the results.
Result<Launches> LowerThroughTable(const NodeView& node) {
  constexpr int64_t kCodes = 256;
  Graph graph{.tensors = {node.input(), node.output()}, .nodes = {node.node()}};
  graph.nodes[0].inputs = {0};
  graph.nodes[0].outputs = {1};
  for (Tensor& tensor : graph.tensors) {
    tensor.shape = {kCodes};
    tensor.constant.reset();
  }
  ALLOT_ASSIGN(const Kernel kernel, kernels::Prepare(NodeView(graph, graph.nodes[0])));

  ALLOT_ASSIGN(const Buffer codes, Buffer::Allocate(kCodes));
  ALLOT_ASSIGN(const Buffer results, Buffer::Allocate(kCodes));
  ALLOT_ASSIGN(const Buffer scratch, Buffer::Allocate(kernel.scratch_bytes));
  std::iota(codes.as<uint8_t>().begin(), codes.as<uint8_t>().end(), uint8_t{0});
  std::byte* const inputs[] = {codes.data()};
  std::byte* const outputs[] = {results.data()};
  ParallelFor this_thread;
  ALLOT_TRY(kernel.run({inputs, outputs, scratch.data(), this_thread}));
  return Launches{LookUp(node, Table(std::vector(results.data(), results.data() + kCodes)))};
}

// Launches a kernel that has one input, with `parameters` after those that all such kernels take.
template <typename... Parameters>
Launches Map(const NodeView& node, DataType element, const char* kernel, Parameters... parameters) {
  const int64_t count = node.output().element_count();
  return {{{kFile, element},
           kernel,
           VectorCount(count),
           {Input(node), Output(node), Value(static_cast<int>(count)), Value(parameters)...}}};
}

Launches Combine(const NodeView& node, const char* kernel, Recipe recipe) {
  const Tensor& output = node.output();
  const Walk walk = ToWalk(BroadcastLoops<3>(output.shape, {node.input(0).shape, node.input(1).shape, output.shape}));
  recipe.bounds = ToBounds(ops::FusedActivation(node), output);
  return {{{kFile, output.type},
           kernel,
           RunCount(walk),
           {Input(node, 0), Input(node, 1), Output(node), Value(walk), Value(recipe)}}};
}

bool IsQuantized(const NodeView& node) { return IsCodeType(node.input().type); }

Recipe SumRecipe(const NodeView& node) {
  const kernels::QuantizedSum sum(node, /*subtracts=*/false);  // The kernel has the sign.
  return {.a = ToRescaling(sum.a_multiplier, sum.a_zero_point),
          .b = ToRescaling(sum.b_multiplier, sum.b_zero_point),
          .result = ToRescaling(sum.multiplier, sum.zero_point),
          .headroom_bits = sum.shift};
}

Recipe ProductRecipe(const NodeView& node) {
  const kernels::QuantizedProduct product(node);
  return {.a = {.zero_point = product.a_zero_point},
          .b = {.zero_point = product.b_zero_point},
          .result = ToRescaling(product.multiplier, product.zero_point)};
}

// Negative values are multiplied by the slope, and the others only requantized.
Recipe PreluRecipe(const NodeView& node) {
  const kernels::Requantizer identity(node.input(), node.output());
  Recipe recipe = ProductRecipe(node);
  recipe.a = ToRescaling(identity.multiplier, identity.from_zero_point);
  return recipe;
}

}  // namespace

Result<Launches> LowerUnary(const NodeView& node, const char* kernel) {
  if (IsQuantized(node)) return LowerThroughTable(node);
  const auto* leaky = std::any_cast<ops::LeakyReluAttrs>(&node.node().attributes);
  return Map(node, DataType::kFloat32, kernel, leaky ? leaky->alpha : 0.0F);
}

Result<Launches> LowerGelu(const NodeView& node) {
  return LowerUnary(node, node.attrs<ops::GeluAttrs>().approximate ? "gelu_approximate" : "gelu");
}

Result<Launches> LowerQuantize(const NodeView& node) {
  if (IsQuantized(node)) return LowerThroughTable(node);
  const Tensor& output = node.output();
  return Map(node, output.type, "quantize", ToAffine(output), ToBounds(ops::Activation::kNone, output));
}

Result<Launches> LowerDequantize(const NodeView& node) {
  return Map(node, node.input().type, "dequantize", ToAffine(node.input()));
}

Result<Launches> LowerBinary(const NodeView& node, const char* kernel) { return Combine(node, kernel, {}); }

Result<Launches> LowerAddOrSub(const NodeView& node, const char* kernel) {
  return Combine(node, kernel, IsQuantized(node) ? SumRecipe(node) : Recipe{});
}

Result<Launches> LowerMul(const NodeView& node) {
  return Combine(node, "multiply", IsQuantized(node) ? ProductRecipe(node) : Recipe{});
}

Result<Launches> LowerPrelu(const NodeView& node) {
  return Combine(node, "prelu", IsQuantized(node) ? PreluRecipe(node) : Recipe{});
}

}  // namespace allot::opencl
