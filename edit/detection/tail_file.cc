// Reads a tail's TOML file.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "allot/tools/array.h"
#include "allot/tools/tail.h"
#include "analysis/inputs/reals.h"
#include "core/error.h"
#include "core/guard.h"
#include "delegates/npu/toml_section.h"
#include "formats/file.h"

namespace allot {
namespace {

using npu::TomlSection;

constexpr int kFormatVersion = 1;

int64_t ToCount(TomlSection& section, const std::string& key, double value) {
  const bool is_count = value >= 1 && value < 0x1p31 && value == std::floor(value);
  if (!is_count) section.Report(key, fmt::format("'{}' has {}, but takes whole numbers from 1", key, value));
  return is_count ? static_cast<int64_t>(value) : 1;
}

Shape Counts(TomlSection& section, const std::string& key) {
  Shape counts;
  for (const double value : section.Numbers(key)) counts.push_back(ToCount(section, key, value));
  return counts;
}

std::vector<float> Sizes(TomlSection& section, const std::string& key) {
  std::vector<float> sizes;
  for (const double value : section.Numbers(key)) {
    const bool is_size = value > 0 && value < 1e30;
    if (!is_size) section.Report(key, fmt::format("'{}' has {}, but takes numbers above 0", key, value));
    sizes.push_back(is_size ? static_cast<float>(value) : 1);
  }
  return sizes;
}

float Fraction(TomlSection& section, const std::string& key) {
  const double value = section.NonNegative(key);
  if (value > 1) section.Report(key, fmt::format("'{}' is {}, but must be from 0 to 1", key, value));
  return static_cast<float>(std::clamp(value, 0.0, 1.0));
}

template <typename Enum>
Enum Choice(TomlSection& section, const std::string& key, const std::vector<std::string>& words) {
  return static_cast<Enum>(section.Lookup(key, key, section.Text(key), words).value_or(0));
}

Result<std::vector<float>> LoadAnchors(const std::string& path) {
  ALLOT_ASSIGN(const Bytes file, MapFile(path));
  const Result<Array> array = DecodeNpy(file.span());
  if (!array.ok()) return Within(fmt::format("cannot read the anchors '{}'", path), array.error());
  const TensorInfo& info = array->info;
  ALLOT_REQUIRE(IsFloat(info.type) && info.rank() >= 2 && info.shape.back() == 4, kInvalidInput,
                "the anchors '{}' are {}, but must be floats of the shape [N, 4]", path, ToString(info));
  const RealReader reals(array->view());
  std::vector<float> anchors(reals.size());
  for (int64_t i = 0; i < reals.size(); ++i) anchors[i] = static_cast<float>(reals[i]);
  return anchors;
}

// Returns the path of the anchors.
std::string ReadSsd(TomlSection& root, TailConfig& config) {
  config.convention = Choice<TailConfig::Convention>(root, "convention", {"tensorflow", "caffe"});
  if (root.Has("variances")) {
    const std::vector<float> variances = Sizes(root, "variances");
    if (variances.size() == 4) std::ranges::copy(variances, config.variances.begin());
    if (variances.size() != 4) root.Report("variances", "'variances' must have 4 values");
  }
  return root.Text("anchors");
}

void ReadHeads(TomlSection& root, TailConfig& config) {
  const bool anchored = config.recipe >= Recipe::kYoloV2 && config.recipe <= Recipe::kYoloV5;
  for (TomlSection& section : root.Sections("heads")) {
    TailConfig::Head& head = config.heads.emplace_back();
    if (section.Has("name")) head.name = section.Text("name");
    if (section.Has("shape")) head.shape = Counts(section, "shape");
    if (anchored && section.Has("anchors")) head.anchors = Sizes(section, "anchors");
    section.RejectOtherKeys();
  }
}

Result<TailConfig> Read(const std::string& path) {
  ALLOT_ASSIGN(const Bytes file, MapFile(path));
  ALLOT_ASSIGN(const toml::table document, npu::ParseToml(AsText(file), path));
  Status status;
  TomlSection root(document, status);
  root.CheckFormat(kFormatVersion);
  const auto count = [&](const std::string& key) { return ToCount(root, key, root.Number(key)); };

  TailConfig config;
  config.recipe = Choice<Recipe>(root, "recipe", {"ssd", "yolov1", "yolov2", "yolov3", "yolov5", "yolov8"});
  ALLOT_TRY(status);  // The other keys depend on it.
  const std::string anchors = config.recipe == Recipe::kSsd ? ReadSsd(root, config) : "";
  if (config.recipe == Recipe::kYoloV1 && root.Has("grid")) config.grid = count("grid");
  if (config.recipe == Recipe::kYoloV1 && root.Has("boxes_per_cell")) config.boxes_per_cell = count("boxes_per_cell");
  if (config.recipe != Recipe::kYoloV1 && root.Has("activated")) config.activated = root.Switch("activated");
  if (config.recipe >= Recipe::kYoloV5 && root.Has("pixel_boxes")) config.pixel_boxes = root.Switch("pixel_boxes");
  if (root.Has("heads")) ReadHeads(root, config);
  if (root.Has("classes")) config.classes = count("classes");
  if (root.Has("input_size")) {
    Shape size = Counts(root, "input_size");
    if (size.size() != 2) root.Report("input_size", "'input_size' must be [width, height]");
    size.resize(2);
    config.input_width = size[0];
    config.input_height = size[1];
  }
  if (root.Has("score")) config.score_threshold = Fraction(root, "score");
  if (root.Has("iou")) config.iou_threshold = Fraction(root, "iou");
  if (root.Has("max_detections")) config.max_detections = count("max_detections");
  if (root.Has("per_class")) config.per_class = root.Switch("per_class");
  if (root.Has("clip")) config.clip = root.Switch("clip");
  if (root.Has("builtins_only")) config.builtins_only = root.Switch("builtins_only");
  root.RejectOtherKeys();
  ALLOT_TRY(status);
  if (config.recipe == Recipe::kSsd) {
    config.ssd_anchors_file = (std::filesystem::path(path).parent_path() / anchors).string();
    ALLOT_ASSIGN(config.ssd_anchors, LoadAnchors(config.ssd_anchors_file));
  }
  return config;
}

}  // namespace

Result<TailConfig> TailConfig::Load(const std::string& path) {
  return Guarded([&] { return Read(path); });
}

}  // namespace allot
