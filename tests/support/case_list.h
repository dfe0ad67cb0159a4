// What the files of operator cases share.
#pragma once

#include <functional>

#include "tests/support/graph_builder.h"
#include "tests/support/operator_cases.h"

namespace allot::test {

class Cases {
 public:
  explicit Cases(DataType activations) : type(activations), kind(Spanning(activations, 2)) {}

  // `build` gets an input of `shape`.
  void Add(const Shape& shape, const std::function<void(GraphBuilder&, int)>& build) {
    GraphBuilder builder(static_cast<uint32_t>(list.size()));
    build(builder, builder.Input(kind, shape));
    const std::string& op = builder.graph().source_operators.back().type;
    list.push_back(
        {op + " of " + ToString(shape) + " " + std::string(Name(type)) + ", case " + std::to_string(list.size()),
         builder.Build()});
  }

  // An operator whose further inputs are lists of integers, and whose outputs are like its input.
  void Steered(const std::string& op, const Shape& shape, const std::vector<std::vector<double>>& lists,
               const std::any& attributes = {}, size_t outputs = 1) {
    Add(shape, [&](GraphBuilder& b, int x) {
      std::vector<int> inputs = {x};
      for (const auto& numbers : lists) inputs.push_back(b.Ints(numbers));
      b.MultiOp(op, inputs, std::vector(outputs, kind), attributes);
    });
  }

  const DataType type;
  const Kind kind;
  std::vector<OperatorCase> list;
};

// In logic_cases.cc.
void AddLogicAndIndexing(Cases& cases);

}  // namespace allot::test
