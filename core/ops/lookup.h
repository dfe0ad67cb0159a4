// Rows of a table, picked by ids or keys. Ids are checked at run time.
#pragma once

#include "core/operator.h"

namespace allot::ops {

// Inputs: ids [N], a table [R, ...]. The output has the table's type, or is its real values.
OpDef EmbeddingLookup();

struct SparseLookupAttrs {
  // What a weighted sum is divided by: nothing, the sum of the weights, the root of the sum of their squares.
  enum class Combiner { kSum, kMean, kRootOfSquares };
  Combiner combiner = Combiner::kSum;
};

// Inputs: ids [N], their sorted coordinates [N, K] in a sparse tensor, its shape [K], weights [N], a table [R, ...].
// The rows for the ids along the sparse tensor's last axis are combined into one.
OpDef EmbeddingLookupSparse();

// Inputs: queries [N], sorted keys [R], a table [R, ...]. Outputs: the rows, with zeros for a miss, and which are hits.
OpDef HashtableLookup();

struct LshAttrs {
  bool dense = false;  // A value for each bit, not one for each hash function.
};

// Locality-sensitive hashing. Inputs: a seed for each hash function and bit, items [N, ...], optional weights [N].
OpDef LshProjection();

}  // namespace allot::ops
