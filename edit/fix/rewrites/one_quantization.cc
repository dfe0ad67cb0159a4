#include "core/quantization.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  if (!IsCodeType(site.node.output().type)) return false;
  std::vector<int> inputs = site.node.node().inputs;
  for (int& input : inputs) {
    const Tensor& tensor = site.graph().tensors[input];
    if (!tensor.constant) {
      input = editor.Convert(input, site.out_kind());
      continue;
    }
    std::vector<int32_t> codes;
    for (const float real : RealsOf(tensor)) codes.push_back(Quantizer(site.node.output()).Quantize(real));
    if (std::ssize(codes) != tensor.element_count()) return false;
    input = editor.Codes(site.out_kind(), tensor.shape, codes);
  }
  editor.Replace(site.out(), editor.Op("CONCATENATION", inputs, site.node.node().attributes));
  return true;
}

}  // namespace

Rewrite OneQuantization() {
  return {"one_quantization",
          "brings the operands to the quantization of the result",
          {"CONCATENATION"},
          {"concat.scales"},
          Apply};
}

}  // namespace allot::edit
