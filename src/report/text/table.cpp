#include "report/text/table.h"

#include <algorithm>

#include "report/text/text.h"

namespace aicsim {
namespace {

// Returns the width of text on a terminal, where a Chinese character takes two columns. fmt reveals that
// width only through the padding that it adds.
size_t width_of(const std::string& text) {
  const size_t padded = 2 * text.size();
  return padded - (fmt::formatted_size("{:{}}", text, padded) - text.size());
}

}  // namespace

Table::Table(std::vector<Column> columns) {
  std::vector<std::string> headings;
  for (Column& column : columns) {
    aligns_.push_back(column.align);
    headings.push_back(std::move(column.heading));
  }
  if (!std::ranges::all_of(headings, &std::string::empty)) rows_.push_back(std::move(headings));
}

void Table::add_row(const std::vector<Cell>& cells) {
  std::vector<std::string>& row = rows_.emplace_back();
  for (const Cell& cell : cells) row.push_back(printable(cell.text));
}

std::string Table::text(size_t indent) const {
  const auto runs_on = [&](const std::vector<std::string>& row, size_t column) {
    return row.size() < aligns_.size() && column + 1 == row.size();
  };
  std::vector<size_t> widths(aligns_.size());
  for (const auto& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (!runs_on(row, column)) widths.at(column) = std::max(widths.at(column), width_of(row[column]));
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line(indent, ' ');
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(runs_on(row, column) ? 0 : widths[column] - width_of(row[column]), ' ');
      line += aligns_[column] == Align::Left ? row[column] + padding : padding + row[column];
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace aicsim
