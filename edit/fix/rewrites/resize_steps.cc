#include <algorithm>

#include "core/ops/resize.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kLimits[] = {8, 4, 2};

bool Apply(const Site& site, Editor& editor) {
  const Shape& from = site.node.input().shape;
  const Shape& to = site.node.output().shape;
  const auto nearest = [&](int tensor, int64_t height, int64_t width) {
    return editor.Op("RESIZE_NEAREST_NEIGHBOR", {tensor, editor.Ints({height, width})}, ops::ResizeAttrs());
  };
  // From one pixel, every method only repeats it.
  if (from[1] == 1 && from[2] == 1) {
    editor.Replace(site.out(), nearest(site.in(), to[1], to[2]));
    return site.attempt == 0;
  }
  // By a whole factor, half-pixel centres choose the same pixels.
  const int64_t factor = to[1] / std::max<int64_t>(from[1], 1);
  const bool repeats =
      site.node.type() == "RESIZE_NEAREST_NEIGHBOR" && !site.node.attrs<ops::ResizeAttrs>().align_corners;
  if (!repeats || factor < 2 || to[1] != factor * from[1] || to[2] != factor * from[2]) return false;
  int result = site.in();
  for (int64_t done = 1; done < factor;) {
    int64_t step = std::min(factor / done, kLimits[site.attempt]);
    while (factor / done % step != 0) --step;
    done *= step > 1 ? step : factor / done;
    result = nearest(result, done * from[1], done * from[2]);
  }
  editor.Replace(site.out(), result);
  return true;
}

}  // namespace

Rewrite ResizeSteps() {
  return {"resize_steps",
          "repeats pixels with plain nearest-neighbour steps",
          {"RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"},
          {"resize.factor", "resize.nearest"},
          Apply,
          std::size(kLimits)};
}

}  // namespace allot::edit
