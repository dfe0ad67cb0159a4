// Encoded weights, from a file's bytes to their values.
#include <algorithm>
#include <cstring>

#include "core/half.h"
#include "core/passes/simplify.h"
#include "schema_generated.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;
using tflite::Builtin;
using tflite::TensorType;
using List = std::vector<int32_t>;
using Vector = std::vector<double>;

template <typename T>
std::vector<uint8_t> Raw(std::initializer_list<T> values) {
  std::vector<uint8_t> bytes(values.size() * sizeof(T));
  std::memcpy(bytes.data(), values.begin(), bytes.size());
  return bytes;
}

struct Level {
  int32_t dense_size = 0;
  List segments, indices;
};

// A constant of the shape [2, 4].
struct Weights {
  TensorType type;
  std::vector<uint8_t> bytes;
  std::vector<float> scales;
  List order, block_map;
  std::vector<Level> levels;
  int32_t block_size = 0;  // With it, `scales` are a tensor.
};

// A file in which the weights pass through the given operators, of which the last yields float32.
Result<Model> Load(const Weights& weights, const std::vector<Builtin>& chain) {
  flatbuffers::FlatBufferBuilder file;
  const auto list = [&](const List& values) { return tflite::CreateInt32ListDirect(file, &values).Union(); };
  std::vector<flatbuffers::Offset<tflite::SparseLevel>> levels;
  levels.reserve(weights.levels.size());
  for (const Level& level : weights.levels) {
    levels.push_back(tflite::CreateSparseLevel(file, !level.segments.empty(), level.dense_size,
                                               tflite::IndexList::Int32List, list(level.segments),
                                               tflite::IndexList::Int32List, list(level.indices)));
  }
  const auto sparsity =
      levels.empty() ? 0 : tflite::CreateSparsityDirect(file, &weights.order, &weights.block_map, &levels);
  const auto quantization =
      weights.block_size
          ? tflite::CreateQuantization(file, 0, 0, 0, 0, tflite::Scheme::BlockwiseScheme,
                                       tflite::CreateBlockwiseScheme(file, 0, -1, weights.block_size).Union())
          : tflite::CreateQuantizationDirect(file, nullptr, nullptr, &weights.scales);

  std::vector<uint16_t> halves(weights.scales.size());
  std::ranges::transform(weights.scales, halves.begin(), FloatToHalf);
  const std::vector buffers = {
      tflite::CreateBuffer(file), tflite::CreateBufferDirect(file, &weights.bytes),
      tflite::CreateBuffer(file,
                           file.CreateVector(reinterpret_cast<const uint8_t*>(halves.data()), 2 * halves.size()))};
  const List shape = {2, 4};
  const List scales_shape = {static_cast<int32_t>(halves.size())};
  std::vector tensors = {tflite::CreateTensorDirect(file, &scales_shape, TensorType::FLOAT16, 2),
                         tflite::CreateTensorDirect(file, &shape, weights.type, 1, "w", quantization, false, sparsity)};
  std::vector<flatbuffers::Offset<tflite::OperatorCode>> codes;
  std::vector<flatbuffers::Offset<tflite::Operator>> operators;
  for (int32_t i = 0; i < std::ssize(chain); ++i) {
    const List inputs = {i + 1}, outputs = {i + 2};
    tensors.push_back(
        tflite::CreateTensorDirect(file, &shape, i + 1 < std::ssize(chain) ? weights.type : TensorType::FLOAT32));
    codes.push_back(tflite::CreateOperatorCode(file, 0, 0, 1, chain[i]));
    operators.push_back(tflite::CreateOperatorDirect(file, i, &inputs, &outputs));
  }
  const List outputs = {static_cast<int32_t>(tensors.size()) - 1};
  const std::vector subgraphs = {tflite::CreateSubgraphDirect(file, &tensors, nullptr, &outputs, &operators)};
  tflite::FinishModelBuffer(file, tflite::CreateModelDirect(file, 3, &codes, &subgraphs, nullptr, &buffers));
  return Model::FromBytes(std::as_bytes(std::span(file.GetBufferPointer(), file.GetSize())));
}

// Also checks that the chain folds away and leaves the stored bytes as they are.
Vector Decoded(const Weights& weights, const std::vector<Builtin>& chain = {}) {
  const Model model = ValueOf(Load(weights, chain));
  const Graph graph = ValueOf(Simplify(model.module(), model.module().graphs[0], {}, {}));
  EXPECT_TRUE(graph.nodes.empty());
  EXPECT_EQ(graph.tensors[graph.outputs[0]].constant->stored.size(), weights.bytes.size());
  return RunWith(model, {})[0].numbers;
}

