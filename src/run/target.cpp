#include "run/target.h"

#include <algorithm>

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

}  // namespace

TargetKind kind_of_target(const std::filesystem::path& file) {
  if (is_plugin(file)) return TargetKind::Plugin;
  const std::string text = read_file(file);
  // A damaged JSON file is better explained by the JSON parser than by the compiler.
  if (!opens_with_brace(text) && file.extension() != ".json") {
    if (text.find('\0') == std::string::npos) return TargetKind::Source;
    throw Fault(FindingKind::BadInput, "{}: holds binary data or UTF-16, not a source, plugin or launch file",
                file.string());
  }
  const JsonNode document = JsonNode::parse(text, file.string());
  if (!document.is_object()) document.fail("neither a launch file nor the report of one run");
  if (document.find("traceEvents")) document.fail("this is a trace, which only `aicsim stalls` reads");
  return is_report(document) ? TargetKind::Report : TargetKind::LaunchFile;
}

}  // namespace aicsim
