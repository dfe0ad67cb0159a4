// Conversions, elementwise functions, normalizations and the Fourier transform.
#include <cmath>
#include <complex>
#include <numbers>

#include "core/ops/conversion.h"
#include "core/ops/elementwise.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "tests/kernels/examples.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using std::numbers::pi;
using testing::ElementsAre;

TEST(Conversions, GiveKnownResults) {
  const Literal narrow = {Quantized(kInt16, 1), {2}, {-32768, 5}};
  const Kind wide = Quantized(kInt32, 0.25F);
  ExpectResults({
      {"CAST", {Of(kFloat64, {-1.9, 1e12, NAN})}, {List({-1, 2147483647, 0})}},
      {"CAST", {Of(kInt64, {-1, 65537})}, {Of(kUInt16, {65535, 1})}},
      {"CAST", {Of(kUInt32, {4e9})}, {Of(kFloat32, {4e9})}},
      {"CAST", {List({2049, 3})}, {Of(kFloat16, {2048, 3})}},
      {"CAST", {Of(kFloat16, {0, 0.5})}, {Of(kBool, {0, 1})}},
      {"CAST", {Counting({600})}, {Counting({600}, {kInt16})}},
      {"BITCAST", {List({0x0102FFFF})}, {{{kInt16}, {1, 2}, {-1, 0x0102}}}},
      {"BITCAST", {Of(kUInt8, {0, 0, 0x80, 0x3F})}, {Floats({}, {1})}},
      {"QUANTIZE", {narrow}, {{wide, {2}, {-131072, 20}}}},
      {"QUANTIZE", {{wide, {2}, {-2e9, 20}}}, {narrow}},
      {"FAKE_QUANT",
       {Of(kFloat32, {-3, 0.4, 0.6, 9})},
       {Of(kFloat32, {-1, 0, 1, 2})},
       ops::FakeQuantAttrs{-0.9F, 2.1F, 2}},
      {"FAKE_QUANT", {Of(kFloat32, {-3, 0.4, 9})}, {Of(kFloat32, {-1, 0, 1})}, ops::FakeQuantAttrs{-1, 1, 2, true}},
  });
  ExpectErrors({
      {"BITCAST", {Of(kUInt8, {1, 2, 3})}, "cannot be read as"},
      {"QUANTIZE", {narrow}, "positive number", {}, {Quantized(kInt32, 0)}},
      {"FAKE_QUANT", {Counting({1})}, "from 2 to 16", ops::FakeQuantAttrs{0, 1, 17}},
      {"FAKE_QUANT", {Counting({1})}, "finite range", ops::FakeQuantAttrs{1, 1}},
  });
}

TEST(Conversions, RoundToBFloat16ByTiesToEven) {
  GraphBuilder b;
  b.Op("CAST", {b.Op("CAST", {b.Input({}, {3})}, Kind{kBFloat16})}, Kind{});
  EXPECT_THAT(RunWith(b.Build(), {{257, 259, -1.5}})[0].numbers, ElementsAre(256, 260, -1.5));
}

TEST(Elementwise, GivesKnownResults) {
  ExpectResults({
      {"ADD_N", {List({1, 2}), List({10, 20}), List({100, 200})}, {List({111, 222})}},
      {"ATAN2", {Of(kFloat64, {1, -1}), Of(kFloat64, {-1})}, {Of(kFloat64, {0.75 * pi, -0.75 * pi})}},
      {"SIGN", {Of(kFloat64, {-1e-300, 0, 2})}, {Of(kFloat64, {-1, 0, 1})}},
      {"ERF", {Of(kFloat32, {0, -1})}, {Of(kFloat32, {0, -0.842701})}},
      {"BITWISE_XOR", {Of(kUInt16, {12, 65535}), Of(kUInt16, {10})}, {Of(kUInt16, {6, 65525})}},
      {"RIGHT_SHIFT", {Of(kInt8, {-64, -64, 64}), Of(kInt8, {2, 99, -1})}, {Of(kInt8, {-16, -1, 64})}},
      {"BUCKETIZE", {Of(kFloat32, {-1, 0, 3, 7})}, {List({0, 1, 1, 2})}, ops::BucketizeAttrs{{0, 5}}},
      {"ADD", {Of(kInt16, {32767, 1}), Of(kInt16, {1})}, {Of(kInt16, {-32768, 2})}},
      {"MUL", {Of(kUInt32, {3e9, 2}), Of(kUInt32, {2})}, {Of(kUInt32, {6e9 - 0x1p32, 4})}},
      {"FLOOR_DIV", {Of(kInt8, {-7, -128}), Of(kInt8, {2, -1})}, {Of(kInt8, {-4, -128})}},
      {"FLOOR_MOD", {Of(kInt16, {-7, 7}), Of(kInt16, {3, -3})}, {Of(kInt16, {2, -2})}},
  });
  ExpectErrors({
      {"ADD_N", {Counting({2}), Counting({1})}, "each term"},
      {"BUCKETIZE", {Counting({1})}, "must ascend", ops::BucketizeAttrs{{1, 0}}, {{kInt32}}},
      {"FLOOR_DIV", {Of(kInt8, {1, 1}), Of(kInt8, {1, 0})}, "division by zero", {}, {{kInt8}}},
  });
}

