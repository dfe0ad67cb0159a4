#include "core/ops/lookup.h"

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Status CheckList(const Tensor& tensor, std::string_view what, DataType type) {
  ALLOT_TRY(CheckType(tensor, what, {type}));
  return CheckRank(tensor, what, 1);
}

// A row of the table for each place in `picks`.
Shape RowsOf(const Tensor& table, Shape picks) {
  picks.insert(picks.end(), table.shape.begin() + 1, table.shape.end());
  return picks;
}

Result<Shapes> InferEmbeddingLookup(const NodeView& node) {
  const Tensor& table = node.input(1);
  ALLOT_TRY(CheckList(node.input(0), "the ids", kInt32));
  ALLOT_TRY(CheckMinRank(table, "the table", 2));
  if (node.output().type == table.type) {
    ALLOT_TRY(CheckPerTensor(table, "a table that is not dequantized"));
  } else {
    ALLOT_TRY(CheckType(node.output(), "a dequantized output", {kFloat32, kFloat16}));
    ALLOT_TRY(CheckType(table, "a table that is dequantized", {kInt8, kUInt8, kInt16, kFloat32}));
    ALLOT_VALIDATE(!table.quantization.per_axis() || table.quantization.axis == 0,
                   "the table is quantized along axis {}, not by row", table.quantization.axis);
  }
  return Shapes{RowsOf(table, node.input(0).shape)};
}

Result<Shapes> InferEmbeddingLookupSparse(const NodeView& node) {
  ALLOT_TRY(CheckList(node.input(0), "the ids", kInt32));
  ALLOT_ASSIGN(Shape sparse, ReadIntegers(node.input(2), "the sparse shape"));
  ALLOT_VALIDATE(!sparse.empty(), "the sparse shape is empty");
  ALLOT_TRY(CheckType(node.input(1), "the coordinates", {kInt32}));
  ALLOT_TRY(CheckShapeIs(node.input(1), "the coordinates", {node.input(0).shape[0], std::ssize(sparse)}));
  ALLOT_TRY(CheckShapeIs(node.input(3), "the weights", node.input(0).shape));
  ALLOT_TRY(CheckMinRank(node.input(4), "the table", 2));
  ALLOT_TRY(CheckOneType(node, {4, 3}));
  sparse.pop_back();
  return Shapes{RowsOf(node.input(4), sparse)};
}

Result<Shapes> InferHashtableLookup(const NodeView& node) {
  const Tensor& table = node.input(2);
  ALLOT_TRY(CheckList(node.input(0), "the queries", kInt32));
  ALLOT_TRY(CheckList(node.input(1), "the keys", kInt32));
  ALLOT_VALIDATE(table.rank() > 0 && table.shape[0] == node.input(1).shape[0],
                 "the table {} has no row for each of {} keys", ToString(table.shape), node.input(1).shape[0]);
  ALLOT_TRY(CheckType(node.output(0), "the output", {table.type}));
  ALLOT_TRY(CheckType(node.output(1), "the hits", {kUInt8}));
  return Shapes{RowsOf(table, node.input(0).shape), node.input(0).shape};
}

Result<Shapes> InferLshProjection(const NodeView& node) {
  const Tensor& seeds = node.input(0);
  const Tensor& items = node.input(1);
  ALLOT_TRY(CheckType(seeds, "the seeds", {kFloat32}));
  ALLOT_TRY(CheckRank(seeds, "the seeds", 2));
  ALLOT_VALIDATE(seeds.shape[1] <= 32, "a hash has {} bits, above the limit of 32", seeds.shape[1]);
  ALLOT_TRY(CheckMinRank(items, "the items", 1));
  ALLOT_REQUIRE(kFixedSize.contains(PrecisionOf(items.type)), kUnsupported, "{} items cannot be hashed",
                Name(items.type));
  if (node.has_input(2)) {
    ALLOT_TRY(CheckType(node.input(2), "the weights", {kFloat32}));
    ALLOT_TRY(CheckShapeIs(node.input(2), "the weights", {items.shape[0]}));
  }
  ALLOT_TRY(CheckType(node.output(), "the output", {kInt32}));
  return Shapes{{node.attrs<LshAttrs>().dense ? seeds.element_count() : seeds.shape[0]}};
}

// Only what is picked is touched.
template <int Table>
double PickedElements(const NodeView& node) {
  return static_cast<double>(ElementCount(RowsOf(node.input(Table), node.input(0).shape)));
}

}  // namespace

OpDef EmbeddingLookup() {
  return {.name = "EMBEDDING_LOOKUP",
          .inputs = {2},
          .infer = InferEmbeddingLookup,
          .precision = ByOutput,
          .weights = 1,
          .operations = PickedElements<1>};
}

OpDef EmbeddingLookupSparse() {
  return {.name = "EMBEDDING_LOOKUP_SPARSE",
          .inputs = {5},
          .steering = {2},
          .infer = InferEmbeddingLookupSparse,
          .precision = ByOutput,
          .operations = PickedElements<4>};
}

OpDef HashtableLookup() {
  return {.name = "HASHTABLE_LOOKUP",
          .inputs = {3},
          .outputs = {2},
          .infer = InferHashtableLookup,
          .precision = ByOutput,
          .operations = PickedElements<2>};
}

OpDef LshProjection() {
  return {
      .name = "LSH_PROJECTION",
      .inputs = {2, 3},
      .infer = InferLshProjection,
      .operations =
          [](const NodeView& node) {
            return static_cast<double>(node.input(0).element_count() * node.input(1).element_count());
          },
  };
}

}  // namespace allot::ops
