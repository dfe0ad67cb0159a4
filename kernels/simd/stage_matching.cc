#include <algorithm>

#include "core/operator.h"
#include "core/quantization.h"
#include "core/relabelling.h"
#include "kernels/simd/epilogue.h"
#include "kernels/simd/normalization.h"

namespace allot::kernels::simd {
namespace {

using Kind = Stage::Kind;

bool IsLike(const Tensor& a, const Tensor& b) { return a.type == b.type && a.shape == b.shape; }

// The most nodes at the front that are together a function of one code.
std::optional<StageMatch> MatchTable(const Graph& graph, Chain nodes, int input) {
  std::vector<int> known = {input};
  size_t count = 0;
  for (; count < nodes.size(); ++count) {
    const Node& node = *nodes[count];
    const auto is_known = [&](int tensor) {
      const Tensor& operand = graph.tensors[tensor];
      return std::ranges::count(known, tensor) != 0 || (operand.constant && operand.element_count() == 1);
    };
    if (std::ranges::count(kTabulatedTypes, node.op->def.name) == 0 || !std::ranges::all_of(node.inputs, is_known) ||
        !IsLike(graph.tensors[node.outputs[0]], graph.tensors[input])) {
      break;
    }
    known.push_back(node.outputs[0]);
  }
  if (count == 0) return {};
  return StageMatch{Kind::kTable, nodes.first(count), input};
}

std::optional<StageMatch> MatchSwish(const Graph& /*graph*/, Chain nodes, int input) {
  if (nodes.size() < 2) return {};
  const Node& gate = *nodes[0];
  const Node& product = *nodes[1];
  const bool matches = gate.op->def.name == "LOGISTIC" && gate.inputs[0] == input && product.op->def.name == "MUL" &&
                       std::ranges::is_permutation(product.inputs, std::array{input, gate.outputs[0]});
  return matches ? std::optional(StageMatch{Kind::kSwish, nodes.first(2), input}) : std::nullopt;
}

std::optional<StageMatch> MatchOne(const Graph& graph, Chain nodes, int input) {
  const Node& node = *nodes[0];
  const std::string& type = node.op->def.name;
  const Tensor& output = graph.tensors[node.outputs[0]];
  const bool real = output.type == DataType::kFloat32;
  if (!IsLike(graph.tensors[input], output) || std::ranges::count(node.inputs, input) == 0) return {};
  const auto unary = [&](Kind kind) { return StageMatch{kind, nodes.first(1), input}; };
  if (type == "SOFTMAX") return unary(Kind::kSoftmax);
  if (real && (type == "LEAKY_RELU" || type == "RELU" || type == "RELU6")) return unary(Kind::kLeakyRelu);
  if (real && type == "HARD_SWISH") return unary(Kind::kHardSwish);
  if (real && type == "LOGISTIC") return unary(Kind::kLogistic);
  if (real && type == "SQUARE") return unary(Kind::kProduct);
  if (real && type == "SQRT") return unary(Kind::kRoot);
  if (real && type == "RSQRT") return unary(Kind::kReciprocalRoot);

  const bool is_first = node.inputs[0] == input;
  std::optional<Kind> kind;
  if (type == "ADD" || type == "SUB") kind = Kind::kSum;
  if (type == "MUL") kind = Kind::kProduct;
  if (real && type == "SQUARED_DIFFERENCE") kind = Kind::kSquaredDifference;
  if (real && is_first && type == "PRELU") kind = Kind::kPRelu;
  if (real && is_first && type == "DIV") kind = Kind::kQuotient;
  if (!kind) return {};
  const int other = node.inputs[is_first ? 1 : 0];
  if (graph.tensors[other].type != output.type) return {};
  return StageMatch{*kind, nodes.first(1), input, other};
}

bool KeepsRows(const NodeView& node, int input) {
  return node.node().inputs[0] == input && node.input().rank() > 0 && node.output().rank() > 0 &&
         node.input().shape.back() == node.output().shape.back() && OnlyRelabels(node);
}

}  // namespace

std::optional<int> MainInput(const NodeView& node) {
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && !node.input(i).constant && IsLike(node.input(i), node.output()))
      return node.node().inputs[i];
  }
  return {};
}

std::optional<std::vector<StageMatch>> MatchStages(const Graph& graph, Chain nodes, int input) {
  const Tensor& first = graph.tensors[input];
  const bool real = first.type == DataType::kFloat32;
  const bool has_stages = real || (ElementSize(first.type) == 1 && !first.quantization.empty());
  std::vector<StageMatch> matches;
  std::vector<int> overwritten;
  while (!nodes.empty()) {
    if (KeepsRows({graph, *nodes[0]}, input)) {
      overwritten.push_back(std::exchange(input, nodes[0]->outputs[0]));
      nodes = nodes.subspan(1);
      continue;
    }
    if (!has_stages) return {};
    StageMatches next = real ? MatchNormalization(graph, nodes, input) : StageMatches();
    if (next.stages.empty()) {
      std::optional<StageMatch> match = (real ? MatchSwish : MatchTable)(graph, nodes, input);
      if (!match) match = MatchOne(graph, nodes, input);
      if (!match) return {};
      next = {{*match}, match->nodes.size()};
    }
    for (const StageMatch& match : next.stages) {
      if (std::ranges::count(overwritten, match.operand) != 0) return {};
      matches.push_back(match);
    }
    for (const Node* node : nodes.first(next.nodes)) overwritten.push_back(std::exchange(input, node->outputs[0]));
    nodes = nodes.subspan(next.nodes);
  }
  return matches;
}

}  // namespace allot::kernels::simd
