#include "engine/bindings.h"

#include <algorithm>

#include "allot/session.h"
#include "core/error.h"
#include "core/text.h"

namespace allot {
namespace {

static_assert(kBufferTail >= kReadableTail);

bool Overlap(std::span<std::byte> a, std::span<std::byte> b) {
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

Status CheckRoom(const TensorInfo& tensor, std::span<std::byte> buffer) {
  ALLOT_REQUIRE(buffer.size() >= tensor.byte_size(), kInvalidInput, "the buffer for '{}' has {} bytes, but {} takes {}",
                tensor.name, buffer.size(), ToString(tensor), tensor.byte_size());
  return {};
}

}  // namespace

Status Bindings::Bind(const Graph& graph, TensorStore& store, bool is_output, size_t index, std::span<std::byte> buffer,
                      bool may_stay_in_place) {
  const std::vector<int>& ends = is_output ? graph.outputs : graph.inputs;
  ALLOT_REQUIRE(index < ends.size(), kInvalidArgument, "the index is {}, but the model has {}", index,
                Counted(ends.size(), is_output ? "output" : "input"));
  const int id = ends[index];
  const Tensor& tensor = graph.tensors[id];
  const std::pair key(is_output, index);
  if (!buffer.empty()) {
    ALLOT_REQUIRE(tensor.type != DataType::kString, kInvalidInput, "'{}' holds strings, which cannot be bound",
                  tensor.name);
    if (!tensor.dynamic) ALLOT_TRY(CheckRoom(tensor, buffer));
    const auto used = [&](const Tensor& of, std::span<std::byte> all) {
      return of.dynamic ? all : all.first(of.byte_size());
    };
    for (const auto& [other_key, other] : bindings_) {
      const Tensor& neighbour = graph.tensors[other.tensor];
      ALLOT_REQUIRE(other_key == key || !(is_output || other_key.first) ||
                        !Overlap(used(tensor, buffer), used(neighbour, other.buffer)),
                    kInvalidInput, "the buffer for '{}' overlaps that for '{}'", tensor.name, neighbour.name);
    }
  }

  if (const auto old = bindings_.extract(key); old && old.mapped().displaced)
    store.Relocate(id, old.mapped().displaced);
  if (buffer.empty()) return {};
  const bool has_one_role = std::ranges::count(graph.inputs, id) + std::ranges::count(graph.outputs, id) == 1;
  const bool in_place = may_stay_in_place && has_one_role && !tensor.constant && !tensor.dynamic && !tensor.is_state &&
                        buffer.size() >= tensor.byte_size() + kBufferTail &&
                        reinterpret_cast<uintptr_t>(buffer.data()) % std::max<size_t>(ElementSize(tensor.type), 1) == 0;
  bindings_[key] = {id, buffer, in_place ? store.Relocate(id, buffer.data()) : nullptr};
  return {};
}

void Bindings::Clear(TensorStore& store) {
  for (const auto& [key, binding] : bindings_) {
    if (binding.displaced) store.Relocate(binding.tensor, binding.displaced);
  }
  bindings_.clear();
}

void Bindings::BeforeRun(const TensorStore& store) const {
  for (const auto& [key, binding] : bindings_) {
    if (key.first || binding.displaced) continue;
    std::copy_n(binding.buffer.data(), store.info(binding.tensor).byte_size(), store.data(binding.tensor));
  }
}

Status Bindings::AfterRun(const TensorStore& store) const {
  for (const auto& [key, binding] : bindings_) {
    if (!key.first || binding.displaced) continue;
    ALLOT_TRY(CheckRoom(store.info(binding.tensor), binding.buffer));
    std::copy_n(store.data(binding.tensor), store.info(binding.tensor).byte_size(), binding.buffer.data());
  }
  return {};
}

}  // namespace allot
