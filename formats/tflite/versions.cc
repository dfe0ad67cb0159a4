#include "formats/tflite/versions.h"

#include <algorithm>

namespace allot::tflite {

int NewestVersion(Builtin code) {
  using enum Builtin;
  // The highest that LiteRT 2.4.1 accepts, where that is not 1.
  // clang-format off
  static constexpr std::pair<Builtin, int> kVersions[] = {
      {ABS, 5}, {ADD, 6}, {ARG_MAX, 3}, {ARG_MIN, 3}, {AVERAGE_POOL_2D, 3}, {BATCH_MATMUL, 5}, {BATCH_TO_SPACE_ND, 4},
      {BIDIRECTIONAL_SEQUENCE_LSTM, 3}, {BIDIRECTIONAL_SEQUENCE_RNN, 3}, {BROADCAST_TO, 5}, {CAST, 10},
      {CONCATENATION, 7}, {CONV_2D, 8}, {COS, 2}, {DEPTHWISE_CONV_2D, 7}, {DEPTH_TO_SPACE, 2}, {DEQUANTIZE, 10},
      {DIV, 2}, {DYNAMIC_UPDATE_SLICE, 6}, {EMBEDDING_LOOKUP, 6}, {EQUAL, 5}, {EXP, 2}, {FAKE_QUANT, 2}, {FILL, 5},
      {FLOOR_DIV, 3}, {FLOOR_MOD, 2}, {FULLY_CONNECTED, 17}, {GATHER, 8}, {GATHER_ND, 6}, {GELU, 3}, {GREATER, 3},
      {GREATER_EQUAL, 3}, {L2_NORMALIZATION, 2}, {LEAKY_RELU, 2}, {LESS, 3}, {LESS_EQUAL, 2}, {LOG, 2}, {LOGISTIC, 3},
      {LOG_SOFTMAX, 2}, {LSTM, 4}, {MAXIMUM, 4}, {MAX_POOL_2D, 3}, {MEAN, 3}, {MINIMUM, 4}, {MIRROR_PAD, 3}, {MUL, 8},
      {NOT_EQUAL, 4}, {PACK, 5}, {PAD, 6}, {PADV2, 6}, {QUANTIZE, 6}, {RANGE, 2}, {REDUCE_MAX, 3}, {REDUCE_MIN, 3},
      {REDUCE_PROD, 2}, {RELU, 3}, {RELU6, 3}, {RESIZE_BILINEAR, 4}, {RESIZE_NEAREST_NEIGHBOR, 4}, {REVERSE_V2, 4},
      {RNN, 3}, {RSQRT, 3}, {SELECT, 4}, {SELECT_V2, 2}, {SIGN, 2}, {SIN, 2}, {SLICE, 8}, {SOFTMAX, 4},
      {SPACE_TO_BATCH_ND, 4}, {SPACE_TO_DEPTH, 2}, {SPARSE_TO_DENSE, 3}, {SPLIT, 5}, {SPLIT_V, 3}, {SQRT, 2},
      {SQUARED_DIFFERENCE, 2}, {SQUEEZE, 2}, {STRIDED_SLICE, 8}, {SUB, 5}, {SUM, 2}, {SVDF, 4}, {TANH, 3}, {TILE, 3},
      {TOPK_V2, 3}, {TRANSPOSE, 9}, {TRANSPOSE_CONV, 5}, {UNIDIRECTIONAL_SEQUENCE_LSTM, 4},
      {UNIDIRECTIONAL_SEQUENCE_RNN, 3}, {UNPACK, 6}, {WHERE, 2}};
  // clang-format on
  for (const auto& [builtin, version] : kVersions) {
    if (builtin == code) return version;
  }
  return 1;
}

int NeededVersion(Builtin code, const NodeView& node) {
  using enum Builtin;
  struct Versions {
    Builtin code;
    int int8;
    int int16;
    int dynamic_range = 1;
  };
  // The operators that did not get int8 in version 2 and int16 in version 3, or that have a dynamic-range form.
  // clang-format off
  static constexpr Versions kIrregular[] = {
      {ADD, 2, 4}, {BATCH_MATMUL, 2, 3, 4}, {BROADCAST_TO, 3, 3}, {CAST, 1, 1}, {CONV_2D, 3, 4, 5},
      {DEPTHWISE_CONV_2D, 3, 5, 6}, {FULLY_CONNECTED, 4, 7, 9}, {GATHER, 2, 4}, {GATHER_ND, 1, 3}, {LEAKY_RELU, 1, 2},
      {MAXIMUM, 2, 4}, {MINIMUM, 2, 4}, {MUL, 2, 4}, {QUANTIZE, 1, 2}, {RESIZE_BILINEAR, 2, 4},
      {RESIZE_NEAREST_NEIGHBOR, 2, 4}, {SLICE, 2, 4}, {SPLIT, 2, 4}, {SPLIT_V, 2, 2}, {STRIDED_SLICE, 2, 2}, {SUB, 2, 5},
      {TILE, 3, 3}, {TRANSPOSE, 2, 5}, {UNIDIRECTIONAL_SEQUENCE_LSTM, 1, 4, 3}, {UNPACK, 2, 4}};
  // clang-format on
  const Versions* listed = std::ranges::find(kIrregular, code, &Versions::code);
  const Versions versions = listed == std::end(kIrregular) ? Versions{code, 2, 3} : *listed;
  const Precision precision = node.precision();
  const int version = precision == Precision::kInt8           ? versions.int8
                      : precision == Precision::kInt16x8      ? versions.int16
                      : precision == Precision::kDynamicRange ? versions.dynamic_range
                                                              : 1;
  // LiteRT never had a version 1 of BROADCAST_TO.
  return std::clamp(version, code == BROADCAST_TO ? 2 : 1, NewestVersion(code));
}

}  // namespace allot::tflite
