#include "core/prices.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/movement.h"
#include "core/operator.h"

namespace allot {
namespace {

// An operator that is not listed, has no weights and is no plain move is kOther.
WorkKind KindOf(const NodeView& node) {
  using enum WorkKind;
  static const auto by_type = [] {
    std::map<std::string_view, WorkKind> kinds;
    const auto add = [&](WorkKind kind, std::initializer_list<std::string_view> types) {
      for (const std::string_view type : types) kinds[type] = kind;
    };
    add(kDense, {"CONV_3D", "CONV_3D_TRANSPOSE"});
    add(kDepthwise, {"DEPTHWISE_CONV_2D"});
    add(kRecurrent, {"LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM", "BIDIRECTIONAL_SEQUENCE_LSTM"});
    add(kPool, {"AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"});
    add(kResize, {"RESIZE_BILINEAR"});
    add(kReduction, {"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD", "ARG_MAX", "ARG_MIN"});
    add(kArithmetic, {"ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE", "PRELU", "LEAKY_RELU",
                      "RELU", "RELU6", "HARD_SWISH", "ABS", "NEG", "SQUARE", "SQRT", "RSQRT"});
    add(kTranscendental, {"LOGISTIC", "TANH", "EXP", "LOG", "POW", "ELU", "GELU"});
    add(kSoftmax, {"SOFTMAX", "LOG_SOFTMAX"});
    add(kConversion, {"QUANTIZE", "DEQUANTIZE", "CAST"});
    add(kMovement, {"RESIZE_NEAREST_NEIGHBOR", "GATHER", "GATHER_ND", "EMBEDDING_LOOKUP"});
    return kinds;
  }();
  if (const auto listed = by_type.find(node.type()); listed != by_type.end()) return listed->second;
  return node.def().weights != kNoTensor ? kDense : node.def().movement ? kMovement : kOther;
}

double Elements(const Tensor& tensor) { return static_cast<double>(tensor.element_count()); }

double Channels(const Tensor& tensor) {
  return tensor.rank() > 0 ? std::max<double>(1, static_cast<double>(tensor.shape.back())) : 1;
}

// A move along a row that is not contiguous on both sides goes element by element.
double MovedRows(const NodeView& node) {
  double rows = 0;
  for (const Region& region : node.def().movement(node).regions) {
    const auto& row = region.loops.row();
    const int64_t length = row.strides[0] == 1 && row.strides[1] == 1 ? std::max<int64_t>(row.count, 1) : 1;
    rows += static_cast<double>(region.loops.element_count()) / static_cast<double>(length);
  }
  return rows;
}

double BroadcastRows(const NodeView& node) {
  if (!node.has_input(1)) return 1;
  const auto loops = BroadcastLoops<2>(node.output().shape, {node.input(0).shape, node.input(1).shape});
  return Elements(node.output()) / static_cast<double>(std::max<int64_t>(loops.row().count, 1));
}

double Cycles(const Amounts& amounts, const Price& price) {
  return std::inner_product(amounts.begin(), amounts.end(), price.cycles.begin(), 0.0);
}

}  // namespace

Workload WorkloadOf(const NodeView& node, ChannelGroups groups) {
  const auto padding = [](double count, double group) { return std::ceil(count / group) * group / count; };
  const Work work = EstimateWork(node);
  Workload load = {KindOf(node), {1, work.operations, 0, work.bytes, 0}};
  if (node.node().dynamic || node.output_count() == 0 || !node.has_input(0)) return load;

  Amounts& amounts = load.amounts;
  for (int i = 0; i < node.output_count(); ++i) amounts[kOutputs] += Elements(node.output(i));
  const double channels = Channels(node.output());
  if (load.kind == WorkKind::kDense || load.kind == WorkKind::kDepthwise)
    amounts[kOperations] *= padding(channels, groups.outputs);

  if (node.def().movement) {
    amounts[kRows] = MovedRows(node);
  } else if (load.kind == WorkKind::kArithmetic) {
    amounts[kRows] = BroadcastRows(node);
  } else if (load.kind == WorkKind::kDense && node.input(1).rank() == 4) {  // One for each tap of each vector.
    amounts[kRows] = amounts[kOperations] / (Channels(node.input(1)) * groups.outputs);
    amounts[kOperations] *= padding(Channels(node.input(1)), groups.inputs);
  } else if (load.kind == WorkKind::kReduction) {
    amounts[kRows] = Elements(node.input()) / Channels(node.input());
  } else {
    amounts[kRows] = amounts[kOutputs] / channels;
  }
  return load;
}

const Price& FindPrice(std::span<const Price> prices, WorkKind kind, Precision precision) {
  const Precision like = kQuantized.contains(precision) ? Precision::kInt8 : Precision::kFloat32;
  for (const WorkKind tried_kind : {kind, WorkKind::kOther}) {
    for (const Precision tried : {precision, like, Precision::kFloat32}) {
      const auto price = std::ranges::find_if(
          prices, [&](const Price& each) { return each.kind == tried_kind && each.precision == tried; });
      if (price != prices.end()) return *price;
    }
  }
  return prices.back();
}

std::function<NodeTime(const NodeView&, Precision)> PricedTime(const PriceList& list, const Processor& processor,
                                                               int threads) {
  return [list, processor, threads](const NodeView& node, Precision precision) -> NodeTime {
    Workload load = list.workload(node);
    double cycles = 0;
    if (precision != node.precision()) {  // It converts its tensors to float32 and back.
      const double elements = load.amounts[kBytes];
      cycles = Cycles({1, elements, elements, elements * 5, 0},
                      FindPrice(list.prices, WorkKind::kConversion, Precision::kInt8));
    }
    if (list.picks_instructions) {
      const bool int8_products =
          load.kind == WorkKind::kDense && (precision == Precision::kInt8 || precision == Precision::kDynamicRange);
      load.amounts[kOperations] /= int8_products ? processor.int8_product_rate : processor.vector_width;
      for (const Amount amount : {kOutputs, kRows}) load.amounts[amount] /= processor.vector_width;
    }
    const Price& price = FindPrice(list.prices, load.kind, precision);
    const double call_us = MicrosecondsAt(price.cycles[kCalls], processor.ghz);
    const double work_us = MicrosecondsAt(cycles + Cycles(load.amounts, price), processor.ghz) - call_us;

    const bool is_layer = load.kind <= WorkKind::kResize;
    if (threads == 1 || (list.threads_only_layers && !is_layer)) return {call_us + work_us};
    const double shared_us = list.thread_start_us + work_us / (1 + (threads - 1) * list.thread_yield);
    return {call_us + std::min(work_us, shared_us)};
  };
}

}  // namespace allot
