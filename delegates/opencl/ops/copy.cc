#include "delegates/opencl/ops/copy.h"

#include <algorithm>
#include <numeric>

namespace allot::opencl {
namespace {

constexpr SourceFile kCopy = {
    "copy.cl",
#include "delegates/opencl/kernels/copy.cl.inc"
};

// The longest run of neighbours, of those that start at a multiple of their length, that the whole copy is made of.
int64_t AlignedRun(const LoopNest<2>& loops, int64_t from, int64_t to) {
  if (loops.row().strides != LoopNest<2>::Offsets{1, 1}) return 1;
  int64_t run = std::gcd(loops.row().count, std::gcd(from, to));
  for (const auto& loop : std::span(loops.loops()).first(loops.loops().size() - 1)) {
    run = std::gcd(run, std::gcd(loop.strides[0], loop.strides[1]));
  }
  return run;
}

}  // namespace

Words Words::Between(DataType from, DataType to) {
  if (from != to) return {from, to, 1};
  const auto bytes = static_cast<int64_t>(ElementSize(from));
  const DataType word = bytes == 1 ? DataType::kUInt8 : bytes == 2 ? DataType::kInt16 : DataType::kInt32;
  return {word, word, DivideUp(bytes, 4)};
}

Launch Copy(const DeviceInfo& device, const Array& from, const Array& to, const Region& region, const Table& table) {
  const bool converts = table.bytes.size() > 0;
  const Words words = converts ? Words{from.type, to.type, 1} : Words::Between(from.type, to.type);
  LoopNest<2> loops;
  for (const auto& [count, strides] : region.loops.loops()) {
    loops.Nest(count, {strides[0] * words.count, strides[1] * words.count});
  }
  loops.Nest(words.count, {1, 1});

  const int64_t length = loops.row().count;
  Tiling tiling = VectorTilings(device, length).front();
  const int64_t first_from = region.from * words.count;
  const int64_t first_to = region.to * words.count;
  tiling.whole &= !converts && AlignedRun(loops, first_from, first_to) % tiling.lanes == 0;
  return {{{"copy", {kCopy}}, tiling, {{"INPUT", words.from}, {"OUTPUT", words.to}, {"THROUGH_TABLE", converts}}},
          {loops.element_count() / length * tiling.VectorsIn(length)},
          {from.memory, to.memory, ToLoops(loops), Int2(first_from, first_to), Int(length), table,
           Int(CodeRange(from.type).min)}};
}

}  // namespace allot::opencl
