#include "core/ops/gather.h"
#include "core/ops/generation.h"
#include "core/ops/matrix.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// Only the indices then leave the NPU, and not the data.
bool Apply(const Site& site, Editor& editor) {
  const Tensor& data = site.node.input();
  const auto [axis, batch_dims] = ops::GatherAxes(site.node);
  const bool is_int8 = data.type == DataType::kInt8 && !data.quantization.empty();
  if (!is_int8 || site.node.input(1).constant || batch_dims != 0 || ElementCount(data.shape, 0, axis) != 1)
    return false;
  const int64_t rows = data.shape[axis];
  if (rows == 0) return false;

  const Kind unit = {DataType::kInt8, {{1}, {0}}};
  const int selector = editor.OpTo(
      unit, "ONE_HOT", {site.in(1), editor.Ints({rows}, {}), editor.Codes(unit, {}, {1}), editor.Codes(unit, {}, {0})},
      ops::OneHotAttrs());
  const int left = editor.Reshape(selector, {1, site.node.input(1).element_count(), rows});
  const int right = editor.Reshape(site.in(), {1, rows, data.element_count() / rows});
  const int product = editor.OpTo(site.out_kind(), "BATCH_MATMUL", {left, right}, ops::BatchMatMulAttrs());
  editor.Replace(site.out(), editor.Reshape(product, site.node.output().shape));
  return true;
}

}  // namespace

Rewrite OneHotGather() {
  return {"one_hot_gather",
          "takes computed indices with a one-hot matrix product",
          {"GATHER"},
          {"gather.constant", "op.unsupported"},
          Apply};
}

}  // namespace allot::edit
