#include "kernels/simd/excitation.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/operator.h"
#include "kernels/simd/links.h"
#include "kernels/simd/means.h"

namespace allot::kernels::simd {
namespace {

int ResultOf(Chain nodes) { return nodes.back()->outputs[0]; }

// Whether a later part reads a result of `part` other than its last, which is the only one that is ever whole.
bool Leaks(Chain part, Chain all) {
  return std::any_of(part.data() + part.size(), all.data() + all.size(), [&](const Node* reader) {
    return std::any_of(part.begin(), part.end() - 1,
                       [&](const Node* writer) { return std::ranges::count(reader->inputs, writer->outputs[0]) != 0; });
  });
}

// The nodes as a graph of their own, and the tensors that it reads.
std::pair<Graph, std::vector<int>> Extract(const Graph& graph, Chain chain) {
  std::vector<int> nodes;
  std::vector<int> known;
  std::vector<int> inputs;
  for (const Node* node : chain) {
    nodes.push_back(static_cast<int>(node - graph.nodes.data()));
    ForEachInput(*node, [&](int input) {
      if (!graph.tensors[input].constant && std::ranges::count(known, input) == 0)
        known.push_back(inputs.emplace_back(input));
    });
    known.push_back(node->outputs[0]);
  }
  return {ExtractGraph(graph, nodes, inputs, chain.back()->outputs), inputs};
}

// Kernels that run one after the other, with the tensors between them in the scratch.
class Sequence {
 public:
  explicit Sequence(const Graph& graph) : graph_(graph) {}

  size_t Reserve(int64_t bytes) { return parts_.Add(bytes); }

  void Add(Kernel kernel, const std::vector<int>& inputs, int output) {
    own_scratch_ = std::max(own_scratch_, kernel.scratch_bytes);
    Step step = {std::move(kernel), {}, std::vector<std::byte*>(inputs.size())};
    for (const int input : inputs)
      step.inputs.push_back(offsets_.contains(input) ? Place{true, offsets_[input]}
                                                     : Place{false, PositionOf(graph_, input)});
    if (output != graph_.outputs[0])
      step.output = offsets_[output] = Reserve(static_cast<int64_t>(graph_.tensors[output].byte_size()));
    steps_.push_back(std::move(step));
  }

  Kernel Finish() && {
    return MakeKernel(
        [steps = std::move(steps_), shared = parts_.bytes()](const Buffers& buffers) mutable -> Status {
          for (Step& step : steps) {
            for (size_t i = 0; i < step.inputs.size(); ++i) {
              const auto [in_scratch, at] = step.inputs[i];
              step.addresses[i] = in_scratch ? buffers.scratch + at : buffers.inputs[at];
            }
            const std::array outputs = {step.output ? buffers.scratch + *step.output : buffers.outputs[0],
                                        buffers.scratch};
            ALLOT_TRY(step.kernel.run({step.addresses, outputs, buffers.scratch + shared, buffers.parallel_for}));
          }
          return {};
        },
        parts_.bytes() + own_scratch_);
  }

 private:
  struct Place {
    bool in_scratch;
    size_t at;  // An offset, or a position among the inputs.
  };
  struct Step {
    Kernel kernel;
    std::vector<Place> inputs;
    std::vector<std::byte*> addresses;
    std::optional<size_t> output = {};
  };

