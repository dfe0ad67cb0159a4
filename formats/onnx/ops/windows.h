// How ONNX's convolutions and pools slide, which they all say with the same attributes.
#pragma once

#include "core/ops/window.h"
#include "formats/onnx/lowering.h"

namespace allot::onnx {

struct Window {
  std::vector<ops::WindowAxis> axes;  // One for each axis after the channels.

  // `filter` has a size for each of those.
  static Window Of(const Call& call, const Shape& input, const Shape& filter);

  // Whether Allot's SAME pads just so.
  bool IsSame() const;
  // For Pad.
  Shape Margins() const;
};

// An attribute with a positive value for each such axis.
Shape StepsOf(const Call& call, std::string_view name, size_t count);

// Allot's layers have a height and a width, so a sequence gets a height of 1, and loses it again.
Value WithHeight(const Value& x);
Value WithoutHeight(const Value& x, int rank);
Window WithHeight(Window window);

}  // namespace allot::onnx
