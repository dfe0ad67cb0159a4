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

// The arithmetic of a quantized binary operator.
struct Recipe {
  struct Rescaling a;
  struct Rescaling b;
  struct Rescaling result;
  int headroom_bits;
};

// One loop of a LoopNest over one or two tensors. Kernels get them innermost first, and the outermost has the count 0.
struct Loop {
  int count;
  int strides[2];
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
  int batch;
  int channels;  // Of the input.
};

// Where a product finds something for each position: at `first`, and so many further for each step along an axis.
struct Grid {
  int first;
  int batch;
  int y;
  int x;
};

// A convolution of its own within a launch of product.cl: a group, a matrix of a batch, or the pixels of a transposed
// convolution that use the same taps.
struct Slice {
  struct Window window;
  int input;         // Its first element.
  int block;         // Its first block of weights.
  int column;        // Its first output channel.
  struct Grid taps;  // Among those of a block.
  struct Grid rows;  // Of the output, for each pixel.
};

// The sizes that the slices of a product share.
struct Product {
  int depth;    // Input channels.
  int columns;  // Output channels.
  int terms;    // In a block of weights: the depth, for each tap.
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
