#include "report/table.h"

#include <algorithm>

#include "allot/log.h"

namespace allot {
namespace {

bool ContinuesCodePoint(char byte) { return (byte & 0xC0) == 0x80; }

// In code points, which is right for all but the wide scripts.
size_t Width(const std::string& text) { return text.size() - std::ranges::count_if(text, ContinuesCodePoint); }

}  // namespace

std::string Abbreviate(std::string_view name) {
  constexpr size_t kWidth = 44;
  if (name.size() <= kWidth) return std::string(name);
  name.remove_prefix(name.size() - kWidth + 3);
  while (!name.empty() && ContinuesCodePoint(name.front())) name.remove_prefix(1);
  return "..." + std::string(name);
}

void Table::Add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  cells.resize(alignment_.size());
  rows_.push_back(std::move(cells));
}

std::string Table::Render(int indent) const {
  std::vector<size_t> widths(alignment_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line += alignment_[i] == 'r' ? padding + row[i] : row[i] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace allot
