#include "delegates/npu/profile.h"

#include <set>

#include "core/error.h"
#include "core/operator.h"
#include "core/text.h"
#include "delegates/npu/limit.h"
#include "delegates/npu/profile_document.h"
#include "delegates/npu/properties.h"
#include "delegates/npu/toml_section.h"

namespace allot::npu {
namespace {

template <typename Entry>
const Entry* Choose(TomlSection& section, const std::string& key, std::string_view what,
                    std::span<const Entry> entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return &entries[section.Lookup(key, what, section.Text(key), names).value_or(0)];
}

Limit ReadLimit(TomlSection& section) {
  Limit limit{Choose(section, "measure", "measure", Measures())};
  if (section.Has("min")) limit.min = section.Number("min");
  if (section.Has("max")) limit.max = section.Number("max");
  if (section.Has("multiple_of")) limit.multiple_of = section.Positive("multiple_of");
  if (section.Has("one_of")) {
    limit.one_of = section.Numbers("one_of");
    if (limit.one_of.empty()) section.Report("one_of", "'one_of' is empty");
  }
  if (limit.min && limit.max && *limit.min > *limit.max)
    section.Report(section.Inherits("min") ? "max" : "min", "'min' is above 'max'");
  if (limit.Describe().empty()) section.ReportMissing("max", "a measure needs 'min', 'max', 'multiple_of' or 'one_of'");
  return limit;
}

Rule ReadCheck(TomlSection& section) {
  Rule rule = section.Has("property") ? Choose(section, "property", "property", Properties())->make()
                                      : RuleFromLimit(ReadLimit(section));
  if (section.Has("when")) rule = When(*Choose(section, "when", "condition", Conditions()), std::move(rule));
  if (!section.Has("unless")) return rule;
  std::vector<Limit> exemptions;
  for (TomlSection& exemption : section.Sections("unless")) {
    exemptions.push_back(ReadLimit(exemption));
    exemption.RejectOtherKeys();
  }
  return Unless(std::move(exemptions), std::move(rule));
}

void ReadOperators(TomlSection section, std::span<const std::string> types, SupportTable& support) {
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

std::set<std::string, std::less<>> ReadOperatorList(TomlSection& section, const std::string& key,
                                                    std::span<const std::string> types) {
  std::set<std::string, std::less<>> listed;
  for (const std::string& name : section.Texts(key)) {
    if (const auto type = section.Lookup(key, "operator", name, types)) listed.insert(types[*type]);
  }
  return listed;
}

void ReadRules(TomlSection sections, std::span<const std::string> types, SupportTable& support) {
  for (const std::string& id : sections.Keys()) {
    TomlSection section = sections.Section(id);
    if (!section.Has("measure") && !section.Has("property")) {  // Most likely it was to change a rule of the base.
      std::vector<std::string> others = sections.Keys();
      std::erase(others, id);
      section.ReportMissing("measure",
                            fmt::format("'measure' is missing from the new rule '{}'{}", id, Suggestion(id, others)));
    }
    Rule rule = ReadCheck(section);
    rule.id = id;
    rule.remedy = section.Text("remedy");
    if (section.Has("operators")) {
      // A rule may name an operator that the chip lacks, so that removing an operator takes one line.
      for (const std::string& type : ReadOperatorList(section, "operators", types)) {
        if (support.operators.contains(type)) support.operators[type].rules.push_back(rule);
      }
    } else {
      support.common_rules.push_back(rule);
    }
    section.RejectOtherKeys();
  }
}

bool ReadSingleSegment(TomlSection& root) {
  const std::string habits[] = {"single", "any"};
  return root.Lookup("segments", "segment habit", root.Text("segments"), habits) == 0U;
}

VendorRuntime ReadRuntime(TomlSection section, std::span<const std::string> types) {
  VendorRuntime runtime{section.Text("name")};
  if (section.Has("cpu_operators")) runtime.cpu_operators = ReadOperatorList(section, "cpu_operators", types);
  section.RejectOtherKeys();
  return runtime;
}

}  // namespace

Result<std::shared_ptr<const Profile>> LoadProfile(const std::string& name_or_path, const Registry& registry) {
  ALLOT_ASSIGN(const toml::table document, LoadProfileDocument(name_or_path));
  std::set<std::string> known(OperatorNames().begin(), OperatorNames().end());
  for (const auto& [type, op] : registry.operators()) known.insert(type);
  for (const char* type : {
#include "core/onnx_names.inc"
       }) {
    known.insert(std::string("onnx::") + type);
  }
  const std::vector<std::string> types(known.begin(), known.end());

  Status status;
  TomlSection root(document, status);
  Profile profile = {
      ReadSpeeds(root, types), root.Text("name"), root.Text("revision"), {.delegate = "npu", .device = Device::kNpu}};
  if (profile.name.empty()) root.Report("name", "'name' is empty");
  ReadOperators(root.Section("operators"), types, profile.support);
  if (root.Has("fusions")) profile.support.fusions = ReadFusions(root);
  if (root.Has("rules")) ReadRules(root.Section("rules"), types, profile.support);
  if (root.Has("segments")) profile.support.single_segment = ReadSingleSegment(root);
  if (root.Has("runtime")) profile.support.runtime = ReadRuntime(root.Section("runtime"), types);
  root.Allow({"format", "extends"});
  root.RejectOtherKeys();
  ALLOT_TRY(status);
  return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace allot::npu
