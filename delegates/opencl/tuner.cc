#include "delegates/opencl/tuner.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <limits>

#include "core/error.h"

namespace allot::opencl {
namespace {

constexpr std::string_view kTuningKind = "tuning";
// Variants are numbered by their place in tiling.cc. Raise it when that changes, or choices stay right but not fast.
constexpr int kTilingsVersion = 1;

// By the host's clock, because the timers of some drivers are unreliable, and others hang when asked to profile.
Result<double> Seconds(Commands& commands, Queue& queue, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) {
    for (Command& command : commands) command.Enqueue(queue);
  }
  ALLOT_TRY(queue.Wait());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

Result<double> LeastSeconds(Commands& commands, Queue& queue) {
  constexpr int kRounds = 4;
  constexpr double kRoundSeconds = 2e-3;  // Long beside the wait at its end.
  constexpr double kMostRepeats = 16;
  ALLOT_TRY(Seconds(commands, queue, 1));  // A driver may compile at the first launch.
  ALLOT_ASSIGN(double least, Seconds(commands, queue, 1));
  const int repeats = static_cast<int>(std::clamp(kRoundSeconds / least, 1.0, kMostRepeats));
  for (int round = 0; round < kRounds; ++round) {
    ALLOT_ASSIGN(const double seconds, Seconds(commands, queue, repeats));
    least = std::min(least, seconds);
  }
  return least;
}

}  // namespace

std::string TuningKey(const Step& step) {
  std::string key = fmt::format("{} {}", kTilingsVersion, step.device().compute_units);
  const auto spell = [&](int tensor) {
    key += fmt::format(" {}{}", Name(step.tensor(tensor).type), ToString(step.graph().tensors[tensor].shape));
  };
  for (const Node* node : step.chain()) {
    key += fmt::format("\n{}", NodeView(step.graph(), *node).type());
    ForEachInput(*node, spell);
    std::ranges::for_each(node->outputs, spell);
  }
  return key;
}

std::optional<size_t> RecallVariant(const DiskCache& cache, const std::string& key) {
  const std::string text = cache.Load(kTuningKind, key).value_or("");
  size_t variant = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), variant).ec != std::errc()) return {};
  return variant;
}

bool RememberVariant(const DiskCache& cache, const std::string& key, size_t variant) {
  return cache.Store(kTuningKind, key, std::to_string(variant));
}

std::optional<size_t> FastestVariant(size_t count, const std::function<Result<Commands>(size_t)>& build, Queue& queue) {
  constexpr double kNoise = 0.03;  // A later variant is likely one more program, and must be worth it.
  std::optional<size_t> fastest;
  double to_beat = std::numeric_limits<double>::infinity();
  for (size_t variant = 0; variant < count; ++variant) {
    Result<Commands> commands = build(variant);
    const Result<double> seconds = commands.ok() ? LeastSeconds(*commands, queue) : commands.error();
    if (!seconds.ok() || *seconds >= to_beat) continue;
    fastest = variant;
    to_beat = *seconds * (1 - kNoise);
  }
  return fastest;
}

}  // namespace allot::opencl
