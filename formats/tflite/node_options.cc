#include "formats/tflite/node_options.h"

#include "core/error.h"
#include "core/ops/conversion.h"
#include "core/ops/convolution.h"
#include "core/ops/convolution_3d.h"
#include "core/ops/detection.h"
#include "core/ops/detection_tail.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/generation.h"
#include "core/ops/joining.h"
#include "core/ops/lookup.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/opaque.h"
#include "core/ops/padding.h"
#include "core/ops/pooling.h"
#include "core/ops/random.h"
#include "core/ops/rearranging.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/resources.h"
#include "core/ops/slicing.h"
#include "core/ops/stablehlo_indexing.h"
#include "core/ops/svdf.h"
#include "core/ops/updating.h"
#include "formats/tflite/flex_map.h"
#include "formats/tflite/tensors.h"

namespace allot::tflite {
namespace {

using enum Builtin;

// For the enumerations that are in the schema's order.
template <typename Enum>
int64_t Code(Enum member) {
  return static_cast<int64_t>(member);
}

template <typename Attrs>
const Attrs* Get(const NodeView& node) {
  return std::any_cast<Attrs>(&node.node().attributes);
}

template <typename Attrs>
OperatorOptions Window(const Attrs& a) {
  return {{"padding", Code(a.padding)},
          {"stride_h", a.stride.height},
          {"stride_w", a.stride.width},
          {"activation", Code(a.activation)}};
}

OperatorOptions With(OperatorOptions options, OperatorOptions more) {
  options.merge(more);
  return options;
}

OperatorOptions Recurrent(Builtin code, const ops::RecurrentAttrs& a, const NodeView& node) {
  OperatorOptions options = {{"activation", Code(a.activation)}, {"asymmetric_inputs", a.asymmetric_inputs}};
  if (code != RNN && code != LSTM) options["time_major"] = a.time_major;
  if (code == BIDIRECTIONAL_SEQUENCE_RNN || code == BIDIRECTIONAL_SEQUENCE_LSTM)
    options["merge_outputs"] = a.merge_outputs;
  if (code == LSTM) options["basic_kernel"] = a.basic;
  constexpr int kRecurrentForgetWeights = 6;
  if (code == UNIDIRECTIONAL_SEQUENCE_LSTM && node.has_input(kRecurrentForgetWeights))
    options["diagonal_recurrent_weights"] = node.input(kRecurrentForgetWeights).rank() == 1;
  if (!node.type().ends_with("LSTM")) return options;
  return With(options, {{"cell_clip", a.cell_clip}, {"projection_clip", a.projection_clip}});
}

// clang-format off
OperatorOptions FromAttributes(Builtin code, const NodeView& node) {
  using Options = OperatorOptions;
  if (const auto* a = Get<Options>(node)) return *a;
  if (const auto* a = Get<ops::ConvAttrs>(node)) {
    if (code == TRANSPOSE_CONV) return Window(*a);
    return With(Window(*a), {{"dilation_h", a->dilation.height}, {"dilation_w", a->dilation.width}});
  }
  if (const auto* a = Get<ops::Conv3dAttrs>(node)) {
    return {{"padding", Code(a->padding)}, {"activation", Code(a->activation)},
            {"stride_d", a->stride[0]}, {"stride_h", a->stride[1]}, {"stride_w", a->stride[2]},
            {"dilation_d", a->dilation[0]}, {"dilation_h", a->dilation[1]}, {"dilation_w", a->dilation[2]}};
  }
  if (const auto* a = Get<ops::PoolAttrs>(node))
    return With(Window(*a), {{"filter_h", a->filter.height}, {"filter_w", a->filter.width}});
  if (const auto* a = Get<ops::FullyConnectedAttrs>(node)) {
    return {{"activation", Code(a->activation)}, {"keep_num_dims", a->keep_dims}, {"weights_format", a->shuffled},
            {"asymmetric_inputs", a->asymmetric_inputs}};
  }
  if (const auto* a = Get<ops::BatchMatMulAttrs>(node)) {
    return {{"transpose_left", a->transpose_left}, {"transpose_right", a->transpose_right},
            {"asymmetric_inputs", a->asymmetric_inputs}};
  }
  if (const auto* a = Get<ops::ResizeAttrs>(node))
    return {{"align_corners", a->align_corners}, {"half_pixel_centers", a->half_pixel_centers}};

  if (const auto* a = Get<ops::ArithmeticAttrs>(node)) return {{"activation", Code(a->activation)}};
  if (const auto* a = Get<ops::LeakyReluAttrs>(node)) return {{"alpha", a->alpha}};
  if (const auto* a = Get<ops::GeluAttrs>(node)) return {{"approximate", a->approximate}};
  if (const auto* a = Get<ops::BucketizeAttrs>(node))
    return {{"boundaries", std::vector<double>(a->boundaries.begin(), a->boundaries.end())}};
  if (const auto* a = Get<ops::FakeQuantAttrs>(node))
    return {{"min", a->min}, {"max", a->max}, {"bits", a->bits}, {"narrow_range", a->narrow_range}};
  if (const auto* a = Get<ops::SoftmaxAttrs>(node)) return {{"beta", a->beta}};
  if (const auto* a = Get<ops::LocalResponseAttrs>(node))
    return {{"radius", a->radius}, {"bias", a->bias}, {"alpha", a->alpha}, {"beta", a->beta}};
  if (const auto* a = Get<ops::CumsumAttrs>(node)) return {{"exclusive", a->exclusive}, {"reverse", a->reverse}};
  if (const auto* a = Get<ops::ReduceAttrs>(node)) return {{"keep_dims", a->keep_dims}};

  if (const auto* a = Get<ops::ReshapeAttrs>(node))
    return a->new_shape.empty() && node.has_input(1) ? Options() : Options{{"new_shape", a->new_shape}};
  if (const auto* a = Get<ops::SqueezeAttrs>(node)) return {{"axes", a->axes}};
  if (const auto* a = Get<ops::AxisAttrs>(node)) return {{"axis", a->axis}};
  if (const auto* a = Get<ops::OneHotAttrs>(node)) return {{"axis", a->axis}};
  if (const auto* a = Get<ops::GatherAttrs>(node)) return {{"axis", a->axis}, {"batch_dims", a->batch_dims}};
  if (const auto* a = Get<ops::MirrorPadAttrs>(node)) return {{"symmetric", a->repeats_edge}};
  if (const auto* a = Get<ops::BlockAttrs>(node)) return {{"block_size", a->block_size}};
  if (const auto* a = Get<ops::ReverseSequenceAttrs>(node))
    return {{"sequence_axis", a->sequence_axis}, {"batch_axis", a->batch_axis}};
  if (const auto* a = Get<ops::StridedSliceAttrs>(node)) {
    const auto bits = [](uint32_t mask) { return static_cast<int32_t>(mask); };
    return {{"begin_mask", bits(a->begin_mask)}, {"end_mask", bits(a->end_mask)},
            {"ellipsis_mask", bits(a->ellipsis_mask)}, {"new_axis_mask", bits(a->new_axis_mask)},
            {"shrink_axis_mask", bits(a->shrink_axis_mask)}, {"offset", a->end_is_offset}};
  }

  if (const auto* a = Get<ops::RecurrentAttrs>(node)) return Recurrent(code, *a, node);
  if (const auto* a = Get<ops::SvdfAttrs>(node))
    return {{"rank", a->rank}, {"activation", Code(a->activation)}, {"asymmetric_inputs", a->asymmetric_inputs}};
  if (const auto* a = Get<ops::SparseLookupAttrs>(node)) return {{"combiner", Code(a->combiner)}};
  if (const auto* a = Get<ops::LshAttrs>(node)) return {{"kind", a->dense ? "DENSE" : "SPARSE"}};
  if (const auto* a = Get<ops::SeedAttrs>(node)) return {{"seed", a->seed}, {"seed2", a->seed2}};
  if (const auto* a = Get<ops::RandomBitsAttrs>(node))
    return {{"algorithm", a->algorithm == ops::RandomBitsAttrs::Algorithm::kThreefry ? "THREEFRY" : "PHILOX"}};
  if (const auto* a = Get<ops::VariableAttrs>(node)) return {{"container", a->container}, {"shared_name", a->name}};
  if (const auto* a = Get<ops::HashTableAttrs>(node))
    return {{"table_id", a->id}, {"key_type", Code(StoredType(a->keys))}, {"value_type", Code(StoredType(a->values))}};
  if (const auto* a = Get<ops::SkipGramAttrs>(node)) {
    return {{"ngram_size", a->ngram_size}, {"max_skip_size", a->max_skip_size},
            {"include_all_ngrams", a->include_all_ngrams}};
  }

  if (const auto* a = Get<ops::SpacingAttrs>(node))
    return {{"before", a->before}, {"after", a->after}, {"between", a->between}};
  if (const auto* a = Get<ops::IndexingAttrs>(node)) {
    return {{"offset_axes", a->window_axes}, {"collapsed_axes", a->collapsed_axes},
            {"start_index_map", a->indexed_axes}, {"index_vector_axis", a->coordinate_axis},
            {"slice_sizes", a->window}};
  }
  if (const auto* a = Get<ops::ReduceWindowAttrs>(node)) {
    using enum ops::Combiner;
    const std::map<ops::Combiner, std::string> functions = {
        {kAdd, "ADD"}, {kMultiply, "MUL"}, {kMinimum, "MINIMUM"}, {kMaximum, "MAXIMUM"}, {kAnd, "ALL"}, {kOr, "ANY"}};
    return {{"function", functions.at(a->combiner)}};
  }
  return {};
}

// What the node's tensors and subgraphs say already, but other runtimes read from the options.
OperatorOptions FromOperands(Builtin code, const NodeView& node) {
  const auto type = [](const allot::Tensor& tensor) { return Code(StoredType(tensor.type)); };
  const auto channels = [](const allot::Tensor& tensor) { return tensor.rank() > 0 ? tensor.shape.back() : 0; };
  const Shape graphs(node.node().subgraphs.begin(), node.node().subgraphs.end());
  const auto graph = [&](size_t position) { return position < graphs.size() ? graphs[position] : 0; };
  switch (code) {
    case DEPTHWISE_CONV_2D:
      return {{"depth_multiplier", channels(node.input(1)) / std::max<int64_t>(channels(node.input()), 1)}};
    case ADD: case SUB: return {{"power_of_two_scales", false}};
    case SPLIT: case SPLIT_V: case UNPACK: return {{"count", node.output_count()}};
    case PACK: return {{"count", node.input_count()}};
    case ARG_MAX: case ARG_MIN: case SHAPE: return {{"output_type", type(node.output())}};
    case CAST: return {{"input_type", type(node.input())}, {"output_type", type(node.output())}};
    case UNIQUE: return {{"index_type", type(node.output(1))}};
    case IF: return {{"then_subgraph", graph(0)}, {"else_subgraph", graph(1)}};
    case WHILE: return {{"condition_subgraph", graph(0)}, {"body_subgraph", graph(1)}};
    case CALL_ONCE: return {{"subgraph", graph(0)}};
    case STABLEHLO_CASE: return {{"branch_subgraphs", graphs}};
    default: return {};
  }
}
// clang-format on

OperatorOptions FlexOptions(const ops::DetectionPostProcessAttrs& a) {
  return {{"max_detections", a.max_detections},
          {"max_classes_per_detection", a.max_classes_per_detection},
          {"detections_per_class", a.detections_per_class},
          {"num_classes", a.class_count},
          {"use_regular_nms", a.regular_nms},
          {"nms_score_threshold", a.score_threshold},
          {"nms_iou_threshold", a.iou_threshold},
          {"y_scale", a.y_scale},
          {"x_scale", a.x_scale},
          {"h_scale", a.h_scale},
          {"w_scale", a.w_scale}};
}

OperatorOptions FlexOptions(const ops::HeadFieldsAttrs& a) {
  OperatorOptions options = {{"max_score", int64_t{a.best_only}}};
  for (size_t i = 0; i < a.fields.size(); ++i) {
    options[fmt::format("{}_offset", ops::kHeadFieldNames[i])] = a.fields[i].offset;
    options[fmt::format("{}_lengh", ops::kHeadFieldNames[i])] = a.fields[i].length;
  }
  return options;
}

OperatorOptions FlexOptions(const ops::BoxSuppressionAttrs& a) {
  OperatorOptions options = {{"nms", int64_t{a.per_class}},
                             {"clip", int64_t{a.clip}},
                             {"max_detections", a.max_detections},
                             {"nms_score_threshold", a.score_threshold},
                             {"nms_iou_threshold", a.iou_threshold}};
  if (a.class_count) options["num_classes"] = *a.class_count;
  for (const auto& [key, position, required] : ops::kSuppressionOperands) options[key] = a.*position;
  return options;
}

// MediaPipe's options are the bytes of a C struct, whose padding counts from "unknown".
template <typename Attrs>
std::vector<uint8_t> RawFields(const Attrs& a) {
  Shape fields = {Code(a.padding) + 1, a.stride.width, a.stride.height};
  if constexpr (requires { a.filter; })  // The last four are for the kernel to fill.
    fields.insert(fields.end(), {a.filter.width, a.filter.height, Code(a.activation), 0, 0, 0, 0});
  std::vector<uint8_t> bytes(fields.size() * sizeof(int32_t));
  for (size_t i = 0; i < fields.size(); ++i)
    flatbuffers::WriteScalar(&bytes[i * sizeof(int32_t)], static_cast<int32_t>(fields[i]));
  return bytes;
}

}  // namespace

Result<OperatorOptions> BuiltinOptionsOf(Builtin code, const NodeView& node) {
  ALLOT_REQUIRE(code != STABLEHLO_COMPOSITE && code != STABLEHLO_SCATTER && code != STABLEHLO_REDUCE_WINDOW,
                kUnsupported, "Allot runs this operator, but keeps too little of its options to write it");
  return With(FromAttributes(code, node), FromOperands(code, node));
}

Result<std::vector<uint8_t>> CustomOptionsOf(const NodeView& node) {
  const auto copy = [](const Bytes& bytes) {
    return std::vector<uint8_t>(bytes.as<uint8_t>().begin(), bytes.as<uint8_t>().end());
  };
  if (const auto* a = Get<OpaqueAttrs>(node)) return copy(a->options);
  if (const auto* a = Get<CustomAttrs>(node)) return copy(a->options);
  if (const auto* a = Get<ops::DetectionPostProcessAttrs>(node)) return EncodeFlexMap(FlexOptions(*a));
  if (const auto* a = Get<ops::HeadFieldsAttrs>(node)) return EncodeFlexMap(FlexOptions(*a));
  if (const auto* a = Get<ops::BestClassAttrs>(node)) return EncodeFlexMap({{"skip", a->skip}});
  if (const auto* a = Get<ops::BoxSuppressionAttrs>(node)) return EncodeFlexMap(FlexOptions(*a));
  if (const auto* a = Get<ops::PoolAttrs>(node)) return RawFields(*a);
  if (const auto* a = Get<ops::ConvAttrs>(node)) {
    ALLOT_REQUIRE(a->activation == ops::Activation::kNone, kUnsupported, "it has no option 'activation'");
    return RawFields(*a);
  }
  return std::vector<uint8_t>();
}

}  // namespace allot::tflite
