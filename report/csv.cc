#include "report/csv.h"

#include <vector>

#include "allot/log.h"
#include "core/text.h"

namespace allot {
namespace {

bool LooksLikeFormula(std::string_view cell) {
  const size_t first = cell.find_first_not_of(' ');
  if (first == std::string_view::npos || std::string_view("=+-@").find(cell[first]) == std::string_view::npos)
    return false;
  const bool negative_number =
      cell.size() > 1 && cell[0] == '-' && cell.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return !negative_number;
}

std::string Cell(std::string_view text) {
  std::string cell = Printable(text);
  if (LooksLikeFormula(cell)) cell.insert(0, "'");
  // Spreadsheets in some languages split at semicolons.
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char character : cell) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

}  // namespace

std::string CsvRow(std::span<const std::string> cells) {
  std::vector<std::string> written;
  written.reserve(cells.size());
  for (const std::string& cell : cells) written.push_back(Cell(cell));
  return Join(written, ",") + "\r\n";
}

std::string CsvOf(const Json& objects) {
  std::string csv;
  for (const Json& object : objects) {
    std::vector<std::string> keys;
    std::vector<std::string> cells;
    for (const auto& entry : object.items()) {
      const Json& value = entry.value();
      if (value.is_array()) continue;
      keys.push_back(entry.key());
      cells.push_back(value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
    }
    if (csv.empty()) csv = CsvRow(keys);
    csv += CsvRow(cells);
  }
  return csv;
}

}  // namespace allot
