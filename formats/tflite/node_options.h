// From a node's attributes back to the options that a file stores: the reverse of options_reader.h. A node that is
// only to be written may have OperatorOptions for its attributes.
#pragma once

#include "allot/tools/operator_options.h"
#include "core/graph.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

Result<OperatorOptions> BuiltinOptionsOf(Builtin code, const NodeView& node);
Result<std::vector<uint8_t>> CustomOptionsOf(const NodeView& node);

}  // namespace allot::tflite
