// What this machine's processor can do, as far as it says so itself. Nothing is timed.
#pragma once

#include <string>

#include "allot/status.h"

namespace allot {

struct Processor {
  std::string name;
  double ghz = 2.5;
  // These are relative to a core with AVX2.
  double vector_width = 1;
  double int8_product_rate = 1;  // Dot-product instructions raise it beyond the width.
};

// Within the cap.
const Processor& HostProcessor();

// The widest x86 instructions that kernels may use, from the environment variable ALLOT_MAX_ISA.
enum class IsaCap { kSse4, kAvx2, kNone };
Result<IsaCap> IsaCapOfEnvironment();

}  // namespace allot
