#include <cstring>

#include "core/ops/convolution.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// Each filter of the full convolution is 0 but for the one input channel that it read before.
bool Apply(const Site& site, Editor& editor) {
  const Tensor& filter = site.node.input(1);
  const Result<Bytes> values = filter.constant ? filter.Values() : Result<Bytes>(Error());
  const int64_t depth = site.node.input().shape[3];
  const Shape shape = {filter.shape[3], filter.shape[1], filter.shape[2], depth};
  if (!values.ok() || filter.element_count() == 0 || !CheckShape(shape, filter.type).ok()) return false;

  const size_t size = ElementSize(filter.type);
  const int64_t taps = shape[1] * shape[2];
  const int64_t multiplier = shape[0] / depth;
  std::vector<std::byte> bytes(ElementCount(shape) * size, static_cast<std::byte>(filter.quantization.zero_point()));
  for (int64_t channel = 0; channel < shape[0]; ++channel) {
    for (int64_t tap = 0; tap < taps; ++tap) {
      std::memcpy(&bytes[((channel * taps + tap) * depth + channel / multiplier) * size],
                  values->data() + (tap * shape[0] + channel) * size, size);
    }
  }
  Kind kind = KindOf(filter);
  kind.quantization.axis = 0;
  std::vector<int> inputs = site.node.node().inputs;
  inputs[1] = editor.Constant(kind, shape, bytes);
  editor.Replace(site.out(), editor.OpTo(site.out_kind(), "CONV_2D", inputs, site.node.attrs<ops::ConvAttrs>()));
  return true;
}

}  // namespace

Rewrite DepthMultiplier() {
  return {"depth_multiplier",
          "makes it a full convolution with sparse filters",
          {"DEPTHWISE_CONV_2D"},
          {"depthwise.multiplier"},
          Apply};
}

}  // namespace allot::edit
