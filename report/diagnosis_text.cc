#include <fmt/core.h>

#include <algorithm>

#include "allot/tools/report.h"
#include "core/text.h"
#include "report/diagnosis_wording.h"
#include "report/layers.h"
#include "report/memory.h"
#include "report/table.h"

namespace allot {
namespace {

std::string WholeReport(const Diagnosis& diagnosis, const DiagnosisSections& sections) {
  std::string text = VerdictText(diagnosis) + CausesText(diagnosis, sections.all_causes);
  if (sections.operators) text += '\n' + PlanText(diagnosis.plan);
  if (sections.layers) text += '\n' + LayersText(diagnosis.plan);
  if (sections.memory) text += '\n' + ArenaText(diagnosis.plan);
  if (sections.audit) return text + '\n' + AuditText(diagnosis.audit);
  const std::string found = AuditSummary(diagnosis.audit);
  return found.empty() ? text : fmt::format("{}\nQuantization: {}; --audit has the details.\n", text, found);
}

std::string FirstCauses(std::span<const Diagnosis> diagnoses) {
  constexpr size_t kMostPerChip = 3;
  Table table("lrll");
  table.Add({"chip", "saves", "operators", "why"});
  bool any = false;
  for (const Diagnosis& diagnosis : diagnoses) {
    size_t listed = 0;
    for (const Cause& cause : diagnosis.causes) {
      if (cause.kind == Cause::Kind::kChoice || listed == kMostPerChip) break;
      table.Add({listed++ == 0 ? diagnosis.plan.chip : "", cause.cure ? DescribeBestSaving(*cause.cure) : "cannot run",
                 CountTypes(diagnosis.plan, NodesOf(cause)), fmt::format("{} [{}]", cause.requirement, cause.rule)});
      any = true;
    }
  }
  return any ? "\nThe first causes on each, which --all gives in full\n" + table.Render() : "\nNothing falls back.\n";
}

}  // namespace

std::string DiagnosisText(std::span<const Diagnosis> diagnoses, const DiagnosisSections& sections) {
  if (diagnoses.empty()) return "";
  if (diagnoses.size() == 1) return WholeReport(diagnoses[0], sections);
  std::string text = SideBySideText(diagnoses);
  if (!sections.all_causes && !sections.operators && !sections.layers && !sections.audit && !sections.memory)
    return text + FirstCauses(diagnoses);
  for (const Diagnosis& diagnosis : diagnoses) text += '\n' + WholeReport(diagnosis, sections);
  return text;
}

}  // namespace allot
