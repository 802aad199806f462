#include "run/target.h"

#include <algorithm>
#include <istream>

#include "io/file_stream.h"
#include "io/files.h"
#include "report/json/report_json.h"
#include "toolchain/toolchain.h"

namespace aicsim {
namespace {

// Returns whether the first thing after blanks and comments is a brace, as in JSON. No C++ source starts so.
bool opens_with_brace(std::string_view text) {
  const auto skip_past = [&](std::string_view end) {
    const size_t found = text.find(end, 2);
    text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
  };
  constexpr std::string_view kBlanksAndByteOrderMark = " \t\r\n\xEF\xBB\xBF";
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanksAndByteOrderMark), text.size()));
    if (text.starts_with("//")) {
      skip_past("\n");
    } else if (text.starts_with("/*")) {
      skip_past("*/");
    } else {
      return text.starts_with('{');
    }
  }
}

// Returns the start of the file, which is enough to tell JSON from a source.
std::string opening_of(const std::filesystem::path& file) {
  std::string text(size_t{1} << 16, '\0');
  read_file_stream(file,
                   [&](std::istream& in) { text.resize(in.read(text.data(), std::ssize(text)).gcount()); });
  return text;
}

// A report or a trace may be gigabytes long, so the reading stops where its launches or events begin.
TargetKind kind_of_json(const std::filesystem::path& file) {
  struct MetLaunches {};
  const auto stop_at_long_list = [&](const std::string& path) -> JsonNode::ItemReader {
    if (path == "launches") throw MetLaunches();
    if (path == "traceEvents")
      throw Fault(FindingKind::BadInput, "{}: this is a trace, which only `aicsim stalls` reads",
                  file.string());
    return path.ends_with("report.launches") ? [](const JsonNode& /*launch*/) {} : JsonNode::ItemReader();
  };
  TargetKind kind = TargetKind::Report;
  try {
    read_file_stream(file, [&](std::istream& in) {
      const JsonNode document = JsonNode::stream(in, file.string(), stop_at_long_list);
      if (!document.is_object()) document.fail("neither a launch file nor the report of one run");
      if (!is_report(document)) kind = TargetKind::LaunchFile;
    });
  } catch (const MetLaunches&) {
    return TargetKind::Report;
  }
  return kind;
}

}  // namespace

TargetKind kind_of_target(const std::filesystem::path& file) {
  if (is_plugin(file)) return TargetKind::Plugin;
  // A damaged JSON file is better explained by the JSON parser than by the compiler.
  if (file.extension() == ".json" || opens_with_brace(opening_of(file))) return kind_of_json(file);
  if (read_file(file).find('\0') == std::string::npos) return TargetKind::Source;
  throw Fault(FindingKind::BadInput, "{}: holds binary data or UTF-16, not a source, plugin or launch file",
              file.string());
}

}  // namespace aicsim
