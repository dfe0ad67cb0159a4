#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "allot/allot.h"

namespace allot::bench {

// Single operators on each delegate, and the margin of simd over XNNPACK.
void RegisterKernels();
// The cost policy's speed, and its distance from the optimum.
void RegisterPlacement();
// TFLite_Detection_NMS on the boxes of a YOLOv5.
void RegisterSuppression();
// Loading, preparing and running one model file.
void RegisterModel(const std::string& path);

// Times Session::Run with seeded random inputs.
void TimeRuns(benchmark::State& state, const Model& model, const Options& options);

}  // namespace allot::bench
