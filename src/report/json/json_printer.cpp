#include "report/json/json_printer.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "report/json/report_json.h"

namespace aicsim {
namespace {

constexpr size_t kPrintedAtOnce = 1 << 16;

bool is_list_of_objects(const Json& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

bool takes_several_lines(const Json& value) {
  return is_list_of_objects(value) ||
         (value.is_object() && std::any_of(value.begin(), value.end(), takes_several_lines));
}

}  // namespace

void JsonPrinter::value(const Json& json) {
  if (layout_ == Layout::Line || !takes_several_lines(json)) {
    begin_item();
    text_ += json_line(json);
    return end_value();
  }
  json.is_object() ? open_object() : open_list();
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) key(item.key());
    value(*item);
  }
  close();
}

void JsonPrinter::key(std::string_view name) {
  begin_item();
  text_ += json_string(name);
  text_ += layout_ == Layout::Line ? ":" : ": ";
  has_key_ = true;
}

void JsonPrinter::open(char opening, char closing) {
  begin_item();
  text_ += opening;
  closings_ += closing;
  is_first_ = true;
}

void JsonPrinter::close() {
  const char closing = closings_.back();
  closings_.pop_back();
  if (!std::exchange(is_first_, false)) break_line();
  text_ += closing;
  end_value();
}

void JsonPrinter::begin_item() {
  if (std::exchange(has_key_, false) || closings_.empty()) return;
  if (!std::exchange(is_first_, false)) text_ += ',';
  break_line();
}

void JsonPrinter::end_value() {
  if (closings_.empty()) break_line();
  if (!closings_.empty() && text_.size() < kPrintedAtOnce) return;
  out_ << text_;
  text_.clear();
}

void JsonPrinter::break_line() {
  if (layout_ == Layout::Line) return;
  text_ += '\n';
  text_.append(2 * closings_.size(), ' ');
}

}  // namespace aicsim
