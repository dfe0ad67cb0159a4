// Makes a float32 model smaller and faster. docs/quantize.md describes it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "allot/model.h"
#include "allot/options.h"
#include "allot/status.h"
#include "allot/tools/audit.h"
#include "allot/tools/inputs.h"

namespace allot {

enum class QuantizeMode {
  kInt8,
  kInt16x8,
  kDynamicRange,  // int8 weights, and float32 between the layers.
  kFp16,          // Weights stored in half precision.
};
inline constexpr std::string_view kQuantizeModeNames[] = {"int8", "int16x8", "dynamic-range", "fp16"};

// How a tensor's range follows from the values that it took.
enum class CalibrationMethod {
  kMinMax,
  kPercentile,
  kKl,  // The range whose codes lose the least information.
};
inline constexpr std::string_view kCalibrationMethodNames[] = {"min-max", "percentile", "kl"};

struct QuantizeOptions {
  QuantizeMode mode = QuantizeMode::kInt8;
  DataType io_type = DataType::kFloat32;  // Or int8 or uint8 for kInt8, and int16 for kInt16x8.
  // A folder, a list of files, or one array of samples. The last two modes need it only to measure the error.
  std::string calibration = {};
  size_t max_samples = SIZE_MAX;
  PictureOptions picture = {};
  CalibrationMethod method = CalibrationMethod::kMinMax;
  double percentile = 99.999;
  std::vector<std::string> keep_float = {};  // Globs for operator types and node names.
  std::optional<double> max_error = {};      // Keeps layers in float32 until no OutputError::error is above this.
  std::function<void(std::string_view activity, double done)> progress = {};  // Called by one thread at a time.
};

// Against the original. Where a model ends in a top-k or a suppression, it is of the tensors that these read.
struct OutputError {
  std::string name;
  double cosine = 1;  // The mean over the samples.
  // Of the worst channel: a sample's largest difference, averaged, as a fraction of the channel's peak.
  double error = 0;
  std::optional<int64_t> channel = {};  // None for a vector, which is judged whole.
};

struct KeptLayer {
  std::string label;
  std::string reason;
};

struct QuantizeReport {
  Model model;
  QuantizeMode mode = QuantizeMode::kInt8;
  size_t bytes = 0;  // Of its file.
  size_t samples = 0;
  std::string preprocessing = {};            // Of the first sample.
  std::vector<std::string> unreadable = {};  // Each sample that was left out, with the cause.
  std::vector<std::string> warnings = {};
  std::vector<KeptLayer> kept = {};
  size_t error_samples = 0;
  std::vector<OutputError> errors = {};
  Plan plan = {};  // Of `model`.
  QuantizationAudit audit = {};
};

// The result has fixed shapes: those of `options`, or else the model's. With an NPU in `options`, QuantizeOptions::
// max_error picks the layers that leave the model fastest on that chip, crossings included.
Result<QuantizeReport> Quantize(const Model& model, const QuantizeOptions& quantize, const Options& options = {});

// The model as Quantize would shape it, with integer ends, but with made-up ranges: for placing, not for running.
// Its nodes still stand for the operators of the user's file.
Result<Model> AssumeQuantized(const Model& model, QuantizeMode mode);

// `path` is where the model was written.
std::string QuantizeText(const QuantizeReport& report, const std::string& path);
std::string QuantizeJson(const QuantizeReport& report, const std::string& path);

}  // namespace allot
