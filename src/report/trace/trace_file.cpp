#include "report/trace/trace_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "io/whole_file.h"
#include "report/json/report_json.h"

namespace aicsim {
namespace {

// MindStudio Insight, the vendor's trace viewer, needs "profilingType" before the first bracket and
// "traceEvents" last.
constexpr std::string_view kOpening =
    R"({"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"otherData":{"aicsim_format":)";
constexpr std::string_view kEnding = "\n]}\n";
constexpr uintmax_t kLongestLine = 1 << 20;

std::string marker(std::string_view category, std::string_view name, int64_t nanoseconds) {
  return fmt::format(R"({{"ph":"i","s":"g","cat":"{}","name":{},"pid":"run","tid":"run","ts":{}}})", category,
                     json_string(name), trace_time(nanoseconds));
}

std::string closing(std::string_view partial, int64_t nanoseconds) {
  return (partial.empty() ? marker("end", "end", nanoseconds) : marker("partial", partial, nanoseconds))
      .append(kEnding);
}

std::string read_at(std::istream& in, uintmax_t offset, uintmax_t size) {
  std::string bytes(size, '\0');
  in.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

std::filesystem::path unfinished_name(const std::filesystem::path& file) {
  return is_written_in_place(file) ? file.string() : file.string() + ".partial";
}

// Renames `written` to `file` if it is a valid trace, and otherwise removes it. Returns whether `file` now
// holds the trace.
bool put_in_place(const std::filesystem::path& written, const std::filesystem::path& file, bool is_valid) {
  if (written == file) return is_valid;
  if (is_valid && replace_file(written, file)) return true;
  const int cause = errno;
  std::remove(written.c_str());
  errno = cause;
  return false;
}

// Cuts the file after its last whole line, and appends a closing event. Returns whether the file is now a
// valid trace.
bool repair(const std::filesystem::path& file) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return false;
  std::ifstream in(file, std::ios::binary);
  if (read_at(in, 0, kOpening.size()) != kOpening) return false;
  const uintmax_t tail_start = size - std::min(size, kLongestLine);
  const std::string tail = read_at(in, tail_start, size - tail_start);
  if (tail.ends_with(kEnding)) return true;

  size_t last_whole = tail.rfind(",\n");
  if (last_whole == std::string::npos) last_whole = tail.rfind("[\n");
  if (last_whole == std::string::npos) return false;
  std::filesystem::resize_file(file, tail_start + last_whole + 2, error);
  std::ofstream out(file, std::ios::binary | std::ios::app);
  return !error && out << closing("the run was cut off", 0) << std::flush;
}

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error) {
  throw Fault(FindingKind::BadInput, "{}: cannot write: {}", path.string(), std::strerror(error));
}

}  // namespace

std::string trace_time(int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

TraceFile::TraceFile(std::filesystem::path path, const Product& product)
    : path_(std::move(path)), written_(unfinished_name(path_)), out_(written_, std::ios::binary) {
  note_error();
  out_ << fmt::format(R"({}{},"product":{},"soc":{},"clock_mhz":{}}},"traceEvents":[)", kOpening,
                      kTraceFormat, json_string(product.name), json_string(product.soc), product.clock_mhz)
       << '\n';
  flush();
  if (error_ != 0) fail_to_write(path_, error_);
}

void TraceFile::add(std::string_view event) {
  out_ << event << ",\n";
  note_error();
}

void TraceFile::add_marker(std::string_view category, std::string_view name, int64_t nanoseconds) {
  add(marker(category, name, nanoseconds));
}

void TraceFile::flush() {
  out_.flush();
  note_error();
}

void TraceFile::close(std::string_view partial, int64_t nanoseconds) {
  if (!out_.is_open()) return;
  out_ << closing(partial, nanoseconds);
  out_.close();
  note_error();
  if (!put_in_place(written_, path_, error_ == 0)) fail_to_write(path_, error_ != 0 ? error_ : errno);
}

void TraceFile::note_error() {
  if (!out_ && error_ == 0) error_ = errno;
}

void end_cut_off_trace(const std::filesystem::path& file) {
  const std::filesystem::path written = unfinished_name(file);
  put_in_place(written, file, repair(written));
}

}  // namespace aicsim
