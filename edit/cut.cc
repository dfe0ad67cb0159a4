#include <algorithm>
#include <set>
#include <utility>

#include "allot/tools/edit.h"
#include "analysis/inputs/reals.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/operator.h"
#include "core/text.h"
#include "edit/editor.h"
#include "edit/graphs.h"

namespace allot {
namespace {

using edit::kNoNode;

// Gives the main graph these ends. A node that has other outputs to write keeps a tensor of its own for a new input.
void SetEnds(Module& module, const std::vector<int>& inputs, const std::vector<int>& outputs) {
  Graph& graph = module.graphs[0];
  const std::vector<int> writers = edit::Writers(graph);
  for (const int input : inputs) {
    graph.tensors[input].constant.reset();
    graph.tensors[input].is_state = false;
    if (writers[input] == kNoNode) continue;
    std::ranges::replace(graph.nodes[writers[input]].outputs, input, static_cast<int>(graph.tensors.size()));
    graph.tensors.emplace_back(Tensor(graph.tensors[input])).name += "/unused";
  }
  const std::vector<int> old_inputs = std::exchange(graph.inputs, inputs);
  graph.outputs = outputs;
  edit::Prune(graph);
  if (graph.inputs != old_inputs) module.metadata.clear();  // It says how to prepare those.
}

// The tensors among `candidates` that the graph reads or gives out.
std::vector<int> Needed(const Graph& graph, const std::vector<int>& candidates) {
  std::set<int> read(graph.outputs.begin(), graph.outputs.end());
  for (const Node& node : graph.nodes) ForEachInput(node, [&](int input) { read.insert(input); });
  std::vector<int> needed;
  std::ranges::copy_if(candidates, std::back_inserter(needed), [&](int tensor) { return read.erase(tensor) != 0; });
  return needed;
}

// All that the nodes in front give a value to, but for weights and handles, which each half makes for itself.
std::vector<int> ValuesInFront(const Graph& graph, const std::vector<bool>& in_front) {
  std::vector<int> values = graph.inputs;
  std::set<int> varying(values.begin(), values.end());
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    const bool varies = IsStateful({graph, node}) ||
                        std::ranges::any_of(node.inputs, [&](int input) { return varying.contains(input); });
    for (const int output : node.outputs) {
      if (!in_front[i] || !varies || graph.tensors[output].type == DataType::kResource) continue;
      varying.insert(values.emplace_back(output));
    }
  }
  return values;
}

Result<ModelHalves> Split(const Model& model, std::span<const std::string> names) {
  Module front = edit::WithInferredShapes(model);
  Graph& whole = front.graphs[0];
  ALLOT_ASSIGN(std::vector<int> border, edit::FindTensors(whole, names));
  const std::vector<int> values = ValuesInFront(whole, edit::NodesBehind(whole, border));
  std::set<std::string> taken;  // Joining goes by name.
  for (Tensor& tensor : whole.tensors)
    tensor.name = edit::ClaimName(tensor.name.empty() ? "tensor" : tensor.name, taken);

  const auto comes_later = [&](int output) { return std::ranges::count(values, output) == 0; };
  ALLOT_REQUIRE(std::ranges::any_of(whole.outputs, comes_later), kInvalidInput, "nothing of the model comes after {}",
                edit::ListNames(whole, border));

  std::vector<int> offered = border;
  std::ranges::copy_if(values, std::back_inserter(offered), [&](int v) { return std::ranges::count(border, v) == 0; });
  Module back = front;
  // Outputs that the front computes pass through the back, so that joining gives them all, in their order.
  SetEnds(back, offered, whole.outputs);
  for (const int tensor : back.graphs[0].inputs) {
    if (std::ranges::count(border, tensor) == 0) border.push_back(tensor);
  }
  SetEnds(front, std::vector(whole.inputs), border);

  std::vector<int> state;
  for (int i = 0; i < std::ssize(whole.tensors); ++i) {
    if (whole.tensors[i].is_state || whole.tensors[i].type == DataType::kResource) state.push_back(i);
  }
  const std::vector<int> shared = Needed(back.graphs[0], Needed(whole, state));
  ALLOT_REQUIRE(shared.empty(), kInvalidInput, "both halves would use the state {}; cut before or after all its uses",
                edit::ListNames(whole, shared));
  std::erase_if(back.signatures, [](const StoredSignature& signature) { return signature.graph != 0; });
  ALLOT_ASSIGN(Model first, edit::Seal(std::move(front)));
  ALLOT_ASSIGN(Model second, edit::Seal(std::move(back)));
  return ModelHalves{std::move(first), std::move(second)};
}

// The last convolutions on the way to each output. One that only takes the mean of a distribution, as in YOLOv8's box
// decoding, is passed over.
std::vector<int> LastConvolutions(const Graph& graph) {
  std::vector<bool> is_distribution(graph.tensors.size());
  for (const Node& stored : graph.nodes) {
    const NodeView node(graph, stored);
    if (edit::Is(node, "SOFTMAX") || (node.def().movement && node.has_input(0) && is_distribution[stored.inputs[0]]))
      is_distribution[stored.outputs[0]] = true;
  }
  std::set<int> reached(graph.outputs.begin(), graph.outputs.end());
  std::vector<int> heads;
  for (auto stored = graph.nodes.rbegin(); stored != graph.nodes.rend(); ++stored) {
    if (std::ranges::none_of(stored->outputs, [&](int output) { return reached.contains(output); })) continue;
    if (edit::Is({graph, *stored}, "CONV_2D") && !is_distribution[stored->inputs[0]]) {
      heads.insert(heads.begin(), stored->outputs[0]);
    } else {
      ForEachInput(*stored, [&](int input) { reached.insert(input); });
    }
  }
  return heads;
}

}  // namespace

