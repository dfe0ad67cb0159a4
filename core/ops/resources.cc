#include "core/ops/resources.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Status CheckHandle(const Tensor& tensor) {
  ALLOT_TRY(CheckType(tensor, "the handle", {kResource, kInt32}));
  return CheckScalar(tensor, "the handle");
}

Result<Shapes> InferHandle(const NodeView& node) {
  ALLOT_TRY(CheckType(node.output(), "the handle", {kResource, kInt32}));
  return Shapes{node.output().element_count() == 1 ? node.output().shape : Shape()};
}

Result<Shapes> InferRead(const NodeView& node) {
  ALLOT_TRY(CheckHandle(node.input()));
  return Shapes{node.output().dynamic ? kShapeFromRun : node.output().shape};
}

Result<Shapes> InferAssign(const NodeView& node) {
  ALLOT_TRY(CheckHandle(node.input()));
  return Shapes();
}

Status CheckTableOperands(const NodeView& node) {
  ALLOT_TRY(CheckHandle(node.input(0)));
  ALLOT_TRY(CheckType(node.input(1), "the keys", {kInt64, kString}));
  return CheckType(node.input(2), "the values", {node.input(1).type == kString ? kInt64 : kString});
}

Result<Shapes> InferImport(const NodeView& node) {
  ALLOT_TRY(CheckTableOperands(node));
  ALLOT_TRY(CheckShapeIs(node.input(2), "the values", node.input(1).shape));
  return Shapes();
}

Result<Shapes> InferFind(const NodeView& node) {
  ALLOT_TRY(CheckTableOperands(node));
  ALLOT_VALIDATE(node.input(2).element_count() > 0, "the value for missing keys is empty");
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input(2).type}));
  return Shapes{node.input(1).shape};
}

Result<Shapes> InferSize(const NodeView& node) {
  ALLOT_TRY(CheckHandle(node.input()));
  ALLOT_TRY(CheckType(node.output(), "the output", {kInt64}));
  return Shapes{{1}};
}

Result<Shapes> InferSkipGram(const NodeView& node) {
  const auto& attrs = node.attrs<SkipGramAttrs>();
  ALLOT_VALIDATE(attrs.ngram_size > 0 && attrs.max_skip_size >= 0, "the n-gram size is {} and the skip {}",
                 attrs.ngram_size, attrs.max_skip_size);
  ALLOT_TRY(CheckType(node.input(), "the input", {kString}));
  ALLOT_TRY(CheckOneType(node));
  ALLOT_VALIDATE(node.input().element_count() > 0, "the input has no string");
  return Shapes{kShapeFromRun};
}

}  // namespace

OpDef VarHandle() { return {.name = "VAR_HANDLE", .inputs = {0}, .infer = InferHandle, .precision = ByOutput}; }

OpDef ReadVariable() { return {.name = "READ_VARIABLE", .infer = InferRead, .precision = ByOutput, .stateful = true}; }

OpDef AssignVariable() {
  return {.name = "ASSIGN_VARIABLE",
          .inputs = {2},
          .outputs = {0},
          .infer = InferAssign,
          .precision = ByInput<1>,
          .stateful = true};
}

OpDef HashTable() { return {.name = "HASHTABLE", .inputs = {0}, .infer = InferHandle, .precision = ByOutput}; }

OpDef HashTableImport() {
  return {.name = "HASHTABLE_IMPORT",
          .inputs = {3},
          .outputs = {0},
          .infer = InferImport,
          .precision = ByInput<1>,
          .stateful = true};
}

OpDef HashTableFind() {
  return {.name = "HASHTABLE_FIND", .inputs = {3}, .infer = InferFind, .precision = ByInput<1>, .stateful = true};
}

OpDef HashTableSize() {
  return {.name = "HASHTABLE_SIZE", .infer = InferSize, .precision = ByOutput, .stateful = true};
}

OpDef SkipGram() { return {.name = "SKIP_GRAM", .infer = InferSkipGram}; }

}  // namespace allot::ops
