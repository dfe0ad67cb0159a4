#include "kernels/simd/normalization.h"

#include <algorithm>
#include <array>

#include "core/operator.h"
#include "core/ops/elementwise.h"
#include "core/ops/reduction.h"

namespace allot::kernels::simd {
namespace {

using Kind = Stage::Kind;

// Follows the last of some nodes back to `input`. A step that finds nothing gives kNoTensor, which every step takes.
class Matcher {
 public:
  Matcher(const Graph& graph, Chain nodes, int input) : graph_(graph), nodes_(nodes), input_(input) {}

  std::vector<StageMatch> Stages() const {
    const int result = nodes_.back()->outputs[0];
    const StageMatch center = {Kind::kCenter, nodes_.first(1), input_};
    const auto normalize = [&](float epsilon) {
      return StageMatch{Kind::kNormalize, nodes_.first(1), input_, kNoTensor, epsilon};
    };
    if (IsCentered(result)) return {center};
    if (const auto [value, root] = Operands(result, "DIV"); value == input_) {
      if (const auto epsilon = EpsilonOf(Operands(root, "SQRT")[0], false)) return {normalize(*epsilon)};
    }
    for (const auto [value, factor] : EitherWay(result, "MUL")) {
      const bool centers = IsCentered(value);
      const auto epsilon = EpsilonOf(Operands(factor, "RSQRT")[0], centers);
      if (epsilon && centers) return {center, normalize(*epsilon)};
      if (epsilon && value == input_) return {normalize(*epsilon)};
    }
    // TensorFlow's form: x * factor + (beta - mean * factor), where the factor is gamma over the deviation.
    for (const auto [scaled, shift] : EitherWay(result, "ADD")) {
      const int factor = Cofactor(scaled, input_);
      const auto [beta, scaled_mean] = Operands(shift, "SUB");
      if (!IsForEachChannel(beta) || MeanOf(Cofactor(scaled_mean, factor)) != input_) continue;
      for (const auto [inverse, gamma] : EitherWay(factor, "MUL")) {
        const auto epsilon = EpsilonOf(Operands(inverse, "RSQRT")[0], true);
        if (!epsilon || !IsForEachChannel(gamma)) continue;
        return {center,
                normalize(*epsilon),
                {Kind::kProduct, nodes_.last(1), input_, gamma},
                {Kind::kSum, nodes_.last(1), input_, beta}};
      }
    }
    return {};
  }

 private:
  using Pair = std::array<int, 2>;

  const Node* Writer(int tensor, std::string_view type) const {
    const auto writer = std::ranges::find_if(nodes_, [&](const Node* node) { return node->outputs[0] == tensor; });
    const bool fits = writer != nodes_.end() && (*writer)->op->def.name == type &&
                      ops::FusedActivation({graph_, **writer}) == ops::Activation::kNone;
    return fits ? *writer : nullptr;
  }

  Pair Operands(int tensor, std::string_view type) const {
    const Node* writer = Writer(tensor, type);
    return writer ? Pair{writer->inputs.front(), writer->inputs.back()} : Pair{kNoTensor, kNoTensor};
  }

  std::array<Pair, 2> EitherWay(int tensor, std::string_view type) const {
    const auto [first, second] = Operands(tensor, type);
    return {Pair{first, second}, Pair{second, first}};
  }

  int Cofactor(int product, int factor) const {
    const auto [first, second] = Operands(product, "MUL");
    return first == factor ? second : second == factor ? first : kNoTensor;
  }

  int MeanOf(int tensor) const {
    const Node* writer = Writer(tensor, "MEAN");
    if (!writer) return kNoTensor;
    const NodeView mean(graph_, *writer);
    const bool by_rows =
        mean.attrs<ops::ReduceAttrs>().keep_dims && ops::ReducedAxes(mean) == std::vector{mean.input().rank() - 1};
    return by_rows ? writer->inputs[0] : kNoTensor;
  }

  bool IsCentered(int tensor) const {
    const auto [value, mean] = Operands(tensor, "SUB");
    return value == input_ && MeanOf(mean) == input_;
  }

  bool IsForEachChannel(int tensor) const {
    if (tensor == kNoTensor || !graph_.tensors[tensor].constant) return false;
    const Tensor& operand = graph_.tensors[tensor];
    return operand.element_count() == 1 || operand.element_count() == operand.shape.back();
  }

  // If `tensor` is a constant plus the mean square of the input, or of its difference from its mean.
  std::optional<float> EpsilonOf(int tensor, bool centered) const {
    for (const auto [mean, constant] : EitherWay(tensor, "ADD")) {
      const int squares = MeanOf(mean);
      const auto [value, centre] = Operands(squares, "SQUARED_DIFFERENCE");
      const bool fits = centered ? value == input_ && MeanOf(centre) == input_
                                 : Cofactor(squares, input_) == input_ || Operands(squares, "SQUARE")[0] == input_;
      if (!fits || !IsForEachChannel(constant) || graph_.tensors[constant].element_count() != 1) continue;
      if (const Result<Bytes> values = graph_.tensors[constant].Values(); values.ok()) return values->as<float>()[0];
    }
    return {};
  }

  const Graph& graph_;
  Chain nodes_;
  int input_;
};

}  // namespace

StageMatches MatchNormalization(const Graph& graph, Chain nodes, int input) {
  constexpr size_t kLongest = 10;
  const std::string& first = nodes[0]->op->def.name;
  if (first != "MEAN" && first != "SQUARE" && first != "MUL") return {};
  for (size_t count = std::min(kLongest, nodes.size()); count > 1; --count) {
    if (graph.tensors[nodes[count - 1]->outputs[0]].shape != graph.tensors[input].shape) continue;
    std::vector<StageMatch> stages = Matcher(graph, nodes.first(count), input).Stages();
    // The first stages take their clamp from the first node, which must have none.
    if (!stages.empty() && ops::FusedActivation({graph, *nodes[0]}) == ops::Activation::kNone)
      return {std::move(stages), count};
  }
  return {};
}

}  // namespace allot::kernels::simd
