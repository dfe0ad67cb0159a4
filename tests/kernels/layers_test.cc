// Transposed and 3-D convolutions, matrix products, and MediaPipe's pools.
#include <cmath>

#include "core/ops/convolution.h"
#include "core/ops/convolution_3d.h"
#include "core/ops/matrix.h"
#include "core/ops/pooling.h"
#include "tests/kernels/examples.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Activation;
using ops::Padding;

// One row of pixels with one channel.
Literal Row(const std::vector<double>& numbers, const Kind& kind = {}) {
  return {kind, {1, 1, std::ssize(numbers), 1}, numbers};
}

TEST(TransposedConvolution, GivesKnownResults) {
  // With a stride of 2, the patches 1 10 100 and 2 20 200 overlap in 1 10 102 20 200.
  const Literal filter = Row({1, 10, 100});
  const Literal input = Row({1, 2});
  const Literal bias = Of(kFloat32, {-5});
  const ops::ConvAttrs same = {Padding::kSame, {1, 2}};
  const ops::ConvAttrs valid = {Padding::kValid, {1, 2}};
  const auto width = [](double size) { return List({1, 1, size, 1}); };
  ExpectResults({
      {"TRANSPOSE_CONV", {width(6), filter, input}, {Row({1, 10, 102, 20, 200, 0})}, valid},
      {"TRANSPOSE_CONV", {width(4), filter, input, bias}, {Row({-4, 5, 97, 15})}, same},
      {"TRANSPOSE_CONV",
       {width(3), filter, input, bias},
       {Row({5, 6, 6})},
       ops::ConvAttrs{Padding::kSame, {1, 2}, {}, Activation::kRelu6}},
      {"TRANSPOSE_CONV", {width(4), Row({2, 20, 100}, Quantized(kInt8, 0.5F)), input}, {Row({1, 10, 52, 20})}, same},
      {"TRANSPOSE_CONV",
       {width(4), Row({1, 10, 100}, Quantized(kInt8, 1)), Row({4, 5}, Quantized(kInt8, 2, 3)), List({10})},
       {Row({21, 39, 127, 59}, Quantized(kInt8, 1, -1))},
       same},
      {"TRANSPOSE_CONV",
       {List({1, 2, 1, 2}), Counting({2, 2, 1, 2}), Floats({1, 1, 1, 2}, {1, 10})},
       {Floats({1, 2, 1, 2}, {21, 65, 43, 87})},
       ops::ConvAttrs{Padding::kValid}},
      {"Convolution2DTransposeBias", {input, filter, bias}, {Row({-4, 5, 97, 15, 195})}, valid},
      {"Convolution2DTransposeBias", {input, filter, bias}, {Row({-4, 5, 97, 15})}, same},
      {"Convolution2DTransposeBias", {Row({1}), filter, bias}, {Row({5})}, same},
  });
  ExpectErrors({
      {"TRANSPOSE_CONV", {List({2, 1, 4, 1}), filter, input}, "the batch is 1", same},
      {"TRANSPOSE_CONV", {width(-4), filter, input}, "negative dimension", same},
      {"TRANSPOSE_CONV", {width(4), filter, Counting({1, 1, 1, 2})}, "the filter takes 1", same},
      {"Convolution2DTransposeBias", {input, filter, bias}, "the stride", ops::ConvAttrs{.stride = {0, 1}}},
      {"Convolution2DTransposeBias", {input, filter, Counting({2})}, "the bias has 2", same},
  });
}

