#include "delegates/opencl/operators.h"

#include <algorithm>
#include <iterator>

#include "core/error.h"
#include "core/ops/convolution.h"
#include "core/ops/pooling.h"
#include "core/rules.h"
#include "delegates/opencl/ops/lowerings.h"
#include "delegates/opencl/rules.h"

namespace allot::opencl {
namespace {

struct Row {
  std::string type;
  PrecisionSet precisions;
  Lowering lower;
  std::vector<Rule> rules = {};
};

// For the lowerings that serve several operators, each with its own kernel.
Lowering With(Result<Launches> (*lower)(const NodeView&, const char*), const char* kernel) {
  return [lower, kernel](const NodeView& node) { return lower(node, kernel); };
}

std::vector<Row> Rows() {
  constexpr PrecisionSet kReal = kFloat | kQuantized8;
  constexpr PrecisionSet kNumeric = kReal | PrecisionSet{Precision::kInt32};
  return {
      {"CONV_2D", kReal, LowerConv, {rules::ConstantWeights(), MaxWindow(ops::ConvWindow)}},
      {"DEPTHWISE_CONV_2D", kReal, LowerDepthwiseConv, {rules::ConstantWeights(), MaxWindow(ops::DepthwiseWindow)}},
      {"FULLY_CONNECTED", kReal, LowerFullyConnected, {rules::ConstantWeights()}},

      {"AVERAGE_POOL_2D", kReal, With(LowerPool, "average_pool"), {MaxWindow(ops::PoolWindow)}},
      {"MAX_POOL_2D", kReal, With(LowerPool, "max_pool"), {MaxWindow(ops::PoolWindow)}},
      {"RESIZE_BILINEAR", kReal, LowerResizeBilinear},
      {"RESIZE_NEAREST_NEIGHBOR", kReal, LowerResizeNearest},

      {"MEAN", kReal, LowerMean, {MaxSummedCodes()}},
      {"SUM", kReal, LowerSum, {MaxSummedCodes()}},
      {"REDUCE_MAX", kReal, LowerReduceMax},
      {"REDUCE_MIN", kReal, LowerReduceMin},
      {"SOFTMAX", kReal, LowerSoftmax, {EightBitCodes()}},

      {"ADD", kNumeric, With(LowerAddOrSub, "add"), {rules::NoPlainInt8()}},
      {"SUB", kNumeric, With(LowerAddOrSub, "subtract"), {rules::NoPlainInt8()}},
      {"MUL", kNumeric, LowerMul, {rules::NoPlainInt8()}},
      {"PRELU", kReal, LowerPrelu},
      {"MAXIMUM", kNumeric, With(LowerBinary, "maximum")},
      {"MINIMUM", kNumeric, With(LowerBinary, "minimum")},
      {"DIV", kFloat, With(LowerBinary, "divide")},
      {"POW", kFloat, With(LowerBinary, "power")},
      {"SQUARED_DIFFERENCE", kFloat, With(LowerBinary, "squared_difference")},

      {"ELU", kReal, With(LowerUnary, "elu")},
      {"GELU", kReal, LowerGelu},
      {"HARD_SWISH", kReal, With(LowerUnary, "hard_swish")},
      {"LEAKY_RELU", kReal, With(LowerUnary, "leaky_relu")},
      {"LOGISTIC", kReal, With(LowerUnary, "logistic")},
      {"RELU", kReal, With(LowerUnary, "relu")},
      {"RELU6", kReal, With(LowerUnary, "relu6")},
      {"RELU_0_TO_1", kReal, With(LowerUnary, "relu_0_to_1")},
      {"RELU_N1_TO_1", kReal, With(LowerUnary, "relu_n1_to_1")},
      {"TANH", kReal, With(LowerUnary, "hyperbolic_tangent")},

      {"ABS", kFloat, With(LowerUnary, "magnitude")},
      {"CEIL", kFloat, With(LowerUnary, "round_up")},
      {"COS", kFloat, With(LowerUnary, "cosine")},
      {"EXP", kFloat, With(LowerUnary, "exponential")},
      {"FLOOR", kFloat, With(LowerUnary, "round_down")},
      {"LOG", kFloat, With(LowerUnary, "logarithm")},
      {"NEG", kFloat, With(LowerUnary, "negate")},
      {"ROUND", kFloat, With(LowerUnary, "round_to_even")},
      {"RSQRT", kFloat, With(LowerUnary, "inverse_square_root")},
      {"SIN", kFloat, With(LowerUnary, "sine")},
      {"SQRT", kFloat, With(LowerUnary, "square_root")},
      {"SQUARE", kFloat, With(LowerUnary, "square")},

      {"QUANTIZE", kQuantized8, LowerQuantize, {PerTensorQuantization(), EightBitCodes()}},
      {"DEQUANTIZE", kQuantized8, LowerDequantize, {PerTensorQuantization()}},

      {"CONCATENATION", kFixedSize, LowerMovement, {NoWideRequantization()}},
      {"PACK", kFixedSize, LowerMovement, {NoWideRequantization()}},
      {"BROADCAST_TO", kFixedSize, LowerMovement},
      {"DEPTH_TO_SPACE", kFixedSize, LowerMovement},
      {"EXPAND_DIMS", kFixedSize, LowerMovement},
      {"MIRROR_PAD", kFixedSize, LowerMovement},
      {"PAD", kFixedSize, LowerMovement},
      {"PADV2", kFixedSize, LowerMovement},
      {"RESHAPE", kFixedSize, LowerMovement},
      {"REVERSE_V2", kFixedSize, LowerMovement},
      {"SLICE", kFixedSize, LowerMovement},
      {"SPACE_TO_DEPTH", kFixedSize, LowerMovement},
      {"SPLIT", kFixedSize, LowerMovement},
      {"SPLIT_V", kFixedSize, LowerMovement},
      {"SQUEEZE", kFixedSize, LowerMovement},
      {"STRIDED_SLICE", kFixedSize, LowerMovement},
      {"TILE", kFixedSize, LowerMovement},
      {"TRANSPOSE", kFixedSize, LowerMovement},
      {"UNPACK", kFixedSize, LowerMovement},
  };
}

}  // namespace

OperatorTable::OperatorTable()
    : support_{.delegate = "opencl",
               .device = Device::kGpu,
               .common_rules = {rules::MaxRank(kMaxDeviceRank), rules::NoEmptyTensor(), MaxElements()},
               .fusions = {Fusion::kPad, Fusion::kScale, Fusion::kShift, Fusion::kActivation}} {
  for (Row& row : Rows()) {
    support_.operators[row.type] = {row.precisions, std::move(row.rules)};
    lowerings_[row.type] = std::move(row.lower);
  }
}

Result<Launches> OperatorTable::Lower(const Graph& segment) const {
  Launches all;
  for (const Node& node : segment.nodes) {
    const NodeView view(segment, node);
    Result<Launches> launches = lowerings_.find(view.type())->second(view);
    if (!launches.ok()) return Within(view.label(), launches.error());
    std::ranges::move(*launches, std::back_inserter(all));
  }
  return all;
}

}  // namespace allot::opencl
