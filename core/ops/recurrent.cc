#include "core/ops/recurrent.h"

#include <algorithm>
#include <cmath>

#include "core/ops/basic_lstm.h"
#include "core/ops/recurrent_checks.h"

namespace allot::ops {
namespace {

constexpr int kBidirectionalRnnInputs = 12;
constexpr int kBidirectionalLstmInputs = 48;

// Finds a node's passes. The number of inputs tells the operators apart.
class PassFinder {
 public:
  explicit PassFinder(const NodeView& node) : node_(node) {}

  std::vector<RecurrentPass> Find() const {
    if (node_.input_count() == kBidirectionalRnnInputs) return BothWays(RnnAt(1, 10), RnnAt(5, 11), 9);
    if (node_.input_count() == kBidirectionalLstmInputs) return BothWays(LstmAt(1, 35, 40), LstmAt(18, 37, 44), 39);
    if (node_.input_count() < kBidirectionalRnnInputs) return {RnnAt(1, kAbsent)};
    RecurrentPass pass = LstmAt(1, 18, kAbsent);
    for (int gate = 0; gate < kLstmGates; ++gate) pass.gates[gate].norm_weights = At(20 + gate);
    return {pass};
  }

 private:
  static constexpr int kAbsent = kBidirectionalLstmInputs;  // Past any node's inputs.

  int At(int position) const { return node_.has_input(position) ? position : kNoTensor; }

  RecurrentPass RnnAt(int first, int auxiliary_weights) const {
    return {.gates = {{At(first), At(first + 1), At(first + 2), At(auxiliary_weights)}}, .hidden_state = At(first + 3)};
  }

  // From `first` on: four weights, four recurrent weights, three peepholes, four biases, and the projection.
  RecurrentPass LstmAt(int first, int states, int auxiliary_weights) const {
    RecurrentPass pass = {.hidden_state = At(states),
                          .cell_state = At(states + 1),
                          .projection_weights = At(first + 15),
                          .projection_bias = At(first + 16)};
    const int peepholes[kLstmGates] = {first + 8, first + 9, kAbsent, first + 10};
    for (int gate = 0; gate < kLstmGates; ++gate) {
      pass.gates.push_back({At(first + gate), At(first + 4 + gate), At(first + 11 + gate), At(auxiliary_weights + gate),
                            At(peepholes[gate])});
    }
    return pass;
  }

  // An auxiliary input without weights is the backward pass's own input.
  std::vector<RecurrentPass> BothWays(RecurrentPass forward, RecurrentPass backward, int auxiliary_input) const {
    backward.backward = true;
    if (forward.gates.back().auxiliary_weights != kNoTensor) {
      forward.auxiliary_input = backward.auxiliary_input = At(auxiliary_input);
    } else if (node_.has_input(auxiliary_input)) {
      backward.input = auxiliary_input;
    }
    return {forward, backward};
  }

