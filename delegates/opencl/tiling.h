// How a kernel's work is divided among work items and work groups.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "delegates/opencl/device.h"

namespace allot::opencl {

constexpr int64_t DivideUp(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }

// prelude.cl tells how kernels see it.
struct Tiling {
  int lanes = 4;  // 4, 8 or 16.
  int rows = 1;
  std::array<int, 2> group = {64, 1};
  // The items of a group share local memory, so its size is a part of the program. Other groups may shrink.
  bool cooperates = false;
  bool whole = false;

  int64_t VectorsIn(int64_t columns) const { return DivideUp(columns, lanes); }
  int team() const { return cooperates ? group[0] : 1; }

  bool operator==(const Tiling&) const = default;
};

// A kernel is right with any of its tilings. The first is the best guess from what the device reports, and the tuner
// tries them all. The last uses no local memory, and so is the one to retreat to.
using Tilings = std::vector<Tiling>;

// For a kernel with a work item for each vector of rows with so many columns.
Tilings VectorTilings(const DeviceInfo& device, int64_t columns);
// For one in which teams can share the `vectors` that each of them folds.
Tilings TeamTilings(const DeviceInfo& device, int64_t columns, int64_t teams, int64_t vectors);
Tilings DepthwiseTilings(const DeviceInfo& device, int64_t width, int64_t channels);

// `slices` results of [rows, columns], each a sum over `depth` at every tap.
struct ProductShape {
  int64_t slices;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  bool integer;
};
Tilings ProductTilings(const DeviceInfo& device, const ProductShape& shape);

}  // namespace allot::opencl
