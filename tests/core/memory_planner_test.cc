#include "core/memory_planner.h"

#include <gtest/gtest.h>

#include <random>

#include "tests/support/graph_builder.h"

namespace allot::test {
namespace {

void ExpectNoOverlap(const std::vector<Block>& blocks, const MemoryLayout& layout) {
  for (size_t a = 0; a < blocks.size(); ++a) {
    ASSERT_EQ(layout.offsets[a] % kAlignment, 0);
    ASSERT_LE(layout.offsets[a] + blocks[a].bytes, layout.bytes);
    for (size_t b = 0; b < a; ++b) {
      const bool together = blocks[a].first_step <= blocks[b].last_step && blocks[b].first_step <= blocks[a].last_step;
      const size_t start = std::max(layout.offsets[a], layout.offsets[b]);
      const size_t end = std::min(layout.offsets[a] + blocks[a].bytes, layout.offsets[b] + blocks[b].bytes);
      ASSERT_FALSE(together && start < end) << "blocks " << a << " and " << b;
    }
  }
}

std::vector<Block> RandomBlocks(std::mt19937& random, size_t count, int steps, int longest_life) {
  std::vector<Block> blocks(count);
  for (Block& block : blocks) {
    const auto first = static_cast<int>(random() % steps);
    block = {random() % 5000, first, first + static_cast<int>(random() % longest_life)};
  }
  return blocks;
}

TEST(MemoryPlanner, RandomBlocksNeverOverlap) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<Block> blocks = RandomBlocks(random, random() % 40, 20, 6);
    const MemoryLayout layout = PlanMemory(blocks);
    ExpectNoOverlap(blocks, layout);
    EXPECT_LE(layout.lower_bound_bytes, layout.bytes);
    EXPECT_LE(layout.bytes, layout.unshared_bytes);
  }
}

TEST(MemoryPlanner, NorDoThoseOfAGraphTooWideToListItsRivals) {
  std::mt19937 random(2);
  const std::vector<Block> blocks = RandomBlocks(random, 1000, 50, 40);
  ExpectNoOverlap(blocks, PlanMemory(blocks));
}

TEST(MemoryPlanner, AChainNeedsItsInputAndTwoTensors) {
  GraphBuilder b;
  int x = b.Input({}, {16});
  for (int i = 0; i < 5; ++i) {
    x = b.Op("RELU", {x});
    b.graph().tensors[x].shape = {16};
  }
  b.graph().outputs = {x};
  const MemoryLayout layout = PlanMemory(TensorBlocks(b.graph()));
  EXPECT_EQ(layout.bytes, 3 * 64);
  EXPECT_EQ(layout.lower_bound_bytes, 3 * 64);
  EXPECT_EQ(layout.unshared_bytes, 6 * 64);
}

}  // namespace
}  // namespace allot::test
