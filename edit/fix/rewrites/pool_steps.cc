#include <algorithm>

#include "core/ops/pooling.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kLimits[] = {256, 128, 64, 32, 16, 8, 7, 4, 3, 2};

// The largest step within the limit that divides the window, or else the smallest that does.
int64_t NextStep(int64_t window, int64_t limit) {
  const std::vector<int64_t> divisors = Divisors(window);
  if (window <= limit || divisors.empty()) return window;
  return *std::prev(std::max(std::ranges::upper_bound(divisors, limit), divisors.begin() + 1));
}

bool Apply(const Site& site, Editor& editor) {
  const ops::Window2d window = ops::PoolWindow(site.node);
  for (const ops::WindowAxis& axis : {window.y, window.x}) {
    const bool tiles = axis.stride == axis.filter || (axis.output == 1 && axis.input < 2 * axis.filter);
    if (!tiles || axis.pad_before > 0 || axis.pad_after > 0) return false;
  }
  int pooled = site.in();
  int steps = 0;
  for (ops::Size2d left = {window.y.filter, window.x.filter}; left.height * left.width > 1; ++steps) {
    const ops::Size2d step = {NextStep(left.height, kLimits[site.attempt]),
                              NextStep(left.width, kLimits[site.attempt])};
    left = {left.height / step.height, left.width / step.width};
    ops::PoolAttrs attrs = {ops::Padding::kValid, step, step};
    if (left.height * left.width == 1) attrs.activation = site.node.attrs<ops::PoolAttrs>().activation;
    pooled = editor.Op(std::string(site.node.type()), {pooled}, attrs);
  }
  editor.Replace(site.out(), editor.Convert(pooled, site.out_kind()));
  return steps > 1;
}

}  // namespace

Rewrite PoolSteps() {
  return {"pool_steps",
          "pools in several smaller steps",
          {"AVERAGE_POOL_2D", "MAX_POOL_2D"},
          {"pool.height", "pool.area", "pool.kernel", "pool.stride"},
          Apply,
          std::size(kLimits)};
}

}  // namespace allot::edit
