#include "formats/onnx/ops/windows.h"

#include <algorithm>

namespace allot::onnx {

Shape StepsOf(const Call& call, std::string_view name, size_t count) {
  Shape steps = call.Ints(name, Shape(count, 1));
  Require(steps.size() == count && std::ranges::all_of(steps, [](int64_t step) { return step > 0; }),
          "its {} are {}, but must be {} positive numbers", name, ToString(steps), count);
  return steps;
}

Window Window::Of(const Call& call, const Shape& input, const Shape& filter) {
  enum AutoPad { kGiven, kUpper, kLower, kValid };
  const size_t count = filter.size();
  Require(count > 0 && input.size() == count + 2, "a filter of {} does not fit the input {}", ToString(filter),
          ToString(input));
  const Shape strides = StepsOf(call, "strides", count);
  const Shape dilations = StepsOf(call, "dilations", count);
  const size_t mode = call.Choice("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  const Shape pads = mode == kGiven ? call.Ints("pads", Shape(2 * count)) : Shape(2 * count);
  Require(pads.size() == 2 * count && *std::ranges::min_element(pads) >= 0, "its pads are {}", ToString(pads));

  Window window;
  for (size_t i = 0; i < count; ++i) {
    Require(filter[i] > 0, "its filter is {}", ToString(filter));
    ops::WindowAxis axis =
        ops::WindowAxis::Slide(ops::Padding::kSame, input[i + 2], filter[i], strides[i], dilations[i]);
    if (mode == kLower) std::swap(axis.pad_before, axis.pad_after);
    if (mode == kGiven || mode == kValid) {
      axis.pad_before = pads[i];
      axis.pad_after = pads[count + i];
      const int64_t room = axis.pad_before + axis.input + axis.pad_after - axis.span();
      const int64_t rounding = call.Int("ceil_mode", 0) != 0 ? axis.stride - 1 : 0;
      Require(room + rounding >= 0, "a filter of {} is larger than the input {}", ToString(filter), ToString(input));
      axis.output = (room + rounding) / axis.stride + 1;
      if (rounding > 0 && axis.origin(axis.output - 1) >= axis.input) --axis.output;  // It would see only padding.
    }
    window.axes.push_back(axis);
  }
  return window;
}

bool Window::IsSame() const {
  return std::ranges::all_of(axes, [](const ops::WindowAxis& axis) {
    const auto same = ops::WindowAxis::Slide(ops::Padding::kSame, axis.input, axis.filter, axis.stride, axis.dilation);
    return same.output == axis.output && same.pad_before == axis.pad_before;
  });
}

Shape Window::Margins() const {
  Shape margins(4);
  for (const ops::WindowAxis& axis : axes)
    margins.insert(margins.end(),
                   {axis.pad_before, std::max<int64_t>(0, axis.origin(axis.output - 1) + axis.span() - axis.input)});
  return margins;
}

Value WithHeight(const Value& x) {
  return (x.rank() == 3 ? x.Reshaped({x.size(0), x.size(1), 1, x.size(2)}) : x).In(ChannelsLast(4));
}

Value WithoutHeight(const Value& x, int rank) { return rank == 3 ? x.Reshaped({x.size(0), x.size(1), x.size(3)}) : x; }

Window WithHeight(Window window) {
  if (window.axes.size() == 1) window.axes.insert(window.axes.begin(), ops::WindowAxis());
  return window;
}

}  // namespace allot::onnx