  const NodeView& node_;
};

// 0 where a faulty node has no such dimension, which the checks then report.
int64_t Dimension(const NodeView& node, int position, int axis) {
  if (position == kNoTensor || node.input(position).rank() == 0) return 0;
  return node.input(position).shape[WrapAxis(axis, node.input(position).rank())];
}

Status CheckOptional(const NodeView& node, int position, std::string_view what, const Shape& shape) {
  if (position == kNoTensor) return {};
  return CheckShapeIs(node.input(position), fmt::format("{} (input {})", what, position), shape);
}

Status CheckGate(const NodeView& node, const RecurrentPass& pass, const Gate& gate) {
  ALLOT_VALIDATE(gate.weights != kNoTensor && gate.recurrent_weights != kNoTensor && gate.bias != kNoTensor,
                 "a gate lacks its weights, its recurrent weights or its bias");
  ALLOT_VALIDATE((gate.auxiliary_weights == kNoTensor) == (pass.auxiliary_input == kNoTensor),
                 "an auxiliary input needs weights in every gate or in none, and such weights need the input");
  const bool diagonal = node.input(gate.recurrent_weights).rank() == 1 && pass.units == pass.output_depth;
  ALLOT_TRY(CheckOptional(node, gate.weights, "the weights", {pass.units, pass.depth}));
  ALLOT_TRY(CheckOptional(node, gate.recurrent_weights, "the recurrent weights",
                          diagonal ? Shape{pass.units} : Shape{pass.units, pass.output_depth}));
  ALLOT_TRY(CheckOptional(node, gate.bias, "the bias", {pass.units}));
  ALLOT_TRY(CheckOptional(node, gate.auxiliary_weights, "the auxiliary weights", {pass.units, pass.auxiliary_depth}));
  ALLOT_TRY(CheckOptional(node, gate.peephole_weights, "the peephole weights", {pass.units}));
  return CheckOptional(node, gate.norm_weights, "the normalization weights", {pass.units});
}

Shape WithDepth(Shape shape, int64_t depth) {
  shape.back() = depth;
  return shape;
}

Status CheckPass(const NodeView& node, const RecurrentPass& pass) {
  const Shape& input = node.input().shape;
  ALLOT_TRY(CheckOptional(node, pass.input, "the backward input", WithDepth(input, pass.depth)));
  ALLOT_TRY(CheckOptional(node, pass.auxiliary_input, "the auxiliary input", WithDepth(input, pass.auxiliary_depth)));
  for (int i = 0; i < std::ssize(pass.gates); ++i) {
    const Gate& gate = pass.gates[i];
    const bool coupled = pass.is_lstm() && i == kInputGate && gate.weights == kNoTensor;
    if (!coupled || gate.recurrent_weights != kNoTensor) ALLOT_TRY(CheckGate(node, pass, gate));
  }
  ALLOT_VALIDATE(pass.units > 0 && pass.output_depth > 0, "it has no units");
  ALLOT_TRY(CheckOptional(node, pass.projection_weights, "the projection weights", {pass.output_depth, pass.units}));
  ALLOT_TRY(CheckOptional(node, pass.projection_bias, "the projection bias", {pass.output_depth}));

  const int64_t batches = SequenceOf(node).batches;
  ALLOT_VALIDATE(pass.hidden_state != kNoTensor && (!pass.is_lstm() || pass.cell_state != kNoTensor),
                 "its state is left out");
  if (pass.is_lstm()) ALLOT_TRY(CheckState(node.input(pass.cell_state), "the cell state", batches, pass.units));
  return CheckState(node.input(pass.hidden_state), "the hidden state", batches, pass.output_depth);
}

Result<Shapes> InferRecurrent(const NodeView& node) {
  const Shape& input = node.input().shape;
  ALLOT_VALIDATE(input.size() == 2 || input.size() == 3, "the input must have rank 2 or 3, but its shape is {}",
                 ToString(input));
  Shapes shapes;
  for (const RecurrentPass& pass : Passes(node)) {
    ALLOT_TRY(CheckPass(node, pass));
    if (pass.backward && node.attrs<RecurrentAttrs>().merge_outputs) {
      shapes[0].back() += pass.output_depth;
    } else {
      shapes.push_back(WithDepth(input, pass.output_depth));
    }
  }
  if (!IsIntegerLstm(node)) ALLOT_TRY(CheckRealThroughout(node));
  return shapes;
}

Result<Shapes> InferLstm(const NodeView& node) {
  if (node.attrs<RecurrentAttrs>().basic) return InferBasicLstm(node);
  ALLOT_VALIDATE(node.input_count() == 20 || node.input_count() == 24, "it has {} inputs, but takes 20 or 24",
                 node.input_count());
  return InferRecurrent(node);
}

// Each row of the input meets every matrix once.
double Operations(const NodeView& node) {
  double weights = 0;
  for (int i = 1; i < node.input_count(); ++i) {
    if (node.has_input(i) && node.input(i).constant) weights += static_cast<double>(node.input(i).element_count());
  }
  return weights * static_cast<double>(ElementCount(node.input().shape, 0, node.input().rank() - 1));
}

// The second input after the data is a matrix that none of these operators may leave out.
OpDef Recurrent(std::string name, Arity inputs, Arity outputs = {},
                Result<Shapes> (*infer)(const NodeView&) = InferRecurrent) {
  return {.name = std::move(name),
          .inputs = inputs,
          .outputs = outputs,
          .infer = infer,
          .weights = 2,
          .operations = Operations};
}

}  // namespace

OpDef Rnn(std::string name) { return Recurrent(std::move(name), {5}); }

OpDef UnidirectionalLstm() {
  return Recurrent("UNIDIRECTIONAL_SEQUENCE_LSTM", {20, 24, {1, 5, 9, 10, 11, 12, 16, 17}}, {}, InferLstm);
}

OpDef Lstm() { return Recurrent("LSTM", {5, 24, {1}}, {1, 4}, InferLstm); }

OpDef BidirectionalRnn() {
  return Recurrent("BIDIRECTIONAL_SEQUENCE_RNN", {kBidirectionalRnnInputs, kBidirectionalRnnInputs, {9, 10, 11}},
                   {1, 2});
}

OpDef BidirectionalLstm() {
  const InputSet optional = {1,  5,  9,  10, 11, 12, 16, 17, 18, 22, 26, 27, 28,
                             29, 33, 34, 39, 40, 41, 42, 43, 44, 45, 46, 47};
  return Recurrent("BIDIRECTIONAL_SEQUENCE_LSTM", {kBidirectionalLstmInputs, kBidirectionalLstmInputs, optional},
                   {1, 2});
}

std::vector<RecurrentPass> Passes(const NodeView& node) {
  std::vector<RecurrentPass> passes = PassFinder(node).Find();
  for (RecurrentPass& pass : passes) {
    pass.units = Dimension(node, pass.gates.back().weights, 0);
    pass.depth = Dimension(node, pass.input, -1);
    pass.auxiliary_depth = Dimension(node, pass.auxiliary_input, -1);
    pass.output_depth = pass.projection_weights == kNoTensor ? pass.units : Dimension(node, pass.projection_weights, 0);
  }
  return passes;
}

Sequence SequenceOf(const NodeView& node) {
  const Shape& input = node.input().shape;
  if (input.size() == 2) return {input[0], 1, false};
  const bool time_major = node.attrs<RecurrentAttrs>().time_major;
  return {input[time_major ? 1 : 0], input[time_major ? 0 : 1], time_major};
}

bool IsIntegerLstm(const NodeView& node) {
  using enum DataType;
  const std::vector<Quantization>& intermediates = node.attrs<RecurrentAttrs>().intermediates;
  const std::vector<RecurrentPass> passes = Passes(node);
  const RecurrentPass& pass = passes[0];
  if (passes.size() != 1 || !pass.is_lstm() || intermediates.size() != kLstmGates + 1) return false;

  const auto is_usable = [](const Quantization& quantization) {
    return std::isnormal(quantization.scale()) && quantization.scale() > 0 &&
           CodeRange(kInt16).Clamp(quantization.zero_point()) == quantization.zero_point();
  };
  for (int i = 0; i < kLstmGates; ++i) {
    const Gate& gate = pass.gates[i];
    if (gate.weights == kNoTensor) continue;
    const bool fits = IsAbsentOr(node, gate.weights, kInt8) && IsAbsentOr(node, gate.recurrent_weights, kInt8) &&
                      node.input(gate.recurrent_weights).rank() == 2 && IsAbsentOr(node, gate.bias, kInt32) &&
                      IsAbsentOr(node, gate.peephole_weights, kInt16) && IsAbsentOr(node, gate.norm_weights, kInt16) &&
                      (gate.norm_weights == kNoTensor || is_usable(intermediates[i]));
    if (!fits) return false;
  }
  const float cell_exponent = std::log2(node.input(pass.cell_state).quantization.scale());
  return IsAbsentOr(node, pass.input, kInt8) && IsAbsentOr(node, pass.hidden_state, kInt8) &&
         IsAbsentOr(node, pass.cell_state, kInt16) && IsAbsentOr(node, pass.projection_weights, kInt8) &&
         IsAbsentOr(node, pass.projection_bias, kInt32) && node.output().type == kInt8 &&
         is_usable(intermediates.back()) && cell_exponent > -15.5F && cell_exponent < -8.5F &&
         std::fabs(cell_exponent - std::round(cell_exponent)) < 1e-3F;
}

}  // namespace allot::ops
