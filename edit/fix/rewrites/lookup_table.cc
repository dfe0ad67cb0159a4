#include <algorithm>
#include <numeric>

#include "core/ops/gather.h"
#include "core/passes/fold_constants.h"
#include "core/quantization.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// Whether each result depends only on the same element of the first input.
bool IsPointwise(const NodeView& node) {
  static const std::set<std::string_view> types = {
      "ABS",        "ADD",        "CEIL",  "COS",      "DIV",     "ELU",     "ERF",    "EXP", "FLOOR", "GELU",
      "HARD_SWISH", "LEAKY_RELU", "LOG",   "LOGISTIC", "MAXIMUM", "MINIMUM", "MUL",    "NEG", "POW",   "RELU",
      "RELU6",      "ROUND",      "RSQRT", "SIGN",     "SIN",     "SQRT",    "SQUARE", "SUB", "TANH"};
  if (!IsStatic(node) || !types.contains(node.type()) || node.output().type != DataType::kFloat32) return false;
  return node.input_count() == 1 || (node.input(1).constant && node.input(1).element_count() == 1);
}

// From a DEQUANTIZE through the site to a QUANTIZE. Empty if there is no such chain.
std::vector<const Node*> ChainAround(const Site& site) {
  const Graph& graph = site.graph();
  std::vector<const Node*> chain = {&site.node.node()};
  if (!IsPointwise(site.node)) return {};
  while (chain.front() && IsPointwise({graph, *chain.front()}))
    chain.insert(chain.begin(), site.WriterOf(chain.front()->inputs[0]));
  while (chain.back() && IsPointwise({graph, *chain.back()}))
    chain.push_back(site.SoleReaderOf(chain.back()->outputs[0]));
  if (!chain.front() || !chain.back() || !Is({graph, *chain.front()}, "DEQUANTIZE") ||
      !Is({graph, *chain.back()}, "QUANTIZE"))
    return {};
  return chain;
}

bool Apply(const Site& site, Editor& editor) {
  const std::vector<const Node*> chain = ChainAround(site);
  if (chain.empty()) return false;
  const int codes = chain.front()->inputs[0];
  const Kind kind = editor.kind(codes);
  if (ElementSize(kind.type) != 1 || kind.quantization.scales.size() != 1) return false;

  // The chain's own kernels make the table, from every code.
  const int32_t lowest = CodeRange(kind.type).min;
  std::vector<int32_t> all(256);
  std::iota(all.begin(), all.end(), lowest);
  int table = editor.Codes(kind, {256}, all);
  for (const Node* node : chain) {
    std::vector<int> inputs = node->inputs;
    inputs[0] = table;
    table = editor.OpTo(editor.kind(node->outputs[0]), node->op->def.name, inputs, node->attributes);
    const Result<bool> folded =
        editor.status().ok() ? FoldConstants(editor.graph(), editor.graph().nodes.back()) : Result(false);
    if (!folded.ok() || !*folded) return false;
    editor.graph().nodes.pop_back();
  }
  editor.graph().tensors[table].shape = {256};
  const Kind from_zero = {DataType::kUInt8, {{kind.quantization.scale()}, {kind.quantization.zero_point() - lowest}}};
  const int indices = editor.OpTo({DataType::kInt32}, "CAST", {editor.Convert(codes, from_zero)});
  editor.Replace(chain.back()->outputs[0], editor.Op("GATHER", {table, indices}, ops::GatherAttrs()));
  return true;
}

}  // namespace

Rewrite LookupTable() {
  return {"lookup_table",
          "closes a float break with a table of all 256 results",
          {},
          {"op.unsupported", "precision.unsupported", "precision.fp16", "float.lone"},
          Apply};
}

}  // namespace allot::edit
