#include "kernels/simd/kernels.h"

#include "core/error.h"
#include "core/operator.h"
#include "kernels/simd/excitation.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/links.h"
#include "kernels/simd/means.h"

namespace allot::kernels::simd {
namespace {

Result<TiledLayer> PrepareLayer(const NodeView& node, const Target& target) {
  if (node.type() == "BATCH_MATMUL") return PrepareBatchMatMul(node, target);
  if (node.type() == "DEPTHWISE_CONV_2D") return PrepareDepthwise(node, target);
  if (node.type() == "RESIZE_BILINEAR") return PrepareResize(node, target);
  if (node.type() == "ARG_MAX") return PrepareArgMax(node, target);
  return SuitsWinograd(node) ? PrepareWinograd(node, target) : PrepareConvolution(node, target);
}

std::vector<const Node*> NodesOf(const Graph& graph) {
  std::vector<const Node*> nodes;
  nodes.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) nodes.push_back(&node);
  return nodes;
}

Kernel OneAfterTheOther(Kernel first, Kernel second) {
  first.run = [run_first = std::move(first.run), run_second = std::move(second.run)](const Buffers& buffers) {
    const Status status = run_first(buffers);
    return status.ok() ? run_second(buffers) : status;
  };
  return first;
}

}  // namespace

bool RunsAsOne(const Graph& graph, Chain nodes) {
  return MatchLinks(graph, nodes) || (nodes.size() == 1 && IsOuterProduct({graph, *nodes[0]})) ||
         MatchExcitation(graph, nodes);
}

std::optional<LayerWork> WorkOfLayer(const NodeView& node, const Routines& routines) {
  if (node.type() == "BATCH_MATMUL") return WorkOfBatchMatMul(node, routines);
  if (node.type() == "RESIZE_BILINEAR") return WorkOfResize(node, routines);
  if (node.type() != "CONV_2D" && node.type() != "FULLY_CONNECTED") return {};
  return SuitsWinograd(node) ? WorkOfWinograd(node, routines) : WorkOfConvolution(node, routines);
}

Result<Kernel> Prepare(const Graph& graph, const Target& target) {
  if (graph.nodes[0].op->def.movement) return PrepareMovement({graph, graph.nodes[0]}, target.routines);
  if (graph.nodes[0].op->def.name == "UNIDIRECTIONAL_SEQUENCE_LSTM")
    return PrepareLstm({graph, graph.nodes[0]}, target);
  if (const NodeView only(graph, graph.nodes[0]); graph.nodes.size() == 1) {
    if (only.type() == "MEAN") return PrepareMean(only, target);
    if (IsOuterProduct(only)) return PrepareOuterProduct(only, target.routines);
  }
  const std::vector<const Node*> nodes = NodesOf(graph);
  const std::optional<Excitation> block = MatchLinks(graph, nodes) ? std::nullopt : MatchExcitation(graph, nodes);
  return block ? PrepareExcitation(graph, *block, target) : PrepareLinks(graph, target);
}

Result<Kernel> PrepareLinks(const Graph& graph, const Target& target,
                            const std::function<TiledLayer(TiledLayer)>& extend) {
  const std::vector<const Node*> nodes = NodesOf(graph);
  const std::optional<std::vector<Link>> links = MatchLinks(graph, nodes);
  ALLOT_REQUIRE(links, kInternal, "these nodes do not run as one");

  // `epilogue` is always that of the last link in `layer`, and not yet a part of it.
  const Link& first = links->front();
  std::span<const Link> rest = std::span(*links).subspan(1);
  ALLOT_ASSIGN(Epilogue epilogue, Epilogue::Prepare(graph, first.stages, target.routines));
  TiledLayer layer;
  if (!first.layer) {
    layer = Alone(std::exchange(epilogue, {}), graph.tensors[first.input]);
  } else if (!rest.empty() && rest[0].layer->op->def.name == "DEPTHWISE_CONV_2D") {
    ALLOT_ASSIGN(layer, PrepareExpansion({graph, *first.layer}, std::move(epilogue), {graph, *rest[0].layer}, target));
    ALLOT_ASSIGN(epilogue, Epilogue::Prepare(graph, rest[0].stages, target.routines));
    rest = rest.subspan(1);
  } else {
    ALLOT_ASSIGN(layer, PrepareLayer({graph, *first.layer}, target));
  }
  for (const Link& link : rest) {
    ALLOT_ASSIGN(TiledLayer next, PrepareLayer({graph, *link.layer}, target));
    layer = Piped(Followed(std::move(layer), std::move(epilogue)), std::move(next));
    ALLOT_ASSIGN(epilogue, Epilogue::Prepare(graph, link.stages, target.routines));
  }

  const size_t input = PositionOf(graph, first.input);
  if (extend) return Threaded(extend(Followed(std::move(layer), std::move(epilogue))), input, target);
  const bool only_channels_to_share = layer.splits_channels && layer.rows <= layer.least_rows;
  if (epilogue.empty() || (layer.pixels_in_row > 0 && !(only_channels_to_share && epilogue.needs_all_channels())))
    return Threaded(Followed(std::move(layer), std::move(epilogue)), input, target);
  return OneAfterTheOther(Threaded(std::move(layer), input, target),
                          Threaded(Alone(std::move(epilogue), graph.tensors[graph.outputs[0]]), {}, target));
}

}  // namespace allot::kernels::simd
