// The file of a Chrome trace: a header line, then one event to a line, then a closing event. Every event but
// the closing one ends in a comma, so a file that a crash has cut off can be ended after any whole line.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "product/product.h"

namespace aicsim {

inline constexpr int kTraceFormat = 1;

class TraceFile {
 public:
  TraceFile(std::filesystem::path path, const Product& product);

  void add(std::string_view event);
  // Adds a label on the time axis, across all pipes.
  void add_marker(std::string_view category, std::string_view name, int64_t nanoseconds);
  void flush();

  // `partial` says why the trace holds only part of the run, and is empty if the trace holds all of it.
  // Throws if any write has failed.
  void close(std::string_view partial, int64_t nanoseconds);

 private:
  void note_error();

  std::filesystem::path path_;
  std::filesystem::path written_;  // "PATH.partial", which `close` renames to `path_`
  std::ofstream out_;
  int error_ = 0;  // the errno of the first write that failed
};

// Formats a time in microseconds, which is a trace's unit: 1500 nanoseconds give "1.500".
std::string trace_time(int64_t nanoseconds);

// Repairs a trace whose writer died before closing it, and keeps the complete events. If that fails, as on a
// full disk, any earlier file of that name stays as it was.
void end_cut_off_trace(const std::filesystem::path& file);

}  // namespace aicsim
