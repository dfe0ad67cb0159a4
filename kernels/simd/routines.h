// The inner loops, compiled once for each instruction set. They work on plain buffers and on one thread, mostly on one
// block of channels; the files beside this one pack their weights, order their calls and share out their work.
//
// They read whole vectors, so whatever they read must be followed by kReadableTail bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "core/ops/resize.h"
#include "core/ops/window.h"
#include "core/quantization.h"

namespace allot::kernels::simd {

// Channels are handled in blocks of two vectors, and a last one that may have only one.
inline constexpr int kBlockVectors = 2;
inline constexpr int64_t kMostLanes = 16;
// Routines either store parts of vectors, or have vectors that a multiple of so many channels fills.
inline constexpr int64_t kChannelUnit = 8;
// With two vectors of channels, their sums fill twelve of x86's sixteen registers.
inline constexpr int64_t kTileRows = 6;
// Scratch arrays need this much more than their elements, since loops store whole vectors.
inline constexpr size_t kSlackBytes = 128;
inline constexpr int64_t kLongestSoftmax = 4096;

constexpr int64_t DivideUp(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t count, int64_t unit) { return DivideUp(count, unit) * unit; }

// A part of a layer's output. Its channels begin at a block.
struct Tile {
  int64_t first_row = 0;  // Over the whole batch. Each layer says what its rows are.
  int64_t end_row = 0;
  int64_t first_channel = 0;
  int64_t end_channel = 0;

  int64_t rows() const { return end_row - first_row; }
  int64_t channels() const { return end_channel - first_channel; }
  bool has_rows_of(const Tile& other) const { return first_row == other.first_row && end_row == other.end_row; }
};

// Where the pixels of one block of channels go. They are computed as real numbers in units of the output's codes, with
// its zero point in the biases, and then clamped and rounded.
struct Results {
  DataType type;
  std::byte* data;
  int64_t stride;  // In elements.
  int64_t vectors;
  int64_t width;  // Of the channels. Less than the vectors hold only with `Routines::stores_parts`.
  const float* biases;
  Range<float> range;
};

// The patches of some pixels, as the rows of a panel. A panel is made of 32-bit words: one float32, or two codes as
// int16, less their zero point.
struct Patches {
  static constexpr int64_t kCopiedBytes = 32;  // At a time. More would mostly straddle two cache lines.

  ops::Window2d window;
  DataType type;
  int32_t zero_point = 0;

  int64_t depth() const { return window.y.filter * window.x.filter * window.input_channels; }
  int64_t words() const { return type == DataType::kFloat32 ? depth() : DivideUp(depth(), 2); }
  // In elements. A gathered row has room for the rest of its last vector.
  int64_t stride() const { return is_pointwise() ? depth() : RoundUp(depth(), 8) + kCopiedBytes / 2; }
  // Whether the input is its own patches.
  bool is_pointwise() const {
    const auto is_plain = [](const ops::WindowAxis& axis) {
      return axis.filter == 1 && axis.stride == 1 && axis.input == axis.output;
    };
    return is_plain(window.y) && is_plain(window.x);
  }
};

// A panel times one block of weights, which are [word][channel]. The results have the layer's type, or for 8-bit codes
// may be whole numbers in float32.
struct Product {
  DataType type;
  const std::byte* panel;
  int64_t panel_stride;  // In elements.
  int64_t rows;
  int64_t words;
  const std::byte* weights;
  const float* scales;                  // Of integer sums.
  std::span<const std::byte> upcoming;  // Weights to fetch into the cache meanwhile.
  Results results;
};

// Rows of one block of channels, to be turned into float32 with nothing between the rows.
struct Elements {
  DataType type;
  const std::byte* data;
  int64_t stride;
  int64_t rows;
  int64_t vectors;
  int32_t zero_point = 0;
  const float* scales = nullptr;  // For each channel, if any.
};

// Some output rows of one image. The weights are float32, scaled, and [tap][channel].
struct DepthwiseRows {
  const ops::Window2d* window;
  // [column of the filter][x]: bit i tells whether that column is inside the input for the output at x + i.
  const uint8_t* inside;
  const float* source;  // Input row `source_row`, with the others that are needed after it.
  int64_t source_row;
  int64_t source_stride;  // Between pixels.
  int64_t first_row;
  int64_t end_row;
  const float* weights;
  Results results;
};

// A square of 4x4 outputs takes 36 products for each pair of channels instead of 144, in float32 whatever the type. The
// channels come in kChannelUnit. The weights are transformed, scaled, and [block][point][input channel][channel].
struct Winograd {
  static constexpr int kOutputs = 4;
  static constexpr int kInputs = 6;
  static constexpr int64_t kPoints = int64_t{kInputs} * kInputs;
  // Where the polynomials are evaluated, beside 0 and infinity, with either sign. They round less than 1 and 2 do.
  static constexpr float kNear = 0.625F;
  static constexpr float kFar = 1.5F;

