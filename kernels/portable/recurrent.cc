#include "kernels/portable/recurrent.h"

#include <numeric>

#include "kernels/portable/float_fallback.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

// sums += matrix * vector
void AddProducts(const Buffers& buffers, const float* matrix, const float* vector, int64_t depth,
                 std::span<float> sums) {
  buffers.parallel_for(std::ssize(sums), depth, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) sums[i] += FloatArithmetic::Dot(vector, matrix + i * depth, depth);
  });
}

// The same for a diagonal matrix.
void AddProducts(const float* diagonal, const float* vector, std::span<float> sums) {
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += diagonal[i] * vector[i];
}

// To a mean of 0 and a variance of 1, and then times the weights.
void Normalize(std::span<float> values, const float* weights) {
  constexpr float kEpsilon = 1e-8F;
  const auto count = static_cast<float>(values.size());
  const float mean = std::accumulate(values.begin(), values.end(), 0.0F) / count;
  float squares = 0;
  for (const float value : values) squares += (value - mean) * (value - mean);
  const float gain = 1 / std::sqrt(squares / count + kEpsilon);
  for (size_t i = 0; i < values.size(); ++i) values[i] = (values[i] - mean) * gain * weights[i];
}

float Clip(float value, float limit) { return limit > 0 ? std::clamp(value, -limit, limit) : value; }

// Every RNN and LSTM in float32.
class FloatCell {
 public:
  using Value = float;
  using Memory = float;
  using Rows = StepRows<float, float>;

  FloatCell(const NodeView& node, const ops::RecurrentPass& pass, ScratchPlan& scratch)
      : pass_(pass), attrs_(node.attrs<ops::RecurrentAttrs>()) {
    for (const ops::Gate& gate : pass.gates) {
      sums_.push_back(scratch.Reserve<float>(pass.units));
      diagonal_.push_back(gate.weights != kNoTensor && node.input(gate.recurrent_weights).rank() == 1);
    }
  }

  void Step(const Buffers& buffers, const Rows& rows) const {
    if (pass_.is_lstm()) {
      UpdateCell(buffers, rows);
      UpdateOutput(buffers, rows);
    } else {
      std::ranges::transform(Sum(buffers, rows, 0), rows.hidden,
                             [&](float sum) { return Activate(attrs_.activation, sum); });
    }
  }

 private:
  // A gate before its activation.
  std::span<float> Sum(const Buffers& buffers, const Rows& rows, int which) const {
    const ops::Gate& gate = pass_.gates[which];
    const std::span<float> sums = sums_[which].in(buffers);
    std::ranges::fill(sums, 0.0F);
    AddProducts(buffers, buffers.in<float>(gate.weights), rows.input, pass_.depth, sums);
    if (const auto* weights = Optional<float>(buffers, gate.auxiliary_weights))
      AddProducts(buffers, weights, rows.auxiliary_input, pass_.auxiliary_depth, sums);
    if (diagonal_[which]) {
      AddProducts(buffers.in<float>(gate.recurrent_weights), rows.hidden, sums);
    } else {
      AddProducts(buffers, buffers.in<float>(gate.recurrent_weights), rows.hidden, pass_.output_depth, sums);
    }
    if (const auto* weights = Optional<float>(buffers, gate.peephole_weights)) AddProducts(weights, rows.cell, sums);
    if (const auto* weights = Optional<float>(buffers, gate.norm_weights)) Normalize(sums, weights);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += buffers.in<float>(gate.bias)[i];
    return sums;
  }

  void UpdateCell(const Buffers& buffers, const Rows& rows) const {
    const bool coupled = pass_.gates[ops::kInputGate].weights == kNoTensor;
    const std::span<float> input = coupled ? std::span<float>() : Sum(buffers, rows, ops::kInputGate);
    const std::span<float> forget = Sum(buffers, rows, ops::kForgetGate);
    const std::span<float> candidate = Sum(buffers, rows, ops::kCellGate);
    for (int64_t i = 0; i < pass_.units; ++i) {
      const float kept = Sigmoid(forget[i]);
      const float taken = coupled ? 1 - kept : Sigmoid(input[i]);
      rows.cell[i] = Clip(kept * rows.cell[i] + taken * Activate(attrs_.activation, candidate[i]), attrs_.cell_clip);
    }
  }

