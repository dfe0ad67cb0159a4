#include "analysis/compare/verdict.h"

#include <algorithm>
#include <cmath>

#include "analysis/inputs/reals.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/numbers.h"
#include "core/quantization.h"
#include "core/text.h"

namespace allot {
namespace {

// A cosine is blind to a wrong scale, and nearly so to a few values that are clipped.
constexpr double kBadShareOfPeak = 0.25;

std::string LabelOf(const Comparison& comparison, const ComparedLayer& layer) {
  const PlannedNode& node = comparison.plan.nodes[layer.node];
  return NodeLabel(node.type, node.name);
}

// Empty if there is none.
std::string Objection(const ComparedOutput& output, const ErrorLimit& limit) {
  if (!output.difference) return "has no counterpart in the reference";
  const Difference& difference = *output.difference;
  if (difference.non_finite > 0)
    return fmt::format("is NaN or infinite in {}, here or in the reference", Counted(difference.non_finite, "place"));
  if (std::isinf(difference.max_error)) return "has another shape or other strings than the reference";
  if (limit.Allows(difference)) return "";
  return fmt::format("is off by up to {:.4g}, or {:.3g}% of its peak, and the limit is {}", difference.max_error,
                     100 * difference.relative_error(), limit.ToString());
}

std::vector<std::string> Objections(const Comparison& comparison) {
  std::vector<std::string> objections;
  if (!comparison.options.max_error) return objections;
  for (const ComparedOutput& output : comparison.outputs) {
    const std::string objection = Objection(output, *comparison.options.max_error);
    if (!objection.empty())
      objections.push_back(fmt::format("output '{}' {}", ShortName(output.tensor.name), objection));
  }
  // A later layer may squash an infinity into a plausible number.
  const auto overflow = std::ranges::find_if(comparison.layers, [](const ComparedLayer& layer) {
    return layer.accumulated && layer.accumulated->non_finite > 0 && std::isinf(layer.accumulated->max_error);
  });
  if (overflow != comparison.layers.end())
    objections.push_back(LabelOf(comparison, *overflow) + " and its reference disagree on a NaN or an infinity");
  return objections;
}

}  // namespace

bool IsBadAlone(const Difference& alone, const TensorInfo& tested, const TensorInfo& expected, double min_cosine) {
  // Delegates may round the other way, which is a large share of a tensor that uses few codes.
  constexpr double kOneCodeAndNotTwo = 1.5;
  if (IsQuantized(tested) && SameQuantization(tested, expected) &&
      alone.max_error < kOneCodeAndNotTwo * tested.quantization.scale()) {
    return false;
  }
  return alone.cosine < min_cosine || alone.relative_error() > kBadShareOfPeak;
}

std::optional<int> FirstBadLayer(const Comparison& comparison) {
  const std::vector<ComparedLayer>& layers = comparison.layers;
  auto first = std::ranges::find_if(layers, &ComparedLayer::is_bad_alone);
  if (first == layers.end()) {
    const bool fails = !Objections(comparison).empty();
    first = std::ranges::find_if(layers, [&](const ComparedLayer& layer) {
      return layer.accumulated && (layer.accumulated->cosine < comparison.options.min_cosine ||
                                   (fails && !comparison.options.max_error->Allows(*layer.accumulated)));
    });
  }
  return first == layers.end() ? std::nullopt : std::optional(static_cast<int>(first - layers.begin()));
}

Result<ErrorLimit> ErrorLimit::Parse(std::string_view text) {
  return Guarded([&]() -> Result<ErrorLimit> {
    ErrorLimit limit = {.relative = text.ends_with('%')};
    const std::string number(text.substr(0, text.size() - (limit.relative ? 1 : 0)));
    const char* end = number.data() + number.size();
    const auto [stop, problem] = FromChars(number.data(), end, limit.value);
    ALLOT_REQUIRE(problem == std::errc() && stop == end && std::isfinite(limit.value) && limit.value >= 0,
                  kInvalidArgument, "'{}' is not an error limit such as 0.05 or 2%", text);
    if (limit.relative) limit.value /= 100;
    return limit;
  });
}

std::string ErrorLimit::ToString() const {
  return relative ? fmt::format("{:g}%", 100 * value) : fmt::format("{:g}", value);
}

bool ErrorLimit::Allows(const Difference& difference) const {
  return difference.non_finite == 0 && std::isfinite(difference.max_error) &&
         (relative ? difference.relative_error() : difference.max_error) <= value;
}

Status CheckComparison(const Comparison& comparison) {
  return Guarded([&]() -> Status {
    std::vector<std::string> lines = Objections(comparison);
    if (lines.empty()) return {};
    if (const std::optional<int> bad = comparison.first_bad_layer)
      lines.push_back("first bad layer: " + LabelOf(comparison, comparison.layers[*bad]));
    return Error{ErrorCode::kInvalidInput, "--max-error is not met: " + lines[0], {lines.begin() + 1, lines.end()}};
  });
}

}  // namespace allot
