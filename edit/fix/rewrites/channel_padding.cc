#include <cstring>

#include "core/ops/convolution.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kMultiples[] = {2, 4, 8, 16, 32, 64};
enum Side { kOutputs, kInputs, kBoth, kSides };

// Weights or a bias with more filters, along the first axis, and longer rows. The new values stand for 0.
std::optional<int> Enlarged(Editor& editor, const Tensor& tensor, int64_t filters, int64_t row_length) {
  const Result<Bytes> values = tensor.constant ? tensor.Values() : Result<Bytes>(Error());
  if (!values.ok() || tensor.element_count() == 0) return {};
  Shape shape = tensor.shape;
  shape.back() = row_length;
  shape[0] = filters;
  const size_t size = ElementSize(tensor.type);
  const int64_t old_length = tensor.rank() == 1 ? tensor.shape[0] : tensor.shape.back();
  const auto zero = static_cast<std::byte>(size == 1 ? tensor.quantization.zero_point() : 0);
  std::vector<std::byte> bytes(ElementCount(shape) * size, zero);
  for (int64_t row = 0; row < tensor.element_count() / old_length; ++row)
    std::memcpy(&bytes[row * shape.back() * size], values->data() + row * old_length * size, old_length * size);

  Kind kind = KindOf(tensor);
  if (kind.quantization.per_axis()) {
    kind.quantization.scales.resize(filters, tensor.quantization.scale());
    kind.quantization.zero_points.resize(filters, tensor.quantization.zero_point());
  }
  return editor.Constant(kind, shape, bytes);
}

bool Apply(const Site& site, Editor& editor) {
  const NodeView& node = site.node;
  const int64_t multiple = kMultiples[site.attempt / kSides];
  const auto padded = [&](int64_t channels, Side spared) {
    return site.attempt % kSides == spared ? channels : (channels + multiple - 1) / multiple * multiple;
  };
  const int64_t filters = padded(node.output().shape[3], kInputs);
  const int64_t depth = padded(node.input().shape[3], kOutputs);
  if (ops::ConvGroups(node) != 1 || (filters == node.output().shape[3] && depth == node.input().shape[3])) return false;

  std::vector<int> inputs = {editor.Pad(site.in(), {0, 0, 0, 0, 0, 0, 0, depth - node.input().shape[3]})};
  for (int i = 1; node.has_input(i); ++i) {
    const std::optional<int> enlarged = Enlarged(editor, node.input(i), filters, depth);
    if (!enlarged) return false;
    inputs.push_back(*enlarged);
  }
  const int wide = editor.OpTo(site.out_kind(), "CONV_2D", inputs, node.node().attributes);
  editor.Replace(site.out(), editor.Slice(wide, 3, 0, node.output().shape[3]));
  return true;
}

}  // namespace

Rewrite ChannelPadding() {
  return {"channel_padding",
          "pads the channels with zeros to a multiple",
          {"CONV_2D"},
          {"conv.channels"},
          Apply,
          static_cast<int>(std::size(kMultiples)) * kSides};
}

}  // namespace allot::edit
