// Layers as tiles of work: how they are joined, so that a result is used while it is in the cache, and how they are
// shared out among threads.
#pragma once

#include <functional>

#include "kernels/simd/epilogue.h"

namespace allot::kernels::simd {

struct TileCall {
  Tile tile;
  Tile previous;  // What this scratch was last used for, or an empty tile. A layer may reuse what that left.
  const Buffers& buffers;
  const std::byte* input;  // From the tile's first row on if the layer has `input_row_bytes`, and otherwise all.
  std::byte* output;       // Likewise with `pixels_in_row`.
  std::byte* scratch;
};

struct TiledLayer {
  int64_t groups = 1;  // Images or matrices. No tile has rows of two.
  int64_t rows;        // In each.
  int64_t most_rows;   // In a tile.
  int64_t least_rows;  // Fewer are not worth a tile.
  int64_t row_unit = 1;
  int64_t pixels_in_row = 1;  // 0 if its rows are not runs of the output's pixels.
  int64_t channels;
  DataType type;  // Of the output.
  bool splits_channels = false;
  int64_t input_row_bytes = 0;  // Not 0 if each row needs only that row of the input.
  double operations = 0;
  size_t scratch_bytes = 0;  // For each thread.
  std::function<void(const TileCall&)> run;

  int64_t row_bytes() const { return pixels_in_row * channels * static_cast<int64_t>(ElementSize(type)); }
};

// Hands out parts of a layer's scratch, as offsets.
class ScratchParts {
 public:
  size_t Add(int64_t bytes) { return std::exchange(bytes_, bytes_ + AlignUp(bytes + kSlackBytes)); }
  size_t bytes() const { return bytes_; }

 private:
  size_t bytes_ = 0;
};

// The epilogue on its own, for a tensor like `output`.
TiledLayer Alone(Epilogue epilogue, const TensorInfo& output);
// The rows of `layer` must be runs of pixels.
TiledLayer Followed(TiledLayer layer, Epilogue epilogue);
// `second` must have `input_row_bytes`, for a pixel of `first`, whose output is then never whole.
TiledLayer Piped(TiledLayer first, TiledLayer second);

// The layer reads the kernel's input of that position, or with none, works in place on its output.
Kernel Threaded(TiledLayer layer, std::optional<size_t> input, const Target& target);

}  // namespace allot::kernels::simd
