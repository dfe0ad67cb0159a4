#include <algorithm>

#include "core/ops/convolution.h"
#include "core/ops/pooling.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kLimits[] = {7, 3, 1};

int64_t LargestDivisor(int64_t stride, int64_t limit) {
  int64_t divisor = std::min(stride, limit);
  while (stride % divisor != 0) --divisor;
  return divisor;
}

// A PAD takes the place of SAME padding. What the stride exceeds the limit by is left to a pool of one tap.
// The PAD alone would keep the rules of the Ethos-U, but Vela 5.2.0 then fails to compile the convolution.
bool Apply(const Site& site, Editor& editor) {
  const NodeView& node = site.node;
  const ops::Window2d window = node.type() == "CONV_2D" ? ops::ConvWindow(node) : ops::DepthwiseWindow(node);
  auto attrs = node.attrs<ops::ConvAttrs>();
  attrs.padding = ops::Padding::kValid;
  attrs.stride = {LargestDivisor(window.y.stride, kLimits[site.attempt]),
                  LargestDivisor(window.x.stride, kLimits[site.attempt])};
  std::vector<int> inputs = node.node().inputs;
  inputs[0] = editor.Pad(site.in(), {0, 0, window.y.pad_before, std::max<int64_t>(window.y.pad_after, 0),
                                     window.x.pad_before, std::max<int64_t>(window.x.pad_after, 0), 0, 0});
  const int result = editor.OpTo(site.out_kind(), std::string(node.type()), inputs, attrs);
  const ops::Size2d rest = {window.y.stride / attrs.stride.height, window.x.stride / attrs.stride.width};
  editor.Replace(site.out(), editor.Op("MAX_POOL_2D", {result}, ops::PoolAttrs{ops::Padding::kValid, rest}));
  return rest.height * rest.width > 1;
}

}  // namespace

Rewrite StrideSteps() {
  return {"stride_steps",
          "pads explicitly, and takes a long stride in two steps",
          {"CONV_2D", "DEPTHWISE_CONV_2D"},
          {"conv.stride", "depthwise.stride", "stride.padded", "stride.dilated"},
          Apply,
          std::size(kLimits)};
}

}  // namespace allot::edit
