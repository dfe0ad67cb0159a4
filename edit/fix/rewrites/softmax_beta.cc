#include "core/ops/normalization.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  const float beta = site.node.attrs<ops::SoftmaxAttrs>().beta;
  if (!(beta > 0)) return false;
  // With the scale multiplied too, the product has the very codes of the logits.
  Kind scaled = editor.kind(site.in());
  for (float& scale : scaled.quantization.scales) scale *= beta;
  const int logits =
      editor.OpTo(scaled, "MUL", {site.in(), editor.Operand(scaled.type, {1}, {beta})}, ops::ArithmeticAttrs());
  editor.Replace(site.out(), editor.OpTo(site.out_kind(), "SOFTMAX", {logits}, ops::SoftmaxAttrs()));
  return true;
}

}  // namespace

Rewrite SoftmaxBeta() {
  return {"softmax_beta", "folds beta into the scale of the logits", {"SOFTMAX"}, {"softmax.beta"}, Apply};
}

}  // namespace allot::edit
