// `aicsim schema`: prints the JSON Schema of launch files, product files or reports.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/commands.h"
#include "io/files.h"
#include "product/figures.h"

namespace aicsim::cli {
namespace {

// The installed schema has this placeholder for the keys of a product's figures, which only the code lists.
constexpr std::string_view kAnyFigureKey = R"({"pattern": "^[a-z0-9_.]+$"})";

Status schema(const Arguments& arguments) {
  const std::string kind = arguments.operands().empty() ? "" : arguments.operands().front();
  if (kind != "launch" && kind != "product" && kind != "report")
    refuse_value("schema", "launch, product or report", kind);
  std::string text = read_file(resource_folder() / "schemas" / (kind + ".schema.json"));
  std::vector<std::string> keys = retired_figure_keys();
  keys.insert(keys.begin(), figure_keys().begin(), figure_keys().end());
  boost::replace_first(text, kAnyFigureKey, fmt::format(R"({{"enum": ["{}"]}})", fmt::join(keys, R"(", ")")));
  print(text);
  return Status::Ok;
}

}  // namespace

Command describe_schema() {
  return {.name = "schema",
          .operands = "launch|product|report",
          .summary = "Print the JSON Schema of launch files, products or reports",
          .most_operands = 1,
          .execute = schema};
}

}  // namespace aicsim::cli
