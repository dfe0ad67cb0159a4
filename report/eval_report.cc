// What `allot eval` prints and writes.
#include <fmt/core.h>

#include <algorithm>

#include "allot/tools/eval.h"
#include "core/text.h"
#include "report/csv.h"
#include "report/page.h"
#include "report/table.h"

namespace allot {
namespace {

constexpr std::string_view kStyle =
#include "report/pages/eval.css.inc"
    ;
constexpr std::string_view kScript =
#include "report/pages/eval.js.inc"
    ;

Json RowJson(const EvalReport& report, const EvalRow& row) {
  Json json = {{"model", row.name},         {"bytes", row.bytes},  {"cpu_us", row.cpu_us},
               {"threads", row.threads},    {"chip", report.chip}, {"simulated_npu_us", OrNull(row.npu_us)},
               {"fallbacks", row.fallbacks}};
  for (size_t i = 0; i < row.scores.size(); ++i) json[report.metrics[i].key] = row.scores[i];
  json["drop_points"] = row.drop;
  return json;
}

Json Document(const EvalReport& report) {
  const auto row = [&](const EvalRow& each) {
    Json json = RowJson(report, each);
    json["preprocessing"] = each.preprocessing;
    return json;
  };
  const auto disagreement = [](const Disagreement& each) -> Json {
    return {
        {"sample", each.sample}, {"distance", each.distance}, {"truth", OrNull(each.truth)}, {"answers", each.answers}};
  };
  const Json gate = {{"max_drop_points", OrNull(report.max_drop)}, {"passed", CheckDrop(report).ok()}};
  return {{"kind", "allot-eval"},
          {"format", 1},
          {"truth", report.truth},
          {"description", report.description},
          {"samples", report.samples},
          {"metrics", ListOf(report.metrics, [](const Metric& metric) { return metric.key; })},
          {"results", ListOf(report.rows, row)},
          {"gate", OrNull(report.max_drop.has_value(), gate)},
          {"disagreements", ListOf(report.disagreements, disagreement)},
          {"unreadable", report.unreadable},
          {"warnings", report.warnings}};
}

std::string Headline(const EvalReport& report) {
  return fmt::format("{}{}; {}", Counted(report.samples, "sample"),
                     report.unreadable.empty() ? "" : fmt::format(" ({} left out)", report.unreadable.size()),
                     report.description);
}

std::string TimesNote(const EvalReport& report) {
  const auto [fewest, most] = std::ranges::minmax(report.rows, {}, &EvalRow::threads);
  return fmt::format("CPU: measured here, on {}{}. NPU: simulated for {}, with its fallbacks on that chip's CPU.",
                     fewest.threads == most.threads ? "" : fmt::format("{} to ", fewest.threads),
                     Counted(most.threads, "thread"), report.chip);
}

}  // namespace

std::string EvalText(const EvalReport& report) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> titles = {"model", "size", "CPU", "NPU, simulated", "fallbacks"};
  for (const Metric& metric : report.metrics) titles.push_back(metric.title);
  if (report.rows.size() > 1) titles.emplace_back("drop");
  Table table("l" + std::string(titles.size() - 1, 'r'));
  table.Add(titles);
  Table inputs("ll");
  for (const EvalRow& row : report.rows) {
    std::vector<std::string> cells = {row.name, FormatBytes(static_cast<double>(row.bytes)), FormatDuration(row.cpu_us),
                                      row.npu_us ? FormatDuration(*row.npu_us) : "-", std::to_string(row.fallbacks)};
    for (const double score : row.scores) cells.push_back(fmt::format("{:.2f}%", 100 * score));
    if (report.rows.size() > 1) cells.push_back(&row == report.rows.data() ? "" : fmt::format("{:.2f}", row.drop));
    table.Add(std::move(cells));
    inputs.Add({row.name, row.preprocessing});
  }
  std::string text = fmt::format("{}\n{}  {}\n\nInputs, such as\n{}", Headline(report), table.Render(),
                                 Printable(TimesNote(report)), inputs.Render());
  if (!report.disagreements.empty()) text += "\nThe models differ most on\n";
  for (size_t i = 0; i < std::min(kMostNamed, report.disagreements.size()); ++i)
    text += fmt::format("  {}\n", Printable(report.disagreements[i].sample));
  return text;
}

std::string EvalJson(const EvalReport& report) { return Dump(Document(report)); }

std::string EvalCsv(const EvalReport& report) {
  return CsvOf(ListOf(report.rows, [&](const EvalRow& row) { return RowJson(report, row); }));
}

std::string EvalHtml(const EvalReport& report, const std::string& title) {
  Json data = Document(report);
  data["headline"] = Headline(report);
  data["times_note"] = TimesNote(report);
  data["titles"] = ListOf(report.metrics, [](const Metric& metric) { return metric.title; });
  for (size_t i = 0; i < report.disagreements.size(); ++i)
    data["disagreements"][i]["jpeg"] = ListOf(report.disagreements[i].thumbnail, std::to_integer<int>);
  return RenderPage({title, std::move(data), {kStyle}, {kScript}});
}

}  // namespace allot