TEST(AlongAnAxis, GivesKnownResults) {
  const Literal rows = Counting({2, 3});
  ExpectResults({
      {"CUMSUM", {rows, List({0})}, {Floats({2, 3}, {1, 2, 3, 5, 7, 9})}, ops::CumsumAttrs{}},
      {"CUMSUM", {rows, List({-1})}, {Floats({2, 3}, {5, 3, 0, 11, 6, 0})}, ops::CumsumAttrs{true, true}},
      {"L2_NORMALIZATION", {Floats({2, 2}, {3, -4, 0, 0})}, {Floats({2, 2}, {0.6, -0.8, 0, 0})}},
      {"LOG_SOFTMAX",
       {Of(kFloat32, {500, 500, 400})},
       {Of(kFloat32, {-std::log(2), -std::log(2), -100 - std::log(2)})}},
      {"LOCAL_RESPONSE_NORMALIZATION",
       {Counting({1, 1, 1, 3})},
       {Floats({1, 1, 1, 3}, {1 / std::sqrt(11), 2 / std::sqrt(29), 3 / std::sqrt(27)})},
       ops::LocalResponseAttrs{1, 1, 2, 0.5F}},
  });
  ExpectErrors({
      {"CUMSUM", {rows, List({2})}, "axis 2", ops::CumsumAttrs{}},
      {"LOG_SOFTMAX", {Counting({})}, "rank 1 or more"},
      {"LOCAL_RESPONSE_NORMALIZATION", {rows}, "radius", ops::LocalResponseAttrs{-1}},
  });
}

TEST(Spectral, MatchesTheDefinitionOfTheTransform) {
  // Three rows are padded to four, and nine columns are cut to eight.
  GraphBuilder b;
  const int spectrum = b.Op("RFFT2D", {b.Input({}, {2, 3, 9}), b.Ints({4, 8})}, Kind{kComplex64});
  const Model model =
      b.Build({b.Op("REAL", {spectrum}, Kind{}), b.Op("IMAG", {spectrum}, Kind{}),
               b.Op("COMPLEX_ABS", {spectrum}, Kind{}), b.Op("CAST", {b.Op("MUL", {spectrum, spectrum})}, Kind{})});
  std::vector<double> signal(54);
  for (size_t i = 0; i < signal.size(); ++i) signal[i] = static_cast<double>(i * i % 11) / 8 - 0.5;
  const std::vector<Values> outputs = RunWith(model, {signal});

  ASSERT_THAT(outputs[0].info.shape, ElementsAre(2, 4, 5));
  for (int i = 0; i < 40; ++i) {
    std::complex<double> sum;
    for (int y = 0; y < 3; ++y) {
      for (int x = 0; x < 8; ++x) {
        const int eighths = 2 * y * (i / 5 % 4) + x * (i % 5);
        sum += signal[i / 20 * 27 + y * 9 + x] * std::polar(1.0, -pi * eighths / 4);
      }
    }
    EXPECT_NEAR(outputs[0].numbers[i], sum.real(), 1e-5);
    EXPECT_NEAR(outputs[1].numbers[i], sum.imag(), 1e-5);
    EXPECT_NEAR(outputs[2].numbers[i], std::abs(sum), 1e-5);
    EXPECT_NEAR(outputs[3].numbers[i], (sum * sum).real(), 1e-4);
  }
}

TEST(Spectral, RefusesOtherLengthsAndTypes) {
  ExpectErrors({
      {"RFFT2D", {Counting({2, 6}), List({2, 6})}, "powers of two", {}, {{kComplex64}}},
      {"REAL", {Counting({2})}, "complex64 or complex128"},
  });
}

}  // namespace
}  // namespace allot::test
