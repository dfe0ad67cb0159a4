#include "core/ops/recurrence.h"

#include <algorithm>
#include <cmath>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

using Cell = ops::RecurrenceAttrs::Cell;

float Logistic(float x) { return 1 / (1 + std::exp(-x)); }

// One step of one sequence.
struct Step {
  const Buffers& buffers;
  int64_t units;
  const float* sums;  // What the input adds to each gate.
  float* hidden;
  float* cell;
  float* own;  // What the state adds to each gate, and then room for one more.

  void Weigh(const float* state, int64_t first_gate, int64_t end_gate) const {
    for (int64_t i = first_gate * units; i < end_gate * units; ++i) {
      own[i] = buffers.in<float>(ops::kStateBias)[i] +
               FloatArithmetic::Dot(state, buffers.in<float>(ops::kStateWeights) + i * units, units);
    }
  }
  float Gate(int64_t gate, int64_t unit) const { return sums[gate * units + unit] + own[gate * units + unit]; }

  void Plain(bool rectifies) const {
    Weigh(hidden, 0, 1);
    for (int64_t i = 0; i < units; ++i) hidden[i] = rectifies ? std::max(Gate(0, i), 0.0F) : std::tanh(Gate(0, i));
  }

  void Gru(bool resets_after_product) const {
    Weigh(hidden, 0, resets_after_product ? 3 : 2);
    float* reset = own + 3 * units;
    for (int64_t i = 0; i < units; ++i) reset[i] = Logistic(Gate(1, i)) * (resets_after_product ? 1 : hidden[i]);
    if (!resets_after_product) Weigh(reset, 2, 3);
    for (int64_t i = 0; i < units; ++i) {
      if (resets_after_product) own[2 * units + i] *= reset[i];
      hidden[i] = std::lerp(std::tanh(Gate(2, i)), hidden[i], Logistic(Gate(0, i)));
    }
  }

  void Lstm() const {
    Weigh(hidden, 0, 4);
    const float* peepholes = buffers.in<float>(ops::kPeepholes);
    for (int64_t i = 0; i < units; ++i) {
      const auto share = [&](int64_t gate) {
        return Logistic(Gate(gate, i) + (peepholes ? peepholes[gate * units + i] * cell[i] : 0));
      };
      cell[i] = share(2) * cell[i] + share(0) * std::tanh(Gate(3, i));
      hidden[i] = share(1) * std::tanh(cell[i]);
    }
  }
};

Result<Kernel> PrepareRecurrence(const NodeView& node) {
  const auto& attrs = node.attrs<ops::RecurrenceAttrs>();
  const int64_t steps = node.output().shape[0];
  const int64_t batch = node.output().shape[1];
  const int64_t units = node.output().shape[2];
  const auto lengths =
      node.has_input(ops::kLengths) ? std::optional(IndexReader(node.input(ops::kLengths))) : std::nullopt;
  const auto run = [=](const Buffers& buffers) -> Status {
    std::fill_n(buffers.out<float>(), steps * batch * units, 0.0F);
    std::copy_n(buffers.in<float>(ops::kFirstHidden), batch * units, buffers.out<float>(1));
    std::copy_n(buffers.in<float>(ops::kFirstCell), batch * units, buffers.out<float>(2));
    for (int64_t sequence = 0; sequence < batch; ++sequence) {
      const int64_t length = lengths ? (*lengths)(buffers.inputs[ops::kLengths], sequence) : steps;
      ALLOT_REQUIRE(length >= 0 && length <= steps, kInvalidInput, "a sequence has the length {}, of {} steps", length,
                    steps);
      for (int64_t i = 0; i < length; ++i) {
        const int64_t row = (attrs.backward ? length - 1 - i : i) * batch + sequence;
        const Step step = {buffers,
                           units,
                           buffers.in<float>() + row * attrs.gates() * units,
                           buffers.out<float>(1) + sequence * units,
                           buffers.out<float>(2) + sequence * units,
                           reinterpret_cast<float*>(buffers.scratch)};
        if (attrs.cell == Cell::kLstm) step.Lstm();
        if (attrs.cell == Cell::kGru) step.Gru(attrs.resets_after_product);
        if (attrs.gates() == 1) step.Plain(attrs.cell == Cell::kRelu);
        std::copy_n(step.hidden, units, buffers.out<float>() + row * units);
      }
    }
    return {};
  };
  return MakeKernel(run, 4 * units * sizeof(float));
}

}  // namespace

ALLOT_OPERATOR("RECURRENCE", {ops::Recurrence(), kFloat, PrepareRecurrence});

}  // namespace allot::kernels
