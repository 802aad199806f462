// Prints one JSON value piece by piece, so that a long list never has to be whole in memory:
//
//   printer.open_list();
//   for (const LaunchSummary& launch : launches) printer.value(json_of(launch));
//   printer.close();
#pragma once

#include <iosfwd>
#include <string>

#include "io/json_input.h"

namespace aicsim {

class JsonPrinter {
 public:
  enum class Layout : bool {
    Line,      // There is no newline at all.
    Document,  // Each object of a list, such as a core, gets a line, and the text ends in a newline.
  };

  JsonPrinter(std::ostream& out, Layout layout) : out_(out), layout_(layout) {}

  void open_object() { open('{', '}'); }
  void open_list() { open('[', ']'); }
  void close();
  void key(std::string_view name);
  void value(const Json& json);

 private:
  void open(char opening, char closing);
  void begin_item();
  void end_value();
  void break_line();

  std::ostream& out_;
  Layout layout_;
  std::string text_;      // what has not gone to `out_` yet
  std::string closings_;  // the bracket that ends each open object or list, outermost first
  bool is_first_ = true;  // The innermost of those has no item yet.
  bool has_key_ = false;
};

}  // namespace aicsim
