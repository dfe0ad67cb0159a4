#include "allot/saved_plan.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/guard.h"
#include "core/text.h"
#include "formats/file.h"
#include "formats/json_document.h"

namespace allot {
namespace {

constexpr int kFormatVersion = 1;

Result<SavedPlan> ReadPlan(std::string_view text) {
  ALLOT_ASSIGN(const nlohmann::json document, ParseJsonDocument(text, "allot-plan", kFormatVersion));
  Status status;
  JsonObject root(document, status);
  SavedPlan plan = {
      .structure = root.Text("structure"),
      .delegates = root.Texts("delegates"),
      .npu = root.Has("npu") ? root.Text("npu") : "",
      .npu_cores = root.Has("npu_cores") ? root.Count("npu_cores") : 1,
      .allow_fp16 = root.Has("allow_fp16") && root.Flag("allow_fp16"),
  };
  for (JsonObject& segment : root.Objects("segments")) {
    plan.assignments.push_back(
        {segment.Has("graph") ? segment.Count("graph") : 0, segment.Text("delegate"), segment.Counts("operators")});
    segment.RejectOtherKeys();
  }
  root.RejectOtherKeys({"kind", "format"});
  ALLOT_TRY(status);
  ALLOT_REQUIRE(!plan.structure.empty(), kInvalidInput, "'structure' is empty");
  return plan;
}

}  // namespace

Result<SavedPlan> SavedPlan::FromJson(std::string_view text) {
  return Guarded([&] { return ReadPlan(text); });
}

Result<SavedPlan> SavedPlan::Load(const std::string& path) {
  return Guarded([&]() -> Result<SavedPlan> {
    ALLOT_ASSIGN(const Bytes file, MapFile(path));
    Result<SavedPlan> plan = ReadPlan(AsText(file));
    if (!plan.ok()) return Within(fmt::format("cannot use the plan '{}'", path), plan.error());
    return plan;
  });
}

// One line for each segment, so that two plans can be compared as text.
std::string SavedPlan::ToJson() const {
  std::vector<std::string> segments;
  segments.reserve(assignments.size());
  for (const Assignment& each : assignments) {
    segments.push_back(fmt::format("\n    {{\"graph\": {}, \"delegate\": {}, \"operators\": {}}}", each.graph,
                                   OneLine(each.delegate), OneLine(each.operators)));
  }
  return fmt::format(R"({{
  "kind": "allot-plan",
  "format": {},
  "structure": {},
  "delegates": {},
  "npu": {},
  "npu_cores": {},
  "allow_fp16": {},
  "segments": [{}
  ]
}}
)",
                     kFormatVersion, OneLine(structure), OneLine(delegates), OneLine(npu), npu_cores, allow_fp16,
                     Join(segments, ","));
}

}  // namespace allot
