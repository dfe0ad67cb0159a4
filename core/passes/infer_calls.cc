#include "core/passes/infer_calls.h"

#include <algorithm>

#include "core/ops/checks.h"
#include "core/ops/control_flow.h"
#include "core/text.h"

namespace allot {
namespace {

const Tensor& OutputOf(const Graph& graph, size_t position) { return graph.tensors[graph.outputs[position]]; }

bool HaveOneStaticShape(const Tensor& a, const Tensor& b) { return !a.dynamic && !b.dynamic && a.shape == b.shape; }

// Whether a loop body writes one item of a list of this shape, as the converter spells it for a recurrent layer's
// outputs: the slice before the item, the item and the slice after it, joined. The slices are dynamic, but the list is
// not, which each iteration checks.
bool ReplacesOneItem(const Graph& body, size_t variable, const Shape& shape) {
  const auto producer = [&](int tensor, std::string_view type) -> const Node* {
    const auto node = std::ranges::find(body.nodes, std::vector{tensor}, &Node::outputs);
    return node != body.nodes.end() && NodeView(body, *node).type() == type ? &*node : nullptr;
  };
  const auto is_part_of_list = [&](int tensor) {
    const Node* slice = producer(tensor, "SLICE");
    return slice && slice->inputs[0] == body.inputs[variable];
  };
  const Tensor& declared = OutputOf(body, variable);
  if (declared.shape != shape || !declared.shape_signature.empty()) return false;
  const Node* join = producer(body.outputs[variable], "CONCATENATION");
  return join && join->inputs.size() == 3 && is_part_of_list(join->inputs[0]) && is_part_of_list(join->inputs[2]);
}

class CallInference {
 public:
  CallInference(const Module& module, Graph& graph, Node& node, const SimplifySubgraph& simplify)
      : module_(module), graph_(graph), node_(node), view_(graph, node), simplify_(simplify) {}

  Status Run() {
    for (int i = ops::FirstArgument(view_); i < view_.input_count(); ++i) {
      ALLOT_VALIDATE(view_.has_input(i), "input {} is left out, but it is required", i);
      arguments_.push_back(view_.input(i));
    }
    ALLOT_TRY(view_.type() == ops::kWhile ? InferLoop() : InferBranches());
    node_.calls_stateful =
        std::ranges::any_of(attrs_.graphs, [](const auto& subgraph) { return IsStateful(*subgraph); });
    node_.attributes = std::move(attrs_);
    return {};
  }

 private:
  Status InferBranches() {
    if (ops::FirstArgument(view_) > 0) {
      ALLOT_TRY(ops::CheckType(view_.input(), "the selector",
                               {view_.type() == ops::kIf ? DataType::kBool : DataType::kInt32}));
    }
    for (const int index : node_.subgraphs) {
      ALLOT_ASSIGN(const auto branch, Specialize(index, ops::FirstArgument(view_) > 0));
      ALLOT_TRY(CheckResults(*branch, index));
      attrs_.graphs.push_back(branch);
    }
    for (size_t i = 0; i < node_.outputs.size(); ++i) {
      const Tensor& first = OutputOf(*attrs_.graphs[0], i);
      const bool agree = std::ranges::all_of(
          attrs_.graphs, [&](const auto& branch) { return HaveOneStaticShape(OutputOf(*branch, i), first); });
      SetOutput(i, first.shape, !agree);
    }
    return {};
  }

