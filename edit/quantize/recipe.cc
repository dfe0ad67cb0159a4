#include "edit/quantize/recipe.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/ops/weighted.h"
#include "core/passes/remove_dead_nodes.h"
#include "core/text.h"
#include "edit/graphs.h"
#include "edit/quantize/layout.h"
#include "edit/quantize/weights.h"

namespace allot::edit {
namespace {

// Gives the main graph's inputs and outputs the type that the user asked for.
class Ends {
 public:
  Ends(Quantized& result, const IntegerLayout& layout, DataType type)
      : result_(result), graph_(result.module.graphs[0]), layout_(layout), type_(type) {}

  // Before MakeIntegers, which then finds the codes behind the DEQUANTIZE.
  void ConvertInputs() {
    std::vector<Node> body = std::exchange(graph_.nodes, {});
    for (int& input : graph_.inputs) {
      if (graph_.tensors[input].type != DataType::kFloat32 || !layout_.codings[input]) continue;
      const int reals = input;
      const Coding& coding = *layout_.codings[reals];
      int codes = input = TakeOver(reals, AddLike(reals, AsEnd(coding)));
      if (type_ != coding.type) codes = Connect("QUANTIZE", codes, AddLike(reals, coding));
      Connect("DEQUANTIZE", codes, reals);
    }
    std::ranges::move(body, std::back_inserter(graph_.nodes));
  }

  // Also before it. One scale cannot serve the parts of a mixed join, so each becomes an output.
  void SplitOutputs(const Graph& original) {
    for (const int index : layout_.mixed_joins) {
      const Node& join = original.nodes[index];
      const auto place = std::ranges::find(graph_.outputs, join.outputs[0]);
      const auto is_new = [&](int part) { return layout_.codings[part] && !std::ranges::count(graph_.outputs, part); };
      if (place == graph_.outputs.end() || !std::ranges::all_of(join.inputs, is_new)) continue;
      graph_.outputs.insert(graph_.outputs.erase(place), join.inputs.begin(), join.inputs.end());
      std::erase_if(result_.kept,
                    [&](const KeptLayer& kept) { return kept.label == NodeView(original, join).label(); });
      result_.warnings.push_back(fmt::format("output {} joins values of very different range, so it is split into {}",
                                             ListNames(graph_, join.outputs), ListNames(graph_, join.inputs)));
    }
  }

  // After it. `exempt` says, by tensor, which stay float32.
  void ConvertOutputs(const std::vector<bool>& exempt) {
    const std::vector<int> writers = Writers(graph_);
    std::map<int, int> converted;
    for (int& output : graph_.outputs) {
      if (graph_.tensors[output].type != DataType::kFloat32 || exempt[output] || !layout_.codings[output]) continue;
      const auto [entry, is_new] = converted.try_emplace(output);
      if (is_new) entry->second = TakeOver(output, CodesOf(output, writers[output]));
      output = entry->second;
    }
    RemoveDeadNodes(graph_);
  }

 private:
  Coding AsEnd(Coding coding) const {
    if (type_ == DataType::kUInt8 && coding.type == DataType::kInt8) coding.quantization.zero_points[0] += 128;
    return {type_, std::move(coding.quantization)};
  }

  int CodesOf(int reals, int writer) {
    if (writer == kNoNode || !Is({graph_, graph_.nodes[writer]}, "DEQUANTIZE"))
      return Connect("QUANTIZE", reals, AddLike(reals, AsEnd(*layout_.codings[reals])));
    const int codes = graph_.nodes[writer].inputs[0];
    const Coding coding = {graph_.tensors[codes].type, graph_.tensors[codes].quantization};
    return coding.type == type_ ? codes : Connect("QUANTIZE", codes, AddLike(reals, AsEnd(coding)));
  }

  int AddLike(int reals, const Coding& coding) {
    Tensor codes = graph_.tensors[reals];
    codes.name += fmt::format("/{}", Name(coding.type));
    codes.type = coding.type;
    codes.quantization = coding.quantization;
    graph_.tensors.push_back(std::move(codes));
    return static_cast<int>(graph_.tensors.size()) - 1;
  }

  int Connect(const char* type, int from, int to) {
    graph_.nodes.push_back({.op = result_.module.registry->Find(type),
                            .name = graph_.tensors[to].name,
                            .inputs = {from},
                            .outputs = {to}});
    return to;
  }

  // The user finds `codes` under the names that `reals` had.
  int TakeOver(int reals, int codes) {
    graph_.tensors[codes].name = graph_.tensors[reals].name;
    graph_.tensors[reals].name += "/float";
    for (StoredSignature& signature : result_.module.signatures) {
      for (auto* bindings : {&signature.inputs, &signature.outputs}) {
        for (StoredSignature::Binding& binding : *bindings) {
          if (signature.graph == 0 && binding.tensor == reals) binding.tensor = codes;
        }
      }
    }
    return codes;
  }

