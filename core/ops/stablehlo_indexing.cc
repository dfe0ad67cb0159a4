#include "core/ops/stablehlo_indexing.h"

#include <algorithm>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Status CheckAxes(const Shape& axes, std::string_view what, int64_t rank) {
  const auto fits = [&](int64_t axis) { return axis >= 0 && axis < rank && std::ranges::count(axes, axis) == 1; };
  ALLOT_VALIDATE(std::ssize(axes) <= rank && std::ranges::all_of(axes, fits),
                 "{}, {}, are not distinct axes of a tensor of rank {}", what, ToString(axes), rank);
  return {};
}

// The values at the positions that `axes` does not list.
Shape Without(const Shape& values, const Shape& axes) {
  Shape rest;
  for (int64_t axis = 0; axis < std::ssize(values); ++axis) {
    if (std::ranges::count(axes, axis) == 0) rest.push_back(values[axis]);
  }
  return rest;
}

// `values` with `inserted`, in order, at the positions that `axes` lists.
Shape With(Shape values, const Shape& axes, const Shape& inserted) {
  Shape sorted = axes;
  std::ranges::sort(sorted);
  for (size_t i = 0; i < sorted.size(); ++i) values.insert(values.begin() + sorted[i], inserted[i]);
  return values;
}

// The values at the positions that `axes` lists.
Shape Only(const Shape& values, const Shape& axes) {
  Shape picked;
  for (const int64_t axis : axes) picked.push_back(values[axis]);
  return picked;
}

// Returns the shape of the indices without their coordinates, which has a place for each window.
Result<Shape> CheckIndexing(const NodeView& node) {
  const auto& attrs = node.attrs<IndexingAttrs>();
  const Tensor& indices = node.input(1);
  const int rank = node.input(0).rank();
  ALLOT_TRY(CheckOneType(node, {0, 2}));
  ALLOT_TRY(CheckIndexType(indices, "the indices"));
  ALLOT_VALIDATE(attrs.coordinate_axis >= 0 && attrs.coordinate_axis <= indices.rank(),
                 "the indices {} have no axis {} for coordinates", ToString(indices.shape), attrs.coordinate_axis);
  const int64_t coordinates = attrs.coordinate_axis < indices.rank() ? indices.shape[attrs.coordinate_axis] : 1;
  ALLOT_VALIDATE(std::ssize(attrs.indexed_axes) == coordinates, "the indices have {} coordinates for the axes {}",
                 coordinates, ToString(attrs.indexed_axes));
  ALLOT_TRY(CheckAxes(attrs.indexed_axes, "the indexed axes", rank));
  ALLOT_TRY(CheckAxes(attrs.collapsed_axes, "the collapsed axes", rank));
  ALLOT_VALIDATE(std::ssize(attrs.window_axes) + std::ssize(attrs.collapsed_axes) == rank,
                 "its window axes and collapsed axes do not add up to the operand's rank of {}", rank);
  Shape places = Without(indices.shape, {attrs.coordinate_axis});
  ALLOT_TRY(CheckAxes(attrs.window_axes, "the window axes", std::ssize(places) + std::ssize(attrs.window_axes)));
  ALLOT_VALIDATE(std::ranges::is_sorted(attrs.window_axes), "the window axes are not in order");
  return places;
}

Result<Shapes> InferGather(const NodeView& node) {
  const auto& attrs = node.attrs<IndexingAttrs>();
  const Shape& operand = node.input(0).shape;
  ALLOT_ASSIGN(const Shape places, CheckIndexing(node));
  const auto fits = [](int64_t size, int64_t limit) { return size >= 0 && size <= limit; };
  ALLOT_VALIDATE(std::ranges::equal(attrs.window, operand, fits), "a window of {} does not fit in {}",
                 ToString(attrs.window), ToString(operand));
  for (const int64_t axis : attrs.collapsed_axes) {
    ALLOT_VALIDATE(attrs.window[axis] == 1, "axis {} is collapsed, but a window is {} wide there", axis,
                   attrs.window[axis]);
  }
  return Shapes{With(places, attrs.window_axes, Without(attrs.window, attrs.collapsed_axes))};
}

Result<Shapes> InferScatter(const NodeView& node) {
  const auto& attrs = node.attrs<IndexingAttrs>();
  const Tensor& updates = node.input(2);
  ALLOT_ASSIGN(const Shape places, CheckIndexing(node));
  ALLOT_TRY(CheckCombiner(attrs.combiner, updates.type));
  ALLOT_VALIDATE(updates.shape.size() == places.size() + attrs.window_axes.size() &&
                     Without(updates.shape, attrs.window_axes) == places,
                 "the updates {} do not have a window for each of {} indices", ToString(updates.shape),
                 ToString(places));
  return Shapes{node.input(0).shape};
}

}  // namespace

OpDef StablehloGather() {
  return {.name = "STABLEHLO_GATHER", .inputs = {2}, .infer = InferGather, .operations = [](const NodeView& node) {
            return static_cast<double>(node.output().element_count());
          }};
}

OpDef StablehloScatter() { return {.name = "STABLEHLO_SCATTER", .inputs = {3}, .infer = InferScatter}; }

IndexedWindows LayOutWindows(const NodeView& node, const Shape& windows) {
  const auto& attrs = node.attrs<IndexingAttrs>();
  const Shape index_strides = Strides(node.input(1).shape);
  const Shape window_strides = Strides(windows);
  const size_t collapsed = attrs.collapsed_axes.size();
  return {
      .corners = Region::Box(Without(windows, attrs.window_axes), Without(index_strides, {attrs.coordinate_axis}),
                             Without(window_strides, attrs.window_axes)),
      .coordinate_stride = attrs.coordinate_axis < std::ssize(index_strides) ? index_strides[attrs.coordinate_axis] : 0,
      .sizes = With(Only(windows, attrs.window_axes), attrs.collapsed_axes, Shape(collapsed, 1)),
      .strides = With(Only(window_strides, attrs.window_axes), attrs.collapsed_axes, Shape(collapsed, 0)),
  };
}

}  // namespace allot::ops
