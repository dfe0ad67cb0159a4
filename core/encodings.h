// The compact forms in which files store weights. They stack: sparse fp16 weights are Halves over a SparseLayout.
// Each describes its values by itself, so an encoded constant can be reshaped without being decoded.
// Plain int32 and int64 constants, which may steer shapes, never have one.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "core/tensor.h"

namespace allot {

// float32 values, stored as float16.
struct Halves {};

// int8 or uint8 codes, stored several to a byte, the first in the lowest bits.
struct PackedCodes {
  int bits;  // 2 or 4.
  bool is_signed;
  int64_t count;

  size_t stored_bytes() const { return static_cast<size_t>((count * bits + 7) / 8); }
};

// float32 values, stored as codes. Each run of codes takes the next scale, and after the last scale comes the first.
// That covers a scale for the tensor, for each index along an axis, and for each block.
struct ScaledCodes {
  DataType type;  // A code type.
  int64_t run;
  std::vector<float> scales;
  std::vector<int32_t> zero_points;  // One for each scale, or none.
};

// Only some elements are stored, and the rest are zero bytes. They are the leaves of a tree with a level for each axis,
// and in a block-sparse tensor, for each axis of a block as well.
struct SparseLayout {
  struct Level {
    int64_t size;
    int64_t stride;  // In the dense tensor.
    // A dense level has neither of these, and each parent has `size` children. In a compressed one, as in a CSR matrix,
    // parent p has the children from segments[p] up to segments[p + 1], and child c stands at indices[c].
    std::vector<int32_t> segments;
    std::vector<int32_t> indices;
  };

  std::vector<Level> levels;
  size_t element_size;

  // The number of stored elements, or an error if the levels make no tree.
  Result<int64_t> CountLeaves() const;
};

struct Encoding {
  using Layer = std::variant<Halves, PackedCodes, ScaledCodes, SparseLayout>;

  Layer layer;
  std::shared_ptr<const Encoding> beneath;  // What must be decoded first, if anything.
};

// The constant whose values are those of `constant`, decoded once more. They must be as many as `layer` takes.
Constant Layered(Constant constant, Encoding::Layer layer);

Result<Bytes> Decode(const Constant& constant);

}  // namespace allot
