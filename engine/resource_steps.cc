#include <algorithm>

#include "core/operator.h"
#include "core/ops/resources.h"
#include "core/passes/infer_shapes.h"
#include "engine/engine_steps.h"
#include "engine/operands.h"
#include "kernels/portable/skip_grams.h"

namespace allot {
namespace {

// One run of one node, whose operands have passed its definition's checks.
struct Access {
  const NodeView node;
  const Operands& operands;
  TensorStore& store;
  Resources& resources;

  TensorView input(size_t position) const { return operands.input(store, position); }
  int32_t handle() const { return *reinterpret_cast<const int32_t*>(input(0).bytes().data()); }

  // Room for the output, which gets `shape` if it is dynamic.
  template <typename T>
  Result<T*> Output(const Shape& shape) const {
    ALLOT_TRY(store.Reshape(operands.outputs()[0], shape));
    return reinterpret_cast<T*>(store.data(operands.outputs()[0]));
  }
  Status SetHandle(int32_t value) const {
    ALLOT_ASSIGN(int32_t* output, Output<int32_t>(node.output().shape));
    *output = value;
    return {};
  }
};

Status VarHandle(const Access& access) {
  const auto& attrs = access.node.attrs<ops::VariableAttrs>();
  auto& handles = access.resources.variable_handles;
  auto& names = handles[attrs.container];
  if (!names.contains(attrs.name)) names[attrs.name] = access.resources.variable_count++;
  return access.SetHandle(names.find(attrs.name)->second);
}

Status ReadVariable(const Access& access) {
  const auto variable = access.resources.variables.find(access.handle());
  ALLOT_REQUIRE(variable != access.resources.variables.end(), kInvalidInput,
                "the variable is read before it is assigned");
  return access.store.Assign(access.operands.outputs()[0], {variable->second.info, variable->second.values.data()});
}

Status AssignVariable(const Access& access) {
  const TensorView value = access.input(1);
  auto& variables = access.resources.variables;
  auto variable = variables.find(access.handle());
  if (variable == variables.end() || variable->second.info.type != value.info().type ||
      variable->second.info.shape != value.info().shape) {
    ALLOT_ASSIGN(Buffer room, Buffer::Allocate(value.bytes().size()));
    variable = variables.insert_or_assign(access.handle(), Resources::Variable{value.info(), std::move(room)}).first;
  }
  std::copy_n(value.bytes().data(), value.bytes().size(), variable->second.values.data());
  return {};
}

Status HashTable(const Access& access) {
  const int32_t id = access.node.attrs<ops::HashTableAttrs>().id;
  access.resources.tables.try_emplace(id);
  return access.SetHandle(id);
}

Result<Resources::HashTable*> TableOf(const Access& access) {
  const auto table = access.resources.tables.find(access.handle());
  ALLOT_REQUIRE(table != access.resources.tables.end(), kInvalidInput, "there is no hash table {}", access.handle());
  return &table->second;
}

Status HashTableImport(const Access& access) {
  ALLOT_ASSIGN(Resources::HashTable * table, TableOf(access));
  if (std::exchange(table->imported, true)) return {};
  const TensorView keys = access.input(1);
  const TensorView values = access.input(2);
  for (int64_t i = 0; i < keys.info().element_count(); ++i) {
    if (keys.info().type == DataType::kString) {
      table->by_text.emplace(keys.values<std::string_view>()[i], values.values<int64_t>()[i]);
    } else {
      table->by_number.emplace(keys.values<int64_t>()[i], values.values<std::string_view>()[i]);
    }
  }
  return {};
}

template <typename Key, typename Value, typename Map>
Status Find(const Access& access, const Map& map) {
  ALLOT_ASSIGN(Value * output, access.Output<Value>(access.input(1).info().shape));
  const Value missing = access.input(2).values<Value>()[0];
  for (const Key& key : access.input(1).values<Key>()) {
    const auto entry = map.find(key);
    *output++ = entry == map.end() ? missing : Value(entry->second);
  }
  return {};
}

Status HashTableFind(const Access& access) {
  ALLOT_ASSIGN(const Resources::HashTable* table, TableOf(access));
  ALLOT_REQUIRE(table->imported, kInvalidInput, "the hash table is used before its contents are imported");
  return access.input(1).info().type == DataType::kString ? Find<std::string_view, int64_t>(access, table->by_text)
                                                          : Find<int64_t, std::string_view>(access, table->by_number);
}

Status HashTableSize(const Access& access) {
  ALLOT_ASSIGN(const Resources::HashTable* table, TableOf(access));
  ALLOT_ASSIGN(int64_t* size, access.Output<int64_t>(access.node.output().shape));
  *size = std::ssize(table->by_text) + std::ssize(table->by_number);
  return {};
}

Status SkipGram(const Access& access) {
  ALLOT_ASSIGN(auto grams, kernels::SkipGrams(access.input(0).values<std::string_view>()[0],
                                              access.node.attrs<ops::SkipGramAttrs>()));
  ALLOT_ASSIGN(std::string_view * output, access.Output<std::string_view>({std::ssize(grams)}));
  for (std::string& gram : grams) *output++ = access.resources.texts.emplace_back(std::move(gram));
  return {};
}

constexpr std::pair<std::string_view, Status (*)(const Access&)> kAccesses[] = {
    {"VAR_HANDLE", VarHandle},
    {"READ_VARIABLE", ReadVariable},
    {"ASSIGN_VARIABLE", AssignVariable},
    {"HASHTABLE", HashTable},
    {"HASHTABLE_IMPORT", HashTableImport},
    {"HASHTABLE_FIND", HashTableFind},
    {"HASHTABLE_SIZE", HashTableSize},
    {"SKIP_GRAM", SkipGram},
};

// A node with a dynamic input has not been checked yet, and is now, with the shapes of this run.
Status CheckActualShapes(Graph& graph, const Operands& operands, const TensorStore& store) {
  Node& node = graph.nodes[0];
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    graph.tensors[node.inputs[i]].shape = operands.input(store, i).info().shape;
    graph.tensors[node.inputs[i]].dynamic = false;
  }
  return InferShapes(graph, node);
}

}  // namespace

Status CompileResourceAccess(Step& step, const NodeView& node, Graph alone, Resources& resources) {
  const auto* entry = std::ranges::find(kAccesses, node.type(), [](const auto& row) { return row.first; });
  ALLOT_REQUIRE(entry != std::end(kAccesses), kUnsupported, "{} has no kernel", node.type());
  ALLOT_ASSIGN(const Operands operands, Operands::Of(node));
  step.run = [access = entry->second, operands, graph = std::move(alone), &resources](TensorStore& store,
                                                                                      std::byte*) mutable -> Status {
    const NodeView view(graph, graph.nodes[0]);
    if (view.node().dynamic) ALLOT_TRY(CheckActualShapes(graph, operands, store));
    const Status status = access({view, operands, store, resources});
    if (!status.ok()) return Within(view.label(), status.error());
    return {};
  };
  return {};
}

}  // namespace allot
