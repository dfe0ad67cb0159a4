#include "core/ops/slicing.h"

#include <algorithm>
#include <bit>

#include "core/movement.h"
#include "core/ops/checks.h"

namespace allot::ops {
namespace {

constexpr std::string_view kSlice = "SLICE";

struct Selection {
  std::vector<SliceAxis> axes;  // One for each axis of the input.
  Shape output;
};

Result<Selection> SelectBySize(const NodeView& node) {
  const Shape& input = node.input().shape;
  ALLOT_ASSIGN(const auto begin, ReadIntegers(node.input(1), "begin", std::ssize(input)));
  ALLOT_ASSIGN(const auto size, ReadIntegers(node.input(2), "size", std::ssize(input)));
  Selection selection;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const int64_t count = size[axis] == -1 ? input[axis] - begin[axis] : size[axis];
    ALLOT_VALIDATE(begin[axis] >= 0 && count >= 0 && begin[axis] + count <= input[axis],
                   "a slice from {} of size {} is out of the bounds of {}", ToString(begin), ToString(size),
                   ToString(input));
    selection.axes.push_back({begin[axis], count, 1});
    selection.output.push_back(count);
  }
  return selection;
}

// Python's rules: a negative bound counts from the end, and one that is out of range is clamped.
SliceAxis PythonSlice(int64_t size, std::optional<int64_t> begin, std::optional<int64_t> end, int64_t step,
                      bool end_is_offset) {
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + size;
  const auto resolve = [&](int64_t bound) { return std::clamp(bound < 0 ? bound + size : bound, lowest, highest); };
  const int64_t first = begin ? resolve(*begin) : step > 0 ? lowest : highest;
  const int64_t stop = !end            ? (step > 0 ? highest : lowest)
                       : end_is_offset ? std::clamp(first + *end, lowest, highest)
                                       : resolve(*end);
  const int64_t count = (stop - first + step - (step > 0 ? 1 : -1)) / step;
  return {first, std::max<int64_t>(count, 0), step};
}

Result<Selection> SelectByStrides(const NodeView& node) {
  const auto& attrs = node.attrs<StridedSliceAttrs>();
  const Shape& input = node.input().shape;
  ALLOT_ASSIGN(const auto begin, ReadIntegers(node.input(1), "begin"));
  ALLOT_ASSIGN(const auto end, ReadIntegers(node.input(2), "end", std::ssize(begin)));
  ALLOT_ASSIGN(const auto steps, ReadIntegers(node.input(3), "strides", std::ssize(begin)));
  ALLOT_VALIDATE(begin.size() < 32, "it has {} bounds, more than its masks have bits", begin.size());
  const uint32_t entries = (1U << begin.size()) - 1;
  const int indexed_axes = std::popcount(entries & ~attrs.ellipsis_mask & ~attrs.new_axis_mask);
  ALLOT_VALIDATE(indexed_axes <= node.input().rank() && std::popcount(entries & attrs.ellipsis_mask) <= 1,
                 "its bounds and masks do not fit an input of shape {}", ToString(input));

  Selection selection;
  const auto take_whole_axes = [&](size_t count) {
    for (; count > 0; --count) {
      selection.output.push_back(input[selection.axes.size()]);
      selection.axes.push_back({0, selection.output.back(), 1});
    }
  };
  for (size_t i = 0; i < begin.size(); ++i) {
    const auto has = [i](uint32_t mask) { return (mask >> i & 1) != 0; };
    if (has(attrs.ellipsis_mask)) {
      take_whole_axes(input.size() - indexed_axes);
      continue;
    }
    if (has(attrs.new_axis_mask)) {
      selection.output.push_back(1);
      continue;
    }
    const int64_t size = input[selection.axes.size()];
    ALLOT_VALIDATE(steps[i] != 0, "a stride is 0");
    if (has(attrs.shrink_axis_mask)) {
      const int64_t index = has(attrs.begin_mask) ? 0 : begin[i] + (begin[i] < 0 ? size : 0);
      ALLOT_VALIDATE(index >= 0 && index < size, "index {} is out of range for a dimension of {}", begin[i], size);
      selection.axes.push_back({index, 1, 1});
      continue;
    }
    selection.axes.push_back(PythonSlice(size, has(attrs.begin_mask) ? std::nullopt : std::optional(begin[i]),
                                         has(attrs.end_mask) ? std::nullopt : std::optional(end[i]), steps[i],
                                         attrs.end_is_offset));
    selection.output.push_back(selection.axes.back().count);
  }
  take_whole_axes(input.size() - selection.axes.size());
  return selection;
}

Result<Selection> SelectionOf(const NodeView& node) {
  return node.type() == kSlice ? SelectBySize(node) : SelectByStrides(node);
}

Result<Shapes> InferSlice(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node));
  ALLOT_ASSIGN(const Selection selection, SelectionOf(node));
  return Shapes{selection.output};
}

Movement MoveSlice(const NodeView& node) {
  Region region;
  Shape strides = Strides(node.input().shape);
  Shape counts;
  for (const auto& [begin, count, step] : SliceAxes(node)) {
    int64_t& stride = strides[counts.size()];
    region.from += begin * stride;
    stride *= count > 1 ? step : 0;
    counts.push_back(count);
  }
  region.loops = Region::Box(counts, strides, Strides(counts));
  return {{region}};
}

}  // namespace

OpDef Slice() {
  return {.name = std::string(kSlice), .inputs = {3}, .steering = {1, 2}, .infer = InferSlice, .movement = MoveSlice};
}

OpDef StridedSlice() {
  return {.name = "STRIDED_SLICE", .inputs = {4}, .steering = {1, 2, 3}, .infer = InferSlice, .movement = MoveSlice};
}

std::vector<SliceAxis> SliceAxes(const NodeView& node) { return SelectionOf(node)->axes; }

}  // namespace allot::ops
