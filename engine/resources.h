#pragma once

#include <deque>
#include <map>

#include <set>
#include <string>
#include <unordered_map>

#include "allot/tensor.h"
#include "core/bytes.h"

namespace allot {

// What all graphs of a session share, and keep between runs.
struct Resources {
  struct Variable {
    TensorInfo info;
    Buffer values;
  };
  // It has one of the two maps. Once imported it never changes, so that tensors can point to its strings.
  struct HashTable {
    bool imported = false;
    std::unordered_map<int64_t, std::string> by_number;
    std::map<std::string, int64_t, std::less<>> by_text;
  };

  std::map<std::string, std::map<std::string, int32_t>> variable_handles;  // By container, then name.
  int32_t variable_count = 0;
  std::map<int32_t, Variable> variables;  // Those that have been assigned.
  std::map<int32_t, HashTable> tables;
  std::set<int> called_once;      // Subgraphs.
  std::deque<std::string> texts;  // Those that this run has made, which its string tensors point to.

  void Reset() {
    variables.clear();
    called_once.clear();
  }
};

}  // namespace allot
