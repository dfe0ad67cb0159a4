// Lookups and hashing.
#include "core/ops/lookup.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {

std::any LookupAttributes(Builtin code, OptionsReader& read) {
  if (code == Builtin::EMBEDDING_LOOKUP_SPARSE) {
    const Combiner combiner = read.As<EmbeddingLookupSparseOptions>().combiner();
    read.Require(combiner >= Combiner::MIN && combiner <= Combiner::MAX, ErrorCode::kInvalidModel,
                 "its combiner is unknown");
    return ops::SparseLookupAttrs{static_cast<ops::SparseLookupAttrs::Combiner>(combiner)};
  }
  if (code == Builtin::LSH_PROJECTION) {
    const LshKind kind = read.As<LSHProjectionOptions>().kind();
    read.Require(kind == LshKind::SPARSE || kind == LshKind::DENSE, ErrorCode::kInvalidModel,
                 "it is neither sparse nor dense");
    return ops::LshAttrs{kind == LshKind::DENSE};
  }
  return {};
}

}  // namespace allot::tflite
