// A run's outcome as a plain value. The terminal's text, the JSON file and the HTML page are all made from
// it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diag/finding.h"
#include "report/model/launch_list.h"

namespace aicsim {

// Maps names to values. Each value is spelt as it would be typed after "NAME=".
using Settings = std::map<std::string, std::string>;

std::string_view version_of_this_build();

// The order in which timelines show a core's pipes. It is the order that the vendor's tools use.
inline constexpr std::array kLaneOrder{Pipe::Scalar, Pipe::Mte1,   Pipe::Cube, Pipe::Fixpipe,
                                       Pipe::Mte2,   Pipe::Vector, Pipe::Mte3};

struct ProductSummary {
  std::string name;
  std::string soc;
  double clock_mhz = 0;
  bool calibrated = false;
  std::string timing_note;
  Settings overrides;  // the product's values that --set or the user's product file changed

  [[nodiscard]] std::string_view timing() const { return calibrated ? "calibrated" : "estimated"; }

  bool operator==(const ProductSummary&) const = default;
};

// The choices that an operator's tiling function made for its kernel.
struct TilingSummary {
  std::string operator_type;
  int64_t blocks = 0;
  uint64_t key = 0;
  int64_t workspace_bytes = 0;
  std::string data_hex;   // the bytes of the tiling data
  std::string data_type;  // the name of the data's struct; empty if the data was not written as a struct
  std::string data_json;  // that struct's fields as JSON text; empty if there is no struct

  bool operator==(const TilingSummary&) const = default;
};

struct QuotedLine {
  SourceLine where;
  std::string text;  // as it was compiled, without its indentation

  bool operator==(const QuotedLine&) const = default;
};

struct Report {
  std::optional<ProductSummary> product;  // empty if the run ended before the product was loaded
  std::optional<int> program_exit;        // empty unless the program returned or called exit
  LaunchList launches;
  std::vector<Finding> findings;
  std::optional<TilingSummary> tiling;
  Settings defines;
  std::string version{version_of_this_build()};  // aicsim's version at the run; empty if unknown
  std::vector<QuotedLine> source;                // see quoted_source.h; early reports lack it

  [[nodiscard]] Status status() const {
    const Status found = status_of(findings);
    return found == Status::Ok && program_exit.value_or(0) != 0 ? Status::Fault : found;
  }

  bool operator==(const Report&) const = default;
};

}  // namespace aicsim
