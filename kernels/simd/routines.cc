// Highway includes this file once more for each instruction set, and with it the -inl.h files, which have no guards.
#include "kernels/simd/routines.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernels/simd/copying.h"

// Only those that have been run. The baseline has no routines, and is there because Highway wants one.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_SCALAR | HWY_EMU128))
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#define HWY_IS_DEBUG_BUILD 0  // Its assertions need its library.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/routines.cc"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
HWY_BEFORE_NAMESPACE();
namespace allot::kernels::simd::HWY_NAMESPACE {
namespace {

// clang-format off
#include "kernels/simd/vectors-inl.h"
#include "kernels/simd/patches-inl.h"
#include "kernels/simd/products-inl.h"
#include "kernels/simd/depthwise-inl.h"
#include "kernels/simd/winograd-inl.h"
#include "kernels/simd/exponential-inl.h"
#include "kernels/simd/sums-inl.h"
#include "kernels/simd/stages-inl.h"
#include "kernels/simd/rows-inl.h"
#include "kernels/simd/transposing-inl.h"
// clang-format on

constexpr Routines kRoutines = {
    .instruction_set = HWY_TARGET == HWY_AVX3   ? "avx512"
                       : HWY_TARGET == HWY_AVX2 ? "avx2"
                                                : "sse4",
    .lanes = kLanes,
    .stores_parts = kHasMasks,
    .gather = Gather,
    .widen = Widen,
    .multiply = Multiply,
    .multiply_row = MultiplyRow,
    .to_reals = ToReals,
    .convolve_depthwise = ConvolveDepthwise,
    .transform_squares = TransformSquares,
    .multiply_squares = MultiplySquares,
    .apply_stage = ApplyStage,
    .blend_columns = BlendColumns,
    .blend_rows = BlendRows,
    .find_largest = FindLargest,
    .sum_columns = SumColumns,
    .sum_rows = SumRows,
    .transpose = Transpose,
    .step_lstm = StepLstm,
};

}  // namespace
}  // namespace allot::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace allot::kernels::simd {

// Highway's library is not asked, since merely loading it spends milliseconds on measuring a timer.
std::span<const Routines* const> AvailableRoutines() {
  static const auto available = [] {
    std::vector<const Routines*> routines;
#if HWY_TARGETS & HWY_AVX3
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
      routines.push_back(&N_AVX3::kRoutines);
#endif
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
      routines.push_back(&N_AVX2::kRoutines);
#endif
#if HWY_TARGETS & HWY_SSE4
    if (__builtin_cpu_supports("sse4.2")) routines.push_back(&N_SSE4::kRoutines);
#endif
    return routines;
  }();
  return available;
}

}  // namespace allot::kernels::simd
#endif
