// Passes over a graph that has just been imported.
#pragma once

#include "core/operator.h"

namespace allot::onnx {

// GELU in either form becomes that operator. A spelled-out layer or RMS normalization gets the name and the arithmetic
// of ONNX's own. SiLU needs nothing: a LOGISTIC and a MUL is Allot's form of it, which delegates fuse.
void RecognizePatterns(Graph& graph, const Registry& registry);

// Makes integer operators of those that lie between DEQUANTIZE and QUANTIZE.
Status RecoverIntegers(Graph& graph, const Registry& registry);

}  // namespace allot::onnx
