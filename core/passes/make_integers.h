// From float32 operators to integer ones, with LiteRT's constraints on their scales. The quantizer uses it, and so does
// the import of an ONNX model that spells its integer operators as float ones between conversions.
#pragma once

#include <functional>

#include "core/operator.h"

namespace allot {

struct Coding {
  DataType type;  // A code type.
  Quantization quantization;

  bool operator==(const Coding&) const = default;
};

// How an operator's integer form treats scales.
enum class IntegerForm {
  kNone,
  kLayer,     // With weights, which get a scale for each output channel.
  kRescales,  // Each operand and the result have their own.
  kFixed,     // The result's is prescribed.
  kCarries,   // The results have that of the data.
  kJoins,     // The operands have that of the result.
  kSearches,  // It reads codes, and yields positions.
};
// For float32 nodes of static shapes, and activations of `type`.
IntegerForm IntegerFormOf(const NodeView& node, DataType type);

// Symmetric int8, with a scale for each index along `axis`, or without one for the tensor. No scale is below its entry
// of `least_scales`, if it has one.
Result<Tensor> QuantizeWeights(const Tensor& weights, std::optional<int> axis,
                               std::span<const float> least_scales = {});
// Of a layer's weights.
int OutputChannelAxis(const NodeView& layer);

struct IntegerRules {
  // By tensor. A node stays float32 if it needs a coding that is missing.
  std::vector<std::optional<Coding>> codings;
  std::function<bool(const NodeView&)> spares = {};
  // Quantizes nothing that is not yet: a node needs a DEQUANTIZE before each computed operand and before its weights.
  bool only_between_codes = false;
};

// The graph's shapes must be inferred. Its tensors keep their indices and stay float32, with conversions wherever a
// float32 node or the graph's user needs one; their integer twins take over their names.
Status MakeIntegers(Graph& graph, const Registry& registry, const IntegerRules& rules);

}  // namespace allot
