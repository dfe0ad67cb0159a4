#include <algorithm>

#include "core/ops/convolution.h"
#include "core/ops/gather.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr size_t kMostSlices = 16;

// One slice for each run of consecutive indices.
std::optional<int> AsSlices(const Site& site, Editor& editor, const Shape& indices, int axis) {
  std::vector<int> slices;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    if (slices.size() == kMostSlices) return {};
    slices.push_back(editor.Slice(site.in(), axis, indices[first], indices[last] - indices[first] + 1));
  }
  return editor.Concat(slices, axis);
}

// A 1x1 convolution in which each filter has a single 1.
std::optional<int> AsConvolution(const Site& site, Editor& editor, const Shape& indices, int axis) {
  const Tensor& data = site.node.input();
  const bool is_8_bit = ElementSize(data.type) == 1 && !data.quantization.empty();
  const int64_t depth = data.shape[axis];
  const Shape shape = {std::ssize(indices), 1, 1, depth};
  if (axis != data.rank() - 1 || !is_8_bit || !CheckShape(shape, DataType::kInt32).ok()) return {};
  std::vector<int32_t> codes(ElementCount(shape));
  for (size_t i = 0; i < indices.size(); ++i) codes[i * depth + indices[i]] = 1;
  const int filter = editor.Codes({data.type, {{1}, {0}}}, shape, codes);
  const int bias = editor.Ints(Shape(indices.size()));
  editor.graph().tensors[bias].quantization = {{data.quantization.scale()}, {0}};
  const int picture =
      data.rank() == 4 ? site.in() : editor.Reshape(site.in(), {1, 1, data.element_count() / depth, depth});
  return editor.Op("CONV_2D", {picture, filter, bias}, ops::ConvAttrs{ops::Padding::kValid});
}

bool Apply(const Site& site, Editor& editor) {
  const auto [axis, batch_dims] = ops::GatherAxes(site.node);
  const Tensor& list = site.node.input(1);
  if (batch_dims != 0 || !list.constant || ElementSize(list.type) < sizeof(int32_t)) return false;
  const Shape indices = list.Integers();
  if (indices.empty() || std::ranges::min(indices) < 0 || std::ranges::max(indices) >= site.node.input().shape[axis])
    return false;
  const std::optional<int> gathered = (site.attempt == 0 ? AsSlices : AsConvolution)(site, editor, indices, axis);
  if (gathered) editor.Replace(site.out(), editor.Reshape(*gathered, site.node.output().shape));
  return gathered.has_value();
}

}  // namespace

Rewrite ConstantGather() {
  return {"constant_gather",
          "takes constant indices with slices or a 1x1 convolution",
          {"GATHER"},
          {"op.unsupported"},
          Apply,
          2};
}

}  // namespace allot::edit
