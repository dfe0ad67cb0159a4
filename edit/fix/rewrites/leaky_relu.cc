#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  const Tensor& input = site.node.input();
  const float alpha = site.node.attrs<ops::LeakyReluAttrs>().alpha;
  if (ElementSize(input.type) != 1 || input.rank() != 4 || !(alpha > 0)) return false;
  // With the code 1, the slope is exact, and the arithmetic is that of LEAKY_RELU.
  const int slopes = editor.Codes({input.type, {{alpha}, {0}}}, {1, 1, input.shape[3]}, std::vector(input.shape[3], 1));
  editor.Replace(site.out(), editor.OpTo(site.out_kind(), "PRELU", {site.in(), slopes}));
  return true;
}

}  // namespace

Rewrite LeakyRelu() {
  return {"leaky_relu", "makes it a PRELU with one slope", {"LEAKY_RELU"}, {"op.unsupported"}, Apply};
}

}  // namespace allot::edit
