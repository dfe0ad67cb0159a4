#include "allot/tools/report.h"
#include "report/bench_json.h"
#include "report/csv.h"

namespace allot {

std::string BenchCsv(const BenchReport& report) { return CsvOf(BenchDocument(report)["results"]); }

std::string BenchProfileCsv(const BenchReport& report) {
  if (!report.profile) return {};
  Json profile = BenchDocument(report)["profile"];
  for (Json& node : profile["nodes"]) {
    node["delegate"] = profile["segments"][node["segment"].get<size_t>()]["delegate"];
    node["simulated"] = profile["simulated"];
  }
  return CsvOf(profile["nodes"]);
}

}  // namespace allot