  const Graph& graph_;
  ScratchParts parts_;
  std::map<int, size_t> offsets_;
  std::vector<Step> steps_;
  size_t own_scratch_ = 0;
};

// Sequence gives each kernel the start of the scratch as a second output, where these sums are.
float* RowSums(const Buffers& buffers) { return buffers.out<float>(1); }

// Each row of the image has sums of its own, so that it does not matter which thread takes it.
TiledLayer Summed(TiledLayer layer, const Routines& routines) {
  layer.run = [&routines, run = std::move(layer.run), type = layer.type, pixels = layer.pixels_in_row,
               channels = layer.channels, row_bytes = layer.row_bytes()](const TileCall& call) {
    run(call);
    const Tile& tile = call.tile;
    const std::byte* from = call.output + tile.first_channel * ElementSize(type);
    for (int64_t row = tile.first_row; row < tile.end_row; ++row, from += row_bytes) {
      routines.sum_columns({type, from, pixels, tile.channels(), channels},
                           RowSums(call.buffers) + row * channels + tile.first_channel);
    }
  };
  return layer;
}

Kernel MeanOfRowSums(const NodeView& mean, const Routines& routines) {
  const Shape& shape = mean.input().shape;
  const int64_t channels = shape[3];
  return MakeKernel(
      [&routines, channels, images = shape[0], rows = shape[1], finish = SumsToMeans(mean),
       bytes = mean.output().byte_size() / shape[0]](const Buffers& buffers) {
        auto* sums = reinterpret_cast<float*>(buffers.scratch);
        for (int64_t image = 0; image < images; ++image) {
          const auto* from = reinterpret_cast<const std::byte*>(RowSums(buffers) + image * rows * channels);
          routines.sum_columns({DataType::kFloat32, from, rows, channels, channels}, sums);
          finish(sums, channels, buffers.outputs[0] + image * bytes);
        }
      },
      channels * sizeof(float));
}

}  // namespace

std::optional<Excitation> MatchExcitation(const Graph& graph, Chain nodes) {
  const auto mean = std::ranges::find_if(nodes, [](const Node* node) { return node->op->def.name == "MEAN"; });
  if (mean == nodes.begin() || mean == nodes.end()) return {};
  Excitation block = {{nodes.begin(), mean}, *mean};
  const int pooled = ResultOf(block.front);
  const NodeView view(graph, **mean);
  const auto product = std::find_if(mean + 1, nodes.end(),
                                    [&](const Node* node) { return std::ranges::count(node->inputs, pooled) != 0; });
  if (view.node().inputs[0] != pooled || product == nodes.end()) return {};
  block.back = {product, nodes.end()};

  const auto front = MatchLinks(graph, block.front);
  if (!front || !front->back().layer || front->back().layer->op->def.name != "DEPTHWISE_CONV_2D" ||
      !MatchLinks(graph, block.back))
    return {};
  const Shape& shape = graph.tensors[front->back().layer->outputs[0]].shape;
  const std::optional<MeanShape> reduced = MeanShape::Of(view);
  if (view.input().shape != shape || !reduced || reduced->groups != shape[0] || reduced->channels != shape[3] ||
      Leaks(block.front, nodes))
    return {};

  for (Chain rest(mean + 1, product); !rest.empty(); rest = rest.subspan(block.gate.back().size())) {
    size_t count = rest.size();
    while (count > 1 && (!MatchLinks(graph, rest.first(count)) || Leaks(rest.first(count), nodes))) --count;
    block.gate.push_back(rest.first(count));
  }
  return block;
}

Result<Kernel> PrepareExcitation(const Graph& graph, const Excitation& block, const Target& target) {
  const NodeView mean(graph, *block.mean);
  Sequence sequence(graph);
  sequence.Reserve(mean.input().element_count() / mean.input().shape[2] * static_cast<int64_t>(sizeof(float)));

  const auto [front, front_inputs] = Extract(graph, block.front);
  ALLOT_ASSIGN(Kernel summing, PrepareLinks(front, target, [&](TiledLayer layer) {
                 return Summed(std::move(layer), target.routines);
               }));
  sequence.Add(std::move(summing), front_inputs, ResultOf(block.front));
  sequence.Add(MeanOfRowSums(mean, target.routines), {}, block.mean->outputs[0]);

  std::vector<Chain> rest = block.gate;
  rest.push_back(block.back);
  for (const Chain chain : rest) {
    const auto [part, inputs] = Extract(graph, chain);
    ALLOT_ASSIGN(Kernel kernel, Prepare(part, target));
    sequence.Add(std::move(kernel), inputs, ResultOf(chain));
  }
  return std::move(sequence).Finish();
}

}  // namespace allot::kernels::simd
