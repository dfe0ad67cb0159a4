#pragma once

#include <cmath>

namespace allot {

// Keys' cubic filter, whose slope is `a` at a distance of 1.
inline double CubicWeight(double distance, double a) {
  const double d = std::fabs(distance);
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

}  // namespace allot
