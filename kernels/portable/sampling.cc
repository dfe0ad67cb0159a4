#include "core/ops/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/cubic.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

using Mode = ops::GridSampleAttrs::Mode;
using Outside = ops::GridSampleAttrs::Outside;

// The pixels along one axis that a position draws on.
struct Taps {
  int count = 0;
  std::array<int64_t, 4> pixels{};
  std::array<float, 4> weights{};

  void Add(double pixel, double weight) {
    pixels[count] = static_cast<int64_t>(pixel);
    weights[count++] = static_cast<float>(weight);
  }
};

// Sets each of `to` to fold(itself, weight * value), for each pair of taps in an image of this NHWC shape.
template <typename Fold>
void Sample(const float* image, const Shape& shape, const Taps& y, const Taps& x, float* to, Fold fold) {
  for (int i = 0; i < y.count; ++i) {
    for (int j = 0; j < x.count; ++j) {
      const float* pixel = image + (y.pixels[i] * shape[2] + x.pixels[j]) * shape[3];
      const float weight = y.weights[i] * x.weights[j];
      for (int64_t channel = 0; channel < shape[3]; ++channel) to[channel] = fold(to[channel], weight * pixel[channel]);
    }
  }
}

Taps GridTaps(const ops::GridSampleAttrs& attrs, float place, int64_t pixels) {
  const auto last = static_cast<double>(pixels - 1);
  const double low = attrs.align_corners ? 0 : -0.5;
  const double span = last - 2 * low;
  const auto inside = [&](double at) {
    if (attrs.outside == Outside::kReflection && span > 0)
      at = low + span - std::fabs(std::fmod(std::fabs(at - low), 2 * span) - span);
    return attrs.outside == Outside::kZeros ? at : std::clamp(at, 0.0, last);
  };
  Taps taps;
  if (!std::isfinite(place)) return taps;
  const auto add = [&](double pixel, double weight) {
    if (pixel >= 0 && pixel <= last) taps.Add(pixel, weight);
  };
  const double at = static_cast<float>(low + (place + 1.0) / 2 * span);
  if (attrs.mode == Mode::kNearest) {
    add(std::nearbyint(inside(at)), 1);
  } else if (attrs.mode == Mode::kLinear) {
    for (const double pixel : {std::floor(inside(at)), std::floor(inside(at)) + 1})
      add(pixel, 1 - std::fabs(inside(at) - pixel));
  } else {
    for (int i = -1; i <= 2; ++i) add(inside(std::floor(at) + i), CubicWeight(std::floor(at) + i - at, -0.75));
  }
  return taps;
}

Result<Kernel> PrepareGridSample(const NodeView& node) {
  return MakeKernel([attrs = node.attrs<ops::GridSampleAttrs>(), shape = node.input().shape,
                     points = ElementCount(node.output().shape, 1, 3)](const Buffers& buffers) {
    buffers.parallel_for(shape[0] * points, 8 * shape[3], [&](int64_t begin, int64_t end) {
      for (int64_t point = begin; point < end; ++point) {
        const float* place = buffers.in<float>(1) + 2 * point;
        float* to = buffers.out<float>() + point * shape[3];
        std::fill_n(to, shape[3], 0.0F);
        Sample(buffers.in<float>() + point / points * ElementCount(shape, 1, 4), shape,
               GridTaps(attrs, place[1], shape[1]), GridTaps(attrs, place[0], shape[2]), to, std::plus());
      }
    });
  });
}

// One side of a box, cut into cells.
class RoiSide {
 public:
  RoiSide(const ops::RoiAlignAttrs& attrs, float from, float to, int64_t cells, int64_t pixels)
      : start_(from * attrs.scale - (attrs.half_pixel ? 0.5F : 0)), pixels_(static_cast<float>(pixels)) {
    const float length = (to - from) * attrs.scale;
    cell_ = (attrs.half_pixel ? length : std::max(length, 1.0F)) / static_cast<float>(cells);
    // A box may be any size at all, and samples far outside the image add nothing.
    const float covered = cell_ > 0 ? std::min(std::ceil(cell_), 4 * pixels_ + 64) : 0;
    samples_ = attrs.samples > 0 ? attrs.samples : static_cast<int64_t>(covered);
  }

  int64_t samples() const { return samples_; }

  Taps TapsAt(int64_t cell, int64_t sample) const {
    float at = start_ +
               cell_ * (static_cast<float>(cell) + (static_cast<float>(sample) + 0.5F) / static_cast<float>(samples_));
    Taps taps;
    if (!(at >= -1 && at <= pixels_)) {
      taps.Add(0, 0);
      return taps;
    }
    at = std::clamp(at, 0.0F, pixels_ - 1);
    taps.Add(std::floor(at), 1 - (at - std::floor(at)));
    taps.Add(std::min(std::floor(at) + 1, pixels_ - 1), at - std::floor(at));
    return taps;
  }

 private:
  float start_;
  float pixels_;
  float cell_;
  int64_t samples_;
};

void PoolBox(const ops::RoiAlignAttrs& attrs, const float* image, const Shape& shape, const float* box, float* to) {
  const RoiSide y(attrs, box[1], box[3], attrs.height, shape[1]);
  const RoiSide x(attrs, box[0], box[2], attrs.width, shape[2]);
  const int64_t samples = y.samples() * x.samples();
  const auto fold = [&](float so_far, float term) {
    return attrs.takes_maximum ? std::max(so_far, term) : so_far + term / static_cast<float>(samples);
  };
  for (int64_t cell = 0; cell < attrs.height * attrs.width; ++cell, to += shape[3]) {
    std::fill_n(to, shape[3], attrs.takes_maximum && samples > 0 ? std::numeric_limits<float>::lowest() : 0);
    for (int64_t sample = 0; sample < samples; ++sample) {
      Sample(image, shape, y.TapsAt(cell / attrs.width, sample / x.samples()),
             x.TapsAt(cell % attrs.width, sample % x.samples()), to, fold);
    }
  }
}

Result<Kernel> PrepareRoiAlign(const NodeView& node) {
  return MakeKernel([attrs = node.attrs<ops::RoiAlignAttrs>(), shape = node.input().shape, pooled = node.output().shape,
                     read = IndexReader(node.input(2))](const Buffers& buffers) -> Status {
    for (int64_t box = 0; box < pooled[0]; ++box) {
      const int64_t image = read(buffers.inputs[2], box);
      ALLOT_TRY(CheckIndex(image, shape[0]));
      PoolBox(attrs, buffers.in<float>() + image * ElementCount(shape, 1, 4), shape, buffers.in<float>(1) + 4 * box,
              buffers.out<float>() + box * ElementCount(pooled, 1, 4));
    }
    return {};
  });
}

}  // namespace

ALLOT_OPERATOR("GRID_SAMPLE", {ops::GridSample(), kFloat, PrepareGridSample});
ALLOT_OPERATOR("ROI_ALIGN", {ops::RoiAlign(), kFloat, PrepareRoiAlign});

}  // namespace allot::kernels
