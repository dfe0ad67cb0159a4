#include "core/passes/update_lists.h"

#include <algorithm>

#include "core/error.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"

namespace allot {
namespace {

constexpr int64_t kLongestList = 1 << 16;

class ListMatcher {
 public:
  ListMatcher(const Graph& graph, const std::function<const Node*(int)>& writer) : graph_(graph), writer_(writer) {}

  struct Match {
    int list;
    int index;
  };

  std::optional<Match> Of(const Node& join) const {
    const Node* before = Writer(join.inputs[0], "SLICE", 3);
    const Node* after = Writer(join.inputs[2], "SLICE", 3);
    if (!before || !after || before->inputs[0] != after->inputs[0]) return {};
    const int rank = graph_.tensors[before->inputs[0]].rank();
    if (!IsAll(before->inputs[1], rank, 0) || !IsAll(after->inputs[2], rank, -1)) return {};
    const int index = Leader(before->inputs[2], rank, -1);
    const Node* next = Writer(Leader(after->inputs[1], rank, 0), "ADD", 2);
    if (!next || next->inputs[0] != index || !IsAll(next->inputs[1], 1, 1) ||
        ops::FusedActivation({graph_, *next}) != ops::Activation::kNone) {
      return {};
    }
    return Match{before->inputs[0], index};
  }

 private:
  const Node* Writer(int tensor, std::string_view type, size_t inputs) const {
    const Node* node = tensor == kNoTensor ? nullptr : writer_(tensor);
    const bool fits = node && node->op->def.name == type && node->inputs.size() == inputs &&
                      std::ranges::count(node->inputs, kNoTensor) == 0;
    return fits ? node : nullptr;
  }

  bool IsAll(int tensor, int count, int64_t value) const {
    const Tensor& list = graph_.tensors[tensor];
    return list.constant && list.type == DataType::kInt32 && list.element_count() == count &&
           std::ranges::count(list.Integers(), value) == count;
  }

  // The scalar that a list of `count` begins with, if all the others are `rest`.
  int Leader(int tensor, int count, int64_t rest) const {
    const Node* join = Writer(tensor, "CONCATENATION", 2);
    const Node* reshape =
        join && IsAll(join->inputs[1], count - 1, rest) ? Writer(join->inputs[0], "RESHAPE", 2) : nullptr;
    if (!reshape) return kNoTensor;
    const Tensor& scalar = graph_.tensors[reshape->inputs[0]];
    return scalar.rank() == 0 && !scalar.dynamic && scalar.type == DataType::kInt32 ? reshape->inputs[0] : kNoTensor;
  }

  const Graph& graph_;
  const std::function<const Node*(int)>& writer_;
};

bool IsItemOf(const Tensor& item, const Tensor& list) {
  return !item.dynamic && !list.dynamic && !list.is_state && item.type == list.type &&
         item.quantization == list.quantization && list.rank() == item.rank() && list.rank() > 0 &&
         item.shape[0] == 1 && list.shape[0] > 0 && list.shape[0] <= kLongestList &&
         std::equal(item.shape.begin() + 1, item.shape.end(), list.shape.begin() + 1);
}

}  // namespace

Result<std::optional<Node>> UpdateListInPlace(Graph& graph, Node& join, const Registry& registry,
                                              const std::function<const Node*(int tensor)>& writer) {
  const std::optional<Node> none;
  const NodeView view(graph, join);
  if (view.type() != "CONCATENATION" || join.inputs.size() != 3 || !view.has_input(1) || join.outputs.size() != 1)
    return none;
  const std::optional<ListMatcher::Match> match = ListMatcher(graph, writer).Of(join);
  const Operator* update = registry.Find("DYNAMIC_UPDATE_SLICE");
  const Operator* gather = registry.Find("GATHER");
  if (!match || !update || !gather || view.attrs<ops::AxisAttrs>().axis != 0) return none;
  const Tensor& list = graph.tensors[match->list];
  if (!IsItemOf(view.input(1), list) || view.output().quantization != list.quantization ||
      !update->precisions.contains(PrecisionOf(list.type)))
    return none;

  const Shape table_shape = {list.shape[0], list.rank()};
  Shape starts(ElementCount(table_shape));
  for (int64_t item = 0; item < table_shape[0]; ++item) starts[item * table_shape[1]] = item;
  ALLOT_ASSIGN(const int table, AddIntegerList(graph, starts));
  graph.tensors[table].shape = table_shape;
  const int start = static_cast<int>(graph.tensors.size());
  graph.tensors.push_back({{.name = join.name + "/start", .type = DataType::kInt32}});

  join.op = update;
  join.attributes.reset();
  join.inputs = {match->list, join.inputs[1], start};
  return std::optional(Node{gather, graph.tensors[start].name, {table, match->index}, {start}, ops::GatherAttrs()});
}

}  // namespace allot