TEST(Convolution3d, GivesKnownResults) {
  const Literal along_depth = Floats({2, 1, 1, 1, 1}, {1, 10});
  const Literal voxel = Floats({1, 1, 1, 1, 2}, {1, 10});
  const Literal matrix = Counting({1, 1, 1, 2, 2});
  const ops::Conv3dAttrs dilated = {.padding = Padding::kValid, .dilation = {2, 1, 1}};
  const ops::Conv3dAttrs relu = {.activation = Activation::kRelu};
  ExpectResults({
      {"CONV_3D", {Counting({1, 4, 1, 1, 1}), along_depth}, {Floats({1, 2, 1, 1, 1}, {31, 42})}, dilated},
      {"CONV_3D",
       {Counting({1, 1, 2, 3, 1}), Floats({1, 2, 2, 1, 1}, {1, 1, 1, 1})},
       {Floats({1, 1, 2, 2, 1}, {12, 9, 9, 6})},
       ops::Conv3dAttrs{.stride = {1, 1, 2}}},
      {"CONV_3D", {voxel, matrix, Of(kFloat32, {-40, 1})}, {Floats({1, 1, 1, 1, 2}, {0, 43})}, relu},
      {"CONV_3D_TRANSPOSE",
       {List({1, 4, 1, 1, 1}), along_depth, Counting({1, 2, 1, 1, 1})},
       {Floats({1, 4, 1, 1, 1}, {1, 2, 10, 20})},
       dilated},
      {"CONV_3D_TRANSPOSE",
       {List({1, 1, 1, 2, 2}), matrix, voxel, Counting({2})},
       {Floats({1, 1, 1, 2, 2}, {22, 45, 1, 2})},
       ops::Conv3dAttrs{.stride = {1, 1, 2}}},
  });
  ExpectErrors({
      {"CONV_3D", {voxel, along_depth}, "the filter takes 1", relu},
      {"CONV_3D", {Counting({1, 2, 1, 1, 1}), along_depth}, "the filter spans 3", dilated},
      {"CONV_3D", {voxel, matrix}, "at least 1", ops::Conv3dAttrs{.stride = {1, 0, 1}}},
      {"CONV_3D_TRANSPOSE", {List({1, 2, 1, 1, 2}), matrix, voxel}, "does not convolve back", relu},
  });
}

TEST(BatchMatMul, GivesKnownResults) {
  const Literal square = Counting({2, 2});
  const Literal codes = Counting({2, 2}, Quantized(kInt8, 0.5F, 1));  // 0 1 2 3, less the zero point.
  const Literal large = {Quantized(kInt16, 1), {1, 3}, {30000, 30000, 30000}};
  const ops::BatchMatMulAttrs plain;
  ExpectResults({
      {"BATCH_MATMUL", {square, square}, {Floats({2, 2}, {7, 10, 15, 22})}, plain},
      {"BATCH_MATMUL", {square, square}, {Floats({2, 2}, {10, 14, 14, 20})}, ops::BatchMatMulAttrs{true, false}},
      {"BATCH_MATMUL", {square, square}, {Floats({2, 2}, {5, 11, 11, 25})}, ops::BatchMatMulAttrs{false, true}},
      {"BATCH_MATMUL",
       {Counting({2, 1, 1, 2}), Counting({3, 2, 1})},
       {Floats({2, 3, 1, 1}, {5, 11, 17, 11, 25, 39})},
       plain},
      {"BATCH_MATMUL", {Counting({1, 0}), Counting({0, 2})}, {Floats({1, 2}, {0, 0})}, plain},
      {"BATCH_MATMUL", {square, codes}, {Floats({2, 2}, {2, 3.5, 4, 7.5})}, plain},
      {"BATCH_MATMUL", {codes, codes}, {{Quantized(kInt8, 0.125F, -4), {2, 2}, {0, 2, 8, 18}}}, plain},
      {"BATCH_MATMUL", {codes, codes}, {Ints({2, 2}, {7, 10, 15, 22})}, plain},
      {"BATCH_MATMUL",
       {large, large},
       {{Quantized(kInt16, 0x1p20F), {1, 1}, {2575}}},
       ops::BatchMatMulAttrs{false, true}},
  });
  ExpectErrors({
      {"BATCH_MATMUL", {square, Counting({3, 2})}, "cannot be multiplied", plain},
      {"BATCH_MATMUL", {square, Counting({2})}, "rank 2 or more", plain},
      {"BATCH_MATMUL", {Counting({2, 1, 1}), Counting({3, 1, 1})}, "do not broadcast", plain},
      {"BATCH_MATMUL", {codes, square}, "the type of the weights", plain, {codes.kind}},
  });
}