  Quantized& result_;
  Graph& graph_;
  const IntegerLayout& layout_;
  DataType type_;
};

// By tensor: what integers would blur, which is the results of a selection and what comes of a mixed join.
std::vector<bool> NeedingFloat(const Graph& graph, const IntegerLayout& layout) {
  std::vector<bool> mixed(graph.tensors.size());
  for (const int join : layout.mixed_joins) mixed[graph.nodes[join].outputs[0]] = true;
  for (const Node& node : graph.nodes) {
    bool follows = false;
    ForEachInput(node, [&](int input) { follows = follows || mixed[input]; });
    for (const int output : node.outputs) mixed[output] = mixed[output] || (follows && IsMove({graph, node}));
  }
  const std::vector<bool> selected = AfterSelection(graph);
  for (size_t i = 0; i < mixed.size(); ++i) mixed[i] = mixed[i] || selected[i];
  return mixed;
}

Status ApplyIntegers(const Recipe& recipe, const std::vector<bool>& spared, const std::vector<int>& probes,
                     Quantized& result) {
  const Graph& original = recipe.original.graphs[0];
  Graph& graph = result.module.graphs[0];
  const DataType type = ActivationType(recipe.options.mode);
  ALLOT_ASSIGN(const IntegerLayout layout, LayOut(original, recipe.calibration, type, spared));
  for (const int join : layout.mixed_joins)
    result.kept.push_back({NodeView(graph, graph.nodes[join]).label(), "joins values of very different range"});

  std::set<int> integer_results;  // MakeIntegers shows nodes, not their indices.
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    if (!layout.is_integer[i]) continue;
    Node& node = graph.nodes[i];
    integer_results.insert(node.outputs[0]);
    if (const NodeView view(graph, node); IntegerFormOf(view, type) == IntegerForm::kLayer) {
      const auto& input = recipe.calibration.tensors[node.inputs[ops::LayerInputs::Of(view).data]];
      if (input) ALLOT_TRY(CorrectBias(graph, node, input->means));
    }
  }
  const auto spares = [&](const NodeView& node) { return !integer_results.contains(node.node().outputs[0]); };
  if (recipe.options.io_type == DataType::kFloat32)
    return MakeIntegers(graph, *result.module.registry, {layout.codings, spares});

  Ends ends(result, layout, recipe.options.io_type);
  ends.SplitOutputs(original);
  ends.ConvertInputs();
  std::vector<bool> exempt = NeedingFloat(original, layout);
  for (const int probe : probes) exempt[probe] = exempt[probe] || !std::ranges::count(original.outputs, probe);
  if (!probes.empty()) graph.outputs = probes;
  ALLOT_TRY(MakeIntegers(graph, *result.module.registry, {layout.codings, spares}));
  ends.ConvertOutputs(exempt);

  std::vector<int> floats = graph.outputs;
  std::erase_if(floats, [&](int output) { return graph.tensors[output].type != DataType::kFloat32; });
  if (!floats.empty()) {
    result.warnings.push_back(
        "these outputs stay float32, since they follow a selection or join very different ranges: " +
        ListNames(graph, floats));
  }
  return {};
}

}  // namespace

Result<Quantized> Recipe::Apply(const std::vector<bool>& spared, const std::vector<int>& probes) const {
  Quantized result = {original};
  if (!probes.empty()) result.module.graphs[0].outputs = probes;
  if (HasIntegerActivations(options.mode)) {
    ALLOT_TRY(ApplyIntegers(*this, spared, probes, result));
    return result;
  }
  const auto make = options.mode == QuantizeMode::kFp16 ? MakeHalves : MakeDynamicRange;
  for (Graph& graph : result.module.graphs) {
    const bool is_main = &graph == result.module.graphs.data();
    ALLOT_TRY(make(graph, *original.registry, is_main ? spared : Matching(options.keep_float, graph)));
  }
  return result;
}

Result<std::vector<int>> Recipe::Candidates(const std::vector<bool>& spared) const {
  const Graph& graph = original.graphs[0];
  std::vector<bool> changes(graph.nodes.size());
  if (HasIntegerActivations(options.mode)) {
    ALLOT_ASSIGN(IntegerLayout layout, LayOut(graph, calibration, ActivationType(options.mode), spared));
    changes = std::move(layout.is_integer);
  } else {
    for (size_t i = 0; i < changes.size(); ++i) {
      ForEachInput(graph.nodes[i], [&](int input) {
        const Tensor& tensor = graph.tensors[input];
        if (tensor.constant && tensor.type == DataType::kFloat32) changes[i] = !spared[i];
      });
    }
  }
  std::vector<int> candidates;
  for (int i = 0; i < std::ssize(changes); ++i) {
    if (changes[i]) candidates.push_back(i);
  }
  return candidates;
}

bool Matches(const std::string& pattern, const NodeView& node) {
  const auto fits = [&](std::string_view type, std::string_view name) {
    return MatchesGlob(ToLower(pattern), ToLower(type)) || MatchesGlob(pattern, name) ||
           MatchesGlob(pattern, ShortName(name));
  };
  return fits(node.type(), node.node().name) || std::ranges::any_of(node.node().sources, [&](int source) {
           const SourceOperator& op = node.graph().source_operators[source];
           return fits(op.type, op.name);
         });
}

std::vector<bool> Matching(std::span<const std::string> patterns, const Graph& graph) {
  std::vector<bool> matching;
  for (const Node& node : graph.nodes) {
    matching.push_back(
        std::ranges::any_of(patterns, [&](const std::string& pattern) { return Matches(pattern, {graph, node}); }));
  }
  return matching;
}

}  // namespace allot::edit
