// The files in test/stored/ were written by, or for, a released aicsim. They must always open whole.
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/process.h"
#include "launch/launch_file.h"
#include "product/catalog.h"
#include "product/figures.h"
#include "report/json/report_json.h"
#include "report/text/stall_text.h"
#include "report/trace/read_stalls.h"
#include "support/catch.h"
#include "support/repository.h"
#include "support/scratch.h"
#include "toolchain/manifest.h"

namespace aicsim::test {
namespace {

std::filesystem::path released_file(const std::string& name) {
  return repository_file("test/stored/9038ac9/" + name);
}

// Later releases may add keys, but each stored value must come back in its place.
void check_report_is_carried(const JsonNode& stored) {
  const Json written = json_of(parse_report(stored));
  for (const Json& change : Json::diff(stored.raw(), written)) {
    CAPTURE(change.dump());
    CHECK(change.at("op") == "add");
  }
}

TEST_CASE("a stored report keeps every value, and claims no version") {
  for (const char* name : {"report.json", "operator_report.json"}) {
    const JsonNode stored = JsonNode::read(released_file(name));
    check_report_is_carried(stored);
    CHECK(json_of(parse_report(stored)).at("version").is_null());
  }
}

TEST_CASE("the reports in stored sweep results keep every value") {
  std::istringstream lines(read_file(released_file("sweep.jsonl")));
  std::vector<Status> statuses;
  for (std::string line; std::getline(lines, line);) {
    const JsonNode report = JsonNode::parse(line, "sweep.jsonl").at("report");
    check_report_is_carried(report);
    statuses.push_back(parse_report(report).status());
  }
  CHECK(statuses == std::vector{Status::Fault, Status::Ok});
}

TEST_CASE("a stored trace has the stalls of its run's report") {
  std::vector<StallTotal> reported = read_stalls(released_file("report.json")).totals;
  for (StallTotal& stall : reported) stall.critical = {};  // which this release's traces do not record
  const StallListing traced = read_stalls(released_file("trace.json"));
  REQUIRE_FALSE(reported.empty());
  CHECK(traced.totals == reported);
  CHECK(traced.partial.empty());
}

TEST_CASE("every key of a stored product has its effect") {
  const Product product = load_product(released_file("product.json").string());
  CHECK(product.name == "lab");
  CHECK(product.title == "The card in our lab");
  CHECK(product.soc == "Lab1");
  CHECK(product.timing_note == "not yet measured");
  CHECK_FALSE(product.calibrated);
  CHECK(product.clock_mhz == 1500);
  CHECK(product.cores.ai_cores == 2);
  CHECK(product.apis.has("Abs", {DType::Half}));
  CHECK_FALSE(product.apis.has("Abs", {DType::Float}));
  const auto origin = std::ranges::find(product.origins, "gm.gigabytes_per_second", &FigureOrigin::key);
  REQUIRE(origin != product.origins.end());
  CHECK(std::vector{origin->value, origin->basis, origin->source} ==
        std::vector<std::string>{"610", "measured", "our copy benchmark"});
}

TEST_CASE("every figure of a release still has its effect, or is named as retired") {
  const std::filesystem::path file = released_file("whole_product.json");
  const Product whole = load_product(file.string());
  for (const auto& [key, entry] : JsonNode::read(file).at("figures").members()) {
    INFO(key);
    const Product with_set = load_product("a2", {key + "=" + entry.at("value").text()});
    const bool is_current = std::ranges::count(figure_keys(), key) > 0;
    for (const Product* product : {&whole, &with_set}) {
      CHECK((product->timing_note.find(key + " is retired") == std::string::npos) == is_current);
      const auto origin = std::ranges::find(product->origins, key, &FigureOrigin::key);
      if (origin != product->origins.end() && entry.at("value").is_number())
        CHECK(origin->value == entry.at("value").text());
    }
  }
}

// test/commands/test_stored.py runs it, which shows the arguments.
TEST_CASE("a stored launch file asks for the same build") {
  const BuildRequest request = LaunchFile(released_file("launch.json"), {}).build_request();
  CHECK(request.inputs == std::vector{released_file("scale.asc")});
  CHECK(request.entry_kernel == "scale<float>");
  CHECK(request.defines == std::vector<std::string>{"DTYPE=float", "COUNT=8", "ORDERED=1"});
  CHECK(request.include_folders == std::vector{released_file("include")});
  CHECK(request.auto_sync == false);
  CHECK(request.kernel_kind == KernelKind::Vector);
  CHECK(request.product == released_file("product.json").string());
}

TEST_CASE("a stored plugin manifest keeps every value") {
  const Scratch scratch;
  const std::string section = fmt::format("{}={}", kManifestSection, released_file("manifest.cbor").string());
  REQUIRE(run_command({{"objcopy", "--add-section", section, "/bin/sh", scratch / "plugin"}}).status == 0);
  const Manifest manifest = read_manifest(scratch / "plugin");
  CHECK(manifest.files.at("scale.asc") == read_file(released_file("scale.asc")));
  CHECK(manifest.entry_kernel == "scale<float>");

  const auto stored = nlohmann::json::from_cbor(read_file(released_file("manifest.cbor")));
  const auto written = nlohmann::json::from_cbor(encode(manifest));
  for (const auto& entry : stored.items()) {
    CAPTURE(entry.key());
    if (entry.key() != "format") CHECK((written.at(entry.key()) == entry.value()));
  }
}

}  // namespace
}  // namespace aicsim::test
