#pragma once

#include <cstddef>
#include <vector>

#include "core/graph.h"

namespace allot::tflite {

// A .tflite file of a valid module, without the tensors that nothing uses. The same module gives the same bytes.
Result<std::vector<std::byte>> Write(const Module& module);

}  // namespace allot::tflite
