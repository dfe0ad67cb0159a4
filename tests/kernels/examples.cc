#include "tests/kernels/examples.h"

#include <algorithm>
#include <numeric>

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

// Returns the values to feed.
std::vector<std::vector<double>> AddNode(GraphBuilder& b, const std::string& op, const std::vector<Literal>& inputs,
                                         const std::vector<Kind>& outputs, const std::any& attributes, bool constant) {
  std::vector<int> tensors;
  std::vector<std::vector<double>> fed;
  for (const auto& [kind, shape, numbers] : inputs) {
    tensors.push_back(constant ? b.Constant(kind, shape, numbers) : b.Input(kind, shape));
    if (!constant) fed.push_back(numbers);
  }
  b.MultiOp(op, tensors, outputs, attributes);
  return fed;
}

}  // namespace

Literal Floats(const Shape& shape, std::vector<double> numbers) { return {{}, shape, std::move(numbers)}; }

Literal Ints(const Shape& shape, std::vector<double> numbers) {
  return {{DataType::kInt32}, shape, std::move(numbers)};
}

Literal Of(DataType type, const std::vector<double>& numbers) { return {{type}, {std::ssize(numbers)}, numbers}; }

Literal List(const std::vector<double>& numbers) { return Of(DataType::kInt32, numbers); }

Literal Counting(const Shape& shape, const Kind& kind) {
  std::vector<double> numbers(ElementCount(shape));
  std::iota(numbers.begin(), numbers.end(), 1);
  return {kind, shape, numbers};
}

void ExpectResults(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    SCOPED_TRACE(example.op + ", row " + std::to_string(&example - examples.data()));
    std::vector<Kind> kinds(example.outputs.size());
    std::ranges::transform(example.outputs, kinds.begin(), &Literal::kind);
    for (const bool constant : {false, true}) {
      GraphBuilder b;
      const auto fed = AddNode(b, example.op, example.inputs, kinds, example.attributes, constant);
      const std::vector<Values> outputs = RunWith(b.Build(), fed);
      for (size_t i = 0; i < outputs.size(); ++i) {
        EXPECT_EQ(outputs[i].info.shape, example.outputs[i].shape);
        EXPECT_THAT(outputs[i].numbers, testing::Pointwise(testing::DoubleNear(1e-5), example.outputs[i].numbers));
      }
    }
  }
}

void ExpectErrors(const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    SCOPED_TRACE(mistake.op + ": " + mistake.message);
    GraphBuilder b;
    const auto fed = AddNode(b, mistake.op, mistake.inputs, mistake.outputs, mistake.attributes, false);
    Result<Session> session = Session::Create(b.Build(), On({"none"}));
    if (!session.ok()) {
      EXPECT_TRUE(FailsWith(session, mistake.message));
      continue;
    }
    SetInputs(*session, fed);
    const Status status = session->Run();
    ASSERT_TRUE(FailsWith(status, mistake.message));
    EXPECT_EQ(status.error().code, ErrorCode::kInvalidInput);
  }
}

}  // namespace allot::test
