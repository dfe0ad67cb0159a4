// Runs the float model on the user's data, to learn what values its tensors take.
#pragma once

#include <optional>
#include <vector>

#include "allot/session.h"
#include "allot/tools/quantize.h"
#include "analysis/inputs/samples.h"
#include "core/graph.h"
#include "core/quantization.h"

namespace allot::edit {

struct TensorStatistics {
  Range<float> whole = {0, 0};     // All its values, and 0.
  Range<float> clipped = {0, 0};   // What the method keeps of that.
  std::vector<double> means = {};  // Along the last axis, if a layer reads it.
};

struct Calibration {
  std::vector<std::optional<TensorStatistics>> tensors;  // By index, for those that are computed in float32.
  std::vector<Sample> samples = {};                      // Those that could be read.
};

// Fills in what `report` says about the data.
Result<Calibration> Calibrate(const Model& model, const QuantizeOptions& options, int threads, QuantizeReport& report);

// A session on one CPU thread, whose outputs are these tensors of the main graph.
Result<Session> Watch(Module module, const std::vector<int>& tensors);
// From the initial state. The inputs are quantized if the session's are.
Status RunOn(Session& session, std::span<const LoadedInput> inputs);

}  // namespace allot::edit
