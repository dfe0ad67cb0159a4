#pragma once

#include <string>
#include <vector>

#include "allot/log.h"
#include "allot/tensor.h"

namespace allot {

// How to place and run a model. The command line has an option of the same name for each.
struct Options {
  // Candidates, most preferred first: "npu", "opencl" (or "gpu"), "xnnpack" (or "cpu"), or only "none". The portable
  // kernels always come last. Empty means "gpu", "cpu", where only a real GPU counts, or with `npu` set, "npu", "cpu".
  std::vector<std::string> delegates = {};
  // The simulated chip: the name of a built-in profile, or the path of a TOML file. Empty means "rk3588" if
  // `delegates` names the NPU.
  std::string npu = {};
  // Lets float32 operators run in half precision on a delegate that has nothing wider.
  bool allow_fp16 = false;
  // Makes it an error for an operator to leave the first delegate, unless its type or name matches one of the globs.
  bool strict = false;
  std::vector<std::string> allow_fallback = {};
  // How many threads work, the caller's included. 0 chooses by the machine and the model's size.
  int threads = 0;
  // Folds constants, removes and merges what does nothing, and lets delegates fuse. Turn it off to see every operator
  // of the file run as it stands.
  bool optimize = true;
  // The key of the signature to run. Empty means the main graph, with its tensors' own names and order.
  std::string signature = {};
  // One shape for each input. Empty means those of the model.
  std::vector<Shape> input_shapes = {};
  Log log = {};
};

}  // namespace allot
