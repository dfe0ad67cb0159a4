// Operators on what a session keeps between runs: variables, hash tables and text. The engine runs them. A variable or
// a table is named by a handle, which is one int32 in a tensor of type resource or int32.
#pragma once

#include "core/operator.h"

namespace allot::ops {

struct VariableAttrs {
  std::string container;
  std::string name;
};

OpDef VarHandle();
// The output has the shape that the file declares, unless MarkOpenVariables found that it may change.
OpDef ReadVariable();
// Inputs: the handle, the value.
OpDef AssignVariable();

struct HashTableAttrs {
  int32_t id = 0;
  DataType keys = DataType::kInt64;
  DataType values = DataType::kString;
};

// Tables map int64 to strings or strings to int64.
OpDef HashTable();
// Inputs: the handle, keys, values. Only a table's first import counts.
OpDef HashTableImport();
// Inputs: the handle, keys, and the value for those that are missing.
OpDef HashTableFind();
OpDef HashTableSize();

struct SkipGramAttrs {
  int ngram_size = 1;
  int max_skip_size = 0;
  bool include_all_ngrams = false;  // The shorter ones too.
};

// The n-grams of the words of the input's first string.
OpDef SkipGram();

}  // namespace allot::ops
