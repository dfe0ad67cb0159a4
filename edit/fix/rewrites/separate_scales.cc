#include <algorithm>

#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// Converters requantize the parts of a concatenation to one scale, which leaves scores beside boxes in pixels only a
// code or two. Joined in float32, each part keeps its own.
bool Apply(const Site& site, Editor& editor) {
  const Graph& graph = site.graph();
  const Node* reader = site.SoleReaderOf(site.out());
  const bool is_output = std::ranges::count(graph.outputs, site.out()) != 0;
  const bool is_read =
      std::ranges::any_of(graph.nodes, [&](const Node& n) { return std::ranges::count(n.inputs, site.out()); });
  const bool dequantized = reader && Is({graph, *reader}, "DEQUANTIZE");
  if (site.node.output().quantization.empty() || !(dequantized || (is_output && !is_read))) return false;

  std::vector<int> parts = site.node.node().inputs;
  for (int& part : parts) {
    const Node* writer = site.WriterOf(part);
    part = editor.Convert(writer && Is({graph, *writer}, "QUANTIZE") ? writer->inputs[0] : part, {});
  }
  editor.Replace(dequantized ? reader->outputs[0] : site.out(),
                 editor.Op("CONCATENATION", parts, site.node.node().attributes));
  return true;
}

}  // namespace

Rewrite SeparateScales() {
  return {"separate_scales",
          "joins boxes and scores in float32, so that each keeps its own scale",
          {"CONCATENATION"},
          {},
          Apply,
          1,
          Rewrite::Stage::kAccuracy};
}

}  // namespace allot::edit
