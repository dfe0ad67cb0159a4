#pragma once

#include "core/graph.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// Where an operator stands in a verified file. Indices in it have not been checked.
struct OperatorSite {
  const Model& model;
  const Subgraph& subgraph;
  const Operator& stored;
  Bytes custom_options;
};

// Sets the node's operator and attributes. One that `registry` lacks makes it opaque, with advice for the user.
Status ResolveOperator(const OperatorCode& code, const OperatorSite& site, const Registry& registry, Node& node);

// Such as "CONV_2D", or a custom operator's own name.
std::string OperatorName(const OperatorCode& code);

}  // namespace allot::tflite
