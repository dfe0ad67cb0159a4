// Operators that make, find, rearrange and scatter elements.
#include <gtest/gtest.h>

#include <limits>

#include "core/ops/generation.h"
#include "core/ops/updating.h"
#include "tests/kernels/examples.h"

namespace allot::test {
namespace {

using enum DataType;

Literal Scalar(double number) { return Floats({}, {number}); }

TEST(Generation, GivesKnownResults) {
  const Kind codes = Quantized(kInt8, 0.5F, -3);
  ExpectResults({
      {"FILL", {List({2, 2}), Scalar(7)}, {Floats({2, 2}, {7, 7, 7, 7})}},
      {"FILL", {List({0, 2}), Of(kBool, {1})}, {{{kBool}, {0, 2}, {}}}},
      {"ZEROS_LIKE", {Counting({2}, codes)}, {{codes, {2}, {-3, -3}}}},
      {"RANGE", {Scalar(1), Scalar(2), Scalar(0.375)}, {Of(kFloat32, {1, 1.375, 1.75})}},
      {"RANGE", {List({2e9}), List({-2e9}), List({-2e9})}, {List({2e9, 0})}},
      {"RANGE", {Of(kInt64, {5e9}), Of(kInt64, {5e9}), Of(kInt64, {1})}, {Of(kInt64, {})}},
      {"ONE_HOT",
       {List({1, -1, 2}), List({2}), Scalar(5), Scalar(0)},
       {Floats({3, 2}, {0, 5, 0, 0, 0, 0})},
       ops::OneHotAttrs{}},
      {"ONE_HOT",
       {List({1, 0, 1}), List({2}), List({1}), List({9})},
       {Ints({2, 3}, {9, 1, 9, 1, 9, 1})},
       ops::OneHotAttrs{0}},
  });
}

TEST(Generation, RefusesWhatDescribesNoTensor) {
  ExpectErrors({
      {"FILL", {List({-1}), Scalar(0)}, "negative dimension"},
      {"FILL", {List({1}), Counting({2})}, "one value"},
      {"RANGE", {Scalar(0), Scalar(1), Scalar(0)}, "do not lead"},
      {"RANGE", {Scalar(0), Scalar(1), Scalar(-1)}, "do not lead"},
      {"RANGE", {Scalar(0), Scalar(1e30), Scalar(1)}, "too many steps"},
      {"ONE_HOT", {List({0}), List({2}), Scalar(1), Scalar(0)}, "axis 2", ops::OneHotAttrs{2}},
  });
}

TEST(Searching, GivesKnownResults) {
  ExpectResults({
      {"WHERE", {Floats({2, 3}, {0, 2, -0.0, -1, 0, 3})}, {{{kInt64}, {3, 2}, {0, 1, 1, 0, 1, 2}}}},
      {"WHERE", {Of(kBool, {0, 0})}, {{{kInt64}, {0, 1}, {}}}},
      {"UNIQUE", {Of(kFloat32, {4, 0, 4, -0.0, 1})}, {Of(kFloat32, {4, 0, 1}), List({0, 1, 0, 1, 2})}},
      {"UNIQUE", {Of(kInt8, {-1, -1, 3})}, {Of(kInt8, {-1, 3}), Of(kInt64, {0, 0, 1})}},
      {"TOPK_V2", {Of(kFloat32, {1, 9, 4}), Of(kInt16, {2})}, {Of(kFloat32, {9, 4}), Of(kInt16, {1, 2})}},
  });
  ExpectErrors({
      {"WHERE", {Counting({2})}, "the type of the output"},
      {"UNIQUE", {Counting({2, 2})}, "rank 1", {}, {{}, {kInt32}}},
  });
}

TEST(Interleaving, GivesKnownResults) {
  const Kind codes = Quantized(kInt8, 1, -9);
  const Literal batched = {codes, {3, 3, 1}, {-9, 2, 5, -9, 3, -9, 1, 4, -9}};
  ExpectResults({
      {"SPACE_TO_BATCH_ND", {Counting({1, 5, 1}, codes), List({3}), List({2, 2})}, {batched}},
      {"BATCH_TO_SPACE_ND", {batched, List({3}), List({2, 2})}, {Counting({1, 5, 1}, codes)}},
      {"SPACE_TO_BATCH_ND",
       {Counting({2, 2, 2, 1}), List({2, 2}), List({0, 0, 0, 0})},
       {Floats({8, 1, 1, 1}, {1, 5, 2, 6, 3, 7, 4, 8})}},
      {"BATCH_TO_SPACE_ND",
       {Counting({4, 1, 2, 1}), List({2, 2}), List({1, 0, 0, 1})},
       {Floats({1, 1, 3, 1}, {5, 7, 6})}},
      {"DILATE", {Counting({2, 2}), List({2, 2}), Scalar(9)}, {Floats({3, 3}, {1, 9, 2, 9, 9, 9, 3, 9, 4})}},
  });
}

TEST(Interleaving, RefusesBlocksThatDoNotFit) {
  ExpectErrors({
      {"SPACE_TO_BATCH_ND", {Counting({1, 5, 1}), List({2}), List({0, 0})}, "do not make blocks"},
      {"SPACE_TO_BATCH_ND", {Counting({1, 4, 1}), List({0}), List({0, 0})}, "out of range"},
      {"SPACE_TO_BATCH_ND", {Counting({1, 4, 1}), List({2}), List({-1, 1})}, "negative"},
      {"BATCH_TO_SPACE_ND", {Counting({3, 1, 1}), List({2}), List({0, 0})}, "does not make blocks"},
      {"BATCH_TO_SPACE_ND", {Counting({2, 1, 1}), List({2}), List({2, 1})}, "negative dimension"},
      {"DILATE", {Counting({2}), List({0}), Scalar(0)}, "at least 1"},
  });
}

TEST(Updating, GivesKnownResults) {
  ExpectResults({
      {"MATRIX_DIAG", {Counting({2, 2})}, {Floats({2, 2, 2}, {1, 0, 0, 2, 3, 0, 0, 4})}},
      {"MATRIX_SET_DIAG", {Counting({3, 2}), Of(kFloat32, {8, 9})}, {Floats({3, 2}, {8, 2, 3, 9, 5, 6})}},
      {"DYNAMIC_UPDATE_SLICE",
       {Counting({2, 3}), Floats({2, 1}, {8, 9}), List({-4, 7})},
       {Floats({2, 3}, {1, 2, 8, 4, 5, 9})}},
      {"REVERSE_SEQUENCE",
       {Counting({2, 3}), List({2, 3})},
       {Floats({2, 3}, {2, 1, 3, 6, 5, 4})},
       ops::ReverseSequenceAttrs{1, 0}},
      {"REVERSE_SEQUENCE",
       {Counting({2, 2, 2}), List({0, 2})},
       {Floats({2, 2, 2}, {1, 2, 7, 8, 5, 6, 3, 4})},
       ops::ReverseSequenceAttrs{0, 1}},
  });
}

TEST(Updating, RefusesWhatDoesNotFit) {
  ExpectErrors({
      {"MATRIX_DIAG", {Scalar(1)}, "rank 1 or more"},
      {"MATRIX_SET_DIAG", {Counting({3, 2}), Counting({3})}, "the shape [2]"},
      {"DYNAMIC_UPDATE_SLICE", {Counting({2}), Counting({3}), List({0})}, "does not fit"},
      {"REVERSE_SEQUENCE", {Counting({1, 2}), List({3})}, "length 3", ops::ReverseSequenceAttrs{1, 0}},
      {"REVERSE_SEQUENCE", {Counting({1, 2}), List({1})}, "cannot be both", ops::ReverseSequenceAttrs{0, 0}},
  });
}

TEST(Scatter, GivesKnownResults) {
  const std::vector<Literal> unsorted = {Of(kFloat32, {2, 7, 3, -5}), List({0, -1, 0, 2}), List({3})};
  constexpr double kLargest = std::numeric_limits<float>::max();
  ExpectResults({
      {"SCATTER_ND", {Ints({3, 1}, {2, 0, 2}), Counting({3, 2}), List({3, 2})}, {Floats({3, 2}, {3, 4, 0, 0, 6, 8})}},
      {"SCATTER_ND", {Ints({2, 1}, {1, 1}), Of(kBool, {1, 1}), List({2})}, {Of(kBool, {0, 1})}},
      {"SPARSE_TO_DENSE",
       {Ints({2, 2}, {1, 0, 0, 1}), List({2, 2}), Counting({2}), Scalar(9)},
       {Floats({2, 2}, {9, 2, 1, 9})}},
      {"SPARSE_TO_DENSE", {List({0, 2}), List({3}), Scalar(4), Scalar(0)}, {Of(kFloat32, {4, 0, 4})}},
      {"SEGMENT_SUM", {Counting({3, 2}), List({0, 0, 2})}, {Floats({3, 2}, {4, 6, 0, 0, 5, 6})}},
      {"UNSORTED_SEGMENT_SUM", unsorted, {Of(kFloat32, {5, 0, -5})}},
      {"UNSORTED_SEGMENT_PROD", unsorted, {Of(kFloat32, {6, 1, -5})}},
      {"UNSORTED_SEGMENT_MAX", unsorted, {Of(kFloat32, {3, -kLargest, -5})}},
      {"UNSORTED_SEGMENT_MIN", unsorted, {Of(kFloat32, {2, kLargest, -5})}},
  });
}

TEST(Scatter, RefusesIndicesOutOfRange) {
  ExpectErrors({
      {"SCATTER_ND", {Ints({1, 2}, {0, 2}), Counting({1}), List({2, 2})}, "index 2 is out of range"},
      {"SCATTER_ND", {Ints({1, 1}, {0}), Counting({1, 3}), List({2, 2})}, "the updates must have"},
      {"SPARSE_TO_DENSE", {List({-1}), List({3}), Scalar(4), Scalar(0)}, "index -1 is out of range"},
      {"SEGMENT_SUM", {Counting({2}), List({1, 0})}, "must ascend"},
      {"UNSORTED_SEGMENT_SUM", {Counting({1}), List({2}), List({2})}, "index 2 is out of range"},
      {"UNSORTED_SEGMENT_MAX", {Counting({1}), List({0, 0}), List({2})}, "must start with"},
  });
}

}  // namespace
}  // namespace allot::test
