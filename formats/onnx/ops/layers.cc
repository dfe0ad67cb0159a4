#include <algorithm>

#include "core/ops/convolution.h"
#include "core/ops/convolution_3d.h"
#include "formats/onnx/ops/windows.h"

namespace allot::onnx {
namespace {

using ops::Padding;

// LiteRT's convolutions cannot do without one.
Value BiasOf(const Call& call, int64_t channels) {
  return call.optional(2) ? call.in(2).Reshaped({channels}) : Broadcast(call.in().Like(0), {channels});
}

Shape FilterOf(const Value& weights) {
  const Shape shape = weights.shape();
  Require(shape.size() >= 3 && weights.count() > 0, "its weights are {}", ToString(shape));
  return {shape.begin() + 2, shape.end()};
}

Value Convolve3d(const Call& call, const Window& window) {
  if (window.axes.size() > 3) Refuse("it has more than three dimensions");

  ops::Conv3dAttrs attrs = {Padding::kValid};
  for (size_t i = 0; i < 3; ++i) {
    attrs.stride[i] = window.axes[i].stride;
    attrs.dilation[i] = window.axes[i].dilation;
  }
  const Value x = Pad(call.in().In(ChannelsLast(5)), window.Margins());
  const Value weights = call.in(1);
  const Value bias = BiasOf(call, weights.size(0));
  const int64_t groups = call.Int("group", 1);
  Require(weights.size(0) % groups == 0, "{} groups do not fit the weights {}", groups, ToString(weights.shape()));
  const int64_t inputs = weights.size(1);
  const int64_t outputs = weights.size(0) / groups;
  Values parts;
  for (int64_t group = 0; group < groups; ++group) {
    const Value filter = Slice(weights, 0, group * outputs, outputs).In({2, 3, 4, 1, 0});
    parts.push_back(Apply(
        "CONV_3D", {Slice(x, 1, group * inputs, inputs), filter, Slice(bias, 0, group * outputs, outputs)}, attrs));
  }
  return Concat(parts, 1);
}

Results Convolve(const Call& call) {
  const Window window = WithHeight(Window::Of(call, call.in().shape(), FilterOf(call.in(1))));
  const Shape filter = call.in(1).shape();
  const int64_t groups = call.Int("group", 1);
  Require(groups > 0 && call.in().size(1) == groups * filter[1],
          "the input has {} channels, but {} groups of the weights {} take {}", call.in().size(1), groups,
          ToString(filter), groups * filter[1]);
  if (window.axes.size() > 2) return Convolve3d(call, window);

  const auto [y, x] = std::pair(window.axes[0], window.axes[1]);
  const bool is_padded = window.Margins() != Shape(8);
  const ops::ConvAttrs attrs = {
      is_padded && window.IsSame() ? Padding::kSame : Padding::kValid, {y.stride, x.stride}, {y.dilation, x.dilation}};
  // To a filter of one pixel it is all the same how the pixels are ordered.
  const bool is_pointwise = y.filter * x.filter * y.stride * x.stride == 1 && !is_padded && call.in().rank() == 4;
  Value input = is_pointwise && call.in().order().back() == 1 ? call.in() : WithHeight(call.in());
  if (attrs.padding == Padding::kValid) input = Pad(input, window.Margins());

  const Value weights = call.in(1).Reshaped({filter[0], filter[1], y.filter, x.filter});
  const bool is_depthwise = groups > 1 && filter[1] == 1;
  const Value stored = weights.In(is_depthwise ? Shape{1, 2, 3, 0} : ChannelsLast(4));
  return WithoutHeight(
      Apply(is_depthwise ? "DEPTHWISE_CONV_2D" : "CONV_2D", {input, stored, BiasOf(call, filter[0])}, attrs),
      call.in().rank());
}

// The axes of a transposed convolution, with what is cropped from the output as their padding.
Window SpreadOf(const Call& call, const Shape& filter) {
  const size_t count = filter.size();
  const Shape strides = StepsOf(call, "strides", count);
  const Shape dilations = StepsOf(call, "dilations", count);
  const Shape pads = call.Ints("pads", Shape(2 * count));
  const Shape extra = call.Ints("output_padding", Shape(count));
  const Shape wanted = call.Ints("output_shape");
  const std::string mode = call.Text("auto_pad", "NOTSET");
  Require(pads.size() == 2 * count && extra.size() == count && (wanted.empty() || wanted.size() >= count) &&
              call.in().rank() == std::ssize(filter) + 2,
          "its attributes and its input do not fit a filter of {}", ToString(filter));
  Window window;
  for (size_t i = 0; i < count; ++i) {
    ops::WindowAxis axis = {call.in().size(static_cast<int>(i) + 2), filter[i], strides[i], dilations[i]};
    const int64_t whole = (axis.input - 1) * axis.stride + axis.span() + extra[i];
    axis.output = !wanted.empty()            ? wanted[wanted.size() - count + i]
                  : mode.starts_with("SAME") ? axis.input * axis.stride
                                             : whole - pads[i] - pads[count + i];
    const int64_t cropped = std::max<int64_t>(0, whole - axis.output);
    axis.pad_before = wanted.empty() && !mode.starts_with("SAME") ? pads[i]
                      : mode == "SAME_UPPER"                      ? cropped / 2
                                                                  : cropped - cropped / 2;
    Require(axis.output > 0 && axis.pad_before >= 0, "it crops more than there is");
    window.axes.push_back(axis);
  }
  return WithHeight(window);
}

Value Spread(const Value& input, const Value& weights, const Value& bias, const Window& window) {
  const bool is_same = std::ranges::all_of(window.axes, [](const ops::WindowAxis& axis) {
    return axis.output == axis.input * axis.stride && axis.span() >= axis.stride &&
           axis.pad_before == (axis.span() - axis.stride) / 2;
  });
  Shape shape = {input.size(0), 0, 0, bias.count()};
  for (int i = 0; i < 2; ++i) {
    const ops::WindowAxis& axis = window.axes[i];
    shape[i + 1] =
        is_same ? axis.output : std::max(axis.pad_before + axis.output, (axis.input - 1) * axis.stride + axis.span());
  }
  Builder& builder = input.builder();
  const ops::ConvAttrs attrs = {is_same ? Padding::kSame : Padding::kValid,
                                {window.axes[0].stride, window.axes[1].stride}};
  const int spread =
      Apply("TRANSPOSE_CONV", {builder.Ints(shape), weights.In({1, 2, 3, 0}), input, bias}, attrs, input.type())
          .tensor();
  Value output(builder, spread, builder.graph.tensors[spread].file_axes = ChannelsLast(4));
  for (int i = 0; i < 2 && !is_same; ++i)
    output = Slice(output, i + 2, window.axes[i].pad_before, window.axes[i].output);
  return output;
}

Results ConvolveTransposed(const Call& call) {
  const Window window = SpreadOf(call, FilterOf(call.in(1)));
  if (window.axes.size() > 2) Refuse("it has more than two dimensions");
  const Value input = WithHeight(call.in());
  const int64_t groups = call.Int("group", 1);
  const int64_t outputs = call.in(1).size(1);
  Require(groups > 0 && input.size(1) == call.in(1).size(0) && input.size(1) % groups == 0,
          "{} groups of the weights {} do not fit the input {}", groups, ToString(call.in(1).shape()),
          ToString(call.in().shape()));
  const auto [y, x] = std::pair(window.axes[0], window.axes[1]);
  Value weights = call.in(1).Reshaped({input.size(1), outputs, y.filter, x.filter});
  if (y.dilation * x.dilation > 1)
    weights = Apply("DILATE", {weights.Plain(), call.builder.Ints({1, 1, y.dilation, x.dilation}), weights.Like(0)});

  const Value bias = BiasOf(call, groups * outputs);
  const int64_t depth = input.size(1) / groups;
  Values parts;
  for (int64_t group = 0; group < groups; ++group) {
    parts.push_back(Spread(Slice(input, 1, group * depth, depth), Slice(weights, 0, group * depth, depth),
                           Slice(bias, 0, group * outputs, outputs), window));
  }
  return WithoutHeight(Concat(parts, 1), call.in().rank());
}

}  // namespace

void AddLayers(Lowerings& table) {
  table["Conv"] = {Convolve};
  table["ConvTranspose"] = {ConvolveTransposed};
}

}  // namespace allot::onnx
