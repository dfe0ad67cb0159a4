#include "core/quantization.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  Kind negated = editor.kind(site.in(1));
  if (negated.type != DataType::kFloat32 && negated.quantization.empty()) return false;
  // With the zero point mirrored, every code has its exact negative. int16 is symmetric already.
  const Range<int32_t> codes = CodeRange(negated.type);
  for (int32_t& zero_point : negated.quantization.zero_points) {
    if (negated.type != DataType::kInt16) zero_point = codes.min + codes.max - zero_point;
  }
  const int minus =
      editor.OpTo(negated, "MUL", {site.in(1), editor.Operand(negated.type, {1}, {-1})}, ops::ArithmeticAttrs());
  editor.Replace(site.out(), editor.OpTo(site.out_kind(), "ADD", {minus, site.in(0)}, site.node.node().attributes));
  return true;
}

}  // namespace

Rewrite Subtraction() { return {"subtraction", "writes c - x as x * -1 + c", {"SUB"}, {"sub.constant"}, Apply}; }

}  // namespace allot::edit
