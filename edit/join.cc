#include <algorithm>
#include <set>

#include "allot/tools/edit.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/ops/opaque.h"
#include "core/ops/resources.h"
#include "core/quantization.h"
#include "edit/editor.h"
#include "edit/graphs.h"

namespace allot {
namespace {

template <typename Attrs, typename Visit>
void ForEachAttrs(Module& module, Visit visit) {
  for (Graph& graph : module.graphs) {
    for (Node& node : graph.nodes) {
      if (auto* attrs = std::any_cast<Attrs>(&node.attributes)) visit(*attrs);
    }
  }
}

// Variables go by name and tables by number, and the two models must not share any.
void SeparateResources(Module& first, Module& second) {
  std::set<std::string> taken;
  std::map<std::string, std::string> renamed;
  ForEachAttrs<ops::VariableAttrs>(first, [&](const auto& variable) { taken.insert(variable.name); });
  ForEachAttrs<ops::VariableAttrs>(second, [&](auto& variable) {
    if (!renamed.contains(variable.name)) renamed[variable.name] = edit::ClaimName(variable.name, taken);
    variable.name = renamed[variable.name];
  });
  std::map<std::pair<const Module*, int32_t>, int32_t> ids;
  for (Module* module : {&first, &second}) {
    ForEachAttrs<ops::HashTableAttrs>(*module, [&](auto& table) {
      table.id = ids.try_emplace({module, table.id}, static_cast<int32_t>(ids.size())).first->second;
    });
  }
}

class Joiner {
 public:
  Joiner(const Model& first, const Model& second)
      : module_(edit::WithInferredShapes(first)), other_(edit::WithInferredShapes(second)) {
    auto registry = std::make_shared<Registry>(*other_.registry);
    for (const auto& [name, op] : module_.registry->operators()) registry->Add(op);
    module_.registry = std::move(registry);  // The nodes point into the old two, which outlive this.
    SeparateResources(module_, other_);
    const int graph_offset = static_cast<int>(module_.graphs.size()) - 1;
    for (Graph& graph : other_.graphs) {
      for (Node& node : graph.nodes) {
        for (int& subgraph : node.subgraphs) subgraph += graph_offset;
      }
    }
    module_.graphs.insert(module_.graphs.end(), other_.graphs.begin() + 1, other_.graphs.end());
    for (const Tensor& tensor : tail().tensors) {
      places_.push_back(static_cast<int>(graph().tensors.size()));
      graph().tensors.push_back(tensor);
    }
  }

  Status Append() {
    std::vector<int> unmatched = graph().outputs;
    const std::vector<int> declared = tail().inputs;
    edit::Prune(tail());
    edit::Editor editor(graph(), *module_.registry);
    for (const int input : declared) {
      const Tensor& wanted = tail().tensors[input];
      const std::optional<int> source = Namesake(graph().outputs, wanted);
      if (source) std::erase(unmatched, *source);
      graph().tensors[places_[input]].name.clear();
      if (std::ranges::count(tail().inputs, input) == 0) continue;
      ALLOT_REQUIRE(source, kInvalidInput, "the second model reads '{}', but the first model's outputs are {}",
                    wanted.name, edit::ListNames(graph(), graph().outputs));
      const Tensor& given = graph().tensors[*source];
      const bool dequantizes =
          wanted.type == DataType::kFloat32 && IsCodeType(given.type) && !given.quantization.empty();
      ALLOT_REQUIRE(given.shape == wanted.shape && (given.type == wanted.type || dequantizes), kInvalidInput,
                    "'{}' is {} in the first model, but {} in the second", wanted.name, ToString(given),
                    ToString(wanted));
      editor.set_scope(wanted.name);
      places_[input] = editor.Convert(*source, edit::KindOf(wanted));
    }
    graph().outputs = AdoptNodes();
    graph().outputs.insert(graph().outputs.end(), unmatched.begin(), unmatched.end());
    return editor.status();
  }