TEST(FullyConnected, TakesInt16OutputsAndWeights) {
  const Literal bytes = {Quantized(kInt8, 1), {1, 2}, {100, -100}};
  const Literal words = {Quantized(kInt16, 1), {1, 3}, {30000, 30000, 30000}};
  const Kind coarse = Quantized(kInt16, 0x1p20F);
  const ops::FullyConnectedAttrs plain;
  ExpectResults({
      {"FULLY_CONNECTED", {bytes, bytes, List({7})}, {{words.kind, {1, 1}, {20007}}}, plain},
      {"FULLY_CONNECTED", {words, words, List({0x1p21})}, {{coarse, {1, 1}, {2577}}}, plain},
      {"FULLY_CONNECTED", {words, words, Of(kInt64, {0x1p32})}, {{coarse, {1, 1}, {6671}}}, plain},
  });
}

TEST(FullyConnected, ReadsShuffledWeightsAsTheirPlainForm) {
  const auto weight = [](int unit, int column) { return (unit * 37 + column * 11) % 256; };
  std::vector<double> plain;
  std::vector<double> shuffled;
  for (int i = 0; i < 8 * 32; ++i) plain.push_back(weight(i / 32, i % 32));
  for (int unit = 0; unit < 8; unit += 4) {
    for (int column = 0; column < 32; column += 16) {
      for (int i = 0; i < 64; ++i) shuffled.push_back(weight(unit + i / 16, column + i % 16) ^ 0x80);
    }
  }
  const Kind kind = Quantized(kUInt8, 1, 128);
  const auto build = [&](const std::vector<double>& weights, const Shape& shape, bool is_shuffled) {
    GraphBuilder b;
    b.Op("FULLY_CONNECTED", {b.Input(kind, {4, 32}), b.Constant(kind, shape, weights)}, Quantized(kInt16, 8),
         ops::FullyConnectedAttrs{.shuffled = is_shuffled});
    return b.Build();
  };
  EXPECT_EQ(RunRandomly(build(shuffled, {8, 32}, true), On({"none"}))[0].numbers,
            RunRandomly(build(plain, {8, 32}, false), On({"none"}))[0].numbers);
  EXPECT_TRUE(FailsWith(Session::Create(build(shuffled, {32, 8}, true), On({"none"})), "tiles of 4x16"));
}

TEST(ArgmaxPooling, GivesKnownResults) {
  const ops::PoolAttrs pairs = {.stride = {1, 2}, .filter = {1, 2}};
  const ops::PoolAttrs squares = {.stride = {2, 2}, .filter = {2, 2}};
  ExpectResults({
      {"MaxPoolingWithArgmax2D",
       {Floats({1, 2, 2, 2}, {1, 7, 2, 7, 4, 0, 3, 0})},
       {Floats({1, 1, 1, 2}, {4, 7}), Floats({1, 1, 1, 2}, {2.1, 0.1})},
       squares},
      {"MaxPoolingWithArgmax2D",
       {Row({-1, -2, 9})},
       {Row({0, 6, 6}), Row({1.1, 2.1, 1.1})},
       ops::PoolAttrs{Padding::kSame, {}, {1, 3}, Activation::kRelu6}},
      {"MaxUnpooling2D",
       {Floats({1, 1, 1, 2}, {4, 7}), Floats({1, 1, 1, 2}, {2.1, 0.1})},
       {Floats({1, 2, 2, 2}, {0, 7, 0, 0, 4, 0, 0, 0})},
       squares},
      {"MaxUnpooling2D", {Row({1, 2, 3, 4}), Row({NAN, -1, 2, 1})}, {Row({0, 0, 0, 0, 0, 0, 0, 4})}, pairs},
      {"MaxUnpooling2D", {Row({1, 2}), Row({1, 0})}, {Row({0, 2, 0, 0})}, ops::PoolAttrs{.filter = {1, 2}}},
      {"MaxUnpooling2D",
       {Row({1, 2}), Row({0, 0})},
       {Row({0, 0, 0, 2})},
       ops::PoolAttrs{.stride = {1, 4}, .filter = {1, 2}}},
  });
  ExpectErrors({
      {"MaxPoolingWithArgmax2D", {Row({1})}, "the filter", ops::PoolAttrs{.filter = {0, 1}}, {{}, {}}},
      {"MaxUnpooling2D", {Row({1, 2}), Row({0})}, "the indices", pairs},
  });
}

}  // namespace
}  // namespace allot::test
