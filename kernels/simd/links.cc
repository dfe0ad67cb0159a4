#include "kernels/simd/links.h"

#include <set>

#include "core/operator.h"
#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "kernels/simd/layers.h"

namespace allot::kernels::simd {
namespace {

bool IsLayer(const Node* node) {
  const OpDef& def = node->op->def;
  return def.name == "CONV_2D" || def.name == "DEPTHWISE_CONV_2D" || def.name == "FULLY_CONNECTED" ||
         def.name == "BATCH_MATMUL" || def.name == "RESIZE_BILINEAR" || def.name == "ARG_MAX";
}

int64_t Channels(const Tensor& tensor) { return tensor.rank() > 0 ? tensor.shape.back() : 1; }

bool FeedsDepthwise(const Graph& graph, const Link& link, const NodeView& next) {
  constexpr int64_t kLongestSpan = 9;
  constexpr int64_t kWidestRow = 640;
  if (!link.layer || next.type() != "DEPTHWISE_CONV_2D") return false;
  const NodeView first(graph, *link.layer);
  if (first.type() != "CONV_2D" || SuitsWinograd(first) || first.output().type == DataType::kInt16) return false;
  const ops::Window2d window = ops::DepthwiseWindow(next);
  return first.output().shape == next.input().shape && window.input_channels % kChannelUnit == 0 &&
         window.y.span() <= kLongestSpan && window.x.input <= kWidestRow &&
         std::ranges::none_of(link.stages, Stage::NeedsWholeRows, &StageMatch::kind);
}

bool FeedsRows(const Graph& graph, const Link& link, bool is_first, const NodeView& next) {
  // Threads share out such a chain by rows alone, and all the weights pass by each few rows.
  constexpr int64_t kLeastPixels = 256;
  constexpr int64_t kMostWeights = 32 << 10;
  const std::string_view type = link.layer ? std::string_view(link.layer->op->def.name) : "";
  const Tensor& between = next.input();
  if (type == "BATCH_MATMUL" || next.type() == "BATCH_MATMUL") {
    if (type != next.type()) return false;
    const Tensor& product = graph.tensors[link.layer->outputs[0]];
    return product.shape.end()[-2] == between.shape.end()[-2] &&
           ops::BatchShape(between) == ops::BatchShape(next.output());
  }
  if (between.element_count() < kLeastPixels * Channels(between)) return false;
  // Neither Winograd's method nor a filter for several pixels gives runs of pixels.
  if (type == "CONV_2D" && (SuitsWinograd({graph, *link.layer}) || Channels(between) <= kMostFoldedChannels))
    return false;
  if (next.type() == "ARG_MAX") return true;

  const bool by_pixel = next.type() == "CONV_2D"
                            ? Patches{ops::ConvWindow(next)}.is_pointwise()
                            : next.type() == "FULLY_CONNECTED" && next.input(1).shape[1] == Channels(between);
  // One that widens is left to begin a chain of its own, since then its output is the larger tensor to keep out of
  // memory.
  const bool narrows = Channels(next.output()) < Channels(between);
  return by_pixel && next.input(1).element_count() <= kMostWeights &&
         (narrows || (is_first && type == "DEPTHWISE_CONV_2D"));
}

}  // namespace

std::optional<std::vector<Link>> MatchLinks(const Graph& graph, Chain nodes) {
  std::vector<Link> links;
  std::set<int> gone;  // The results of earlier links, which are never whole.
  int last_result = kNoTensor;
  bool is_full = false;
  while (!nodes.empty()) {
    const NodeView first(graph, *nodes[0]);
    const bool has_layer = IsLayer(nodes[0]);
    const Chain own(nodes.begin(), std::find_if(nodes.begin() + 1, nodes.end(), IsLayer));
    nodes = nodes.subspan(own.size());

    const std::optional<int> input = has_layer || first.type() == "MEAN" ? first.node().inputs[0]
                                     : first.def().movement              ? std::nullopt
                                                                         : MainInput(first);
    if (!input || is_full || (!links.empty() && *input != last_result)) return {};
    std::ptrdiff_t reads_of_gone = 0;
    for (const Node* node : own)
      reads_of_gone += std::ranges::count_if(node->inputs, [&](int tensor) { return gone.contains(tensor); });
    if (reads_of_gone > 1) return {};
    if (!links.empty() && !(links.size() == 1 && FeedsDepthwise(graph, links[0], first))) {
      if (!FeedsRows(graph, links.back(), links.size() == 1, first)) return {};
      is_full = true;
    }

    auto stages =
        has_layer ? MatchStages(graph, own.subspan(1), first.node().outputs[0]) : MatchStages(graph, own, *input);
    if (!stages) return {};
    links.push_back({has_layer ? own[0] : nullptr, *input, *std::move(stages)});
    for (const Node* node : own) gone.insert(last_result = node->outputs[0]);
  }
  return links;
}

}  // namespace allot::kernels::simd
