#include "core/ops/gather.h"
#include "core/ops/reduction.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

bool Apply(const Site& site, Editor& editor) {
  const Shape& shape = site.node.input().shape;
  const Tensor& coordinates = site.node.input(1);
  if (coordinates.type != DataType::kInt32 || coordinates.element_count() == 0) return false;
  const Shape indexed(shape.begin(), shape.begin() + coordinates.shape.back());
  const int terms = editor.Mul(site.in(1), editor.Ints(Strides(indexed)));
  const int indices = editor.Op("SUM", {terms, editor.Ints({coordinates.rank() - 1})}, ops::ReduceAttrs());
  const int rows =
      editor.Reshape(site.in(), {ElementCount(indexed), ElementCount(shape, indexed.size(), shape.size())});
  editor.Replace(site.out(),
                 editor.Reshape(editor.Op("GATHER", {rows, indices}, ops::GatherAttrs()), site.node.output().shape));
  return true;
}

}  // namespace

Rewrite FlatGather() {
  return {
      "flat_gather", "turns coordinates into the indices of a plain GATHER", {"GATHER_ND"}, {"op.unsupported"}, Apply};
}

}  // namespace allot::edit
