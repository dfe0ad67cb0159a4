#pragma once

#include <span>
#include <string>

#include "report/json.h"

namespace allot {

// One record, with its line end. A cell that a spreadsheet would take for a formula gets an apostrophe before it,
// unless it is a plain number, and control characters are spelled as escapes.
std::string CsvRow(std::span<const std::string> cells);
// A record for each object. The first one's keys make the header, and lists have no place in a cell.
std::string CsvOf(const Json& objects);

}  // namespace allot
