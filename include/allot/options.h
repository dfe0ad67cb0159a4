#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "allot/log.h"
#include "allot/saved_plan.h"
#include "allot/tensor.h"
#include "allot/threads.h"

namespace allot {

enum class Policy {
  kPriority,  // Each operator goes to the first candidate that takes it.
  kCost,      // The lowest predicted time, crossings included.
};

// Forces the operators whose type or name matches a glob onto one of the candidates.
struct Pin {
  std::string pattern;
  std::string delegate;
};

// How to place and run a model. The command line has an option of the same name for each.
struct Options {
  // Candidates, most preferred first: "npu", "opencl" (or "gpu"), "simd", "xnnpack", "cpu" for the faster of those
  // two, or only "none". The portable kernels always come last. Empty means "gpu", "cpu", where only a real GPU counts,
  // or with `npu` set, "npu", "cpu".
  std::vector<std::string> delegates = {};
  // The simulated chip: the name of a built-in profile, or the path of a TOML file. Empty means "rk3588" if
  // `delegates` names the NPU.
  std::string npu = {};
  int npu_cores = 1;
  // The OpenCL device: its index in ListDevices(), or a part of its name. Empty means the first GPU.
  std::string gpu_device = {};
  // Times tile and work-group sizes for the GPU's kernels, and keeps the best in `cache_dir` for later sessions.
  bool gpu_tune = false;
  // None means kPriority if `delegates` or `npu` is given, and otherwise kCost.
  std::optional<Policy> policy = {};
  std::vector<Pin> pins = {};  // The last that matches counts.
  // The most segments that the NPU and the GPU may have together in one graph.
  std::optional<int> max_segments = {};
  // Takes the place of the policy, and of the options that it has itself.
  std::optional<SavedPlan> plan = {};
  // The file of measured costs, or "none". Empty means the one in `cache_dir`, if it is there.
  std::string tuning = {};
  // Empty means the folder allot in the user's cache folder.
  std::string cache_dir = {};
  // Keeps the simd delegate's packed weights in `cache_dir`, from where later sessions and other processes map them.
  bool cache_weights = false;
  // Lets float32 operators run in half precision: on the NPU, and in the GPU's memory.
  bool allow_fp16 = false;
  // Makes it an error for an operator to leave the first delegate, unless its type or name matches one of the globs.
  bool strict = false;
  std::vector<std::string> allow_fallback = {};
  // How many threads work, the caller's included. 0 chooses by the machine and the model's size.
  int threads = 0;
  // Folds constants, removes and merges what does nothing, and lets delegates fuse. Turn it off to see every operator
  // of the file run as it stands.
  bool optimize = true;
  // Runs each node in a step of its own, so that a Profile can tell their times. It makes the whole run slower.
  bool separate_nodes = false;
  // The key of the signature to run. Empty means the main graph, with its tensors' own names and order.
  std::string signature = {};
  // One shape for each input. Empty means those of the model.
  std::vector<Shape> input_shapes = {};
  Log log = {};
  // Takes the place of `threads`, and of the session's own workers.
  std::optional<SharedThreads> shared_threads = {};
};

// Sets the member of that name from text, for other languages and for settings files: "true" or "false", a whole
// number, "priority" or "cost", a list with commas for "delegates", and a path for "plan". "pin" takes
// PATTERN=DELEGATE; it and "allow_fallback" add one entry a call. `separate_nodes` and the last three members have no
// text form.
Status SetOption(Options& options, std::string_view name, std::string_view value);

}  // namespace allot
