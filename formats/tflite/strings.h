#pragma once

#include "core/bytes.h"

namespace allot::tflite {

// A string tensor is stored as its count, the offset of each string and of the end, and then the characters. Returns
// `count` string views into `stored`, which they keep alive.
Result<Bytes> ReadStrings(const Bytes& stored, int64_t count);

}  // namespace allot::tflite
