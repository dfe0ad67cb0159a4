#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "allot/tools/compare.h"
#include "core/text.h"
#include "report/table.h"
#include "report/wording.h"

namespace allot {
namespace {

constexpr size_t kMostChannelsShown = 8;

std::string Cosine(const std::optional<Difference>& difference) {
  return difference ? fmt::format("{:.6f}", difference->cosine) : "-";
}

std::string LargestError(const std::optional<Difference>& difference) {
  return difference ? fmt::format("{:.3g}", difference->max_error) : "-";
}

std::string Describe(const Difference& difference) {
  std::string text = fmt::format("cosine {}, largest error {} at a peak of {:.3g}", Cosine(difference),
                                 LargestError(difference), difference.peak);
  if (difference.non_finite > 0) text += fmt::format(", {} NaN or infinite", difference.non_finite);
  return text;
}

std::string Locate(const Comparison& comparison, const ComparedLayer& layer) {
  const PlannedNode& node = comparison.plan.nodes[layer.node];
  return fmt::format("{} on {}", NodeLabel(node.type, node.name), DescribePlace(comparison.plan, node));
}

std::string Heading(const Comparison& comparison) {
  const Plan& plan = comparison.plan;
  std::vector<std::string> delegates;
  for (const Segment& segment : plan.segments) {
    const std::string name = segment.device == Device::kNpu ? "simulated " + plan.chip : segment.delegate;
    if (std::ranges::count(delegates, name) == 0) delegates.push_back(name);
  }
  const auto named = [](const std::string& name, std::string_view otherwise) {
    return name.empty() ? std::string(otherwise) : name;
  };
  Table table("ll");
  table.Add({"Tested", fmt::format("{} on {} (policy {})", named(comparison.tested_name, "the model"),
                                   delegates.empty() ? "no delegate" : Enumerate(delegates, "and"), plan.policy)});
  table.Add(
      {"Reference", named(comparison.reference_name, comparison.two_models ? "the other model" : "the same model") +
                        " on the portable kernels"});
  for (const Comparison::Input& input : comparison.inputs)
    table.Add({"Input", fmt::format("{}: {}", Abbreviate(ShortName(input.tensor.name)), input.source)});
  return table.Render(0);
}

std::string Layers(const Comparison& comparison) {
  Table table("rlllrrrrrl");
  table.Add({"", "", "", "", "", "accumulated", "", "alone"});
  table.Add({"#", "operator", "node", "place", "peak", "cosine", "error", "cosine", "error"});
  for (int i = 0; i < std::ssize(comparison.layers); ++i) {
    const ComparedLayer& layer = comparison.layers[i];
    const PlannedNode& node = comparison.plan.nodes[layer.node];
    std::vector<std::string> types;
    for (size_t k = 0; k < layer.operators.size(); ++k) {
      if (k == 0 || layer.operators[k] != layer.operators[k - 1])
        types.push_back(comparison.plan.operators[layer.operators[k]].type);
    }
    const char* remark = i == comparison.first_bad_layer ? "<- first bad"
                         : layer.is_bad_alone            ? "<- bad"
                         : layer.match == Match::kNone   ? "unmatched"
                                                         : "";
    table.Add({layer.operators.empty() ? "" : std::to_string(layer.operators[0]),
               types.size() > 1 ? Join(types, "+") : node.type, Abbreviate(ShortName(node.name)),
               DescribePlace(comparison.plan, node),
               layer.accumulated ? fmt::format("{:.3g}", layer.accumulated->peak) : "-", Cosine(layer.accumulated),
               LargestError(layer.accumulated), Cosine(layer.alone), LargestError(layer.alone), remark});
  }
  return comparison.layers.empty() ? "" : "\nLayers, with errors in real values\n" + table.Render();
}

std::string Matching(const Comparison& comparison) {
  if (!comparison.two_models) return "";
  const auto count = [&](Match match) { return std::ranges::count(comparison.layers, match, &ComparedLayer::match); };
  Table table("lll");
  for (const ComparedLayer& layer : comparison.layers) {
    const PlannedNode& node = comparison.plan.nodes[layer.node];
    if (layer.match == Match::kNone) table.Add({"tested", node.type, Abbreviate(ShortName(node.name))});
  }
  for (const PlannedOperator& node : comparison.unmatched_in_reference)
    table.Add({"reference", node.type, Abbreviate(ShortName(node.name))});
  return fmt::format("\nMatched {} by name and {} by structure; unmatched are {} tested and {} of the reference\n",
                     Counted(count(Match::kName), "layer"), count(Match::kStructure), count(Match::kNone),
                     comparison.unmatched_in_reference.size()) +
         table.Render();
}

// All of them if they are few, and otherwise the worst: by cosine, unless each is a single number.
std::string Channels(const ComparedOutput& output) {
  const std::vector<Difference>& channels = output.channels;
  if (channels.size() < 2 || output.difference->max_error == 0) return "";
  std::vector<size_t> order(channels.size());
  std::iota(order.begin(), order.end(), 0);
  const bool has_cosines = output.tensor.element_count() > std::ssize(channels);
  std::string caption = fmt::format("channels along axis {}", output.channel_axis);
  if (order.size() > kMostChannelsShown) {
    std::ranges::sort(order, {}, [&](size_t i) {
      return std::tuple(has_cosines ? channels[i].cosine : 0, -channels[i].max_error, i);
    });
    order.resize(kMostChannelsShown);
    caption = fmt::format("the worst {} of {} {}", order.size(), channels.size(), caption);
  }
  Table table("rrrrl");
  table.Add({"channel", "peak", "cosine", "error"});
  for (const size_t i : order) {
    table.Add({std::to_string(i), fmt::format("{:.3g}", channels[i].peak), has_cosines ? Cosine(channels[i]) : "-",
               LargestError(channels[i]), channels[i].is_flattened ? "<- constant" : ""});
  }
  return fmt::format("    {}:\n{}", caption, table.Render(4));
}

std::string Outputs(const Comparison& comparison) {
  std::string text = "\nOutputs\n";
  for (const ComparedOutput& output : comparison.outputs) {
    text += fmt::format("  {} {}: {}\n", Printable(Abbreviate(ShortName(output.tensor.name))), ToString(output.tensor),
                        output.difference ? Describe(*output.difference) : "the reference has no such output");
    text += Channels(output);
  }
  return text;
}

void AddLayerVerdict(const Comparison& comparison, std::vector<std::string>& lines) {
  const auto own_error = [](const ComparedLayer& layer) { return layer.alone ? layer.alone->relative_error() : 0; };
  const auto worst = std::ranges::max_element(comparison.layers, {}, own_error);
  const ComparedLayer* bad = comparison.first_bad_layer ? &comparison.layers[*comparison.first_bad_layer] : nullptr;
  if (!bad) {
    lines.emplace_back("No layer is bad.");
  } else {
    lines.push_back("First bad layer: " + Locate(comparison, *bad));
    lines.push_back(bad->is_bad_alone ? "  alone: " + Describe(*bad->alone)
                                      : "  no layer is bad alone, but errors add up to " + Describe(*bad->accumulated));
  }
  if (worst != comparison.layers.end() && &*worst != bad && own_error(*worst) > 0) {
    lines.push_back(fmt::format("Largest error of a layer alone: {:.2g}% of the peak, in {}", 100 * own_error(*worst),
                                Locate(comparison, *worst)));
  }
}

std::string Verdict(const Comparison& comparison) {
  std::vector<std::string> lines;
  AddLayerVerdict(comparison, lines);
  for (const ComparedOutput& output : comparison.outputs) {
    size_t flattened = 0;
    double peak = 0;
    for (const Difference& channel : output.channels) {
      if (!channel.is_flattened) continue;
      ++flattened;
      peak = std::max(peak, channel.peak);
    }
    if (flattened == 0) continue;
    lines.push_back(fmt::format("Output {} is constant in {} of {} where the reference varies, up to {:.3g}",
                                ShortName(output.tensor.name), flattened, Counted(output.channels.size(), "channel"),
                                peak));
  }
  if (comparison.two_models && std::ranges::any_of(comparison.inputs, &Comparison::Input::random))
    lines.emplace_back("Random data lies outside what a model was calibrated on; give a real --input.");
  if (!comparison.layers_are_exact)
    lines.emplace_back(
        "Keeping every layer changed the results, so the layers' figures are of a slightly different run.");
  if (const std::optional<ErrorLimit>& limit = comparison.options.max_error)
    lines.push_back(
        fmt::format("--max-error {}: {}", limit->ToString(), CheckComparison(comparison).ok() ? "pass" : "FAIL"));

  std::string text = "\n";
  for (const std::string& line : lines) text += Printable(line) + '\n';
  return text;
}

}  // namespace

// The verdict comes last, where a long table leaves the reader.
std::string ComparisonText(const Comparison& comparison) {
  return Heading(comparison) + Layers(comparison) + Matching(comparison) + Outputs(comparison) + Verdict(comparison);
}

}  // namespace allot
