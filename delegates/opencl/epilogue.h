// The end of a kernel, written at load: it takes a vector of results, applies the elementwise nodes of the chain, and
// stores it. For a convolution and the ADD after it, the text is:
//
//   static void finish(Floats v0, int row, int column, int count, EPILOGUE_PARAMETERS) {
//     const int index = row * p0 + column;
//     const Floats v1 = LIMIT(v0, p1);
//     const Floats v2 = LOAD(float, p2 + index, count);
//     const Floats v3 = ADD(v2, v1);
//     const Floats v4 = LIMIT(v3, p3);
//     STORE(float, v4, p4 + index, count);
//   }
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "delegates/opencl/step.h"

namespace allot::opencl {

// A vector that an epilogue has named.
struct Term {
  std::string name;
  DataType number;
};

class Epilogue {
 public:
  // The kernel sees its output as rows of `columns`, along which each operand of the chain must either advance or stay
  // put; the last axis always will do. It produces vectors of `number`.
  Epilogue(const Step& step, int64_t columns, DataType number);

  const Term& produced() const { return produced_; }
  // A result of the chain, or another tensor, broadcast from `shape` to the output's.
  Term Read(int tensor, const Shape& shape);
  Term Read(const NodeView& node, int position) {
    return Read(node.node().inputs[position], node.input(position).shape);
  }

  // These add a parameter to the kernel, and return its name.
  std::string Pass(std::string_view type, Value value);
  std::string Pass(const Array& array);

  // `formula` is one of formulas.cl.
  Term Let(DataType number, std::string_view formula, const std::vector<std::string>& operands);
  // Clamps to `reals`, and codes to their type's range as well.
  Term Limit(const Term& term, Range<float> reals, const TensorInfo& output);
  // Between codes and float32. They change nothing for a tensor that is not made of codes.
  Term Dequantize(const Term& term, const TensorInfo& tensor);
  Term Quantize(const Term& term, const TensorInfo& tensor, Range<float> reals = ops::ClampRange({}));

  // `result` is that of the chain's first node. Applies the other nodes, and returns `launch` with this in it.
  Result<Launches> Finish(Term result, Launch launch) &&;

 private:
  std::string AddParameter(std::string_view type, Argument argument);

  const Step& step_;
  int64_t columns_;
  Term produced_;
  std::map<int, Term> results_;  // By tensor.
  std::vector<std::string> declarations_;
  std::vector<std::string> names_;
  std::vector<Argument> arguments_;
  std::string body_;
  int term_count_ = 1;
};

}  // namespace allot::opencl
