// Lays out text in aligned columns, for the terminal.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "isa/units.h"

namespace aicsim {

enum class Align : uint8_t { Left, Right };

struct Column {
  std::string heading;
  Align align = Align::Left;
};

class Table {
 public:
  // A cell is made from a string, a number or a count of cycles.
  struct Cell {
    Cell(const auto& value) : text(fmt::to_string(value)) {}
    Cell(std::string_view words) : text(words) {}  // fmt 9 would pass an empty view's null pointer to memcpy
    Cell(Cycles cycles) : Cell(cycles.count) {}

    std::string text;
  };

  // If no column has a heading, there is no line of headings.
  explicit Table(std::vector<Column> columns);

  // If a row has fewer cells than there are columns, its last cell spans the remaining columns and widens
  // none of them. Control characters in a cell are printed as escapes.
  void add_row(const std::vector<Cell>& cells);

  // Every line starts with `indent` spaces and ends in a newline.
  [[nodiscard]] std::string text(size_t indent = 0) const;

 private:
  std::vector<Align> aligns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace aicsim