  Status InferLoop() {
    const int condition_index = node_.subgraphs[0];
    const int body_index = node_.subgraphs[1];
    ALLOT_VALIDATE(node_.outputs.size() == arguments_.size(), "it has {} and {}", Counted(arguments_.size(), "input"),
                   Counted(node_.outputs.size(), "output"));
    const Graph& stored = module_.graphs[body_index];
    for (size_t i = 0; i < arguments_.size(); ++i) {
      ALLOT_TRY(ops::CheckType(view_.output(static_cast<int>(i)), fmt::format("output {}", i), {arguments_[i].type}));
      const bool invariant =
          i < std::min(stored.inputs.size(), stored.outputs.size()) && stored.inputs[i] == stored.outputs[i];
      if (!invariant) arguments_[i].constant.reset();
    }

    // A variable whose shape changes may change those of others, so this goes on until none is new.
    std::shared_ptr<const Graph> body;
    for (bool settled = false; !settled;) {
      ALLOT_ASSIGN(body, Specialize(body_index, true));
      ALLOT_TRY(CheckResults(*body, body_index));
      settled = true;
      for (size_t i = 0; i < arguments_.size(); ++i) {
        if (arguments_[i].dynamic || HaveOneStaticShape(arguments_[i], OutputOf(*body, i))) continue;
        if (ReplacesOneItem(stored, i, arguments_[i].shape)) continue;
        arguments_[i].dynamic = true;
        settled = false;
      }
    }
    ALLOT_ASSIGN(const auto condition, Specialize(condition_index, false));
    ALLOT_VALIDATE(condition->outputs.size() == 1 && OutputOf(*condition, 0).type == DataType::kBool,
                   "its condition, subgraph {}, must have one output of type bool", condition_index);
    attrs_.graphs = {condition, body};
    for (size_t i = 0; i < arguments_.size(); ++i) SetOutput(i, arguments_[i].shape, arguments_[i].dynamic);
    return {};
  }

  Result<std::shared_ptr<const Graph>> Specialize(int index, bool guarded) const {
    Graph subgraph = module_.graphs[index];
    ALLOT_VALIDATE(subgraph.inputs.size() == arguments_.size(), "it passes {} to subgraph {}, which takes {}",
                   Counted(arguments_.size(), "tensor"), index, subgraph.inputs.size());
    for (size_t i = 0; i < arguments_.size(); ++i) {
      Tensor& parameter = subgraph.tensors[subgraph.inputs[i]];
      const std::string what = fmt::format("input {} of subgraph {}", i, index);
      ALLOT_TRY(ops::CheckType(parameter, what, {arguments_[i].type}));
      ALLOT_VALIDATE(!parameter.quantization.per_axis() || HaveOneStaticShape(parameter, arguments_[i]),
                     "{} is quantized per channel, so its shape cannot change", what);
      parameter.shape = arguments_[i].shape;
      parameter.dynamic = arguments_[i].dynamic;
      parameter.constant = arguments_[i].constant;
    }
    Result<Graph> simplified = simplify_(std::move(subgraph), guarded);
    if (!simplified.ok()) return Within(fmt::format("subgraph {}", index), simplified.error());
    return std::make_shared<const Graph>(*std::move(simplified));
  }

  Status CheckResults(const Graph& subgraph, int index) const {
    ALLOT_VALIDATE(subgraph.outputs.size() == node_.outputs.size(), "it has {}, but subgraph {} has {}",
                   Counted(node_.outputs.size(), "output"), index, subgraph.outputs.size());
    for (int i = 0; i < view_.output_count(); ++i) {
      ALLOT_TRY(ops::CheckType(OutputOf(subgraph, i), fmt::format("output {} of subgraph {}", i, index),
                               {view_.output(i).type}));
    }
    return {};
  }

  void SetOutput(size_t position, const Shape& shape, bool dynamic) {
    Tensor& output = graph_.tensors[node_.outputs[position]];
    if (output.quantization.per_axis() && (dynamic || output.shape != shape))
      output.quantization = {};  // It no longer fits.
    output.shape = shape;
    output.dynamic = dynamic;
  }

  const Module& module_;
  Graph& graph_;
  Node& node_;
  NodeView view_;
  const SimplifySubgraph& simplify_;
  std::vector<Tensor> arguments_;
  ops::SubgraphAttrs attrs_;
};

}  // namespace

Status InferCall(const Module& module, Graph& graph, Node& node, const SimplifySubgraph& simplify) {
  const Status status = CallInference(module, graph, node, simplify).Run();
  return status.ok() ? status : Within(NodeView(graph, node).Locate(), status.error());
}

}  // namespace allot
