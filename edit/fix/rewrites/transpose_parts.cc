#include <algorithm>

#include "core/ops/rearranging.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kParts[] = {2, 3, 4, 6, 8, 12, 16, 24, 32, 64};

// Along the longest axis, or in every other attempt, the longest but for the channels.
bool Apply(const Site& site, Editor& editor) {
  const Shape& shape = site.node.input().shape;
  if (shape.size() < 2) return false;
  const auto axis = static_cast<int>(std::max_element(shape.begin(), shape.end() - site.attempt % 2) - shape.begin());
  const int64_t count = kParts[site.attempt / 2];
  if (shape[axis] < count) return false;

  const std::vector<int> order = ops::Permutation(site.node);
  std::vector<int> parts;
  for (int64_t part = 0; part < count; ++part) {
    const int64_t begin = shape[axis] * part / count;
    const int slice = editor.Slice(site.in(), axis, begin, shape[axis] * (part + 1) / count - begin);
    parts.push_back(editor.Transpose(slice, {order.begin(), order.end()}));
  }
  editor.Replace(site.out(), editor.Concat(parts, static_cast<int>(std::ranges::find(order, axis) - order.begin())));
  return true;
}

}  // namespace

Rewrite TransposeParts() {
  return {"transpose_parts",
          "transposes in parts, and concatenates them",
          {"TRANSPOSE"},
          {"transpose.size", "transpose.dimension"},
          Apply,
          2 * std::size(kParts)};
}

}  // namespace allot::edit
