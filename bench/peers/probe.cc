// What peers.py needs to know that the command line cannot tell. Each use prints one JSON object.
//   allot_probe peak                        The multiply-adds that one core does in a microsecond, without VNNI.
//   allot_probe start MODEL THREADS NPY...  From opening the file to the first result, in this new process.
#include <fmt/core.h>

#include <chrono>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "allot/tools/bench.h"
#include "allot/tools/load.h"
#include "analysis/bench/peak_memory.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/processor.h"
#include "core/text.h"
#include "formats/file.h"

namespace allot {
namespace {

double NowUs() {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

#ifdef __x86_64__
// Twelve independent sums in registers, and nothing else. An exact 8-bit product takes a paired multiply and an add.
// It is a macro since a function's instruction set cannot be a template's argument.
#define ALLOT_DEFINE_PEAK(Name, instructions, bits)                                                        \
  template <bool Integers>                                                                                 \
  __attribute__((target(instructions))) double Name() {                                                    \
    constexpr int kSums = 12;                                                                              \
    constexpr int kTurns = 2'000'000;                                                                      \
    __m##bits sums[kSums] = {};                                                                            \
    __m##bits factor = {};                                                                                 \
    const double start = NowUs();                                                                          \
    for (int turn = 0; turn < kTurns; ++turn) {                                                            \
      _Pragma("GCC unroll 12") for (auto& sum : sums) {                                                    \
        asm volatile("" : "+v"(factor), "+v"(sum));                                                        \
        const auto codes = _mm##bits##_castps_si##bits(factor);                                            \
        const auto total =                                                                                 \
            _mm##bits##_add_epi32(_mm##bits##_castps_si##bits(sum), _mm##bits##_madd_epi16(codes, codes)); \
        sum = Integers ? _mm##bits##_castsi##bits##_ps(total) : _mm##bits##_fmadd_ps(factor, factor, sum); \
      }                                                                                                    \
    }                                                                                                      \
    return double{kTurns} * kSums * (bits) / (Integers ? 16 : 32) / (NowUs() - start);                     \
  }

ALLOT_DEFINE_PEAK(PeakOfAvx2, "avx2,fma", 256)
ALLOT_DEFINE_PEAK(PeakOfAvx512, "avx512bw", 512)
#endif

void PrintPeaks() {
#ifdef __x86_64__
  constexpr std::string_view kPeaks = "{{\"float\": {}, \"integer\": {}}}\n";
  if (HostProcessor().vector_width > 1) return fmt::print(kPeaks, PeakOfAvx512<false>(), PeakOfAvx512<true>());
  if (HostProcessor().vector_width == 1) return fmt::print(kPeaks, PeakOfAvx2<false>(), PeakOfAvx2<true>());
#endif
  fmt::print("{{}}\n");
}

Status PrintStart(const std::string& path, int threads, std::span<const std::string> files) {
  // The peers get their inputs from memory too.
  std::vector<LoadedInput> inputs;
  for (const std::string& file : files) {
    ALLOT_ASSIGN(const Bytes bytes, MapFile(file));
    ALLOT_ASSIGN(inputs.emplace_back().array, DecodeNpy(bytes.span()));
  }
  double start_us = 0;
  std::array<double, 2> multiply_adds = {};
  const auto start_and_run = [&]() -> Status {
    const double start = NowUs();
    ALLOT_ASSIGN(const Model model, LoadModel(path));
    ALLOT_ASSIGN(
        Session session,
        CreateSession(model, {.delegates = {"cpu"}, .policy = Policy::kCost, .tuning = "none", .threads = threads},
                      inputs));
    ALLOT_TRY(session.Run());
    start_us = NowUs() - start;
    for (const PlannedNode& node : session.plan().nodes) {
      const bool is_real = node.precision == Precision::kFloat32 || node.precision == Precision::kDynamicRange;
      if (node.type.find("CONV") != std::string::npos || node.type == "FULLY_CONNECTED" || node.type == "BATCH_MATMUL")
        multiply_adds[is_real ? 0 : 1] += node.operations;
    }
    return {};
  };
  ALLOT_ASSIGN(const std::optional<size_t> bytes, bench::PeakMemoryOf(start_and_run));
  ALLOT_REQUIRE(bytes, kUnsupported, "this system does not tell a process's peak memory");
  fmt::print("{{\"us\": {}, \"bytes\": {}, \"float\": {}, \"integer\": {}}}\n", start_us, *bytes, multiply_adds[0],
             multiply_adds[1]);
  return {};
}

Status Probe(const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"peak"}) {
    PrintPeaks();
    return {};
  }
  ALLOT_REQUIRE(words.size() >= 3 && words[0] == "start", kInvalidArgument,
                "usage: allot_probe peak | start MODEL THREADS NPY...");
  return PrintStart(words[1], std::stoi(words[2]), std::span(words).subspan(3));
}

}  // namespace
}  // namespace allot

int main(int argc, char** argv) {
  const allot::Status status = allot::Guarded([&] { return allot::Probe({argv + 1, argv + argc}); });
  if (!status.ok()) std::fprintf(stderr, "%s\n", allot::Printable(status.error().message).c_str());
  return status.ok() ? 0 : 1;
}
