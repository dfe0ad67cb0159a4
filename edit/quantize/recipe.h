// From a float32 module and its statistics to the quantized module, as often as a search asks for it.
#pragma once

#include <string>
#include <vector>

#include "edit/quantize/calibration.h"

namespace allot::edit {

struct Quantized {
  Module module;  // Tensors keep their indices and types; the ends may be new ones.
  std::vector<KeptLayer> kept = {};
  std::vector<std::string> warnings = {};
};

struct Recipe {
  const Module& original;  // Its main graph is simplified and fused.
  const Calibration& calibration;
  const QuantizeOptions& options;

  // `spared` has an entry for each node of the main graph. With `probes`, those tensors are the outputs.
  Result<Quantized> Apply(const std::vector<bool>& spared, const std::vector<int>& probes = {}) const;
  // The nodes that lose precision unless they are spared.
  Result<std::vector<int>> Candidates(const std::vector<bool>& spared) const;
};

// Whether the glob fits the node's type or name, or that of an operator of the file that it came from.
bool Matches(const std::string& pattern, const NodeView& node);
std::vector<bool> Matching(std::span<const std::string> patterns, const Graph& graph);

inline bool HasIntegerActivations(QuantizeMode mode) {
  return mode == QuantizeMode::kInt8 || mode == QuantizeMode::kInt16x8;
}
inline DataType ActivationType(QuantizeMode mode) {
  return mode == QuantizeMode::kInt16x8 ? DataType::kInt16 : DataType::kInt8;
}

}  // namespace allot::edit
