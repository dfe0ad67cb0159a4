#pragma once

#include "allot/options.h"

namespace allot::test {

struct Tolerance {
  double codes = 1;
  double of_float_peak = 1e-5;
};

// Runs every operator case that the first of `options.delegates` takes, and compares it with the portable kernels.
// It also fails if the delegate claims an operator in a common precision and no case shows it at work.
void ExpectConformance(const Options& options, Tolerance tolerance = {});

}  // namespace allot::test