  Status Concat() {
    const std::vector<int> own_inputs = graph().inputs;
    for (const int input : tail().inputs) {
      const Tensor& wanted = tail().tensors[input];
      const std::optional<int> twin = Namesake(own_inputs, wanted);
      if (!twin) {
        graph().inputs.push_back(places_[input]);
        continue;
      }
      const Tensor& given = graph().tensors[*twin];
      ALLOT_REQUIRE(given.shape == wanted.shape && given.type == wanted.type, kInvalidInput,
                    "input '{}' is {} in the first model, but {} in the second", wanted.name, ToString(given),
                    ToString(wanted));
      ALLOT_REQUIRE(given.quantization == wanted.quantization, kInvalidInput,
                    "input '{}' is quantized differently in the two models", wanted.name);
      graph().tensors[std::exchange(places_[input], *twin)].name.clear();
    }
    for (const int output : tail().outputs) {
      ALLOT_REQUIRE(!Namesake(graph().outputs, tail().tensors[output]), kInvalidInput,
                    "both models have an output named '{}'", tail().tensors[output].name);
    }
    std::ranges::copy(AdoptNodes(), std::back_inserter(graph().outputs));
    return {};
  }

  Result<Model> Finish(std::span<const std::string> outputs) {
    SettleNames();
    if (!outputs.empty()) {
      ALLOT_ASSIGN(graph().outputs, edit::FindTensors(graph(), outputs));
    }
    const std::vector<int> inputs = graph().inputs;
    edit::Prune(graph());
    if (graph().inputs != inputs) module_.metadata.clear();
    KeepOutputKeys();
    return edit::Seal(std::move(module_));
  }

 private:
  Graph& graph() { return module_.graphs[0]; }
  Graph& tail() { return other_.graphs[0]; }

  std::optional<int> Namesake(const std::vector<int>& among, const Tensor& tensor) {
    const auto found =
        std::ranges::find_if(among, [&](int index) { return graph().tensors[index].name == tensor.name; });
    return found == among.end() ? std::nullopt : std::optional(*found);
  }

  std::vector<int> Placed(std::vector<int> tensors) const {
    for (int& tensor : tensors) tensor = tensor == kNoTensor ? kNoTensor : places_[tensor];
    return tensors;
  }

  // Returns the second model's outputs.
  std::vector<int> AdoptNodes() {
    for (Node node : tail().nodes) {
      node.inputs = Placed(node.inputs);
      node.outputs = Placed(node.outputs);
      graph().nodes.push_back(std::move(node));
    }
    return Placed(tail().outputs);
  }

  // Inputs and outputs have the first claim to their names, then the first model's tensors.
  void SettleNames() {
    std::set<std::string> taken;
    std::vector<bool> settled(graph().tensors.size());
    const auto settle = [&](int index) {
      std::string& name = graph().tensors[index].name;
      if (!settled[index] && !name.empty()) name = edit::ClaimName(name, taken);
      settled[index] = true;
    };
    std::ranges::for_each(graph().inputs, settle);
    std::ranges::for_each(graph().outputs, settle);
    for (int i = 0; i < std::ssize(settled); ++i) {
      if (!taken.contains(graph().tensors[i].name)) settle(i);
    }
    for (int i = 0; i < std::ssize(settled); ++i) settle(i);
  }

  // The second model's outputs keep the names that its signature gave them.
  void KeepOutputKeys() {
    const auto own = std::ranges::find(module_.signatures, 0, &StoredSignature::graph);
    const auto others = std::ranges::find(other_.signatures, 0, &StoredSignature::graph);
    if (own == module_.signatures.end() || others == other_.signatures.end()) return;
    std::erase_if(own->outputs, [&](const auto& old) { return std::ranges::count(graph().outputs, old.tensor) == 0; });
    for (const auto& [name, tensor] : others->outputs) {
      if (std::ranges::count(own->outputs, name, &StoredSignature::Binding::name) == 0)
        own->outputs.push_back({name, places_[tensor]});
    }
  }

  Module module_;
  Module other_;
  std::vector<int> places_;  // Of the second model's tensors, in the joined graph.
};

}  // namespace

Result<Model> JoinModels(const Model& first, const Model& second, JoinMode mode, std::span<const std::string> outputs) {
  return Guarded([&]() -> Result<Model> {
    Joiner joiner(first, second);
    ALLOT_TRY(mode == JoinMode::kAppend ? joiner.Append() : joiner.Concat());
    return joiner.Finish(outputs);
  });
}

}  // namespace allot
