// The operators that call subgraphs or use a session's resources.
#include "core/ops/resources.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {
namespace {

std::vector<int> CalledSubgraphs(Builtin code, OptionsReader& read) {
  switch (code) {
    case Builtin::IF:
      return {read.As<IfOptions>().then_subgraph(), read.As<IfOptions>().else_subgraph()};
    case Builtin::WHILE:
      return {read.As<WhileOptions>().condition_subgraph(), read.As<WhileOptions>().body_subgraph()};
    case Builtin::CALL_ONCE:
      return {read.As<CallOnceOptions>().subgraph()};
    case Builtin::STABLEHLO_COMPOSITE:
      return {read.As<StableHLOCompositeOptions>().decomposition_subgraph()};
    case Builtin::STABLEHLO_CASE: {
      std::vector<int> branches = ToVector<int>(read.As<StablehloCaseOptions>().branch_subgraphs());
      read.Require(!branches.empty(), ErrorCode::kInvalidModel, "it has no branches");
      return branches;
    }
    default:
      return {};
  }
}

}  // namespace

std::any SessionAttributes(Builtin code, OptionsReader& read) {
  switch (code) {
    case Builtin::VAR_HANDLE: {
      const auto& o = read.As<VarHandleOptions>();
      return ops::VariableAttrs{ToText(o.container()), ToText(o.shared_name())};
    }
    case Builtin::HASHTABLE: {
      const auto& o = read.As<HashtableOptions>();
      const auto type = [](TensorType stored) {
        return stored == TensorType::STRING ? DataType::kString : DataType::kInt64;
      };
      return ops::HashTableAttrs{o.table_id(), type(o.key_type()), type(o.value_type())};
    }
    case Builtin::SKIP_GRAM: {
      const auto& o = read.As<SkipGramOptions>();
      return ops::SkipGramAttrs{o.ngram_size(), o.max_skip_size(), o.include_all_ngrams()};
    }
    default:
      read.node().subgraphs = CalledSubgraphs(code, read);
      return {};
  }
}

}  // namespace allot::tflite
