// Operators of your own. examples/custom_operator.cc is a whole one.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct CustomOperator {
  // What a node is given. Outputs have their types and quantization, but not yet their shapes.
  struct Signature {
    std::span<const TensorInfo> inputs;
    std::span<const TensorInfo> outputs;
    std::span<const std::byte> options;  // As the file has them.
  };
  struct Call {
    std::span<const TensorView> inputs;
    std::span<const MutableTensorView> outputs;
    std::span<const std::byte> options;
  };

  // As the file has it. It cannot be that of an operator which Allot has.
  std::string name;
  // Returns the output shapes. The model is untrusted, so it must check all that the kernels rely on.
  std::function<Result<std::vector<Shape>>(const Signature&)> infer;
  // Several sessions may call a kernel at once.
  std::function<Status(const Call&)> run;
  // For a node whose first input is int8, uint8 or int16. Without it, `run` gets float32 in place of every such tensor.
  std::function<Status(const Call&)> run_quantized = {};
};

// Loads a shared library, for good, and returns the operators that its AllotCustomOperatorsV1 adds.
Result<std::vector<CustomOperator>> LoadCustomOperators(const std::string& path);

}  // namespace allot

// What such a library defines. It needs only these headers, but the same C++ standard library as Allot.
extern "C" [[gnu::visibility("default")]] void AllotCustomOperatorsV1(std::vector<allot::CustomOperator>* operators);
