#include "engine/tuning.h"

#include <farmhash.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.h"
#include "core/log.h"
#include "core/operator.h"
#include "engine/lineup.h"
#include "engine/system.h"
#include "formats/file.h"

namespace allot {
namespace {

void Spell(const Tensor& tensor, std::string& text) {
  text += fmt::format(" {}", Name(tensor.type));
  for (const int64_t size : tensor.shape) text += fmt::format("x{}", size);
}

}  // namespace

std::string CacheFolder(const Options& options) {
  if (!options.cache_dir.empty()) return options.cache_dir;
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return fmt::format("{}/allot", cache);
  const char* home = std::getenv("HOME");
  return home && *home ? fmt::format("{}/.cache/allot", home) : "";
}

std::string TuningPath(const Options& options) {
  if (!options.tuning.empty()) return options.tuning == "none" ? "" : options.tuning;
  const std::string folder = CacheFolder(options);
  return folder.empty() ? "" : folder + "/tuning.json";
}

Result<Tuning> LoadTuning(const Options& options) {
  const std::string path = TuningPath(options);
  const bool named = path == options.tuning;
  if (path.empty() || (!named && access(path.c_str(), F_OK) != 0)) return Tuning();
  const Result<Bytes> file = MapFile(path);
  if (named) ALLOT_TRY(file);
  Result<Tuning> tuning = file.ok() ? ParseTuning(AsText(*file)) : file.error();
  if (tuning.ok()) return tuning;
  LogWarning(options.log, "Ignoring the tuning file '{}': {}{}", path, tuning.error().message,
             tuning.error().code == ErrorCode::kInvalidInput ? "; `allot bench --tune` rebuilds it" : "");
  return Tuning();
}

uint64_t NodeKey(const NodeView& node) {
  std::string text = fmt::format("{} {}", node.type(), Name(node.precision()));
  for (int i = 0; i < node.output_count(); ++i) Spell(node.output(i), text);
  // A fusion may change the input and the bias of a layer with weights.
  const int weights = node.def().weights;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i) && (weights == kNoTensor || i == weights)) Spell(node.input(i), text);
  }
  return util::Fingerprint64(text.data(), text.size());
}

Timing Refine(Timing modelled, DeviceTuning measured) {
  if (measured.overheads) {
    modelled.segment_us = measured.overheads->launch_us;
    modelled.crossing_us = [rate = measured.overheads->crossing_us_per_megabyte](const TensorInfo& tensor) {
      return rate * static_cast<double>(tensor.byte_size()) / 1e6;
    };
  }
  const double scale =
      measured.modelled_us > 0 ? std::clamp(measured.measured_us / measured.modelled_us, 1e-3, 1e3) : 1;
  modelled.node = [model = std::move(modelled.node), scale,
                   times = std::make_shared<const std::map<uint64_t, double>>(std::move(measured.node_us))](
                      const NodeView& node, Precision precision) -> NodeTime {
    const auto time = times->find(NodeKey(node));
    return {time != times->end() ? time->second : model(node, precision).us * scale};
  };
  return modelled;
}

Status ApplyTuning(Lineup& lineup, int threads, const Options& options) {
  ALLOT_ASSIGN(Tuning tuning, LoadTuning(options));
  for (size_t i = 0; i < lineup.candidates.size(); ++i) {
    Candidate& candidate = lineup.candidates[i];
    const auto measured = FindDevice(tuning, candidate.support->delegate, lineup.devices[i], threads);
    candidate.tuned = measured != tuning.end();
    if (candidate.tuned) candidate.timing = Refine(std::move(candidate.timing), std::move(*measured));
  }
  return {};
}

}  // namespace allot
