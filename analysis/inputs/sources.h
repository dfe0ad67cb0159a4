// The sources of an input's values. A description here says what was done, and LoadInputs adds the file's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "allot/tools/inputs.h"

namespace allot {

// Converts the type and adopts the shape, as far as the input allows.
Result<LoadedInput> FromArray(Array array, const TensorInfo& input);

Result<LoadedInput> FromPicture(Picture picture, const TensorInfo& input, const PictureOptions& options,
                                std::span<const std::byte> tflite_metadata, size_t input_index);

// The same on every platform, and independent for each input of a model.
LoadedInput FromRandom(const TensorInfo& input, uint64_t seed, size_t input_index);

// Whether the model's author left that dimension's size to the user.
inline bool IsOpen(const TensorInfo& input, int axis) {
  return axis < std::ssize(input.shape_signature) && input.shape_signature[axis] < 0;
}

// Such as "[-1, 224, 224, 3]".
inline std::string AcceptedShape(const TensorInfo& input) {
  return ToString(input.shape_signature.empty() ? input.shape : input.shape_signature);
}

// Zero bytes for `input`, at the given shape.
inline Array ArrayFor(TensorInfo input, Shape shape) {
  input.shape = std::move(shape);
  std::vector<std::byte> bytes(input.byte_size());
  return {std::move(input), std::move(bytes)};
}

}  // namespace allot
