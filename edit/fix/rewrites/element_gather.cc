#include <numeric>

#include "core/ops/elements.h"
#include "core/ops/generation.h"
#include "core/ops/matrix.h"
#include "core/ops/reduction.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// The indices from which these were repeated along `axis`, if they were.
std::optional<int> BeforeRepeating(const Site& site, int axis, Editor& editor) {
  const Node* writer = site.WriterOf(site.in(1));
  Shape order(site.node.input(1).rank());
  std::iota(order.begin(), order.end(), 0);
  if (writer && writer->op->def.name == "TRANSPOSE") {
    order = site.graph().tensors[writer->inputs[1]].Integers();
    writer = site.WriterOf(writer->inputs[0]);
  }
  if (!writer || (writer->op->def.name != "BROADCAST_TO" && writer->op->def.name != "TILE")) return {};
  const Shape source = editor.shape(writer->inputs[0]);
  Shape wanted = editor.shape(writer->outputs[0]);
  wanted[order[axis]] = 1;
  return source == wanted ? std::optional(editor.Transpose(writer->inputs[0], order)) : std::nullopt;
}

// Only the indices then leave the NPU, and not the data. Where they are the same for all channels, as when PyTorch
// expands them, it is a matrix product; otherwise each result is a sum of products along the axis.
bool Apply(const Site& site, Editor& editor) {
  constexpr int64_t kMostSelectors = 16 << 20;
  const Tensor& data = site.node.input();
  const Shape& picked = site.node.output().shape;
  const int axis = site.node.attrs<ops::ElementsAttrs>().axis;
  const int64_t rows = data.shape[axis];
  Shape others = data.shape;
  others[axis] = picked[axis];
  const bool is_int8 = data.type == DataType::kInt8 && !data.quantization.empty();
  if ((!is_int8 && data.type != DataType::kFloat32) || others != picked || data.element_count() == 0) return false;

  const int64_t outer = ElementCount(picked, 0, axis);
  const int64_t inner = ElementCount(picked, axis + 1, picked.size());
  const std::optional<int> shared = axis + 2 == data.rank() ? BeforeRepeating(site, axis + 1, editor) : std::nullopt;
  if (outer * picked[axis] * (shared ? 1 : inner) > kMostSelectors / rows) return false;

  const Kind unit = is_int8 ? Kind{DataType::kInt8, {{1}, {0}}} : Kind();
  const auto number = [&](int32_t value) {
    return is_int8 ? editor.Codes(unit, {}, {value}) : editor.Floats({static_cast<float>(value)}, {});
  };
  const int count = editor.Ints({rows}, {});
  const int flat = editor.Reshape(shared.value_or(site.in(1)),
                                  shared ? Shape{outer, picked[axis]} : Shape{outer, picked[axis], inner});
  const int positions = editor.Op("FLOOR_MOD", {editor.OpTo({DataType::kInt32}, "CAST", {flat}), count});
  const int selector = editor.OpTo(unit, "ONE_HOT", {positions, count, number(1), number(0)}, ops::OneHotAttrs{2});
  int result = 0;
  if (shared) {
    result = editor.OpTo(site.out_kind(), "BATCH_MATMUL", {selector, editor.Reshape(site.in(), {outer, rows, inner})},
                         ops::BatchMatMulAttrs());
  } else {
    const int terms = editor.Mul(editor.Reshape(site.in(), {outer, 1, rows, inner}), selector);
    result = editor.OpTo(site.out_kind(), "SUM", {terms, editor.Ints({2})}, ops::ReduceAttrs());
  }
  editor.Replace(site.out(), editor.Reshape(result, picked));
  return true;
}

}  // namespace

Rewrite ElementGather() {
  return {"element_gather",
          "takes the elements by multiplying with a one-hot tensor",
          {"GATHER_ELEMENTS"},
          {"op.unsupported"},
          Apply};
}

}  // namespace allot::edit
