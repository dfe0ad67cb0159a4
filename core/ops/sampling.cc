#include "core/ops/sampling.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Status CheckData(const NodeView& node) {
  ALLOT_TRY(CheckOneType(node, {0, 1}));
  ALLOT_TRY(CheckRank(node.input(), "the data", 4));
  ALLOT_VALIDATE(ElementCount(node.input().shape, 1, 3) > 0, "the data has no pixels");
  return {};
}

Result<Shapes> InferGridSample(const NodeView& node) {
  ALLOT_TRY(CheckData(node));
  ALLOT_TRY(CheckRank(node.input(1), "the grid", 4));
  const Shape& data = node.input().shape;
  const Shape& grid = node.input(1).shape;
  ALLOT_TRY(CheckShapeIs(node.input(1), "the grid", {data[0], grid[1], grid[2], 2}));
  return Shapes{{data[0], grid[1], grid[2], data[3]}};
}

Result<Shapes> InferRoiAlign(const NodeView& node) {
  constexpr int64_t kMostSamples = 1024;
  const auto& attrs = node.attrs<RoiAlignAttrs>();
  const int64_t count = node.input(2).element_count();
  ALLOT_TRY(CheckData(node));
  ALLOT_TRY(CheckIndexType(node.input(2), "the images' indices"));
  ALLOT_TRY(CheckShapeIs(node.input(1), "the boxes", {count, 4}));
  ALLOT_VALIDATE(attrs.samples >= 0 && attrs.samples <= kMostSamples,
                 "the sampling ratio is {}, but must be from 0 to {}", attrs.samples, kMostSamples);
  return Shapes{{count, attrs.height, attrs.width, node.input().shape[3]}};
}

double FourTaps(const NodeView& node) { return 4 * static_cast<double>(node.output().element_count()); }

}  // namespace

OpDef GridSample() { return {.name = "GRID_SAMPLE", .inputs = {2}, .infer = InferGridSample, .operations = FourTaps}; }

OpDef RoiAlign() { return {.name = "ROI_ALIGN", .inputs = {3}, .infer = InferRoiAlign, .operations = FourTaps}; }

}  // namespace allot::ops
