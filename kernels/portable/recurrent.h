// What the recurrent kernels share: the walk over a sequence, and activations.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/ops/recurrent.h"
#include "kernels/portable/scratch.h"

namespace allot::kernels {

inline float Sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

inline float Activate(ops::Activation activation, float x) {
  if (activation == ops::Activation::kTanh) return std::tanh(x);
  if (activation == ops::Activation::kSignBit) return std::signbit(x) ? 1 : 0;
  return ops::ClampRange(activation).Clamp(x);
}

// Null for kNoTensor.
template <typename T>
const T* Optional(const Buffers& buffers, int position) {
  return position == kNoTensor ? nullptr : buffers.in<T>(position);
}

template <typename T>
T* State(const Buffers& buffers, int position) {
  return reinterpret_cast<T*>(buffers.inputs[position]);
}

// One step of one batch.
template <typename Value, typename Memory>
struct StepRows {
  const Value* input;
  const Value* auxiliary_input;  // May be null.
  Value* hidden;                 // The previous output, which the step replaces with its own.
  Memory* cell;                  // Null in an RNN.
};

// Runs a node's passes. A Cell is made from the node, a pass and a ScratchPlan, and has Step(buffers, rows).
template <typename Cell>
Kernel MakeRecurrentKernel(const NodeView& node) {
  using Value = typename Cell::Value;
  using Memory = typename Cell::Memory;
  const std::vector<ops::RecurrentPass> passes = ops::Passes(node);
  ScratchPlan scratch;
  std::vector<Cell> cells;
  cells.reserve(passes.size());
  for (const ops::RecurrentPass& pass : passes) cells.emplace_back(node, pass, scratch);
  const ops::Sequence sequence = ops::SequenceOf(node);
  const int64_t merged_depth = std::ssize(passes) > node.output_count() ? node.output().shape.back() : 0;

  const auto run = [=](const Buffers& buffers) {
    for (size_t i = 0; i < passes.size(); ++i) {
      const ops::RecurrentPass& pass = passes[i];
      Value* output = merged_depth ? buffers.out<Value>() + i * passes[0].output_depth : buffers.out<Value>(i);
      const int64_t output_stride = merged_depth ? merged_depth : pass.output_depth;
      for (int64_t batch = 0; batch < sequence.batches; ++batch) {
        Value* hidden = State<Value>(buffers, pass.hidden_state) + batch * pass.output_depth;
        Memory* cell = pass.is_lstm() ? State<Memory>(buffers, pass.cell_state) + batch * pass.units : nullptr;
        for (int64_t step = 0; step < sequence.steps; ++step) {
          const int64_t row = sequence.Row(batch, pass.backward ? sequence.steps - 1 - step : step);
          cells[i].Step(buffers,
                        {buffers.in<Value>(pass.input) + row * pass.depth,
                         Optional<Value>(buffers, pass.auxiliary_input) + row * pass.auxiliary_depth, hidden, cell});
          std::copy_n(hidden, pass.output_depth, output + row * output_stride);
        }
      }
    }
  };
  return MakeKernel(run, scratch.bytes());
}

// For a node of which ops::IsIntegerLstm holds.
Kernel PrepareIntegerLstm(const NodeView& node);

}  // namespace allot::kernels
