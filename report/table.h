#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace allot {

// Rows of text in aligned columns.
class Table {
 public:
  // One letter for each column: 'l' aligns it left and 'r' right.
  explicit Table(std::string_view alignment) : alignment_(alignment) {}

  // Cells are made printable.
  void Add(std::vector<std::string> cells);
  std::string Render(int indent = 2) const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

// A long name cut to its end, which is the part that tells layers apart, so that it fits a column.
std::string Abbreviate(std::string_view name);

}  // namespace allot
