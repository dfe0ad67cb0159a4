#include "bench/layers.h"

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/pooling.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduction.h"
#include "core/ops/resize.h"

namespace allot::bench {
namespace {

using test::GraphBuilder;

int Pointwise(GraphBuilder& b, int x, int64_t from, int64_t to) {
  return b.Layer("CONV_2D", x, {to, 1, 1, from}, ops::ConvAttrs{});
}

int Depthwise(GraphBuilder& b, int x, int64_t channels) {
  return b.Layer("DEPTHWISE_CONV_2D", x, {1, 3, 3, channels}, ops::ConvAttrs{});
}

int Binary(GraphBuilder& b, const char* type, int x, int y) { return b.Op(type, {x, y}, ops::ArithmeticAttrs{}); }

// In int8, as the converter fixes them for a sigmoid and a softmax.
test::Kind Shares(const GraphBuilder& b, int x) {
  return b.KindOf(x).type == DataType::kInt8 ? test::Quantized(DataType::kInt8, 1.0F / 256, -128) : test::Kind();
}

void Lstm(GraphBuilder& b, int x) {
  constexpr int64_t kUnits = 128;
  std::vector<int> inputs(20, kNoTensor);
  inputs[0] = x;
  for (int gate = 0; gate < ops::kLstmGates; ++gate) {
    for (const int matrices : {1, 5}) inputs[matrices + gate] = b.RandomConstant({}, {kUnits, kUnits});
    inputs[12 + gate] = b.RandomConstant({}, {kUnits});
  }
  for (const int state : {18, 19}) inputs[state] = b.State({}, {1, kUnits});
  b.Op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, ops::RecurrentAttrs{});
}

void Swish(GraphBuilder& b, int x) {
  const int y = Pointwise(b, x, 40, 240);
  Binary(b, "MUL", y, b.Op("LOGISTIC", {y}, Shares(b, y)));
}

void InvertedResidual(GraphBuilder& b, int x) {
  Binary(b, "ADD", x, Pointwise(b, Depthwise(b, Pointwise(b, x, 24, 144), 144), 144, 24));
}

void SqueezeAndExcite(GraphBuilder& b, int x) {
  const int wide = Depthwise(b, Pointwise(b, x, 40, 120), 120);
  const int gate =
      Pointwise(b, Pointwise(b, b.Op("MEAN", {wide, b.Ints({1, 2})}, ops::ReduceAttrs{true}), 120, 32), 32, 120);
  Pointwise(b, Binary(b, "MUL", wide, b.Op("LOGISTIC", {gate}, Shares(b, gate))), 120, 40);
}

void Attention(GraphBuilder& b, int x) {
  const int products = b.Op("BATCH_MATMUL", {x, x}, ops::BatchMatMulAttrs{.transpose_right = true});
  const int scaled = Binary(b, "MUL", products, b.RandomConstant(b.KindOf(x), {}));
  const int scores = Binary(b, "ADD", scaled, b.RandomConstant(b.KindOf(x), {1, 1, 128}));
  b.Op("BATCH_MATMUL", {b.Op("SOFTMAX", {scores}, Shares(b, x), ops::SoftmaxAttrs{}), x}, b.KindOf(x),
       ops::BatchMatMulAttrs{});
}

void Normalization(GraphBuilder& b, int x) {
  const auto mean = [&](int y) { return b.Op("MEAN", {y, b.Ints({-1})}, ops::ReduceAttrs{true}); };
  const int centre = mean(x);
  const int variance = Binary(b, "ADD", mean(b.Op("SQUARED_DIFFERENCE", {x, centre})), b.Constant({}, {}, {1e-5}));
  const int factor = Binary(b, "MUL", b.Op("RSQRT", {variance}), b.RandomConstant({}, {384}));
  const int scaled = Binary(b, "MUL", x, factor);
  Binary(b, "ADD", scaled, Binary(b, "SUB", b.RandomConstant({}, {384}), Binary(b, "MUL", centre, factor)));
}

void SegmentationHead(GraphBuilder& b, int x) {
  const int large = b.Op("RESIZE_BILINEAR", {x, b.Ints({257, 257})}, ops::ResizeAttrs{});
  b.Op("ARG_MAX", {large, b.Ints({3})}, test::Kind{DataType::kInt32});
}

}  // namespace

Model Layer::Build(DataType type) const {
  GraphBuilder builder;
  build(builder, builder.Input(test::Spanning(type, 2), input));
  return builder.Build();
}

std::vector<Layer> SingleOperators() {
  const ops::ConvAttrs halving = {.stride = {2, 2}};
  return {
      {"conv_first", {1, 224, 224, 3}, [=](GraphBuilder& b, int x) { b.Layer("CONV_2D", x, {32, 3, 3, 3}, halving); }},
      {"conv_1x1",
       {1, 28, 28, 192},
       [](GraphBuilder& b, int x) { b.Layer("CONV_2D", x, {64, 1, 1, 192}, ops::ConvAttrs{}); }},
      {"conv_3x3",
       {1, 28, 28, 128},
       [](GraphBuilder& b, int x) { b.Layer("CONV_2D", x, {128, 3, 3, 128}, ops::ConvAttrs{}); }},
      {"depthwise",
       {1, 56, 56, 144},
       [](GraphBuilder& b, int x) { b.Layer("DEPTHWISE_CONV_2D", x, {1, 3, 3, 144}, ops::ConvAttrs{}); }},
      {"fully_connected",
       {1, 1280},
       [](GraphBuilder& b, int x) { b.Layer("FULLY_CONNECTED", x, {1000, 1280}, ops::FullyConnectedAttrs{}); }},
      {"max_pool",
       {1, 112, 112, 64},
       [](GraphBuilder& b, int x) { b.Op("MAX_POOL_2D", {x}, ops::PoolAttrs{.stride = {2, 2}, .filter = {3, 3}}); }},
      {"mean", {1, 7, 7, 1280}, [](GraphBuilder& b, int x) { b.Op("MEAN", {x, b.Ints({1, 2})}, ops::ReduceAttrs{}); }},
      {"add", {1, 56, 56, 24}, [](GraphBuilder& b, int x) { b.Op("ADD", {x, x}); }},
      {"softmax", {64, 1000}, [](GraphBuilder& b, int x) { b.Op("SOFTMAX", {x}, ops::SoftmaxAttrs{}); }},
      {"resize",
       {1, 24, 24, 24},
       [](GraphBuilder& b, int x) { b.Op("RESIZE_BILINEAR", {x, b.Ints({48, 48})}, ops::ResizeAttrs{}); }},
      {"transpose", {1, 128, 12, 32}, [](GraphBuilder& b, int x) { b.Op("TRANSPOSE", {x, b.Ints({0, 2, 1, 3})}); }},
      {"lstm", {1, 28, 128}, Lstm, {DataType::kFloat32}},
  };
}

std::vector<Layer> Blocks() {
  return {{"conv_swish", {1, 28, 28, 40}, Swish},
          {"inverted_residual", {1, 56, 56, 24}, InvertedResidual},
          {"squeeze_and_excite", {1, 28, 28, 40}, SqueezeAndExcite},
          {"attention", {12, 128, 32}, Attention},
          {"normalization", {1, 128, 384}, Normalization, {DataType::kFloat32}},
          {"resize_arg_max", {1, 33, 33, 21}, SegmentationHead}};
}

}  // namespace allot::bench
