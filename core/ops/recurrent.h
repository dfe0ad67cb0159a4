// The fused RNN and LSTM operators. They differ in where their inputs stand, so each describes itself as one or two
// passes over a sequence, and checks and kernels are written once, for a pass.
#pragma once

#include <vector>

#include "core/operator.h"
#include "core/ops/activation.h"

namespace allot::ops {

struct RecurrentAttrs {
  Activation activation = Activation::kTanh;
  bool time_major = false;     // The input is [steps, batch, depth], not [batch, steps, depth].
  bool merge_outputs = false;  // The two directions share one output, side by side.
  float cell_clip = 0;         // Only a positive limit clips.
  float projection_clip = 0;
  // For an integer LSTM: of each gate before layer normalization, and then of the values before projection.
  std::vector<Quantization> intermediates;
  bool basic = false;              // The LSTM operator is the one of core/ops/basic_lstm.h.
  bool asymmetric_inputs = false;  // As in FullyConnectedAttrs.
};

// A weighted sum with a value for each unit. Members are positions among the node's inputs, or kNoTensor.
struct Gate {
  int weights = kNoTensor;
  int recurrent_weights = kNoTensor;  // A matrix, or only its diagonal.
  int bias = kNoTensor;
  int auxiliary_weights = kNoTensor;
  int peephole_weights = kNoTensor;
  int norm_weights = kNoTensor;  // With these the sums are normalized and scaled before the bias is added.
};

// An LSTM's gates. Without weights for the first, it is coupled: one less the forget gate.
enum LstmGate { kInputGate, kForgetGate, kCellGate, kOutputGate, kLstmGates };

struct RecurrentPass {
  std::vector<Gate> gates;  // One for an RNN.
  // Positions among the node's inputs, or kNoTensor.
  int input = 0;
  int auxiliary_input = kNoTensor;
  int hidden_state = kNoTensor;  // The previous output.
  int cell_state = kNoTensor;
  int projection_weights = kNoTensor;
  int projection_bias = kNoTensor;
  bool backward = false;

  // What the shapes say.
  int64_t units = 0;
  int64_t depth = 0;
  int64_t auxiliary_depth = 0;
  int64_t output_depth = 0;

  bool is_lstm() const { return gates.size() == kLstmGates; }
};

// How the rows of the inputs and outputs are arranged.
struct Sequence {
  int64_t batches;
  int64_t steps;
  bool time_major;

  int64_t Row(int64_t batch, int64_t step) const { return time_major ? step * batches + batch : batch * steps + step; }
};

// These take one step, or with an input of rank 3, a whole sequence.
OpDef Rnn(std::string name);
OpDef UnidirectionalLstm();
OpDef Lstm();
OpDef BidirectionalRnn();
OpDef BidirectionalLstm();

// Forward, then backward if there is such a pass.
std::vector<RecurrentPass> Passes(const NodeView& node);
Sequence SequenceOf(const NodeView& node);

// Whether it is LiteRT's integer LSTM: int8 values and weights, int16 gates, and a power of two as the cell's scale.
bool IsIntegerLstm(const NodeView& node);

}  // namespace allot::ops