  ops::Window2d window;
  DataType type;  // Of both the input and the output.
  int32_t input_zero_point;
  const float* weights;
  const float* biases;
  Range<float> range;
  int64_t batch_squares;  // The most in a tile.

  int64_t squares_down() const { return DivideUp(window.y.output, kOutputs); }
  int64_t squares_across() const { return DivideUp(window.x.output, kOutputs); }
  int64_t squares() const { return window.batch * squares_down() * squares_across(); }
  // One cache line more than it needs, so that the points do not all compete for one set of the cache.
  int64_t point_stride() const { return batch_squares * window.input_channels + 16; }
};

// An operator with a result of its input's shape and type. The kinds from kPRelu on are for float32 only.
struct Stage {
  enum class Kind {
    kTable,
    kSum,
    kProduct,
    kSoftmax,
    kPRelu,
    kLeakyRelu,
    kHardSwish,
    kLogistic,
    kSwish,
    kQuotient,
    kSquaredDifference,
    kRoot,
    kReciprocalRoot,
    kCenter,     // Less the mean of its row.
    kNormalize,  // Over the root of `offset` and the mean of its row's squares.
  };
  static constexpr bool NeedsWholeRows(Kind kind) { return kind == Kind::kSoftmax || kind >= Kind::kCenter; }

  Kind kind;
  DataType type;
  int32_t input_zero_point = 0;
  int32_t operand_zero_point = 0;
  float gain = 1;          // Of the input in a sum or a softmax, of a product, or of the negative side.
  float operand_gain = 1;  // In a softmax, of the result.
  float offset = 0;
  Range<float> range;
  // Each 16 entries are the XOR of those for 16 codes and for the 16 before, starting anew at code 128.
  std::array<uint8_t, 256> table = {};
};

// Rows of elements for a stage. The output may be the input, and a stage without an operand gets its input for one.
struct StageRun {
  const std::byte* input;
  const std::byte* operand;
  std::byte* output;
  int64_t rows, width, stride, operand_stride;
  bool operand_is_scalar = false;  // For each row.
};

// The sums are those of the input, forget, cell and output gates, one after the other.
struct LstmStep {
  const float* from_input;
  const float* from_hidden;
  int64_t units;
  Range<float> cell_range;
  float* cell;
  float* hidden;
};

// Rows of float32, or of codes as the numbers that they are.
struct Addends {
  DataType type;
  const std::byte* data;
  int64_t rows, width, stride;
};

// Steps are in bytes, between rows.
struct Transposition {
  int64_t element_bytes;  // 1, 2 or 4.
  const std::byte* from;
  int64_t from_step;
  int64_t rows;
  int64_t columns;
  std::byte* to;
  int64_t to_step;
};

struct Routines {
  std::string_view instruction_set;
  int64_t lanes;      // float32 in a vector.
  bool stores_parts;  // Of vectors, as quickly as whole ones.

  // Of the output's pixels from `first` on.
  void (*gather)(const Patches&, const std::byte* input, int64_t first, int64_t count, std::byte* panel);
  // Codes into int16, less their zero point.
  void (*widen)(DataType, int32_t zero_point, const std::byte* codes, int64_t count, std::byte* to);
  void (*multiply)(const Product&);
  // The same for one row, with the weights as they are packed: codes are not widened first.
  void (*multiply_row)(const Product&, DataType weight_type, int32_t weight_zero_point);
  void (*to_reals)(const Elements&, float* to);
  void (*convolve_depthwise)(const DepthwiseRows&);
  // The tile's rows are squares. The first fills the scratch, which the second then reads.
  void (*transform_squares)(const Winograd&, const Tile&, const std::byte* input, float* scratch);
  void (*multiply_squares)(const Winograd&, const Tile&, std::byte* output, float* scratch);
  void (*apply_stage)(const Stage&, const StageRun&);
  // One row of a bilinear resize: first its columns from a row of the input, then itself from two of those.
  void (*blend_columns)(const float* row, std::span<const ops::LinearTap> taps, int64_t channels, float* to);
  void (*blend_rows)(const float* upper, const float* lower, float down, int64_t count, DataType, std::byte* to);
  // For each row of 8-bit codes, where the first of its largest is, as int32 or int64.
  void (*find_largest)(DataType, const std::byte* codes, int64_t rows, int64_t width, DataType index, std::byte* to);
  // These write a sum for each column, and for each row.
  void (*sum_columns)(const Addends&, float* sums);
  void (*sum_rows)(const Addends&, float* sums);
  void (*transpose)(const Transposition&);
  void (*step_lstm)(const LstmStep&);

  int64_t block() const { return lanes * kBlockVectors; }
  bool can_store(int64_t channels) const { return stores_parts || channels % lanes == 0; }
};

// Those that this processor can run, the widest first.
std::span<const Routines* const> AvailableRoutines();

}  // namespace allot::kernels::simd
