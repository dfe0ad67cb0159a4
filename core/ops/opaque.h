// An operator that Allot does not know. It keeps its place and declared shapes, so the model can still be explained.
#pragma once

#include <string>

#include "core/graph.h"

namespace allot {

struct OpaqueAttrs {
  std::string type;
  std::string reason;  // What kind of operator it is.
  std::string remedy;
  bool custom = false;
  Bytes options = {};  // Of a custom operator, as the file has them.
};

// Of an operator that the user registered.
struct CustomAttrs {
  Bytes options;
};

const Operator& OpaqueOperator();

inline bool IsOpaque(const Node& node) { return node.op == &OpaqueOperator(); }

}  // namespace allot
