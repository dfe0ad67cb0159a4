#include "core/ops/reduction.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  const std::vector<int> axes = ops::ReducedAxes(site.node);
  if (axes.empty() || axes.back() - axes.front() + 1 != std::ssize(axes)) return false;
  const Shape& shape = site.node.input().shape;
  const int64_t outer = ElementCount(shape, 0, axes.front());
  const int64_t reduced = ElementCount(shape, axes.front(), axes.back() + 1);
  const int64_t inner = ElementCount(shape, axes.back() + 1, shape.size());

  // The first attempt only lays the reduced axes along the width. The second folds them into a near square.
  const std::vector<int64_t> divisors = Divisors(reduced);
  if (site.attempt == 1 && divisors.empty()) return false;
  const int64_t first = site.attempt == 0 ? reduced : divisors[divisors.size() / 2];
  const auto mean = [&](int tensor, int64_t rows, int64_t count, const Kind& kind) {
    return editor.OpTo(kind, "MEAN", {editor.Reshape(tensor, {1, rows, count, inner}), editor.Ints({2})},
                       ops::ReduceAttrs{true});
  };
  const int partial =
      first == reduced ? site.in() : mean(site.in(), outer * reduced / first, first, editor.kind(site.in()));
  const int whole = mean(partial, outer, first == reduced ? reduced : reduced / first, site.out_kind());
  editor.Replace(site.out(), editor.Reshape(whole, site.node.output().shape));
  return true;
}

}  // namespace

Rewrite MeanSteps() {
  return {"mean_steps", "averages along the width, in two steps if that is long",
          {"MEAN"},     {"mean.size", "mean.channels", "mean.batch"},
          Apply,        2};
}

}  // namespace allot::edit
