// Launches that move elements.
#pragma once

#include "core/movement.h"
#include "delegates/opencl/launch.h"

namespace allot::opencl {

// Elements of one type move as words, so that three programs serve all types. Between float32 and fp16 they do not.
struct Words {
  DataType from;
  DataType to;
  int64_t count;  // For each element.

  static Words Between(DataType from, DataType to);
};

// Copies `region`. With a `table`, which starts at the lowest code, it replaces each code by its entry.
Launch Copy(const DeviceInfo& device, const Array& from, const Array& to, const Region& region,
            const Table& table = {});

}  // namespace allot::opencl
