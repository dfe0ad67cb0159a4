// One direction of ONNX's RNN, GRU or LSTM, whose first state is an input and whose last is an output. What the input
// adds to the gates is left to a FULLY_CONNECTED before it, which does all steps at once.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct RecurrenceAttrs {
  // The gates of a GRU are update, reset and candidate; those of an LSTM input, output, forget and candidate.
  enum class Cell { kTanh, kRelu, kGru, kLstm };
  Cell cell = Cell::kTanh;
  bool backward = false;
  bool resets_after_product = false;  // Of a GRU, as in PyTorch.

  int64_t gates() const { return cell == Cell::kLstm ? 4 : cell == Cell::kGru ? 3 : 1; }
};

// With T steps, a batch of B, and G gates of U units.
enum RecurrenceInput {
  kGateSums,      // [T, B, G * U].
  kStateWeights,  // [G * U, U].
  kStateBias,     // [G * U].
  kFirstHidden,   // [B, U], as is the next, which only an LSTM changes.
  kFirstCell,
  kLengths,    // [B], optional. Past its length, a sequence's outputs are zeros and its state stays.
  kPeepholes,  // [3 * U], optional.
};

// Outputs: each step's hidden values as [T, B, U], the last of those, and the last cell values.
OpDef Recurrence();

}  // namespace allot::ops
