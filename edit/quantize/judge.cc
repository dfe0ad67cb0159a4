#include "edit/quantize/judge.h"

#include <algorithm>

#include "allot/tools/difference.h"
#include "analysis/compare/trace.h"
#include "core/error.h"
#include "core/text.h"
#include "edit/quantize/layout.h"

namespace allot::edit {
namespace {

// The float32 outputs. A selection's rows change places at the least error, so what it reads stands in for them.
std::vector<int> FindProbes(const Graph& graph) {
  const std::vector<bool> after = AfterSelection(graph);
  std::vector<int> probes;
  const auto consider = [&](int index) {
    const Tensor& tensor = graph.tensors[index];
    if (tensor.type == DataType::kFloat32 && !tensor.constant && !tensor.is_state && !after[index] &&
        std::ranges::count(probes, index) == 0) {
      probes.push_back(index);
    }
  };
  std::ranges::for_each(graph.outputs, consider);
  for (const Node& node : graph.nodes) {
    if (!node.outputs.empty() && after[node.outputs[0]]) ForEachInput(node, consider);
  }
  return probes;
}

// Exports from PyTorch have their channels first, as in [1, 84, 8400] and [1, 21, 64, 64].
std::optional<int> ChannelAxis(const TensorInfo& tensor) {
  const Shape& shape = tensor.shape;
  if (shape.empty() || shape.back() == tensor.element_count()) return {};
  const bool is_first =
      (shape.size() == 3 && shape[1] < shape[2]) || (shape.size() == 4 && shape[1] != shape[2] && shape[2] == shape[3]);
  return is_first ? 1 : tensor.rank() - 1;
}

// One tensor's differences over the samples.
class Tally {
 public:
  void Add(TensorView tested, TensorView reference) {
    const Difference whole = MeasureDifference(tested, reference);
    const std::optional<int> axis = ChannelAxis(reference.info());
    std::vector<Difference> parts = axis ? MeasureDifferenceAlong(*axis, tested, reference) : std::vector<Difference>();
    if (parts.empty()) parts = {whole};
    channels_.resize(std::max(channels_.size(), parts.size()));
    for (size_t i = 0; i < parts.size(); ++i) {
      channels_[i].errors += parts[i].max_error;
      channels_[i].peak = std::max(channels_[i].peak, parts[i].peak);
    }
    peak_ = std::max(peak_, whole.peak);
    cosines_ += whole.cosine;
    ++samples_;
  }

  OutputError Result(std::string_view name) const {
    OutputError result = {std::string(name), cosines_ / samples_};
    for (int64_t i = 0; i < std::ssize(channels_); ++i) {
      // A class that the samples never show has scores near 0, which are not the measure of its error.
      const double peak = std::max(channels_[i].peak, std::min(peak_, 1.0));
      const double error = channels_[i].errors / samples_ / (peak > 0 ? peak : 1);
      if (error <= result.error) continue;
      result.error = error;
      if (channels_.size() > 1) result.channel = i;
    }
    return result;
  }

 private:
  struct Channel {
    double errors = 0;
    double peak = 0;
  };
  std::vector<Channel> channels_;
  double peak_ = 0;
  double cosines_ = 0;
  double samples_ = 0;
};

}  // namespace

Result<Judge> Judge::Create(const Model& original, const Recipe& recipe) {
  Judge judge(recipe);
  judge.probes_ = FindProbes(recipe.original.graphs[0]);
  if (judge.probes_.empty()) return judge;
  ALLOT_ASSIGN(Session session, Watch(recipe.original, judge.probes_));
  for (const Sample& sample : ThinOut(recipe.calibration.samples, kMostSamples)) {
    ALLOT_ASSIGN(judge.inputs_.emplace_back(), LoadSample(sample, original, recipe.options.picture));
    for (LoadedInput& input : judge.inputs_.back()) input.picture.reset();
    ALLOT_TRY(RunOn(session, judge.inputs_.back()));
    std::vector<Array>& answers = judge.answers_.emplace_back();
    for (size_t i = 0; i < session.output_count(); ++i)
      answers.push_back(Convert(session.output(i), session.output(i).info()));
  }
  return judge;
}

Result<std::vector<OutputError>> Judge::Measure(const std::vector<bool>& spared, size_t samples) const {
  std::vector<OutputError> errors;
  if (probes_.empty()) return errors;
  ALLOT_ASSIGN(const Quantized quantized, recipe_.Apply(spared, probes_));
  ALLOT_ASSIGN(Session session, Watch(quantized.module, quantized.module.graphs[0].outputs));
  std::vector<Tally> tallies(probes_.size());
  samples = std::min(samples, inputs_.size());
  for (size_t k = 0; k < samples; ++k) {
    const size_t sample = k * inputs_.size() / samples;
    ALLOT_TRY(RunOn(session, inputs_[sample]));
    for (size_t i = 0; i < probes_.size(); ++i) tallies[i].Add(session.output(i), answers_[sample][i].view());
  }
  for (size_t i = 0; i < probes_.size(); ++i)
    errors.push_back(tallies[i].Result(ShortName(recipe_.original.graphs[0].tensors[probes_[i]].name)));
  return errors;
}

Result<double> Judge::WorstError(const std::vector<bool>& spared, size_t samples) const {
  ALLOT_ASSIGN(const std::vector<OutputError> errors, Measure(spared, samples));
  double worst = 0;
  for (const OutputError& output : errors) worst = std::max(worst, output.error);
  return worst;
}

}  // namespace allot::edit
