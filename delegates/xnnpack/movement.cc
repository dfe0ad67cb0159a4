#include <fmt/core.h>

#include <algorithm>

#include "core/ops/checks.h"
#include "core/ops/joining.h"
#include "core/ops/rearranging.h"
#include "core/ops/slicing.h"
#include "core/rules.h"
#include "delegates/xnnpack/operators.h"
#include "kernels/portable/conversion.h"

namespace allot::xnnpack {
namespace {

xnn_status Reshape(SubgraphBuilder& builder, uint32_t from, const Shape& shape, uint32_t to) {
  const std::vector<size_t> dims = Dims(shape);
  return xnn_define_static_reshape(builder.subgraph(), dims.size(), dims.data(), from, to, 0);
}

xnn_status DefineReshape(SubgraphBuilder& builder, const NodeView& node) {
  return Reshape(builder, builder.Value(node.input()), node.output().shape, builder.Value(node.output()));
}

// Writes a box of `input` to `output`, which may lack some of the box's axes or have more.
xnn_status Slice(SubgraphBuilder& builder, const Tensor& input, const Shape& begin, const Shape& sizes,
                 const Tensor& output) {
  const uint32_t box = sizes == output.shape ? builder.Value(output) : builder.Temporary(output, sizes);
  const xnn_status status = xnn_define_static_slice(builder.subgraph(), sizes.size(), Dims(begin).data(),
                                                    Dims(sizes).data(), builder.Value(input), box, 0);
  if (status != xnn_status_success || sizes == output.shape) return status;
  return Reshape(builder, box, output.shape, builder.Value(output));
}

xnn_status DefineSlice(SubgraphBuilder& builder, const NodeView& node) {
  Shape begin;
  Shape sizes;
  for (const ops::SliceAxis& axis : ops::SliceAxes(node)) {
    begin.push_back(axis.begin);
    sizes.push_back(axis.count);
  }
  return Slice(builder, node.input(), begin, sizes, node.output());
}

xnn_status Cut(SubgraphBuilder& builder, const NodeView& node, const Tensor& input, int64_t listed_axis) {
  const int axis = ops::WrapAxis(listed_axis, input.rank());
  Shape begin(input.rank());
  Shape sizes = input.shape;
  for (int i = 0; i < node.output_count(); ++i) {
    sizes[axis] = node.output(i).rank() == input.rank() ? node.output(i).shape[axis] : 1;
    if (builder.Needs(node.output(i))) builder.Try(Slice(builder, input, begin, sizes, node.output(i)), "splitting");
    begin[axis] += sizes[axis];
  }
  return xnn_status_success;
}

struct Part {
  uint32_t id;
  int64_t length;
};

xnn_status JoinFew(SubgraphBuilder& builder, std::span<const Part> p, int axis, uint32_t output) {
  xnn_subgraph_t subgraph = builder.subgraph();
  switch (p.size()) {
    case 1:
      return xnn_define_copy(subgraph, p[0].id, output, 0);
    case 2:
      return xnn_define_concatenate2(subgraph, axis, p[0].id, p[1].id, output, 0);
    case 3:
      return xnn_define_concatenate3(subgraph, axis, p[0].id, p[1].id, p[2].id, output, 0);
    default:
      return xnn_define_concatenate4(subgraph, axis, p[0].id, p[1].id, p[2].id, p[3].id, output, 0);
  }
}

// XNNPACK joins only a few tensors at a time, so more are joined as a tree.
xnn_status DefineJoin(SubgraphBuilder& builder, const NodeView& node) {
  constexpr size_t kMostParts = 4;
  const Tensor& output = node.output();
  const int axis = ops::WrapAxis(node.attrs<ops::AxisAttrs>().axis, output.rank());
  Shape shape = output.shape;
  std::vector<Part> parts;
  for (int i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    if (input.rank() == output.rank()) {
      parts.push_back({builder.Value(input), input.shape[axis]});
    } else {
      shape[axis] = 1;
      parts.push_back({builder.Temporary(output, shape), 1});
      builder.Try(Reshape(builder, builder.Value(input), shape, parts.back().id), "packing");
    }
  }
  while (parts.size() > kMostParts) {
    std::vector<Part> joined;
    for (size_t first = 0; first < parts.size(); first += kMostParts) {
      const auto few = std::span(parts).subspan(first, std::min(kMostParts, parts.size() - first));
      shape[axis] = 0;
      for (const Part& part : few) shape[axis] += part.length;
      joined.push_back({few.size() == 1 ? few[0].id : builder.Temporary(output, shape), shape[axis]});
      if (few.size() > 1) builder.Try(JoinFew(builder, few, axis, joined.back().id), "joining");
    }
    parts = std::move(joined);
  }
  return JoinFew(builder, parts, axis, builder.Value(output));
}

xnn_status DefinePad(SubgraphBuilder& builder, const NodeView& node) {
  const std::vector<int64_t> margins = node.input(1).Integers();
  std::vector<size_t> before;
  std::vector<size_t> after;
  for (size_t i = 0; i < margins.size(); ++i) (i % 2 == 0 ? before : after).push_back(margins[i]);
  float value = 0;
  if (node.has_input(2)) {
    const Result<Bytes> reals = kernels::FloatValues(node.input(2));
    if (!reals.ok()) return xnn_status_out_of_memory;
    value = reals->as<float>()[0];
  }
  return xnn_define_static_constant_pad(builder.subgraph(), before.data(), after.data(), value,
                                        builder.Value(node.input()), builder.Value(node.output()), 0);
}

xnn_status DefineTranspose(SubgraphBuilder& builder, const NodeView& node) {
  const std::vector<int> axes = ops::Permutation(node);
  const std::vector<size_t> permutation(axes.begin(), axes.end());
  return xnn_define_static_transpose(builder.subgraph(), permutation.size(), permutation.data(),
                                     builder.Value(node.input()), builder.Value(node.output()), 0);
}

template <auto Define>
xnn_status MoveBlocks(SubgraphBuilder& builder, const NodeView& node) {
  const auto block = static_cast<uint32_t>(node.attrs<ops::BlockAttrs>().block_size);
  if (block == 1) return DefineReshape(builder, node);
  return Define(builder.subgraph(), block, builder.Value(node.input()), builder.Value(node.output()), 0);
}

Rule UnitSteps() {
  return {"slice.step", "every step must be 1", "slice with unit steps", [](const NodeView& node) -> Violation {
            for (const ops::SliceAxis& axis : ops::SliceAxes(node)) {
              if (axis.step != 1 && axis.count > 1) return fmt::format("one is {}", axis.step);
            }
            return {};
          }};
}

Rule HasAxes() {
  return {"rank.min", "the input must have an axis", "remove the operator",
          [](const NodeView& node) { return node.input().rank() == 0 ? Violation("is a scalar") : Violation(); }};
}

Rule ConstantPaddingValue() {
  return {"pad.value", "the padding value must be constant", "freeze it when exporting the model",
          [](const NodeView& node) {
            return node.has_input(2) && !node.input(2).constant ? Violation("is computed at run time") : Violation();
          }};
}

}  // namespace

std::vector<OperatorRow> MovementRows() {
  const auto moves = [](std::vector<Rule> own_rules = {}) {
    own_rules.push_back(rules::SameQuantization());
    return OperatorSupport{kFloatOr8Bit, std::move(own_rules)};
  };
  return {
      {"RESHAPE", moves(), DefineReshape},
      {"SQUEEZE", moves(), DefineReshape},
      {"EXPAND_DIMS", moves(), DefineReshape},
      {"CONCATENATION", moves(), DefineJoin},
      {"PACK", moves(), DefineJoin},
      {"SPLIT", moves(),
       [](SubgraphBuilder& builder, const NodeView& node) {
         return Cut(builder, node, node.input(1), node.input(0).Integers()[0]);
       }},
      {"SPLIT_V", moves(),
       [](SubgraphBuilder& builder, const NodeView& node) {
         return Cut(builder, node, node.input(0), node.input(2).Integers()[0]);
       }},
      {"UNPACK", moves(),
       [](SubgraphBuilder& builder, const NodeView& node) {
         return Cut(builder, node, node.input(0), node.attrs<ops::AxisAttrs>().axis);
       }},
      {"SLICE", moves({HasAxes()}), DefineSlice},
      {"STRIDED_SLICE", moves({HasAxes(), UnitSteps()}), DefineSlice},
      {"PAD", moves({HasAxes(), ConstantPaddingValue()}), DefinePad},
      {"PADV2", moves({HasAxes(), ConstantPaddingValue()}), DefinePad},
      {"TRANSPOSE", moves({HasAxes()}), DefineTranspose},
      {"DEPTH_TO_SPACE", moves(), MoveBlocks<xnn_define_depth_to_space_2d>},
      {"SPACE_TO_DEPTH", moves(), MoveBlocks<xnn_define_space_to_depth_2d>},
  };
}

}  // namespace allot::xnnpack
