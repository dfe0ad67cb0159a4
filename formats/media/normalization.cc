#include "formats/media/normalization.h"

#include "core/bytes.h"
#include "core/error.h"
#include "tflite_metadata_generated.h"

namespace allot {
namespace {

template <typename Table>
const Table* ElementOrNull(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables, size_t index) {
  return tables != nullptr && index < tables->size() ? tables->Get(static_cast<uint32_t>(index)) : nullptr;
}

std::vector<float> ToVector(const flatbuffers::Vector<float>* values) {
  return values != nullptr ? std::vector<float>(values->begin(), values->end()) : std::vector<float>();
}

}  // namespace

Result<Normalization> ReadNormalization(std::span<const std::byte> tflite_metadata, size_t input_index) {
  if (tflite_metadata.empty()) return Normalization{};
  ALLOT_VALIDATE(tflite_metadata.size() < FLATBUFFERS_MAX_BUFFER_SIZE, "the model's metadata is too large");
  // Inside a model the entry need not be aligned.
  ALLOT_ASSIGN(const Bytes aligned, Bytes::CopyOf(tflite_metadata));
  flatbuffers::Verifier verifier(aligned.as<uint8_t>().data(), aligned.size());
  ALLOT_VALIDATE(metadata::VerifyModelBuffer(verifier), "the model's metadata is damaged");

  const metadata::Subgraph* main = ElementOrNull(metadata::GetModel(aligned.data())->subgraphs(), 0);
  const metadata::Tensor* input = main != nullptr ? ElementOrNull(main->inputs(), input_index) : nullptr;
  if (input == nullptr || input->steps() == nullptr) return Normalization{};
  for (const metadata::Step* step : *input->steps()) {
    if (const metadata::NormalizationOptions* options = step->options_as_NormalizationOptions()) {
      return Normalization{ToVector(options->mean()), ToVector(options->stddev())};
    }
  }
  return Normalization{};
}

}  // namespace allot
