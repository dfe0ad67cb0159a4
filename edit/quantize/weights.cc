#include "edit/quantize/weights.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.h"
#include "core/half.h"
#include "core/ops/matrix.h"
#include "core/ops/weighted.h"
#include "core/passes/make_integers.h"
#include "core/passes/remove_dead_nodes.h"
#include "edit/graphs.h"

namespace allot::edit {
namespace {

// Below these, a constant saves next to nothing, and may be a threshold or an epsilon. The first is TensorFlow's.
constexpr int64_t kFewestCodes = 1024;
constexpr int64_t kFewestHalves = 16;

bool IsFloatConstant(const Tensor& tensor, int64_t fewest) {
  return tensor.constant && !tensor.is_state && tensor.type == DataType::kFloat32 && tensor.element_count() >= fewest;
}

int Add(Graph& graph, Tensor tensor) {
  graph.tensors.push_back(std::move(tensor));
  return static_cast<int>(graph.tensors.size()) - 1;
}

// Adds `stored` and a node that makes float32 of it, and returns that node's output.
int AddDequantized(Graph& graph, const Registry& registry, Tensor stored) {
  const std::string name = stored.name + "/float";
  const int reals = Add(graph, {{.name = name, .shape = stored.shape}});
  const int input = Add(graph, std::move(stored));
  graph.nodes.push_back({.op = registry.Find("DEQUANTIZE"), .name = name, .inputs = {input}, .outputs = {reals}});
  return reals;
}

// Such a kernel takes int8 weights, and rounds its float32 data to 8 bits at each run. A convolution with fewer than
// four channels reads a raw signal, whose quiet parts that would wipe out. Other layers get a DEQUANTIZE.
bool SuitsHybridKernel(const NodeView& node) {
  return Is(node, "FULLY_CONNECTED") || Is(node, "DEPTHWISE_CONV_2D") ||
         (Is(node, "CONV_2D") && node.input(1).rank() == 4 && node.input(1).shape.back() >= 4);
}

// None if a value is too large.
Result<std::optional<Tensor>> AsHalves(Tensor tensor) {
  ALLOT_ASSIGN(const Bytes values, tensor.Values());
  std::vector<uint16_t> halves;
  for (const float value : values.as<float>()) {
    if (std::isfinite(value) && !std::isfinite(RoundToHalf(value))) return std::optional<Tensor>();
    halves.push_back(FloatToHalf(value));
  }
  ALLOT_ASSIGN(Bytes stored, Bytes::CopyOf(std::as_bytes(std::span(halves))));
  tensor.type = DataType::kFloat16;
  tensor.constant = {std::move(stored)};
  return std::optional(std::move(tensor));
}

// The table becomes codes, and only the rows that are looked up become float32.
Status AddEmbedding(Graph& graph, const Registry& registry, Node node) {
  ALLOT_ASSIGN(Tensor table, QuantizeWeights(graph.tensors[node.inputs[0]], {}));
  const int reals = node.outputs[0];
  Tensor rows = graph.tensors[reals];
  rows.name += "/quantized";
  rows.type = table.type;
  rows.quantization = table.quantization;
  node.inputs[0] = Add(graph, std::move(table));
  node.outputs[0] = Add(graph, std::move(rows));
  graph.nodes.push_back(node);
  graph.nodes.push_back({.op = registry.Find("DEQUANTIZE"),
                         .name = graph.tensors[reals].name,
                         .inputs = node.outputs,
                         .outputs = {reals}});
  return {};
}

}  // namespace

bool IsEmbedding(const NodeView& node) { return Is(node, "GATHER") && IsFloatConstant(node.input(), kFewestCodes); }

Status MakeDynamicRange(Graph& graph, const Registry& registry, const std::vector<bool>& spared) {
  std::map<std::pair<int, int>, int> made;  // By the weights and the axis of their scales.
  size_t index = 0;
  for (Node& node : std::exchange(graph.nodes, {})) {
    const NodeView view(graph, node);
    const bool is_spared = spared[index++];
    if (!is_spared && IsEmbedding(view)) {
      ALLOT_TRY(AddEmbedding(graph, registry, std::move(node)));
      continue;
    }
    const bool is_product = Is(view, "BATCH_MATMUL");
    const bool is_hybrid = SuitsHybridKernel(view);
    if (!is_spared && (is_hybrid || is_product || Is(view, "CONV_2D") || Is(view, "TRANSPOSE_CONV")) &&
        IsFloatConstant(view.input(1), kFewestCodes)) {
      const int axis = is_product ? ops::ColumnAxis(view) : OutputChannelAxis(view);
      const auto [entry, is_new] = made.try_emplace({node.inputs[1], is_hybrid ? axis : -1 - axis});
      if (is_new) {
        ALLOT_ASSIGN(Tensor codes, QuantizeWeights(view.input(1), axis));
        entry->second = is_hybrid ? Add(graph, std::move(codes)) : AddDequantized(graph, registry, std::move(codes));
      }
      node.inputs[1] = entry->second;
      if (auto* attrs = std::any_cast<ops::FullyConnectedAttrs>(&node.attributes)) attrs->asymmetric_inputs = true;
    }
    graph.nodes.push_back(std::move(node));
  }
  RemoveDeadNodes(graph);
  return {};
}

Status MakeHalves(Graph& graph, const Registry& registry, const std::vector<bool>& spared) {
  std::map<int, int> made;
  size_t index = 0;
  for (Node& node : std::exchange(graph.nodes, {})) {
    const bool is_spared = spared[index++];
    for (int position = 0; position < std::ssize(node.inputs) && !is_spared; ++position) {
      int& input = node.inputs[position];
      if (input == kNoTensor || node.op->def.steering.contains(position)) continue;
      if (!made.contains(input) && IsFloatConstant(graph.tensors[input], kFewestHalves)) {
        ALLOT_ASSIGN(std::optional<Tensor> halves, AsHalves(graph.tensors[input]));
        made[input] = halves ? AddDequantized(graph, registry, *std::move(halves)) : input;
      }
      if (made.contains(input)) input = made[input];
    }
    graph.nodes.push_back(std::move(node));
  }
  RemoveDeadNodes(graph);
  return {};
}

Status CorrectBias(Graph& graph, Node& layer, std::span<const double> input_means) {
  const NodeView view(graph, layer);
  const Tensor& weights = view.input(1);
  const Tensor* bias = ops::BiasOf(view);
  const bool is_depthwise = view.type() == "DEPTHWISE_CONV_2D";
  const int64_t depth = weights.shape.back();
  if (!weights.constant || !bias || !bias->constant || view.type() == "TRANSPOSE_CONV" || input_means.empty() ||
      (!is_depthwise && depth != std::ssize(input_means)) ||
      !std::ranges::all_of(input_means, [](double mean) { return std::isfinite(mean); })) {
    return {};
  }
  ALLOT_ASSIGN(const Tensor rounded, QuantizeWeights(weights, OutputChannelAxis(view)));
  ALLOT_ASSIGN(const Bytes exact, weights.Values());
  ALLOT_ASSIGN(const Bytes old, bias->Values());
  const std::span<const int8_t> codes = rounded.constant->stored.as<int8_t>();
  std::vector<float> corrected(old.as<float>().begin(), old.as<float>().end());
  const int64_t run = std::ssize(codes) / std::ssize(corrected);
  for (int64_t i = 0; i < std::ssize(codes); ++i) {
    const int64_t channel = is_depthwise ? i % depth : i / run;
    const double mean = input_means[i % depth * std::ssize(input_means) / depth];
    const float error = static_cast<float>(codes[i]) * rounded.quantization.scale(channel) - exact.as<float>()[i];
    corrected[channel] -= static_cast<float>(error * mean);
  }
  Tensor changed = *bias;
  ALLOT_ASSIGN(Bytes stored, Bytes::CopyOf(std::as_bytes(std::span(corrected))));
  changed.constant = {std::move(stored)};
  layer.inputs[2] = Add(graph, std::move(changed));
  return {};
}

}  // namespace allot::edit
