#include "core/processor.h"

#include <cstdlib>
#include <fstream>

#include "core/error.h"
#include "core/text.h"

namespace allot {
namespace {

void ReadNameAndClock(Processor& processor) {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line) && !line.empty();) {  // The first core's are enough.
    const size_t value = line.find(": ");
    if (value == std::string::npos) continue;
    if (line.starts_with("model name")) processor.name = line.substr(value + 2);
    const long mhz = line.starts_with("cpu MHz") ? std::strtol(&line[value + 2], nullptr, 10) : 0;
    if (mhz > 0) processor.ghz = static_cast<double>(mhz) / 1e3;
  }
  // Where the clock follows the load, the figure above is only that of the moment.
  double khz = 0;
  if (std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> khz && khz > 0)
    processor.ghz = khz / 1e6;
}

// The rates follow from the instructions' widths. Only that of AVX2 was measured.
void ReadInstructionSets(Processor& processor) {
#if defined(__x86_64__)
  const Result<IsaCap> asked = IsaCapOfEnvironment();
  const IsaCap cap = asked.ok() ? *asked : IsaCap::kNone;
  if (cap > IsaCap::kAvx2 && __builtin_cpu_supports("avx512bw")) {
    processor.vector_width = 2;
    processor.int8_product_rate = __builtin_cpu_supports("avx512vnni") ? 6 : 2;
  } else if (cap < IsaCap::kAvx2 || !__builtin_cpu_supports("avx2")) {
    processor.vector_width = processor.int8_product_rate = 0.4;
  }
#else
  processor.vector_width = 0.5;
  processor.int8_product_rate = 1.5;
#endif
}

}  // namespace

Result<IsaCap> IsaCapOfEnvironment() {
  const char* value = std::getenv("ALLOT_MAX_ISA");
  const std::string name = ToLower(value ? value : "");
  if (name.empty()) return IsaCap::kNone;
  ALLOT_REQUIRE(name == "avx2" || name == "sse4", kInvalidArgument, "ALLOT_MAX_ISA is '{}', but must be avx2 or sse4",
                name);
  return name == "avx2" ? IsaCap::kAvx2 : IsaCap::kSse4;
}

const Processor& HostProcessor() {
  static const Processor host = [] {
    Processor processor = {"an unknown processor"};
    ReadNameAndClock(processor);
    ReadInstructionSets(processor);
    return processor;
  }();
  return host;
}

}  // namespace allot
