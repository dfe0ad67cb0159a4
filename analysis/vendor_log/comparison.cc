#include <algorithm>
#include <deque>
#include <set>

#include "allot/session.h"
#include "allot/tools/vendor_log.h"
#include "analysis/vendor_log/families.h"
#include "analysis/vendor_log/node_finder.h"
#include "core/error.h"
#include "core/guard.h"
#include "delegates/npu/profile_library.h"
#include "formats/rknn/layer_table.h"
#include "formats/rknn/subjects.h"

namespace allot {
namespace rknn {
namespace {

using Evidence = VendorTie::Evidence;

// Chips whose names differ only in the last character or by a suffix are of one line. Empty when there is none such.
std::string NearestChip(const std::string& named) {
  std::string nearest;
  for (const std::string& chip : npu::BuiltInChips()) {
    if (named.starts_with(chip)) return chip;
    if (named.starts_with(chip.substr(0, chip.size() - 1))) nearest = chip;
  }
  return nearest;
}

Shape AsItIs(Shape shape) { return shape; }

Shape AsNchw(Shape shape) {
  if (shape.size() == 4) std::rotate(shape.begin() + 1, shape.begin() + 3, shape.end());
  return shape;
}

// The toolkit pads every shape to rank 4.
Shape WithoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

class Matcher {
 public:
  Matcher(const VendorLog& log, const Plan& plan) : log_(log), plan_(plan), finder_(plan), layers_(log.layers.size()) {
    TieLayersByName();
    // The toolkit keeps a tensor in NHWC where that saves a transposition.
    TieLayersByShape(AsNchw);
    TieLayersByShape(AsItIs);
  }

  const std::vector<VendorTie>& layers() const { return layers_; }

  VendorTie Tie(const VendorFinding& finding) const {
    const Evidence of_layers = !finding.names.empty() ? Evidence::kName
                               : finding.height       ? Evidence::kShape
                                                      : Evidence::kType;
    std::set<int> nodes;
    for (const int layer : finding.layers) nodes.insert(layers_[layer].nodes.begin(), layers_[layer].nodes.end());
    if (finding.layers.size() < finding.names.size()) {
      for (const std::string& name : finding.names) {
        if (const std::optional<int> node = finder_.Named(name)) nodes.insert(*node);
      }
    }
    if (!nodes.empty()) return {{nodes.begin(), nodes.end()}, of_layers};
    // Layers without a node are the toolkit's own, and no node is to blame for them.
    return finding.layers.empty() ? TieByType(finding) : VendorTie();
  }

 private:
  void Assign(size_t layer, int node, Evidence evidence) {
    layers_[layer] = {{node}, evidence};
    taken_.insert(node);
  }

  void TieLayersByName() {
    for (size_t i = 0; i < layers_.size(); ++i) {
      const VendorLayer& layer = log_.layers[i];
      const std::optional<int> node = IsEdge(layer) ? std::nullopt : finder_.Named(layer.name);
      if (node && (!IsPlumbing(layer.type) || std::ranges::binary_search(finder_.Becoming(layer.type), *node)))
        Assign(i, *node, Evidence::kName);
    }
  }

  // A layer with a made-up name gets the first free node of its family whose result has its shape.
  void TieLayersByShape(Shape (*layout)(Shape)) {
    std::map<std::pair<std::string, Shape>, std::deque<int>> free;
    for (int i = 0; i < std::ssize(plan_.nodes); ++i) {
      const PlannedNode& node = plan_.nodes[i];
      if (node.outputs.empty()) continue;
      for (std::string& family : FamiliesOfOperator(node.kind))
        free[{std::move(family), WithoutOnes(layout(plan_.tensors[node.outputs[0]].shape))}].push_back(i);
    }
    for (size_t i = 0; i < layers_.size(); ++i) {
      const VendorLayer& layer = log_.layers[i];
      if (!layers_[i].nodes.empty() || layer.outputs.empty()) continue;
      std::deque<int>& nodes = free[{FamilyOfLayer(layer.type), WithoutOnes(layer.outputs[0])}];
      while (!nodes.empty() && taken_.contains(nodes.front())) nodes.pop_front();
      if (!nodes.empty()) Assign(i, nodes.front(), Evidence::kShape);
    }
  }

  VendorTie TieByType(const VendorFinding& finding) const {
    std::vector<Suspect> suspects;
    for (const int index : finder_.Becoming(finding.type)) {
      const std::vector<int>& inputs = plan_.nodes[index].inputs;
      suspects.push_back({index, inputs.empty() || inputs[0] < 0 ? Shape()
                                                                 : (plan_.operator_set == "onnx" ? AsItIs : AsNchw)(
                                                                       plan_.tensors[inputs[0]].shape)});
    }
    std::vector<int> nodes = BestFitting(finding, suspects);
    if (nodes.empty()) return {};
    if (finding.height) return {std::move(nodes), Evidence::kShape};
    // Of the operators of one type, those that Allot refuses too are the likely ones.
    const auto accepted = [&](int node) { return plan_.nodes[node].refusals.empty(); };
    if (!std::ranges::all_of(nodes, accepted)) std::erase_if(nodes, accepted);
    return {std::move(nodes), Evidence::kType};
  }

  const VendorLog& log_;
  const Plan& plan_;
  NodeFinder finder_;
  std::vector<VendorTie> layers_;
  std::set<int> taken_;
};

void Score(const VendorLog& log, VendorComparison& comparison) {
  const Plan& plan = comparison.plan;
  int working = 0;
  int tied = 0;
  for (int i = 0; i < std::ssize(log.layers); ++i) {
    const VendorLayer& layer = log.layers[i];
    const std::vector<int>& nodes = comparison.layers[i].nodes;
    if (!IsEdge(layer) && !IsPlumbing(layer.type)) {
      ++working;
      tied += nodes.empty() ? 0 : 1;
    }
    if (nodes.empty()) continue;
    const std::optional<int> segment = plan.nodes[nodes[0]].segment;
    if (segment && plan.segments[*segment].device == layer.device) {
      ++comparison.agreeing_layers;
    } else {
      comparison.disagreeing_layers.push_back(i);
    }
  }
  comparison.fits_model = 2 * tied >= working;
}

}  // namespace
}  // namespace rknn

Result<VendorComparison> CompareWithVendorLog(const VendorLog& log, const Model& model, Options options) {
  return Guarded([&]() -> Result<VendorComparison> {
    if (options.npu.empty()) options.npu = rknn::NearestChip(log.chip);
    if (options.npu.empty() && options.delegates.empty()) options.delegates = {"npu", "cpu"};
    options.allow_fp16 = true;
    VendorComparison comparison;
    comparison.default_chip = options.npu.empty();
    ALLOT_ASSIGN(comparison.plan, Explain(model, options));
    const rknn::Matcher matcher(log, comparison.plan);
    comparison.layers = matcher.layers();
    for (const VendorFinding& finding : log.findings) comparison.findings.push_back(matcher.Tie(finding));
    rknn::Score(log, comparison);
    return comparison;
  });
}

std::string_view Name(VendorTie::Evidence evidence) {
  constexpr std::string_view kNames[] = {"none", "name", "shape", "type"};
  return kNames[static_cast<int>(evidence)];
}

}  // namespace allot
