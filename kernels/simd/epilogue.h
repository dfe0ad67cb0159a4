// Elementwise nodes as stages that work in place, on what a layer has just written or on their own.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/loop_nest.h"
#include "kernels/simd/kernels.h"

namespace allot::kernels::simd {

// The nodes that one Stage stands for.
struct StageMatch {
  Stage::Kind kind;
  Chain nodes;
  int input;
  int operand = kNoTensor;
  float epsilon = 0;  // Of kNormalize.
};

// The input of a lone elementwise node that it would work on in place of a layer's output, if it has one.
std::optional<int> MainInput(const NodeView& node);

// `nodes` as stages that begin with the tensor `input`, if they all are such, or reshapes that keep the last axis.
std::optional<std::vector<StageMatch>> MatchStages(const Graph& graph, Chain nodes, int input);

class Epilogue {
 public:
  // The kernel's inputs are those of `graph`.
  static Result<Epilogue> Prepare(const Graph& graph, std::span<const StageMatch> matches, const Routines& routines);

  bool empty() const { return steps_.empty(); }
  bool needs_all_channels() const;
  // For each element, as operations of a convolution.
  double cost() const { return 8 * static_cast<double>(steps_.size()); }
  // The tile's rows are pixels, `stride` elements apart, and both pointers are to its first element. The first stage
  // reads `from`, which may be `to`.
  void Run(const Tile& tile, const std::byte* from, std::byte* to, int64_t stride, const Buffers& buffers) const;

 private:
  struct Step {
    Stage stage;
    std::optional<size_t> operand_input;
    Bytes constant_operand;
    int64_t operand_width = 0;  // 1 or all the channels, or 0 without an operand.
    LoopNest<1> operand_rows;   // A turn for each pixel.
  };

  void Apply(const Stage& stage, StageRun run) const;

  const Routines* routines_ = nullptr;
  std::vector<Step> steps_;
};

}  // namespace allot::kernels::simd
