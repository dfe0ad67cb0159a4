#include "core/ops/control_flow.h"
#include "engine/engine_steps.h"
#include "engine/executor.h"
#include "engine/operands.h"

namespace allot {
namespace {

template <typename T>
Result<T> ReadSelector(TensorView tensor) {
  ALLOT_REQUIRE(tensor.info().element_count() == 1, kInvalidInput, "a condition must be one value, but its shape is {}",
                ToString(tensor.info().shape));
  return *reinterpret_cast<const T*>(tensor.bytes().data());
}

// One subgraph of a node.
class Callee {
 public:
  explicit Callee(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {
    const Graph& graph = executor_->graph();
    std::vector<bool> used(graph.tensors.size());
    for (const Node& node : graph.nodes) ForEachInput(node, [&](int input) { used[input] = true; });
    for (const int output : graph.outputs) used[output] = true;
    for (const int input : graph.inputs) needs_.push_back(used[input] && !graph.tensors[input].constant);
  }

  // Whether the subgraph hands this input back, as the output at the same position.
  bool returns_unchanged(size_t position) const {
    return executor_->graph().inputs[position] == executor_->graph().outputs[position];
  }

  Status Pass(size_t position, TensorView value) {
    return needs_[position] ? executor_->tensors().Assign(executor_->graph().inputs[position], value) : Status();
  }
  Status Run() { return executor_->Run(nullptr); }
  TensorView result(size_t position) const { return executor_->tensors().view(executor_->graph().outputs[position]); }

  Status Call(const Operands& operands, size_t first_argument, TensorStore& store) {
    for (size_t i = first_argument; i < operands.input_count(); ++i)
      ALLOT_TRY(Pass(i - first_argument, operands.input(store, i)));
    ALLOT_TRY(Run());
    for (size_t i = 0; i < operands.outputs().size(); ++i) ALLOT_TRY(store.Assign(operands.outputs()[i], result(i)));
    return {};
  }

 private:
  std::shared_ptr<Executor> executor_;
  std::vector<bool> needs_;  // For each input.
};

// The node's outputs hold the loop variables throughout. A body may return its inputs in another order, so they
// cannot go straight from its outputs to its inputs.
Status Loop(const Operands& operands, Callee& condition, Callee& body, TensorStore& store,
            const SessionContext& context) {
  const std::vector<int>& variables = operands.outputs();
  const auto set = [&](size_t i, TensorView value) -> Status {
    ALLOT_TRY(store.Assign(variables[i], value));
    return condition.Pass(i, value);
  };
  for (size_t i = 0; i < variables.size(); ++i) ALLOT_TRY(set(i, operands.input(store, i)));
  for (bool first = true;; first = false) {
    ALLOT_TRY(context.CheckNotCancelled());
    ALLOT_TRY(condition.Run());
    ALLOT_ASSIGN(const uint8_t goes_on, ReadSelector<uint8_t>(condition.result(0)));
    if (!goes_on) return {};
    for (size_t i = 0; i < variables.size(); ++i) {
      if (first || !body.returns_unchanged(i)) ALLOT_TRY(body.Pass(i, store.view(variables[i])));
    }
    ALLOT_TRY(body.Run());
    for (size_t i = 0; i < variables.size(); ++i) {
      if (!body.returns_unchanged(i)) ALLOT_TRY(set(i, body.result(i)));
    }
  }
}

Result<size_t> ChooseBranch(TensorView selector, size_t count) {
  if (selector.info().type == DataType::kBool) {
    ALLOT_ASSIGN(const uint8_t holds, ReadSelector<uint8_t>(selector));
    return size_t{holds ? 0U : 1U};
  }
  ALLOT_ASSIGN(const int32_t index, ReadSelector<int32_t>(selector));
  return std::min<size_t>(static_cast<uint32_t>(index), count - 1);
}

}  // namespace

Status CompileCall(Step& step, const NodeView& node, SessionContext& context) {
  std::vector<Callee> callees;
  for (const auto& subgraph : ops::SubgraphsOf(node.node())) {
    ALLOT_ASSIGN(const std::shared_ptr<Executor> executor,
                 Executor::Create(context, *subgraph, Executor::Role::kSubgraph));
    step.subgraphs.push_back(executor);
    callees.emplace_back(executor);
  }
  ALLOT_ASSIGN(const Operands operands, Operands::Of(node));

  if (node.type() == ops::kWhile) {
    step.run = [operands, callees, &context](TensorStore& store, std::byte*) mutable {
      return Loop(operands, callees[0], callees[1], store, context);
    };
  } else if (node.type() == ops::kCallOnce) {
    step.run = [callees, subgraph = node.node().subgraphs[0], &done = context.resources.called_once](
                   TensorStore&, std::byte*) mutable -> Status {
      if (done.contains(subgraph)) return {};
      ALLOT_TRY(callees[0].Run());
      done.insert(subgraph);
      return {};
    };
  } else {
    step.run = [operands, callees, first_argument = ops::FirstArgument(node)](TensorStore& store,
                                                                              std::byte*) mutable -> Status {
      ALLOT_ASSIGN(const size_t branch,
                   first_argument > 0 ? ChooseBranch(operands.input(store, 0), callees.size()) : size_t{0});
      return callees[branch].Call(operands, first_argument, store);
    };
  }
  return {};
}

}  // namespace allot
