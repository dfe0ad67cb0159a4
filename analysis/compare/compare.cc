#include "allot/tools/compare.h"

#include <algorithm>

#include "allot/tools/bench.h"
#include "analysis/compare/dump.h"
#include "analysis/compare/isolation.h"
#include "analysis/compare/verdict.h"
#include "analysis/inputs/reals.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "engine/placement.h"

namespace allot {
namespace {

// The graph that a session with these options has, tensor for tensor and node for node.
Result<Graph> GraphFor(const Model& model, const Options& options, std::span<const Array> inputs) {
  std::vector<Shape> shapes;
  for (const Array& input : inputs) shapes.push_back(input.info.shape);
  return EntryGraph(model, options.signature, shapes, {.optimize = options.optimize});
}

// The last axis, except in heads like [1, 84, 8400], which have their many anchors there.
int ChannelAxis(const Shape& shape) {
  constexpr int64_t kAnchorsPerChannel = 8;
  const bool channels_first = shape.size() == 3 && shape[1] > 1 && shape[2] > kAnchorsPerChannel * shape[1];
  return channels_first ? 1 : std::max(0, static_cast<int>(shape.size()) - 1);
}

// The runs of a comparison, and what joins them.
struct Runs {
  const Session& ordinary;
  const Trace& tested;
  const Trace& reference;
  const Trace* alone;  // Null if that run failed.
  const Counterparts& counterparts;
};

ComparedLayer CompareLayer(const Runs& runs, const Layer& layer, int output, double min_cosine) {
  const TensorView value = *runs.tested.value(output);
  const Counterpart& counterpart = runs.counterparts[output];
  ComparedLayer compared = {.node = layer.host, .tensor = value.info(), .match = counterpart.match};
  for (const int node : layer.nodes)
    std::ranges::copy(runs.tested.graph().nodes[node].sources, std::back_inserter(compared.operators));
  if (!counterpart) return compared;

  compared.reference_tensor = runs.reference.graph().tensors[counterpart.tensor].name;
  compared.accumulated = MeasureDifference(value, *runs.reference.value(counterpart.tensor));
  if (!runs.alone) return compared;
  const TensorView expected = OnlyRecodes(layer, runs.counterparts) ? *runs.tested.value(layer.inputs[0])
                                                                    : *runs.alone->value(counterpart.tensor);
  compared.alone = MeasureDifference(value, expected);
  compared.is_bad_alone = IsBadAlone(*compared.alone, value.info(), expected.info(), min_cosine);
  return compared;
}

ComparedOutput CompareOutput(const Runs& runs, size_t index) {
  const TensorView value = runs.ordinary.output(index);
  ComparedOutput compared = {value.info()};
  const Counterpart& counterpart = runs.counterparts[runs.tested.graph().outputs[index]];
  if (!counterpart) return compared;
  const TensorView expected = *runs.reference.value(counterpart.tensor);
  compared.reference_tensor = expected.info().name;
  compared.difference = MeasureDifference(value, expected);
  const bool is_nchw = value.info().rank() == 4 && std::ranges::any_of(runs.tested.graph().nodes, [](const Node& node) {
                         return !node.onnx_type.empty();
                       });
  compared.channel_axis = is_nchw ? 1 : ChannelAxis(value.info().shape);
  compared.channels = MeasureDifferenceAlong(compared.channel_axis, value, expected);
  return compared;
}

void Measure(const Runs& runs, Comparison& comparison) {
  for (const Layer& layer : runs.tested.layers()) {
    for (const int output : layer.outputs) {
      if (runs.tested.value(output))
        comparison.layers.push_back(CompareLayer(runs, layer, output, comparison.options.min_cosine));
    }
  }
  if (comparison.two_models)
    comparison.unmatched_in_reference = UnmatchedNodes(runs.tested, runs.reference, runs.counterparts);
  for (size_t i = 0; i < runs.ordinary.output_count(); ++i) {
    comparison.outputs.push_back(CompareOutput(runs, i));
    const TensorView traced = *runs.tested.value(runs.tested.graph().outputs[i]);
    comparison.layers_are_exact &= MeasureDifference(traced, runs.ordinary.output(i)).max_error == 0;
  }
  comparison.first_bad_layer = FirstBadLayer(comparison);
}

Result<Trace> RunReference(const Model& model, const Options& options, std::span<const Array> inputs) {
  ALLOT_ASSIGN(Graph graph, GraphFor(model, options, inputs));
  return Trace::OnPortableKernels(model, std::move(graph), options, inputs);
}

// `other` is null when the model is its own reference.
Result<Comparison> CompareWith(const Model& model, const Model* other, const Options& options,
                               std::span<const LoadedInput> inputs, const CompareOptions& compare) {
  const Model& reference_model = other ? *other : model;
  ALLOT_ASSIGN(const Signature entry, model.FindSignature(options.signature));
  ALLOT_ASSIGN(const Signature reference_entry, reference_model.FindSignature(options.signature));
  ALLOT_ASSIGN(const std::vector<int> input_pairs, PairInputs(entry.inputs, reference_entry.inputs));

  // Only this session logs, and it is the one that `allot run` would make.
  ALLOT_ASSIGN(Session ordinary, CreateSession(model, options, inputs));
  ALLOT_TRY(ordinary.Run());
  Comparison comparison = {.plan = ordinary.plan(), .two_models = other != nullptr, .options = compare};

  std::vector<Array> arrays;
  for (const LoadedInput& input : inputs) {
    arrays.push_back(input.array);
    comparison.inputs.push_back({input.array.info, input.description, input.random});
  }
  ALLOT_ASSIGN(Graph graph, GraphFor(model, options, arrays));
  ALLOT_ASSIGN(const Trace tested, Trace::OnPlan(model, std::move(graph), comparison.plan, options, arrays));

  std::vector<Array> reference_arrays;
  for (size_t i = 0; i < inputs.size(); ++i)
    reference_arrays.push_back(
        Convert(*tested.value(tested.graph().inputs[input_pairs[i]]), reference_entry.inputs[i]));
  const Result<Trace> reference = RunReference(reference_model, options, reference_arrays);
  if (!reference.ok()) return Within("the reference", reference.error());

  const Counterparts counterparts = other ? MatchGraphs(tested, *reference, input_pairs) : MatchSameGraph(tested);
  const Result<Trace> alone = RunLayersAlone(reference_model, *reference, tested, counterparts, options);
  if (!alone.ok()) LogWarning(options.log, "The layers cannot be compared alone: {}", alone.error().message);

  Measure({ordinary, tested, *reference, alone.ok() ? &*alone : nullptr, counterparts}, comparison);
  if (!compare.dump_dir.empty()) ALLOT_TRY(DumpTensors(compare.dump_dir, tested, *reference, counterparts));
  return comparison;
}

// The mean bytes for an element of its activations, and of its weights.
std::pair<double, double> Widths(const Model& model) {
  struct Mean {
    double bytes = 0;
    double count = 0;
    double value() const { return count == 0 ? 0 : bytes / count; }
  };
  Mean activations;
  Mean weights;
  for (const Graph& graph : model.module().graphs) {
    for (const Tensor& tensor : graph.tensors) {
      if (!IsFloat(tensor.type) && !IsQuantized(tensor)) continue;
      if (tensor.constant) {
        weights.bytes += static_cast<double>(tensor.constant->stored.size());
        weights.count += static_cast<double>(tensor.element_count());
      } else {
        activations.bytes += static_cast<double>(ElementSize(tensor.type));
        ++activations.count;
      }
    }
  }
  return {activations.value(), weights.value()};
}

}  // namespace

Result<Comparison> Compare(const Model& model, const Options& options, std::span<const LoadedInput> inputs,
                           const CompareOptions& compare) {
  return Guarded([&] { return CompareWith(model, nullptr, options, inputs, compare); });
}

Result<Comparison> Compare(const Model& tested, const Model& reference, const Options& options,
                           std::span<const LoadedInput> inputs, const CompareOptions& compare) {
  return Guarded([&] { return CompareWith(tested, &reference, options, inputs, compare); });
}

bool IsMoreQuantized(const Model& a, const Model& b) { return Widths(a) < Widths(b); }

std::string_view Name(Match match) {
  constexpr std::string_view kNames[] = {"none", "same-model", "name", "structure"};
  return kNames[static_cast<int>(match)];
}

}  // namespace allot
