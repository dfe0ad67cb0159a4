#include <cmath>

#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  const Tensor& divisor = site.node.input(1);
  const bool is_real = divisor.type == DataType::kFloat32 || !divisor.quantization.empty();
  std::vector<float> factors = RealsOf(divisor);
  for (float& factor : factors) {
    factor = 1 / factor;
    if (!std::isnormal(factor)) return false;
  }
  if (!is_real || factors.empty()) return false;
  const int operand = editor.Operand(divisor.type, divisor.shape, factors);
  editor.Replace(site.out(), editor.OpTo(site.out_kind(), "MUL", {site.in(), operand}, site.node.node().attributes));
  return true;
}

}  // namespace

Rewrite Division() {
  return {"division",
          "multiplies by the reciprocal of a constant",
          {"DIV"},
          {"op.unsupported", "precision.unsupported", "float.lone"},
          Apply};
}

}  // namespace allot::edit
