#include "core/ops/sampling.h"

#include "formats/onnx/lowering.h"
#include "formats/onnx/ops/resize.h"

namespace allot::onnx {
namespace {

Results GridSample(const Call& call) {
  using Attrs = ops::GridSampleAttrs;
  if (call.in().rank() != 4) Refuse("it samples in other than two dimensions");
  const Attrs attrs = {
      static_cast<Attrs::Mode>(call.Choice("mode", {"linear", "nearest", "cubic", "bilinear", "", "bicubic"}) % 3),
      static_cast<Attrs::Outside>(call.Choice("padding_mode", {"zeros", "border", "reflection"})),
      call.Int("align_corners", 0) != 0};
  return Apply("GRID_SAMPLE", {call.in().In(ChannelsLast(4)), call.in(1).Plain()}, attrs);
}

Results RoiAlign(const Call& call) {
  const ops::RoiAlignAttrs attrs = {
      .height = call.Int("output_height", 1),
      .width = call.Int("output_width", 1),
      .samples = call.Int("sampling_ratio", 0),
      .scale = call.Real("spatial_scale", 1),
      .takes_maximum = call.Choice("mode", {"avg", "max"}) == 1,
      .half_pixel =
          call.opset >= 16 && call.Choice("coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}) == 0};
  return Apply("ROI_ALIGN", {call.in().In(ChannelsLast(4)), call.in(1).Plain(), call.in(2).Plain()}, attrs);
}

}  // namespace

void AddSampling(Lowerings& table) {
  table["GridSample"] = {GridSample};
  table["Resize"] = table["Upsample"] = {Resize, {1, 2, 3}};
  table["RoiAlign"] = {RoiAlign};
}

}  // namespace allot::onnx
