#include "delegates/opencl/tiling.h"

#include <algorithm>
#include <bit>

namespace allot::opencl {
namespace {

constexpr int kGroupSize = 64;  // A multiple of every GPU's warp or wave.
constexpr int kStagedSide = 8;
// A GPU hides the latency of its memory only with about so many work items on each compute unit.
constexpr int64_t kItemsPerUnit = 256;
// Enough for the Stage of product.cl and the partial results of fold.cl, at their largest.
constexpr uint64_t kLocalBytes = 16 << 10;

// A GPU's work item is scalar, and four lanes fill a load. A processor gets the widest vector that wastes few lanes.
int LanesFor(const DeviceInfo& device, int64_t columns) {
  if (device.is_gpu) return 4;
  return columns % 16 == 0 || (columns % 8 != 0 && (columns % 16 > 8 || columns > 64)) || columns > 128 ? 16 : 8;
}

int64_t ItemsToFill(const DeviceInfo& device) { return device.compute_units * kItemsPerUnit; }

bool CanCooperate(const DeviceInfo& device, const std::array<int, 2>& group) {
  const auto [x, y] = group;
  return device.is_gpu && device.local_memory_bytes >= kLocalBytes &&
         static_cast<uint64_t>(x) * y <= device.max_group_size &&
         static_cast<size_t>(x) <= device.max_group_extents[0] && static_cast<size_t>(y) <= device.max_group_extents[1];
}

// Drops repeats, and tells each whether `columns` makes whole vectors. That is a program of its own, so it must matter:
// a GPU loads only aligned vectors at once, while a processor merely saves a branch.
Tilings Complete(const Tilings& tilings, int64_t columns, bool whole_matters) {
  Tilings distinct;
  for (Tiling tiling : tilings) {
    tiling.whole = whole_matters && columns % tiling.lanes == 0;
    if (std::ranges::count(distinct, tiling) == 0) distinct.push_back(tiling);
  }
  return distinct;
}

// The sums fill most of the vector registers. A group is a loop, over pixels that reuse one block of weights.
Tilings ProcessorProductTilings(const DeviceInfo& device, const ProductShape& shape) {
  const int lanes = LanesFor(device, shape.columns);
  if (shape.rows < 4) return {{lanes, 1, {8, 1}}, {lanes, 2, {8, 1}}};
  const bool roomy = lanes <= device.vector_width;
  const int rows = roomy ? 8 : shape.integer ? 4 : 6;
  return {{lanes, rows, {1, 8}}, {lanes, rows, {1, 32}}, {lanes, 4, {1, 8}}, {lanes, 6, {1, 8}}, {8, 8, {1, 8}}};
}

// The largest tile that still leaves work for the whole device goes first.
Tilings GpuProductTilings(const DeviceInfo& device, const ProductShape& shape) {
  Tilings filling;
  Tilings sparse;
  Tilings direct;
  for (const auto& [lanes, rows] : {std::pair{8, 4}, {4, 4}, {4, 2}, {4, 1}}) {
    const int64_t blocks = DivideUp(shape.columns, lanes);
    const int64_t tiles = DivideUp(shape.rows, rows);
    if (rows > shape.rows || (lanes > 4 && blocks < kStagedSide)) continue;
    const int64_t wanted = std::max<int64_t>(std::min<int64_t>(blocks, kStagedSide), kGroupSize / tiles);
    const int across = static_cast<int>(std::bit_floor(static_cast<uint64_t>(std::min(wanted, blocks))));
    const Tiling plain = {lanes, rows, {across, kGroupSize / across}};
    const Tiling staged = {lanes, rows, {kStagedSide, kStagedSide}, /*cooperates=*/true};
    const bool stages = device.has_fast_local_memory && CanCooperate(device, staged.group) &&
                        std::min({blocks, tiles, shape.depth}) >= kStagedSide;

    const Tiling& better = stages ? staged : plain;
    if (blocks * tiles * shape.slices >= ItemsToFill(device)) {
      filling.push_back(better);
    } else {
      sparse.insert(sparse.begin(), better);
    }
    if (stages) direct.push_back(plain);
  }
  for (const Tilings* rest : {&sparse, &direct}) filling.insert(filling.end(), rest->begin(), rest->end());
  return filling;
}

}  // namespace

Tilings VectorTilings(const DeviceInfo& device, int64_t columns) {
  const int lanes = LanesFor(device, columns);
  return Complete({{lanes}, {lanes, 1, {4 * kGroupSize, 1}}, {8}}, columns, device.is_gpu);
}

Tilings TeamTilings(const DeviceInfo& device, int64_t columns, int64_t teams, int64_t vectors) {
  const Tiling alone = {LanesFor(device, columns)};
  const Tiling together = {.lanes = alone.lanes, .cooperates = true};
  if (!CanCooperate(device, together.group) || vectors < kGroupSize / 4)
    return Complete({alone}, columns, device.is_gpu);
  if (teams < ItemsToFill(device)) return Complete({together, alone}, columns, device.is_gpu);
  return Complete({alone, together, {alone.lanes, 1, {4 * kGroupSize, 1}}}, columns, device.is_gpu);
}

Tilings DepthwiseTilings(const DeviceInfo& device, int64_t width, int64_t channels) {
  const int lanes = LanesFor(device, channels);
  const int rows = width == 1 ? 1 : device.is_gpu ? 2 : 4;
  return Complete({{lanes, rows}, {lanes, rows, {4 * kGroupSize, 1}}, {lanes, 4}, {lanes, 1}, {8, 2}}, channels,
                  /*whole_matters=*/true);
}

Tilings ProductTilings(const DeviceInfo& device, const ProductShape& shape) {
  return Complete(device.is_gpu ? GpuProductTilings(device, shape) : ProcessorProductTilings(device, shape),
                  shape.columns, device.is_gpu);
}

}  // namespace allot::opencl
