// The structs that kernels take. This file is both C++ and OpenCL C, so host and device cannot disagree on a layout.
#ifdef __cplusplus
#pragma once
namespace allot::opencl {
#endif

// What results are clamped to: real numbers, or codes if the output is quantized.
struct Bounds {
  float min;
  float max;
};

// real = scale * (code - zero_point).
struct Affine {
  float scale;
  int zero_point;
};

// A kernels::Multiplier, and the zero point that is subtracted before it or added after it.
struct Rescaling {
  int mantissa;
  int exponent;
  int zero_point;
};

// What a binary operator does beside its arithmetic. Only quantized ones read more than `bounds`.
struct Recipe {
  struct Bounds bounds;
  struct Rescaling a;
  struct Rescaling b;
  struct Rescaling result;
  int headroom_bits;
};

// TILE has two for each of six axes, and an element of several words adds one.
enum { kMaxLoops = 13 };

struct Loop {
  int count;
  int strides[3];
};

// A LoopNest over up to three tensors, innermost loop first. That loop is the row.
struct Walk {
  int depth;
  struct Loop loops[kMaxLoops];
};

// As ops::WindowAxis.
struct Axis {
  int input;
  int output;
  int filter;
  int stride;
  int dilation;
  int pad_before;
};

struct Window {
  struct Axis y;
  struct Axis x;
  int input_channels;
  int output_channels;
};

// As ops::LinearTap.
struct Tap {
  int low;
  int high;
  float weight;
};

#ifdef __cplusplus
}  // namespace allot::opencl
#endif