  void UpdateOutput(const Buffers& buffers, const Rows& rows) const {
    const std::span<float> values = Sum(buffers, rows, ops::kOutputGate);
    for (int64_t i = 0; i < pass_.units; ++i)
      values[i] = Sigmoid(values[i]) * Activate(attrs_.activation, rows.cell[i]);
    const auto* projection = Optional<float>(buffers, pass_.projection_weights);
    if (!projection) {
      std::ranges::copy(values, rows.hidden);
      return;
    }
    const std::span<float> output(rows.hidden, pass_.output_depth);
    const auto* bias = Optional<float>(buffers, pass_.projection_bias);
    for (size_t i = 0; i < output.size(); ++i) output[i] = bias ? bias[i] : 0;
    AddProducts(buffers, projection, values.data(), pass_.units, output);
    for (float& value : output) value = Clip(value, attrs_.projection_clip);
  }

  ops::RecurrentPass pass_;
  ops::RecurrentAttrs attrs_;
  std::vector<ScratchArray<float>> sums_;  // By gate.
  std::vector<bool> diagonal_;
};

// Its gates lie in the order input, cell, forget, output, and its working values are outputs.
Kernel PrepareBasicLstm(const NodeView& node) {
  const int64_t batches = node.input(0).shape[0];
  const int64_t depth = node.input(0).shape[1];
  const int64_t units = node.input(1).shape[1];
  const bool keeps_output = node.input(1).is_state;
  const bool keeps_cell = node.input(4).is_state;
  return MakeKernel([=](const Buffers& buffers) {
    for (int64_t batch = 0; batch < batches; ++batch) {
      float* joined = buffers.out<float>(2) + batch * (depth + units);
      std::copy_n(buffers.in<float>(0) + batch * depth, depth, joined);
      std::copy_n(buffers.in<float>(1) + batch * units, units, joined + depth);
      const std::span<float> sums(buffers.out<float>(3) + batch * 4 * units, 4 * units);
      std::copy_n(buffers.in<float>(3), sums.size(), sums.begin());
      AddProducts(buffers, buffers.in<float>(2), joined, depth + units, sums);
      for (int64_t i = 0, at = batch * units; i < units; ++i, ++at) {
        const float cell =
            Sigmoid(sums[i]) * std::tanh(sums[units + i]) + Sigmoid(sums[2 * units + i]) * buffers.in<float>(4)[at];
        buffers.out<float>(0)[at] = Sigmoid(sums[3 * units + i]) * std::tanh(cell);
        buffers.out<float>(1)[at] = cell;
      }
    }
    if (keeps_output) std::copy_n(buffers.out<float>(0), batches * units, State<float>(buffers, 1));
    if (keeps_cell) std::copy_n(buffers.out<float>(1), batches * units, State<float>(buffers, 4));
  });
}

Result<Kernel> PrepareRecurrent(const NodeView& node) { return MakeRecurrentKernel<FloatCell>(node); }

Result<Kernel> PrepareLstm(const NodeView& node) {
  const bool basic = node.attrs<ops::RecurrentAttrs>().basic;
  if (node.precision() == Precision::kFloat32) return basic ? PrepareBasicLstm(node) : PrepareRecurrent(node);
  return !basic && ops::IsIntegerLstm(node) ? PrepareIntegerLstm(node) : PrepareThroughFloat(node);
}

}  // namespace

ALLOT_OPERATOR("RNN", {ops::Rnn(name), kFloat, PrepareRecurrent});
ALLOT_OPERATOR("UNIDIRECTIONAL_SEQUENCE_RNN", {ops::Rnn(name), kFloat, PrepareRecurrent});
ALLOT_OPERATOR("BIDIRECTIONAL_SEQUENCE_RNN", {ops::BidirectionalRnn(), kFloat, PrepareRecurrent});
ALLOT_OPERATOR("BIDIRECTIONAL_SEQUENCE_LSTM", {ops::BidirectionalLstm(), kFloat, PrepareRecurrent});
ALLOT_OPERATOR("LSTM", {ops::Lstm(), kFloat | PrecisionSet{Precision::kInt8}, PrepareLstm});
ALLOT_OPERATOR("UNIDIRECTIONAL_SEQUENCE_LSTM",
               {ops::UnidirectionalLstm(), kFloat | PrecisionSet{Precision::kInt8}, PrepareLstm});

}  // namespace allot::kernels
