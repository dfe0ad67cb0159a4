#include "core/ops/resize.h"

#include <algorithm>
#include <cmath>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

Result<Shapes> InferResize(const NodeView& node) {
  const Shape& input = node.input().shape;
  ALLOT_TRY(CheckRank(node.input(), "the input", 4));
  ALLOT_TRY(CheckOneType(node));
  ALLOT_ASSIGN(const auto size, ReadIntegers(node.input(1), "the size", 2));
  ALLOT_VALIDATE(size[0] > 0 && size[1] > 0 && input[1] > 0 && input[2] > 0, "it cannot resize {}x{} to {}x{}",
                 input[1], input[2], size[0], size[1]);
  return Shapes{{input[0], size[0], size[1], input[3]}};
}

// Input positions for each output position.
float Step(const ResizeAttrs& attrs, int64_t from, int64_t to) {
  const int64_t corner = attrs.align_corners && to > 1 ? 1 : 0;
  return static_cast<float>(from - corner) / static_cast<float>(to - corner);
}

int32_t Inside(double position, int64_t size) {
  return static_cast<int32_t>(std::clamp(position, 0.0, static_cast<double>(size - 1)));
}

}  // namespace

OpDef Resize(std::string name) {
  return {.name = std::move(name), .inputs = {2}, .steering = {1}, .infer = InferResize};
}

std::vector<LinearTap> LinearTaps(const NodeView& node, int axis) {
  const auto& attrs = node.attrs<ResizeAttrs>();
  const int64_t from = node.input().shape[axis];
  const int64_t to = node.output().shape[axis];
  // LiteRT's one int16 kernel keeps the step in ten fractional bits, which shifts its results by hundreds of codes.
  const bool coarse = node.input().type == DataType::kInt16;
  const float step = coarse ? std::round(Step(attrs, from, to) * 1024) / 1024 : Step(attrs, from, to);
  const float half_step = coarse ? std::floor(step * 512) / 1024 : step / 2;

  std::vector<LinearTap> taps(to);
  for (int64_t i = 0; i < to; ++i) {
    const float position = static_cast<float>(i) * step + (attrs.half_pixel_centers ? half_step - 0.5F : 0);
    const float low = std::floor(position);
    taps[i] = {Inside(low, from), Inside(std::ceil(position), from), position - low};
  }
  return taps;
}

std::vector<int32_t> NearestTaps(const NodeView& node, int axis) {
  const auto& attrs = node.attrs<ResizeAttrs>();
  const int64_t from = node.input().shape[axis];
  const int64_t to = node.output().shape[axis];
  std::vector<int32_t> taps(to);
  for (int64_t i = 0; i < to; ++i) {
    const float position = (static_cast<float>(i) + (attrs.half_pixel_centers ? 0.5F : 0)) * Step(attrs, from, to);
    taps[i] = Inside(attrs.align_corners ? std::round(position) : std::floor(position), from);
  }
  return taps;
}

}  // namespace allot::ops
