#include <algorithm>

#include "core/ops/recurrence.h"
#include "core/text.h"
#include "formats/onnx/lowering.h"

namespace allot::onnx {
namespace {

using Cell = ops::RecurrenceAttrs::Cell;
enum Input { kX, kW, kR, kB, kLengths, kFirstHidden, kFirstCell, kPeepholes };

Cell CellOf(const Call& call, int64_t direction) {
  const Cell usual = call.node.type == "LSTM" ? Cell::kLstm : call.node.type == "GRU" ? Cell::kGru : Cell::kTanh;
  if (call.Find("clip") || call.Int("input_forget", 0) != 0) Refuse("it clips, or couples its gates");
  if (!call.Find("activations")) return usual;
  const std::vector<std::string>& all = call.Find("activations")->texts;
  const size_t count = usual == Cell::kLstm ? 3 : usual == Cell::kGru ? 2 : 1;
  Require(all.size() >= (direction + 1) * count, "it has too few activations");
  const std::string own = ToLower(Join(std::span(all).subspan(direction * count, count)));
  if (own == "relu") return Cell::kRelu;
  if (own != "tanh" && own != "sigmoid, tanh" && own != "sigmoid, tanh, tanh") Refuse("its activations are {}", own);
  return usual;
}

// Its results have an axis for the direction.
Values LowerDirection(const Call& call, const Value& x, int64_t direction, bool backward, bool batch_first) {
  const auto own = [&](const Value& both) {
    const Shape shape = both.shape();
    return Slice(both, 0, direction, 1).Reshaped({shape.begin() + 1, shape.end()}).Plain();
  };
  const int64_t units = call.in(kR).size(2);
  const int64_t width = call.in(kR).size(1);
  const auto state = [&](size_t position) {
    if (!call.optional(position)) return Broadcast(x.Like(0), {x.size(1), units});
    return own(call.in(position).Transposed(batch_first ? Shape{1, 0, 2} : Shape{0, 1, 2}));
  };
  const Value bias = call.optional(kB) ? own(call.in(kB)) : Broadcast(x.Like(0), {2 * width});
  const Value sums = MatMul(x, own(call.in(kW)).Transposed({1, 0}), Slice(bias, 0, 0, width)).Plain();
  const ops::RecurrenceAttrs attrs = {CellOf(call, direction), backward, call.Int("linear_before_reset", 0) != 0};
  const Values results =
      call.builder.Apply("RECURRENCE",
                         {sums, own(call.in(kR)), Slice(bias, 0, width, width), state(kFirstHidden), state(kFirstCell),
                          call.optional(kLengths), call.optional(kPeepholes) ? own(call.in(kPeepholes)) : Value()},
                         attrs, std::vector<TensorInfo>(3, {.type = x.type()}));
  return {results[0].Reshaped({x.size(0), 1, x.size(1), units}), OfRank(results[1], 3), OfRank(results[2], 3)};
}

Results Recurrent(const Call& call) {
  enum Direction { kForward, kReverse, kBoth };
  const size_t direction = call.Choice("direction", {"forward", "reverse", "bidirectional"});
  const bool batch_first = call.Int("layout", 0) != 0;
  const Value x = call.in(kX).Transposed(batch_first ? Shape{1, 0, 2} : Shape{0, 1, 2});
  Values results = LowerDirection(call, x, 0, direction == kReverse, batch_first);
  if (direction == kBoth) {
    const Values backward = LowerDirection(call, x, 1, true, batch_first);
    for (size_t i = 0; i < results.size(); ++i) results[i] = Concat({results[i], backward[i]}, i == 0 ? 1 : 0);
  }
  for (size_t i = 0; i < results.size() && batch_first; ++i)
    results[i] = results[i].Transposed(i == 0 ? Shape{2, 0, 1, 3} : Shape{1, 0, 2});
  return results;
}

}  // namespace

void AddRecurrent(Lowerings& table) { table["GRU"] = table["LSTM"] = table["RNN"] = {Recurrent}; }

}  // namespace allot::onnx
