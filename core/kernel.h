// Work that is ready to run: one operator's portable kernel, or a whole segment that a delegate compiled.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

#include "allot/status.h"
#include "core/graph.h"
#include "core/parallel.h"

namespace allot {

// Where the tensors of one call are. Each is followed by kReadableTail bytes, and no output overlaps anything.
struct Buffers {
  std::span<std::byte* const> inputs;  // Null for one that is left out. Only state may be written.
  std::span<std::byte* const> outputs;
  std::byte* scratch;  // Aligned to kAlignment.
  ParallelFor& parallel_for;

  template <typename T>
  const T* in(size_t index = 0) const {
    return index < inputs.size() ? reinterpret_cast<const T*>(inputs[index]) : nullptr;
  }
  template <typename T>
  T* out(size_t index = 0) const {
    return reinterpret_cast<T*>(outputs[index]);
  }
};

struct Kernel {
  std::function<Status(const Buffers&)> run;  // Allocates nothing.
  size_t scratch_bytes = 0;
};

// A Kernel from a function of Buffers, which returns a Status if it can fail and otherwise nothing.
template <typename Body>
Kernel MakeKernel(Body body, size_t scratch_bytes = 0) {
  if constexpr (std::is_void_v<std::invoke_result_t<Body&, const Buffers&>>) {
    return {[body = std::move(body)](const Buffers& buffers) mutable {
              body(buffers);
              return Status();
            },
            scratch_bytes};
  } else {
    return {std::move(body), scratch_bytes};
  }
}

// A node's kernel with its constants in place.
class BoundKernel {
 public:
  static Result<BoundKernel> Bind(const NodeView& node, Kernel kernel);

  size_t scratch_bytes() const { return kernel_.scratch_bytes; }
  // `addresses` has an entry for each tensor of the node's graph; those of constants are not read.
  Status Run(std::span<std::byte* const> addresses, std::byte* scratch, ParallelFor& parallel_for);

 private:
  struct Operand {
    size_t position;  // In `operands_`.
    int tensor;
  };

  Kernel kernel_;
  std::string label_;
  std::vector<Bytes> constants_;
  std::vector<Operand> variables_;
  std::vector<std::byte*> operands_;  // The inputs, then the outputs.
  size_t input_count_ = 0;
};

}  // namespace allot
