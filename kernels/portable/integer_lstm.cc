// LiteRT's integer LSTM. Each output feeds the next step, so a different rounding would spread through the sequence;
// this one rounds where LiteRT does, and takes its activations from the same library.
#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <array>

#include "kernels/portable/fixed_point.h"
#include "kernels/portable/recurrent.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Gates have 12 fraction bits before their activation, and 15 after it.
constexpr int kSumBits = 12;
constexpr int kGateBits = 15;

template <typename T>
T Saturate(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

int16_t FixedSigmoid(int16_t sum) {
  return gemmlowp::logistic(gemmlowp::FixedPoint<int16_t, 15 - kSumBits>::FromRaw(sum)).raw();
}

template <int FractionBits>
int16_t FixedTanh(int16_t value) {
  return gemmlowp::tanh(gemmlowp::FixedPoint<int16_t, 15 - FractionBits>::FromRaw(value)).raw();
}

// By the cell's fraction bits.
constexpr int kFewestCellBits = 9;
constexpr std::array kCellTanh = {FixedTanh<9>,  FixedTanh<10>, FixedTanh<11>, FixedTanh<12>,
                                  FixedTanh<13>, FixedTanh<14>, FixedTanh<15>};

// A matrix of symmetric weights times a vector of codes, rescaled.
struct Product {
  int weights = kNoTensor;
  int bias = kNoTensor;
  int64_t depth = 0;
  int32_t zero_point = 0;  // Of the vector.
  Multiplier multiplier;

  int32_t operator()(const Buffers& buffers, const int8_t* vector, int64_t row) const {
    const int8_t* row_weights = buffers.in<int8_t>(weights) + row * depth;
    int32_t sum = bias == kNoTensor ? 0 : buffers.in<int32_t>(bias)[row];
    for (int64_t i = 0; i < depth; ++i) sum = Plus(sum, static_cast<int16_t>(vector[i] - zero_point) * row_weights[i]);
    return multiplier.Apply(sum);
  }
};

struct GateRecipe {
  Product from_input, from_hidden;
  Multiplier peephole, norm;
  int32_t least_variance = 1;  // Stands in for a variance that rounds to 0.
  ScratchArray<int16_t> sums{};
};

// Layer normalization, with 10 more fraction bits on the way.
void Normalize(const GateRecipe& recipe, const int16_t* weights, const int32_t* bias, std::span<int16_t> sums) {
  constexpr int64_t kOne = 1 << 10;
  const int64_t count = std::ssize(sums);
  int64_t total = 0;
  int64_t squares = 0;
  for (const int64_t sum : sums) {
    total += sum;
    squares += sum * sum;
  }
  const int64_t mean = total * kOne / count;
  const int64_t variance = (squares * (kOne * kOne / count) - mean * mean) / (kOne * kOne);
  const auto gain =
      Multiplier::From(1 / std::sqrt(static_cast<double>(variance < 1 ? recipe.least_variance : variance)));
  for (int64_t i = 0; i < count; ++i) {
    const int64_t scaled = int64_t{gain.Apply(static_cast<int32_t>(sums[i] * kOne - mean))} * weights[i] + bias[i];
    const int64_t rounded = (scaled + (scaled > 0 ? kOne : -kOne) / 2) / kOne;
    sums[i] = Saturate<int16_t>(recipe.norm.Apply(Saturate<int32_t>(rounded)));
  }
}

class IntegerCell {
 public:
  using Value = int8_t;
  using Memory = int16_t;
  using Rows = StepRows<int8_t, int16_t>;

  IntegerCell(const NodeView& node, const ops::RecurrentPass& pass, ScratchPlan& scratch)
      : pass_(pass), gated_(scratch.Reserve<int8_t>(pass.units)) {
    const auto& attrs = node.attrs<ops::RecurrentAttrs>();
    const auto scale = [&](int position) {
      return position == kNoTensor ? 0 : node.input(position).quantization.scale();
    };
    const auto product = [&](int weights, int bias, int64_t depth, const Quantization& from, float to_scale) {
      return Product{weights, bias, depth, from.zero_point(),
                     Multiplier::From(scale(weights) * from.scale() / to_scale)};
    };
    const Quantization& hidden = node.input(pass.hidden_state).quantization;
    const Quantization& gated = attrs.intermediates.back();
    cell_bits_ = -static_cast<int>(std::lround(std::log2(scale(pass.cell_state))));

    for (int i = 0; i < ops::kLstmGates; ++i) {
      const ops::Gate& gate = pass.gates[i];
      if (gate.weights == kNoTensor) continue;
      const bool normalized = gate.norm_weights != kNoTensor;
      const float sum_scale = normalized ? attrs.intermediates[i].scale() : std::ldexp(1.0F, -kSumBits);
      gates_[i] = {
          product(gate.weights, normalized ? kNoTensor : gate.bias, pass.depth, node.input().quantization, sum_scale),
          product(gate.recurrent_weights, kNoTensor, pass.output_depth, hidden, sum_scale),
          Multiplier::From(std::ldexp(scale(gate.peephole_weights), -cell_bits_) / sum_scale),
          Multiplier::From(std::ldexp(scale(gate.norm_weights), kSumBits)),
          static_cast<int32_t>(std::clamp(10000 * scale(gate.norm_weights), 1.0F, 1e9F)),
          scratch.Reserve<int16_t>(pass.units)};
    }
    to_gated_ = Multiplier::From(std::ldexp(1.0F, -2 * kGateBits) / gated.scale());
    gated_zero_point_ = gated.zero_point();
    projection_ = product(pass.projection_weights, pass.projection_bias, pass.units, gated, hidden.scale());
    output_zero_point_ = hidden.zero_point();
    cell_codes_ = ClipCodes(attrs.cell_clip, node.input(pass.cell_state));
    output_codes_ = ClipCodes(attrs.projection_clip, node.output());
  }

  void Step(const Buffers& buffers, const Rows& rows) const {
    UpdateCell(buffers, rows);
    UpdateOutput(buffers, rows);
  }

 private:
  // As in LiteRT, the limits lie around the code 0, whatever the zero point.
  static Range<int32_t> ClipCodes(float clip, const Tensor& tensor) {
    const Range<int32_t> all = CodeRange(tensor.type);
    const float steps = clip / tensor.quantization.scale();
    if (!(steps >= 1)) return all;
    const auto limit = static_cast<int32_t>(std::min(steps, static_cast<float>(all.max)));
    return {-limit, limit};
  }

  // A gate before its activation. Each term saturates by itself.
  std::span<int16_t> Sum(const Buffers& buffers, const Rows& rows, int which) const {
    const ops::Gate& gate = pass_.gates[which];
    const GateRecipe& recipe = gates_[which];
    const std::span<int16_t> sums = recipe.sums.in(buffers);
    const auto* peephole = Optional<int16_t>(buffers, gate.peephole_weights);
    buffers.parallel_for(pass_.units, pass_.depth + pass_.output_depth, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        sums[i] = Saturate<int16_t>(recipe.from_input(buffers, rows.input, i));
        sums[i] = Saturate<int16_t>(sums[i] + recipe.from_hidden(buffers, rows.hidden, i));
        if (peephole) sums[i] = Saturate<int16_t>(sums[i] + recipe.peephole.Apply(peephole[i] * rows.cell[i]));
      }
    });
    if (const auto* weights = Optional<int16_t>(buffers, gate.norm_weights))
      Normalize(recipe, weights, buffers.in<int32_t>(gate.bias), sums);
    return sums;
  }

  void UpdateCell(const Buffers& buffers, const Rows& rows) const {
    const bool coupled = pass_.gates[ops::kInputGate].weights == kNoTensor;
    const std::span<int16_t> input = coupled ? std::span<int16_t>() : Sum(buffers, rows, ops::kInputGate);
    const std::span<int16_t> forget = Sum(buffers, rows, ops::kForgetGate);
    const std::span<int16_t> candidate = Sum(buffers, rows, ops::kCellGate);
    for (int64_t i = 0; i < pass_.units; ++i) {
      const int32_t kept = FixedSigmoid(forget[i]);
      const int32_t taken = coupled ? (1 << kGateBits) - 1 - kept : FixedSigmoid(input[i]);
      const int32_t cell =
          gemmlowp::RoundingDivideByPOT(kept * rows.cell[i], kGateBits) +
          gemmlowp::RoundingDivideByPOT(taken * FixedTanh<kSumBits>(candidate[i]), 2 * kGateBits - cell_bits_);
      rows.cell[i] = static_cast<int16_t>(cell_codes_.Clamp(cell));
    }
  }

  void UpdateOutput(const Buffers& buffers, const Rows& rows) const {
    const std::span<int16_t> sums = Sum(buffers, rows, ops::kOutputGate);
    const bool projects = pass_.projection_weights != kNoTensor;
    int8_t* gated = projects ? gated_.in(buffers).data() : rows.hidden;
    const auto tanh = kCellTanh[cell_bits_ - kFewestCellBits];
    for (int64_t i = 0; i < pass_.units; ++i) {
      gated[i] = Saturate<int8_t>(to_gated_.Apply(FixedSigmoid(sums[i]) * tanh(rows.cell[i])) + gated_zero_point_);
    }
    if (!projects) return;
    for (int64_t i = 0; i < pass_.output_depth; ++i) {
      rows.hidden[i] = static_cast<int8_t>(output_codes_.Clamp(projection_(buffers, gated, i) + output_zero_point_));
    }
  }

  ops::RecurrentPass pass_;
  std::array<GateRecipe, ops::kLstmGates> gates_;
  int cell_bits_;
  Range<int32_t> cell_codes_;
  ScratchArray<int8_t> gated_;  // The cell's activation times the output gate, before any projection.
  Multiplier to_gated_;
  int32_t gated_zero_point_;
  Product projection_;
  int32_t output_zero_point_;
  Range<int32_t> output_codes_;
};

}  // namespace

Kernel PrepareIntegerLstm(const NodeView& node) { return MakeRecurrentKernel<IntegerCell>(node); }

}  // namespace allot::kernels
