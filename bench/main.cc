// Usage: allot_benchmarks [--benchmark_filter=REGEX ...] [MODEL.tflite ...], from the repository's root.
#include "bench/benchmarks.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  allot::bench::RegisterKernels();
  allot::bench::RegisterPlacement();
  allot::bench::RegisterSuppression();
  if (argc == 1) allot::bench::RegisterModel("examples/shapes_detector/model.tflite");
  for (int i = 1; i < argc; ++i) allot::bench::RegisterModel(argv[i]);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
