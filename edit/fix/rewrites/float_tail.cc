#include <map>

#include "core/quantization.h"
#include "edit/fix/catalogue.h"
#include "edit/fix/ranking_tail.h"

namespace allot::edit {
namespace {

// Rebuilds in float32 what the NPU would take of the tail, so that no chip that needs codes takes any of it.
class FloatTail {
 public:
  FloatTail(const Site& site, Editor& editor, std::vector<bool> in_tail)
      : site_(site), editor_(editor), in_tail_(std::move(in_tail)), writers_(Writers(site.graph())) {}

  bool Build() {
    const Graph& graph = site_.graph();
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
      if (in_tail_[i] && !Rebuild({graph, graph.nodes[i]})) return false;
    }
    for (const int output : graph.outputs) {
      if (rebuilt_.contains(output)) editor_.Replace(output, editor_.Convert(rebuilt_[output], editor_.kind(output)));
    }
    return true;
  }

 private:
  bool IsCodes(int tensor) const {
    return tensor != kNoTensor && IsCodeType(editor_.kind(tensor).type) && !editor_.kind(tensor).quantization.empty();
  }
  int Current(int tensor) const { return rebuilt_.contains(tensor) ? rebuilt_.at(tensor) : tensor; }

  bool Rebuild(const NodeView& view) {
    const Node& node = view.node();
    if (!IsStatic(view) || IsStateful(view) || !node.subgraphs.empty()) return false;
    editor_.set_scope(node.name);
    if (view.type() == "QUANTIZE" || view.type() == "DEQUANTIZE") {
      rebuilt_[node.outputs[0]] = Real(node.inputs[0]);
      return true;
    }
    bool in_float = !site_.refused.contains(node.name);
    ForEachInput(node, [&](int input) { in_float |= IsCodes(input) && !IsCodes(Current(input)); });
    std::vector<int> inputs;
    for (const int input : node.inputs) inputs.push_back(in_float && IsCodes(input) ? Real(input) : Current(input));
    std::vector<Kind> kinds;
    for (const int output : node.outputs) kinds.push_back(in_float && IsCodes(output) ? Kind() : editor_.kind(output));
    const std::vector<int> outputs = editor_.MultiOp(node.op->def.name, inputs, kinds, node.attributes);
    for (size_t i = 0; i < outputs.size(); ++i) rebuilt_[node.outputs[i]] = outputs[i];
    return true;
  }

  // A DEQUANTIZE ahead of the tail joins the NPU's last segment. Inside the tail it would begin another, so there it
  // is spelled out.
  int Real(int tensor) {
    const int codes = Current(tensor);
    if (!IsCodes(codes)) return codes;
    if (reals_.contains(tensor)) return reals_[tensor];
    const Tensor& old = site_.graph().tensors[tensor];
    if (const std::vector<float> reals = RealsOf(old); !reals.empty())
      return reals_[tensor] = editor_.Floats(reals, old.shape);
    if (writers_[tensor] == kNoNode || !in_tail_[writers_[tensor]]) return reals_[tensor] = editor_.Convert(codes, {});
    const int cast = editor_.OpTo({}, "CAST", {codes});
    const int steps = editor_.Sub(cast, editor_.Floats({static_cast<float>(old.quantization.zero_point())}, {}));
    return reals_[tensor] = editor_.Mul(steps, editor_.Floats({old.quantization.scale()}, {}));
  }

  const Site& site_;
  Editor& editor_;
  std::vector<bool> in_tail_;
  std::vector<int> writers_;
  std::map<int, int> rebuilt_;  // By the old tensor, as is the next.
  std::map<int, int> reals_;
};

bool Apply(const Site& site, Editor& editor) {
  const std::vector<bool> in_tail = FindRankingTail(site.graph(), site.refused);
  bool returns_to_npu = false;
  for (size_t i = 0; i < in_tail.size(); ++i)
    returns_to_npu |= in_tail[i] && !site.refused.contains(site.graph().nodes[i].name);
  return returns_to_npu && FloatTail(site, editor, in_tail).Build();
}

}  // namespace

Rewrite FloatTailRewrite() {
  return {"float_tail",
          "keeps a top-k or suppression tail behind one crossing, in float32",
          RankingOperators(),
          {"op.unsupported"},
          Apply,
          1,
          Rewrite::Stage::kTail};
}

}  // namespace allot::edit
