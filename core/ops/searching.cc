#include "core/ops/searching.h"

#include <cstring>
#include <unordered_map>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Status CheckSearchable(const Tensor& tensor) {
  return CheckType(tensor, "the input", {kBool, kFloat32, kInt8, kUInt8, kInt16, kInt32, kUInt32, kInt64});
}

// Calls visit(position, key) for each element. Equal values have one key, and that of zero is 0.
template <typename Visit>
Status ForEachKey(const Tensor& constant, const Visit& visit) {
  constexpr uint64_t kNegativeZero = 0x80000000;
  ALLOT_ASSIGN(const Bytes values, constant.Values());
  const size_t size = ElementSize(constant.type);
  const int64_t count = constant.element_count();
  for (int32_t i = 0; i < count; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, values.data() + i * size, size);  // Little-endian.
    visit(i, constant.type == kFloat32 && bits == kNegativeZero ? 0 : bits);
  }
  return {};
}

Result<Shapes> InferWhere(const NodeView& node) {
  ALLOT_TRY(CheckSearchable(node.input()));
  ALLOT_TRY(CheckIndexType(node.output(), "the output"));
  ALLOT_ASSIGN(const auto positions, FindNonzero(node.input()));
  return Shapes{{std::ssize(positions), node.input().rank()}};
}

Result<Shapes> InferUnique(const NodeView& node) {
  ALLOT_TRY(CheckSearchable(node.input()));
  ALLOT_TRY(CheckRank(node.input(), "the input", 1));
  ALLOT_TRY(CheckType(node.output(0), "the values", {node.input().type}));
  ALLOT_TRY(CheckIndexType(node.output(1), "the indices"));
  ALLOT_ASSIGN(const Distinct distinct, FindDistinct(node.input()));
  return Shapes{{std::ssize(distinct.firsts)}, node.input().shape};
}

}  // namespace

OpDef Where() { return {.name = "WHERE", .steering = {0}, .infer = InferWhere}; }

Result<std::vector<int32_t>> FindNonzero(const Tensor& constant) {
  std::vector<int32_t> positions;
  ALLOT_TRY(ForEachKey(constant, [&](int32_t position, uint64_t key) {
    if (key != 0) positions.push_back(position);
  }));
  return positions;
}

OpDef Unique() { return {.name = "UNIQUE", .outputs = {2}, .steering = {0}, .infer = InferUnique}; }

Result<Distinct> FindDistinct(const Tensor& constant) {
  Distinct distinct;
  std::unordered_map<uint64_t, int32_t> ranks;
  ALLOT_TRY(ForEachKey(constant, [&](int32_t position, uint64_t key) {
    const auto [entry, is_new] = ranks.try_emplace(key, static_cast<int32_t>(ranks.size()));
    if (is_new) distinct.firsts.push_back(position);
    distinct.ranks.push_back(entry->second);
  }));
  return distinct;
}

}  // namespace allot::ops
