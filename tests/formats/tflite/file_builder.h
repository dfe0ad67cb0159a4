// Writes .tflite files, valid or not, field by field.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "allot/model.h"
#include "schema_generated.h"

namespace allot::test {

struct StoredTensor {
  std::vector<int32_t> shape;
  tflite::TensorType type = tflite::TensorType::FLOAT32;
  std::vector<uint8_t> data = {};
  std::string name = {};
  std::vector<int32_t> shape_signature = {};
  std::vector<float> scales = {};
  std::vector<int64_t> zero_points = {};
  int32_t buffer = -1;  // In place of the one that holds `data`.
  uint64_t offset = 0;  // If not 0, `data` goes here in the file, after the FlatBuffer.
};

struct StoredOperator {
  tflite::Builtin code;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  tflite::Options options_type = tflite::Options::NONE;
  std::function<flatbuffers::Offset<void>(flatbuffers::FlatBufferBuilder&)> options = {};
  std::string custom_name = {};
  std::vector<uint8_t> custom_options = {};
  bool short_code_only = false;
  int32_t version = 1;
};

struct StoredGraph {
  std::vector<StoredTensor> tensors;
  std::vector<StoredOperator> operators;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
};

// Of the main graph.
struct NamedInterface {
  std::string key;
  std::vector<std::pair<std::string, uint32_t>> inputs;
  std::vector<std::pair<std::string, uint32_t>> outputs;
};

struct StoredModel {
  std::vector<StoredGraph> graphs;
  uint32_t version = 3;
  std::vector<NamedInterface> signatures = {};

  std::vector<std::byte> Write() const;
  Result<Model> Load() const { return Model::FromBytes(Write()); }
};

template <typename T>
std::vector<uint8_t> BytesOf(const std::vector<T>& values) {
  const auto* start = reinterpret_cast<const uint8_t*>(values.data());
  return {start, start + values.size() * sizeof(T)};
}

}  // namespace allot::test
