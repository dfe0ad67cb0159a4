// Results as text for people and as JSON for programs. docs/json.md describes the JSON. Names from models and files
// are escaped in both, and every report ends with a line end.
#pragma once

#include <span>
#include <string>

#include "allot/model.h"
#include "allot/plan.h"
#include "allot/session.h"
#include "allot/support.h"
#include "allot/tools/bench.h"
#include "allot/tools/findings.h"
#include "allot/tools/inputs.h"

namespace allot {

std::string PlanText(const Plan& plan);
std::string PlanJson(const Plan& plan);

// An overview of all operators, or with `with_rules`, every rule too.
std::string SupportText(std::span<const DelegateSupportInfo> tables, bool with_rules);
std::string SupportMarkdown(std::span<const DelegateSupportInfo> tables);
std::string SupportJson(std::span<const DelegateSupportInfo> tables);

// A C++ header whose function ModelOperators returns the OperatorSet for these models.
Result<std::string> OperatorSetCode(std::span<const Model> models);

struct RunReport {
  std::span<const LoadedInput> inputs;
  std::span<const TensorView> outputs;
  const Findings& findings;
  const Plan& plan;
  const Profile& profile;
};
std::string RunText(const RunReport& run);
std::string RunJson(const RunReport& run);

// docs/bench.md describes these.
std::string BenchText(const BenchReport& report);
std::string BenchJson(const BenchReport& report);
std::string BenchCsv(const BenchReport& report);
// A row for each node. Empty without BenchReport::profile.
std::string BenchProfileCsv(const BenchReport& report);
std::string BenchHtml(const BenchReport& report, const std::string& title);
// For Perfetto.
std::string BenchTrace(const BenchReport& report);

}  // namespace allot
