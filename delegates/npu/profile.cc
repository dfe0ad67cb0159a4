#include "delegates/npu/profile.h"

#include "core/error.h"
#include "core/operator.h"
#include "delegates/npu/limit.h"
#include "delegates/npu/toml_section.h"

namespace allot::npu {
namespace {

constexpr int kFormatVersion = 1;

template <typename Entry>
const Entry* Choose(TomlSection& section, const std::string& key, std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return &entries[section.Lookup(key, key, section.Text(key), names).value_or(0)];
}

Lanes ReadLanes(TomlSection section) {
  const Lanes lanes = {section.Positive("input"), section.Positive("output"), section.Positive("depthwise")};
  section.RejectOtherKeys();
  return lanes;
}

Hardware ReadHardware(TomlSection section) {
  const Hardware hardware = {
      .clock_mhz = section.Positive("clock_mhz"),
      .lanes_8_bit = ReadLanes(section.Section("lanes_8_bit")),
      .lanes_16_bit = ReadLanes(section.Section("lanes_16_bit")),
      .pixel_multiple = section.Positive("pixel_multiple"),
      .least_cycles = section.Positive("least_cycles"),
      .mac_utilization = section.Positive("mac_utilization"),
      .memory_gbps = section.Positive("memory_gbps"),
      .layer_us = section.NonNegative("layer_us"),
      .segment_us = section.NonNegative("segment_us"),
      .crossing_gbps = section.Positive("crossing_gbps"),
  };
  section.RejectOtherKeys();
  return hardware;
}

Throughput ReadThroughput(TomlSection section) {
  const Throughput throughput = {
      .float_gmacs = section.Positive("float_gmacs"),
      .integer_gmacs = section.Positive("integer_gmacs"),
      .memory_gbps = section.Positive("memory_gbps"),
      .node_us = section.NonNegative("layer_us"),
      .segment_us = section.Has("segment_us") ? section.NonNegative("segment_us") : 0,
      .crossing_gbps = section.Has("crossing_gbps") ? section.Positive("crossing_gbps") : 0,
  };
  section.RejectOtherKeys();
  return throughput;
}

Limit ReadLimit(TomlSection& section) {
  Limit limit{Choose(section, "measure", Measures())};
  if (section.Has("min")) limit.min = section.Number("min");
  if (section.Has("max")) limit.max = section.Number("max");
  if (section.Has("multiple_of")) limit.multiple_of = section.Positive("multiple_of");
  if (section.Has("one_of")) limit.one_of = section.Numbers("one_of");
  if (limit.min && limit.max && *limit.min > *limit.max) section.Report("min", "'min' is above 'max'");
  if (limit.Describe().empty())
    section.ReportMissing("measure", "a measure needs 'min', 'max', 'multiple_of' or 'one_of'");
  return limit;
}

Rule ReadCheck(TomlSection& section) {
  if (section.Has("property")) return Choose(section, "property", Properties())->make();
  const Limit limit = ReadLimit(section);
  std::optional<Limit> unless;
  if (section.Has("unless")) {
    TomlSection exemption = section.Section("unless");
    unless = ReadLimit(exemption);
    exemption.RejectOtherKeys();
  }
  return RuleFromLimit(limit, unless);
}

void ReadOperators(TomlSection section, const Registry& registry, SupportTable& support) {
  std::vector<std::string> types;
  for (const auto& [type, op] : registry.operators()) types.push_back(type);
  const std::vector<Precision> precisions = PrecisionSet::All().members();
  std::vector<std::string> precision_names;
  precision_names.reserve(precisions.size());
  for (const Precision precision : precisions) precision_names.emplace_back(Name(precision));

  for (const std::string& key : section.Keys()) {
    PrecisionSet taken;
    for (const std::string& name : section.Texts(key)) {
      if (const auto found = section.Lookup(key, "precision", name, precision_names))
        taken = taken | PrecisionSet{precisions[*found]};
    }
    if (taken.contains(Precision::kFloat32)) section.Report(key, "the simulator has fp16, but no float32");
    const auto type = section.Lookup(key, "operator", key, types);
    if (type && !taken.members().empty()) support.operators[types[*type]].precisions = taken;
  }
}

std::vector<Fusion> ReadFusions(TomlSection& root) {
  const std::vector<std::string> known(std::begin(kFusionNames), std::end(kFusionNames));
  std::vector<Fusion> fusions;
  for (const std::string& name : root.Texts("fusions")) {
    if (const auto found = root.Lookup("fusions", "fusion", name, known))
      fusions.push_back(static_cast<Fusion>(*found));
  }
  return fusions;
}

void ReadRules(TomlSection sections, SupportTable& support) {
  std::vector<std::string> types;
  for (const auto& [type, entry] : support.operators) types.push_back(type);

  for (const std::string& id : sections.Keys()) {
    TomlSection section = sections.Section(id);
    Rule rule = ReadCheck(section);
    rule.id = id;
    rule.remedy = section.Text("remedy");
    if (section.Has("operators")) {
      for (const std::string& name : section.Texts("operators")) {
        const auto type = section.Lookup("operators", "entry under [operators] for", name, types);
        if (type) support.operators[types[*type]].rules.push_back(rule);
      }
    } else {
      support.common_rules.push_back(rule);
    }
    section.RejectOtherKeys();
  }
}

}  // namespace

Result<Profile> ParseProfile(std::string_view text, const std::string& origin, const Registry& registry) {
  ALLOT_REQUIRE(!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff"), kInvalidInput,
                "{}: it is saved as UTF-16, and TOML must be UTF-8", origin);
  toml::table document;
  try {
    document = toml::parse(text, std::string_view(origin));
  } catch (const toml::parse_error& error) {
    return MakeError(ErrorCode::kInvalidInput, "{}:{}: {}", origin, error.source().begin.line, error.description());
  }

  Status status;
  TomlSection root(document, status);
  if (const double format = root.Number("format"); format != kFormatVersion) {
    root.Report("format",
                fmt::format("its format is {}, and this version of Allot reads format {}", format, kFormatVersion));
  }
  Profile profile = {
      .name = root.Text("name"),
      .revision = root.Text("revision"),
      .support = {.delegate = "npu", .device = Device::kNpu},
      .hardware = ReadHardware(root.Section("npu")),
      .gpu = ReadThroughput(root.Section("gpu")),
      .cpu = ReadThroughput(root.Section("cpu")),
      .fallback = ReadThroughput(root.Section("fallback")),
  };
  if (profile.name.empty()) root.Report("name", "'name' is empty");
  ReadOperators(root.Section("operators"), registry, profile.support);
  if (root.Has("fusions")) profile.support.fusions = ReadFusions(root);
  if (root.Has("rules")) ReadRules(root.Section("rules"), profile.support);
  root.RejectOtherKeys();
  ALLOT_TRY(status);
  return profile;
}

}  // namespace allot::npu
