#include "formats/onnx/patterns.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/ops/elementwise.h"
#include "core/passes/make_integers.h"

namespace allot::onnx {
namespace {

class Recognizer {
 public:
  Recognizer(Graph& graph, const Registry& registry)
      : graph_(graph), registry_(registry), writers_(graph.tensors.size()), readers_(graph.tensors.size()) {
    for (Node& node : graph.nodes) {
      for (const int output : node.outputs) writers_[output] = &node;
      ForEachInput(node, [&](int input) { ++readers_[input]; });
    }
    for (const int output : graph.outputs) ++readers_[output];
  }

  void Run() {
    for (Node& node : graph_.nodes) {
      if (node.outputs.empty() || graph_.tensors[node.outputs[0]].type != DataType::kFloat32) continue;
      if (node.op->def.name == "DIV") TryNormalization(node);
      if (node.op->def.name == "MUL" || node.op->def.name == "DIV") TryGelu(node);
    }
  }

 private:
  // constant * x^power * others.
  struct Product {
    double constant = 1;
    int power = 0;
    std::vector<int> others;

    bool Is(double wanted, int of_power, size_t with_others) const {
      return std::fabs(constant / wanted - 1) < 1e-4 && power == of_power && others.size() == with_others;
    }
  };

  // It notes each node that it hands out.
  Node* Writer(int tensor, std::string_view type) {
    Node* writer = tensor == kNoTensor ? nullptr : writers_[tensor];
    return writer && writer->op->def.name == type ? visited_.emplace_back(writer) : nullptr;
  }

  std::optional<float> Scalar(int tensor) const {
    const Tensor& stored = graph_.tensors[tensor];
    if (!stored.constant || stored.element_count() != 1) return {};
    const Result<Bytes> values = stored.Values();
    return values.ok() ? std::optional(values->as<float>()[0]) : std::nullopt;
  }

  Product Factors(int tensor, int x) {
    constexpr int kMostSteps = 12;
    Product product;
    std::vector<int> pending = {tensor};
    for (int steps = 0; !pending.empty(); ++steps) {
      const int factor = pending.back();
      pending.pop_back();
      const Node* quotient = factor == x ? nullptr : Writer(factor, "DIV");
      if (factor == x) {
        ++product.power;
      } else if (const std::optional<float> number = Scalar(factor)) {
        product.constant *= *number;
      } else if (const Node* node = steps < kMostSteps ? Writer(factor, "MUL") : nullptr) {
        pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
      } else if (quotient && Scalar(quotient->inputs[1]) && steps < kMostSteps) {
        product.constant /= *Scalar(quotient->inputs[1]);
        pending.push_back(quotient->inputs[0]);
      } else {
        product.others.push_back(factor);
      }
    }
    return product;
  }

  // The other operand of a sum, if `is_known` holds for one.
  template <typename Predicate>
  int Addend(int sum, Predicate is_known) {
    const Node* node = Writer(sum, "ADD");
    return !node                       ? kNoTensor
           : is_known(node->inputs[0]) ? node->inputs[1]
           : is_known(node->inputs[1]) ? node->inputs[0]
                                       : kNoTensor;
  }

  std::optional<ops::GeluAttrs> GeluOf(int result, int x) {
    const Product whole = Factors(result, x);
    if (!whole.Is(0.5, 1, 1) || graph_.tensors[result].shape != graph_.tensors[x].shape) return {};
    const int curve = Addend(whole.others[0], [&](int tensor) { return Scalar(tensor) == 1; });
    if (const Node* erf = Writer(curve, "ERF"); erf && Factors(erf->inputs[0], x).Is(1 / std::numbers::sqrt2, 1, 0))
      return ops::GeluAttrs{false};
    const Node* tanh = Writer(curve, "TANH");
    const Product argument = tanh ? Factors(tanh->inputs[0], x) : Product();
    if (!argument.Is(std::sqrt(2 / std::numbers::pi), 0, 1)) return {};
    const int cube = Addend(argument.others[0], [&](int tensor) { return tensor == x; });
    return cube != kNoTensor && Factors(cube, x).Is(0.044715, 3, 0) ? std::optional(ops::GeluAttrs{true})
                                                                    : std::nullopt;
  }

  void TryGelu(Node& node) {
    std::vector<int> candidates = node.inputs;
    for (const int input : node.inputs) {
      if (writers_[input])
        candidates.insert(candidates.end(), writers_[input]->inputs.begin(), writers_[input]->inputs.end());
    }
    for (const int x : candidates) {
      visited_.clear();
      const std::optional<ops::GeluAttrs> attrs = x == kNoTensor ? std::nullopt : GeluOf(node.outputs[0], x);
      if (!attrs) continue;
      for (const Node* part : visited_) {
        if (part != &node) node.sources.insert(node.sources.end(), part->sources.begin(), part->sources.end());
      }
      std::ranges::sort(node.sources);
      node.sources.erase(std::unique(node.sources.begin(), node.sources.end()), node.sources.end());
      node.op = registry_.Find("GELU");
      node.inputs = {x};
      node.attributes = *attrs;
      node.onnx_type = "Gelu";
      return;
    }
  }

  void TryNormalization(Node& quotient) {
    visited_ = {&quotient};
    const int x = quotient.inputs[0];
    Node* root = Writer(quotient.inputs[1], "SQRT");
    if (!root || readers_[root->outputs[0]] != 1) return;
    const Node* mean = Writer(Addend(root->inputs[0], [&](int tensor) { return Scalar(tensor).has_value(); }), "MEAN");
    if (!mean || !Factors(mean->inputs[0], x).Is(1, 2, 0)) return;
    const size_t uncentred = visited_.size();
    const Node* difference = Writer(x, "SUB");
    const Node* centre = difference ? Writer(difference->inputs[1], "MEAN") : nullptr;
    const bool centres = centre && centre->inputs[0] == difference->inputs[0];
    if (!centres) visited_.resize(uncentred);
    for (Node* part : visited_) part->onnx_type = centres ? "LayerNormalization" : "RMSNormalization";
    root->op = registry_.Find("RSQRT");
    quotient.op = registry_.Find("MUL");
  }

  Graph& graph_;
  const Registry& registry_;
  std::vector<Node*> writers_;
  std::vector<int> readers_;
  std::vector<Node*> visited_;
};

}  // namespace

void RecognizePatterns(Graph& graph, const Registry& registry) { Recognizer(graph, registry).Run(); }

Status RecoverIntegers(Graph& graph, const Registry& registry) {
  // A tensor may be computed as codes if all that comes of it is quantized alike, perhaps after moves and a ReLU.
  IntegerRules rules = {.codings = std::vector<std::optional<Coding>>(graph.tensors.size()),
                        .only_between_codes = true};
  std::vector<bool> is_needed_whole(graph.tensors.size());
  for (const int output : graph.outputs) is_needed_whole[output] = true;
  bool quantizes = false;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const NodeView view(graph, *node);
    std::optional<Coding> coding;
    if (view.type() == "QUANTIZE") coding = {view.output().type, view.output().quantization};
    const bool passes_on =
        view.type() == "RELU" || view.type() == "RELU6" || (view.def().movement && view.output_count() == 1);
    if (passes_on) coding = rules.codings[node->outputs[0]];
    quantizes |= coding.has_value();
    ForEachInput(*node, [&](int input) {
      if (!coding || (rules.codings[input] && rules.codings[input] != coding)) is_needed_whole[input] = true;
      rules.codings[input] = is_needed_whole[input] ? std::nullopt : coding;
    });
  }
  return quantizes ? MakeIntegers(graph, registry, rules) : Status();
}

}  // namespace allot::onnx
