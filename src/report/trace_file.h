// A trace's frame: a first line, one event to a line, and a closing event. Every line but the closing event's
// ends where another event may follow, so a file cut off anywhere can be ended after its last whole line.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "product/product.h"

namespace aicsim {

class TraceFile {
 public:
  TraceFile(std::filesystem::path path, const Product& product);

  void add(std::string_view event);
  // A label on the time axis, across all lanes.
  void add_marker(std::string_view category, std::string_view name, int64_t nanoseconds);
  void flush();

  // `partial` says why the trace holds only part of the run, if it does. Throws if any write has failed.
  void close(std::string_view partial, int64_t nanoseconds);

 private:
  void note_error();

  std::filesystem::path path_;
  std::filesystem::path written_;  // beside `path_`, until it is whole
  std::ofstream out_;
  int error_ = 0;  // of the first write that failed
};

// The microseconds that a trace counts in.
std::string trace_time(int64_t nanoseconds);

}  // namespace aicsim
