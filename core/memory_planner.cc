#include "core/memory_planner.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace allot {
namespace {

// A block comes to life or dies.
struct Event {
  int step;
  bool dies;
  size_t block;

  auto operator<=>(const Event&) const = default;
};

std::vector<Event> Timeline(std::span<const Block> blocks) {
  std::vector<Event> events;
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].bytes == 0) continue;
    events.push_back({blocks[i].first_step, false, i});
    events.push_back({blocks[i].last_step, true, i});
  }
  std::ranges::sort(events);
  return events;
}

// A best-fit heap that grows at its end.
class Heap {
 public:
  size_t Take(size_t bytes) {
    const auto fit = by_size_.lower_bound({bytes, 0});
    if (fit == by_size_.end()) return std::exchange(end_, end_ + bytes);
    const auto [size, offset] = *fit;
    RemoveGap(offset, size);
    if (size > bytes) AddGap(offset + bytes, size - bytes);
    return offset;
  }

  void Release(size_t offset, size_t bytes) {
    if (const auto after = by_offset_.find(offset + bytes); after != by_offset_.end()) {
      bytes += after->second;
      RemoveGap(after->first, after->second);
    }
    if (auto before = by_offset_.lower_bound(offset); before != by_offset_.begin()) {
      if (const auto [start, size] = *--before; start + size == offset) {
        RemoveGap(start, size);
        offset = start;
        bytes += size;
      }
    }
    if (offset + bytes == end_) {
      end_ = offset;
    } else {
      AddGap(offset, bytes);
    }
  }

 private:
  void AddGap(size_t offset, size_t size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }
  void RemoveGap(size_t offset, size_t size) {
    by_offset_.erase(offset);
    by_size_.erase({size, offset});
  }

  std::map<size_t, size_t> by_offset_;
  std::set<std::pair<size_t, size_t>> by_size_;
  size_t end_ = 0;
};

// Allocates and frees as a program would. It takes n log n whatever the graph.
std::vector<size_t> PlaceInTimeOrder(std::span<const Block> blocks, std::span<const Event> events) {
  std::vector<size_t> offsets(blocks.size());
  Heap heap;
  for (const auto& [step, dies, block] : events) {
    if (dies) {
      heap.Release(offsets[block], blocks[block].bytes);
    } else {
      offsets[block] = heap.Take(blocks[block].bytes);
    }
  }
  return offsets;
}

// For each block, those alive at the same time. Nothing if there are so many pairs that listing them is quadratic.
std::optional<std::vector<std::vector<size_t>>> FindRivals(size_t block_count, std::span<const Event> events) {
  const size_t most_pairs = 32 * block_count + 100'000;
  std::vector<std::vector<size_t>> rivals(block_count);
  std::set<size_t> alive;
  size_t pairs = 0;
  for (const auto& [step, dies, block] : events) {
    if (dies) {
      alive.erase(block);
      continue;
    }
    pairs += alive.size();
    if (pairs > most_pairs) return {};
    for (const size_t other : alive) {
      rivals[block].push_back(other);
      rivals[other].push_back(block);
    }
    alive.insert(block);
  }
  return rivals;
}

// Puts the largest blocks first, each into the tightest gap among its rivals. It usually meets the lower bound.
std::vector<size_t> PlaceLargestFirst(std::span<const Block> blocks, const std::vector<std::vector<size_t>>& rivals) {
  constexpr size_t kUnplaced = std::numeric_limits<size_t>::max();
  std::vector<std::pair<size_t, size_t>> order;
  order.reserve(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) order.emplace_back(~blocks[i].bytes, i);
  std::ranges::sort(order);

  std::vector<size_t> offsets(blocks.size(), kUnplaced);
  std::vector<std::pair<size_t, size_t>> taken;
  for (const auto& [key, block] : order) {
    taken.clear();
    for (const size_t rival : rivals[block]) {
      if (offsets[rival] != kUnplaced) taken.emplace_back(offsets[rival], offsets[rival] + blocks[rival].bytes);
    }
    std::ranges::sort(taken);
    size_t free_from = 0;
    size_t tightest = kUnplaced;
    for (const auto& [start, end] : taken) {
      if (start >= free_from + blocks[block].bytes && start - free_from < tightest) {
        tightest = start - free_from;
        offsets[block] = free_from;
      }
      free_from = std::max(free_from, end);
    }
    if (tightest == kUnplaced) offsets[block] = free_from;
  }
  return offsets;
}

}  // namespace

MemoryLayout PlanMemory(std::span<const Block> blocks) {
  std::vector<Block> aligned(blocks.begin(), blocks.end());
  for (Block& block : aligned) block.bytes = AlignUp(block.bytes);
  const std::vector<Event> events = Timeline(aligned);

  MemoryLayout layout{.bytes = std::numeric_limits<size_t>::max()};
  size_t alive = 0;
  for (const auto& [step, dies, block] : events) {
    alive = dies ? alive - aligned[block].bytes : alive + aligned[block].bytes;
    layout.lower_bound_bytes = std::max(layout.lower_bound_bytes, alive);
    if (dies) layout.unshared_bytes += aligned[block].bytes;
  }

  const auto consider = [&](std::vector<size_t> offsets) {
    size_t end = 0;
    for (size_t i = 0; i < aligned.size(); ++i) end = std::max(end, offsets[i] + aligned[i].bytes);
    if (end >= layout.bytes) return;
    layout.bytes = end;
    layout.offsets = std::move(offsets);
  };
  consider(PlaceInTimeOrder(aligned, events));
  if (layout.bytes > layout.lower_bound_bytes) {
    if (const auto rivals = FindRivals(aligned.size(), events)) consider(PlaceLargestFirst(aligned, *rivals));
  }
  return layout;
}

std::vector<Block> TensorBlocks(const Graph& graph, std::span<const StepTensors> steps) {
  const int end = static_cast<int>(steps.size());
  std::vector<Block> blocks(graph.tensors.size(), {0, end, 0});
  const auto use = [&](int index, int first_step, int last_step) {
    if (index == kNoTensor) return;
    const Tensor& tensor = graph.tensors[index];
    if (tensor.constant || tensor.dynamic) return;
    Block& block = blocks[index];
    block = tensor.is_state ? Block{tensor.byte_size(), 0, end}
                            : Block{tensor.byte_size(), std::min(block.first_step, first_step),
                                    std::max(block.last_step, last_step)};
  };
  for (int step = 0; step < end; ++step) {
    for (const int tensor : steps[step].inputs) use(tensor, step, step);
    for (const int tensor : steps[step].outputs) use(tensor, step, step);
  }
  for (const int tensor : graph.inputs) use(tensor, 0, end);
  for (const int tensor : graph.outputs) use(tensor, end, end);
  return blocks;
}

std::vector<Block> TensorBlocks(const Graph& graph) {
  std::vector<StepTensors> steps;
  steps.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) steps.push_back({node.inputs, node.outputs});
  return TensorBlocks(graph, steps);
}

}  // namespace allot
