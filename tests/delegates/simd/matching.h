#pragma once

#include <algorithm>
#include <cmath>

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {

inline double AllowedDifference(const Values& expected, double codes) {
  double peak = 0;
  for (const double number : expected.numbers) peak = std::max(peak, std::fabs(number));
  return expected.info.type == DataType::kFloat32 ? peak * 1e-5 : codes;
}

// Runs the whole model on simd, on one thread and on three, and holds it against the portable kernels.
inline void ExpectPortableResults(const Model& model, double codes = 1) {
  const std::vector<Values> expected = RunRandomly(model, On({"none"}));
  for (const int threads : {1, 3}) {
    const std::vector<Values> outputs =
        RunRandomly(model, {.delegates = {"simd"}, .tuning = "none", .strict = true, .threads = threads});
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_LE(LargestDifference(outputs[i], expected[i]), AllowedDifference(expected[i], codes))
          << threads << " threads";
    }
  }
}

}  // namespace allot::test