Weights Csr() {
  return {.type = TensorType::FLOAT32,
          .bytes = Raw<float>({1, 2, 3}),
          .order = {0, 1},
          .levels = {{2}, {0, {0, 1, 3}, {3, 0, 2}}}};
}

TEST(Encodings, PackedCodesBeginInTheLowBits) {
  const std::vector<uint8_t> bytes = {0x21, 0x87, 0x0F, 0xE0};
  EXPECT_THAT(Decoded({TensorType::INT4, bytes}), ElementsAre(1, 2, 7, -8, -1, 0, 0, -2));
  EXPECT_THAT(Decoded({TensorType::UINT4, bytes}), ElementsAre(1, 2, 7, 8, 15, 0, 0, 14));
  EXPECT_THAT(Decoded({TensorType::INT2, {0x21, 0x87}}), ElementsAre(1, 0, -2, 0, -1, 1, 0, -2));
  EXPECT_THAT(Decoded({TensorType::INT4, bytes, {1, 0.5}}, {Builtin::DEQUANTIZE}),
              ElementsAre(1, 2, 7, -8, -0.5, 0, 0, -1));
  EXPECT_TRUE(FailsWith(Load({TensorType::INT4, {1, 2, 3}}, {}), "its buffer has 3 bytes"));
}

TEST(Encodings, EachBlockHasItsScale) {
  Weights weights = {
      .type = TensorType::INT4, .bytes = {0x21, 0x21, 0x21, 0xF1}, .scales = {1, 2, 0.5, 4}, .block_size = 2};
  EXPECT_THAT(Decoded(weights), ElementsAre(1, 2, 2, 4, 0.5, 1, 4, -4));
  EXPECT_EQ(Decoded(weights, {Builtin::DEQUANTIZE}), Decoded(weights));
  weights.block_size = 3;
  EXPECT_TRUE(FailsWith(Load(weights, {}), "do not divide"));
  weights.block_size = 1;
  EXPECT_TRUE(FailsWith(Load(weights, {}), "each of its 8 blocks"));
}

TEST(Encodings, SparseWeightsAreDenseWithOrWithoutDensify) {
  EXPECT_THAT(Decoded(Csr()), ElementsAre(0, 0, 0, 1, 2, 0, 3, 0));
  EXPECT_EQ(Decoded(Csr(), {Builtin::DENSIFY}), Decoded(Csr()));
  EXPECT_EQ(Decoded({.type = TensorType::FLOAT32, .order = {0, 1}, .levels = {{2}, {0, {0, 0, 0}}}}), Vector(8));
}

TEST(Encodings, BlockSparseHalvesStayStoredBehindTwoOperators) {
  // One block of 2 by 2, on the right, stored by column.
  const Weights weights = {.type = TensorType::FLOAT16,
                           .bytes = Raw({FloatToHalf(1), FloatToHalf(2), FloatToHalf(3), FloatToHalf(4)}),
                           .order = {0, 1, 3, 2},
                           .block_map = {0, 1},
                           .levels = {{1}, {0, {0, 1}, {1}}, {2}, {2}}};
  EXPECT_THAT(Decoded(weights, {Builtin::DENSIFY, Builtin::DEQUANTIZE}), ElementsAre(0, 0, 1, 3, 0, 0, 2, 4));
}

TEST(Encodings, DamagedSparsityIsRefusedAtLoad) {
  const std::pair<void (*)(Weights&), const char*> faults[] = {
      {[](Weights& w) { w.order = {0, 0}; }, "do not visit each"},
      {[](Weights& w) { w.levels.pop_back(); }, "do not visit each"},
      {[](Weights& w) { w.levels[0].dense_size = 3; }, "a dense level has the size 3"},
      {[](Weights& w) { w.levels[1].segments = {0, 3}; }, "segment bounds"},
      {[](Weights& w) { w.levels[1].segments = {0, 4, 3}; }, "do not run from 0"},
      {[](Weights& w) { w.levels[1].indices[0] = 4; }, "sparse index 4"},
      {[](Weights& w) { w.levels[1].indices[0] = -1; }, "sparse index -1"},
      {[](Weights& w) { w.bytes.pop_back(); }, "its buffer has 11 bytes"},
      {[](Weights& w) { w.type = TensorType::INT32; }, "int32 cannot be stored sparse"},
      {[](Weights& w) { w = {w.type, w.bytes, {}, {0, 1, 2}, {2}, {{2}, {2}, {2}}}; }, "along axis 2"},
      {[](Weights& w) { w = {w.type, w.bytes, {}, {0, 1, 2}, {1}, {{2}, {2}, {0}}}; }, "blocks of 0"},
  };
  for (const auto& [damage, message] : faults) {
    Weights weights = Csr();
    damage(weights);
    EXPECT_TRUE(FailsWith(Load(weights, {}), message));
  }
}

}  // namespace
}  // namespace allot::test