Result<Model> CutModel(const Model& model, std::span<const std::string> inputs, std::span<const std::string> outputs) {
  return Guarded([&]() -> Result<Model> {
    Module module = edit::WithInferredShapes(model);
    const Graph& graph = module.graphs[0];
    const std::vector<int> old_inputs = graph.inputs;
    ALLOT_ASSIGN(const std::vector<int> starts, edit::FindTensors(graph, inputs));
    ALLOT_ASSIGN(const std::vector<int> ends, edit::FindTensors(graph, outputs));
    SetEnds(module, starts.empty() ? old_inputs : starts, ends.empty() ? std::vector(graph.outputs) : ends);

    std::vector<int> missing = Needed(graph, old_inputs);
    std::erase_if(missing, [&](int input) { return std::ranges::count(graph.inputs, input) != 0; });
    ALLOT_REQUIRE(
        missing.empty(), kInvalidInput,
        "the outputs also depend on {}, by a path that goes around the given inputs; add a tensor of that path",
        edit::ListNames(graph, missing));
    for (const int start : starts) {
      ALLOT_REQUIRE(std::ranges::count(graph.inputs, start) != 0, kInvalidInput, "no output depends on the input '{}'",
                    graph.tensors[start].name);
    }
    return edit::Seal(std::move(module));
  });
}

Result<ModelHalves> SplitModel(const Model& model, std::span<const std::string> tensors) {
  return Guarded([&] { return Split(model, tensors); });
}

Result<std::vector<std::string>> FindHeads(const Model& model) {
  return Guarded([&]() -> Result<std::vector<std::string>> {
    const Graph& graph = model.module().graphs[0];
    const auto ssd_tail = std::ranges::find_if(
        graph.nodes, [&](const Node& node) { return edit::Is({graph, node}, "TFLite_Detection_PostProcess"); });
    const std::vector<int> heads =
        ssd_tail == graph.nodes.end() ? LastConvolutions(graph) : std::vector{ssd_tail->inputs[0], ssd_tail->inputs[1]};
    ALLOT_REQUIRE(!heads.empty(), kInvalidInput, "the model has no heads, since no convolution leads to its outputs");
    std::vector<std::string> names;
    for (const int head : heads) {
      const bool is_unique = edit::FindTensor(graph, graph.tensors[head].name).ok();
      names.push_back(is_unique ? graph.tensors[head].name : fmt::format("#{}", head));
    }
    return names;
  });
}

Result<Array> ReadConstant(const Model& model, const std::string& name) {
  return Guarded([&]() -> Result<Array> {
    const Graph& graph = model.module().graphs[0];
    ALLOT_ASSIGN(const int index, edit::FindTensor(graph, name));
    const Tensor& tensor = graph.tensors[index];
    ALLOT_REQUIRE(tensor.constant, kInvalidInput, "tensor '{}' is no constant", name);
    ALLOT_ASSIGN(const Bytes values, tensor.Values());
    if (tensor.type == DataType::kString) {
      const auto strings = values.as<std::string_view>();
      return Array::OfStrings(tensor.shape, {strings.begin(), strings.end()});
    }
    if (!IsQuantized(tensor)) return Array{tensor, {values.span().begin(), values.span().end()}};
    Array reals = {{.name = tensor.name, .shape = tensor.shape}};
    reals.bytes.resize(reals.info.byte_size());
    const RealReader from({tensor, values.data()});
    const RealWriter to({reals.info, reals.bytes.data()});
    for (int64_t i = 0; i < from.size(); ++i) to.Set(i, from[i]);
    return reals;
  });
}

}  // namespace allot
