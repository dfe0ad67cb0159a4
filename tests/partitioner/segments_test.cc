#include "partitioner/segments.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "tests/support/graph_builder.h"

namespace allot::test {
namespace {

using Segments = std::vector<std::vector<int>>;

struct Problem {
  Successors successors;
  std::vector<int> colours;
};

Problem RandomProblem(std::mt19937& random, int nodes, int colours) {
  Problem problem = {Successors(nodes)};
  for (int node = 0; node < nodes; ++node) {
    problem.colours.push_back(static_cast<int>(random() % colours));
    for (auto edges = random() % 3; edges > 0 && node > 0; --edges)
      problem.successors[node - 1 - random() % std::min(node, 6)].push_back(node);
  }
  return problem;
}

// Breadth-first over the sets of nodes that have run.
size_t FewestSegments(const Problem& problem, int colours) {
  const size_t count = problem.colours.size();
  std::vector<uint32_t> needs(count);
  for (size_t node = 0; node < count; ++node) {
    for (const int next : problem.successors[node]) needs[next] |= 1U << node;
  }
  std::set<uint32_t> states = {0};
  size_t segments = 0;
  for (; !states.contains((1U << count) - 1); ++segments) {
    std::set<uint32_t> next_states;
    for (const uint32_t state : states) {
      for (int colour = 0; colour < colours; ++colour) {
        uint32_t done = state;
        for (size_t node = 0; node < count; ++node)
          done |= problem.colours[node] == colour && (needs[node] & ~done) == 0 ? 1U << node : 0;
        next_states.insert(done);
      }
    }
    states = std::move(next_states);
  }
  return segments;
}

void ExpectRunnable(const Problem& problem, const Segments& segments) {
  std::vector<int> position(problem.colours.size(), -1);
  int next_position = 0;
  for (const std::vector<int>& nodes : segments) {
    for (const int node : nodes) {
      ASSERT_EQ(problem.colours[node], problem.colours[nodes[0]]);
      ASSERT_EQ(std::exchange(position[node], next_position++), -1);
    }
  }
  ASSERT_EQ(next_position, std::ssize(position));
  for (size_t node = 0; node < position.size(); ++node) {
    for (const int next : problem.successors[node]) ASSERT_LT(position[node], position[next]);
  }
}

TEST(Segments, AreAsFewAsExhaustiveSearchFinds) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const int colours = 2 + trial % 3;
    const Problem problem = RandomProblem(random, 1 + static_cast<int>(random() % 24), colours);
    const Segments segments = GroupIntoSegments(problem.successors, problem.colours);
    ExpectRunnable(problem, segments);
    ASSERT_EQ(segments.size(), FewestSegments(problem, colours)) << "trial " << trial;
  }
}

TEST(Segments, OfAGraphTooLargeToSearchCanStillRun) {
  std::mt19937 random(2);
  const Problem problem = RandomProblem(random, 50'000, 4);
  ExpectRunnable(problem, GroupIntoSegments(problem.successors, problem.colours));
}

TEST(Segments, StatefulNodesKeepTheirOrder) {
  GraphBuilder b;
  const int x = b.Input({}, {1});
  const int state = b.State({}, {1});
  for (int i = 0; i < 3; ++i) b.Op("ADD", {x, state});
  const std::vector<int> colours = {0, 1, 0};
  EXPECT_EQ(GroupIntoSegments(FindSuccessors(b.graph()), colours), (Segments{{0}, {1}, {2}}));
  b.graph().tensors[state].is_state = false;
  EXPECT_EQ(GroupIntoSegments(FindSuccessors(b.graph()), colours), (Segments{{0, 2}, {1}}));
}

}  // namespace
}  // namespace allot::test
