#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "allot/status.h"

namespace allot {

// real = (byte - mean) / stddev, with one value for all channels or one for each. Either may be missing.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> stddev;
};

// What a model's TFLITE_METADATA entry, which may be empty, asks for one input of the main graph.
Result<Normalization> ReadNormalization(std::span<const std::byte> tflite_metadata, size_t input_index);

}  // namespace allot
