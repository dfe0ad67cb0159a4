#include "allot/tools/report.h"
#include "core/text.h"
#include "report/table.h"

namespace allot {

std::string BenchText(std::span<const BenchResult> results) {
  Table table("lrrrrrrrl");
  table.Add({"plan", "median", "min", "p90", "cold start", "runs", "threads", "segments"});
  for (const BenchResult& result : results) {
    const auto measured = [&](const std::string& figure) { return result.simulated ? "-" : figure; };
    table.Add({result.plan, FormatDuration(result.median_us), measured(FormatDuration(result.min_us)),
               measured(FormatDuration(result.p90_us)), measured(FormatDuration(result.cold_start_us)),
               measured(std::to_string(result.runs)), measured(std::to_string(result.threads)),
               std::to_string(result.segments), result.simulated ? "simulated" : ""});
  }
  return table.Render(0);
}

}  // namespace allot
