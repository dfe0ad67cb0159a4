// A node is lowered to kernel launches. They are plain values, made without a driver.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "core/graph.h"
#include "core/loop_nest.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"
#include "delegates/opencl/kernels/parameters.h"
#include "delegates/opencl/program.h"
#include "kernels/portable/fixed_point.h"

namespace allot::opencl {

template <typename T>
Bytes OwnedBytes(std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {owner, std::as_bytes(std::span(*owner))};
}

// A tensor of the segment, constant or not.
struct Operand {
  int tensor;
};

// Data that lowering prepared, such as packed weights. The kernel gets a null pointer if there is none.
struct Table {
  Table() = default;
  explicit Table(Bytes contents) : bytes(std::move(contents)) {}
  template <typename T>
  explicit Table(std::vector<T> entries) : bytes(OwnedBytes(std::move(entries))) {}
  Bytes bytes;
};

// Memory in which the launches of one step leave things for each other. A step may use several slots.
struct Scratch {
  int slot;
  size_t bytes;
};

// An int that the kernel sets when the data is at fault. The run then fails with this message.
struct Fault {
  std::string message;
};

// An int, a float or a struct of parameters.h. The kernel gets a copy, where for all others it gets a pointer.
struct Value {
  template <typename T>
  explicit Value(T value) : bytes(OwnedBytes(std::vector{value})) {}
  Bytes bytes;
};

using Argument = std::variant<Operand, Table, Scratch, Fault, Value>;

// Elements in device memory.
struct Array {
  Argument memory;
  DataType type;
};

struct Launch {
  Program program;
  std::vector<int64_t> items;       // Along one to three axes.
  std::vector<Argument> arguments;  // Those after the first, which is items[0].
};
using Launches = std::vector<Launch>;

// The support table's rules keep every size and index that these narrow within an int.
inline Value Int(int64_t value) { return Value(static_cast<int>(value)); }
inline Value Int2(int64_t x, int64_t y) { return Value(std::array{static_cast<int>(x), static_cast<int>(y)}); }
Affine ToAffine(const TensorInfo& tensor);
Bounds ToBounds(Range<float> reals, const TensorInfo& output);
Rescaling ToRescaling(kernels::Multiplier multiplier, int32_t zero_point);
Window ToWindow(const ops::Window2d& window);

// For `locate` in prelude.cl.
template <size_t N>
Table ToLoops(const LoopNest<N>& nest) {
  std::vector<Loop> loops;
  for (auto outer = nest.loops().rbegin(); outer != nest.loops().rend(); ++outer) {
    Loop& loop = loops.emplace_back(Loop{static_cast<int>(outer->count)});
    for (size_t i = 0; i < N; ++i) loop.strides[i] = static_cast<int>(outer->strides[i]);
  }
  loops.back().count = 0;
  return Table(std::move(loops));
}

}  // namespace allot::opencl
