#include "product/catalog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "io/files.h"
#include "product/figures.h"

namespace aicsim {
namespace {

namespace fs = std::filesystem;

constexpr int kProductFormat = 1;
constexpr int kLongestExtendsChain = 16;
constexpr std::string_view kApiPrefix = "api.";
constexpr const char* kSetSource = "--set";

std::vector<JsonNode> read_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  if (error) throw Fault(FindingKind::Incomplete, "{}: cannot read: {}", folder.string(), error.message());
  std::ranges::sort(files);
  std::vector<JsonNode> documents;
  documents.reserve(files.size());
  for (const fs::path& file : files) documents.push_back(JsonNode::read(file));
  return documents;
}

const std::vector<JsonNode>& shipped_products() {
  static const std::vector<JsonNode> files = read_folder(resource_folder() / "configs");
  return files;
}

const std::vector<JsonNode>& api_tables() {
  static const std::vector<JsonNode> files = read_folder(resource_folder() / "configs/apis");
  return files;
}

// The tables in configs/apis give the types that each API supports, with a row per API and a column per group
// of products. This reads one column, such as "a2", and returns nothing if no row names that column.
std::optional<ApiSupport> read_api_column(const std::string& column) {
  ApiSupport support;
  bool is_named = false;
  for (const JsonNode& table : api_tables()) {
    for (const auto& [api, row] : table.members()) {
      if (api.starts_with("//")) continue;
      for (const auto& [columns, cell] : row.members()) {
        if (fmt::format(" {} ", columns).find(fmt::format(" {} ", column)) == std::string::npos) continue;
        support[ApiRow::named(api)] = ApiTypeSet(cell);
        is_named = true;
      }
    }
  }
  return is_named ? std::optional(std::move(support)) : std::nullopt;
}

// Caches read_api_column, the slowest part of loading a product. `aicsim sweep` loads one for every run.
const std::optional<ApiSupport>& api_column(const std::string& column) {
  thread_local std::map<std::string, std::optional<ApiSupport>> columns;
  if (!columns.contains(column)) columns.emplace(column, read_api_column(column));
  return columns.at(column);
}

std::vector<JsonNode> list_at(const JsonNode& node, std::string_view key) {
  const std::optional<JsonNode> list = node.find(key);
  return list ? list->list() : std::vector<JsonNode>();
}

std::vector<std::string> strings_at(const JsonNode& node, std::string_view key) {
  std::vector<std::string> strings;
  for (const JsonNode& item : list_at(node, key)) strings.push_back(item.string());
  return strings;
}

std::vector<std::string> socs_of(const JsonNode& file) {
  std::vector<std::string> socs{file.at("soc").string()};
  for (const JsonNode& sku : list_at(file, "skus")) {
    for (std::string& soc : strings_at(sku, "socs")) {
      if (std::ranges::count(socs, soc) == 0) socs.push_back(std::move(soc));
    }
  }
  return socs;
}

// Refuses unknown keys. For a figure misplaced at the top level, the error suggests "figures.KEY".
void check_top_level_keys(const JsonNode& file) {
  const std::vector<std::string> keys{"format",  "name", "title",  "extends",     "defaults_from", "soc",
                                      "aliases", "apis", "timing", "timing_note", "figures",       "skus"};
  for (const auto& [key, value] : file.members()) {
    if (std::ranges::count(keys, key) > 0) continue;
    std::vector<std::string> candidates = keys;
    candidates.insert(candidates.end(), figure_keys().begin(), figure_keys().end());
    const std::optional<std::string> nearest = nearest_name(key, candidates);
    if (!nearest || std::ranges::count(keys, *nearest) > 0) file.fail(unknown_name("key", key, keys));
    file.fail(
        fmt::format("{}; the nearest valid one is 'figures.{}'", unknown_name("key", key, {}), *nearest));
  }
}

// Returns whether the figure says which chip this is. No other product can supply such a figure unasked.
bool identifies_chip(std::string_view key) {
  return key == "clock_mhz" || key.starts_with("architecture.") || key.starts_with("cores.") ||
         key.starts_with("memory.");
}

// Builds a product in layers, each overriding those before it: the file that it extends, its own file, the
// entry of "skus" for its SoC, and the overrides of --set.
class ProductBuilder {
 public:
  // Adds a shipped product or a file. If another file names it, `named_by` is the key that does so, and
  // `folder` is that file's folder.
  void add_product(const std::string& name, const fs::path& folder = {}, const JsonNode* named_by = nullptr) {
    std::vector<std::string> known;
    const auto matches = [&](const std::string& candidate) {
      known.push_back(candidate);
      return strcasecmp(candidate.c_str(), name.c_str()) == 0;
    };
    for (const JsonNode& file : shipped_products()) {
      if (matches(file.at("name").string()) || std::ranges::any_of(strings_at(file, "aliases"), matches)) {
        return add_shipped(file, "");
      }
      for (const std::string& soc : socs_of(file)) {
        if (matches(soc)) return add_shipped(file, soc);
      }
    }
    const fs::path path = folder / name;
    std::error_code ignored;
    if (name.find_first_of("./") != std::string::npos || fs::is_regular_file(path, ignored)) {
      const JsonNode file = JsonNode::read(path);
      add_file(file, path, "");
      if (!file.find("extends")) complete_from_nearest_shipped(file);
      return;
    }
    const std::string cause = unknown_name("product", name, known);
    if (named_by != nullptr) named_by->fail(cause);
    throw Fault(FindingKind::BadInput, "{}", cause);
  }

  void add_override(const std::string& assignment) {
    const size_t equals = assignment.find('=');
    const std::string origin = "--set " + assignment;
    if (equals == std::string::npos) throw Fault(FindingKind::BadInput, "{}: expected KEY=VALUE", origin);
    const std::string key = assignment.substr(0, equals);
    const JsonNode value = JsonNode::from_argument(assignment.substr(equals + 1), origin);
    if (note_if_retired(key)) return;
    check_key(key, value);
    figures_.insert_or_assign(key, Figure{value, "assumed", kSetSource});
  }

  [[nodiscard]] std::map<std::string, std::string> overridden() const {
    std::map<std::string, std::string> values;
    for (const auto& [key, figure] : figures_) {
      if (is_changed(key) || figure.source == kSetSource)
        values[key] = figure.value.is_string() ? figure.value.string() : figure.value.text();
    }
    return values;
  }

  Product finish() && {
    read_figures(figures_, product_);
    const std::optional<ApiSupport>& support = api_column(apis_->string());
    if (!support) apis_->fail(fmt::format("the API tables have no column '{}'", apis_->string()));
    product_.apis = *support;
    if (!product_.timing_note.empty()) notes_.insert(notes_.begin(), product_.timing_note);
    product_.timing_note = fmt::to_string(fmt::join(notes_, "; "));
    for (const auto& [key, figure] : figures_) {
      if (key.starts_with(kApiPrefix))
        product_.apis[ApiRow::named(key.substr(kApiPrefix.size()))] = ApiTypeSet(figure.value);
      if (is_changed(key)) product_.calibrated = false;
    }
    product_.features = read_features(product_.apis);
    return std::move(product_);
  }

 private:
  [[nodiscard]] bool is_changed(const std::string& key) const {
    const auto shipped = shipped_.find(key);
    return shipped == shipped_.end() || shipped->second.value.raw() != figures_.at(key).value.raw();
  }

  void add_shipped(const JsonNode& file, const std::string& soc) {
    add_file(file, {}, soc);
    for (const std::string& key : figure_keys()) {
      if (!figures_.contains(key)) file.at("figures").fail(fmt::format("the key '{}' is missing", key));
    }
    shipped_ = figures_;
  }

  // A file that extends nothing is most often an edited copy of a shipped one, perhaps of an earlier release.
  // The nearest shipped product supplies the figures that the file lacks, and shows which ones were edited.
  void complete_from_nearest_shipped(const JsonNode& file) {
    const ProductBuilder nearest = nearest_shipped(file);
    shipped_ = nearest.figures_;
    std::vector<std::string> missing;
    for (const std::string& key : figure_keys()) {
      if (figures_.contains(key)) continue;
      if (identifies_chip(key)) file.at("figures").fail(fmt::format("the key '{}' is missing", key));
      figures_.emplace(key, nearest.lend(key, nearest.product_.name));
      missing.push_back(key);
    }
    if (missing.empty()) return;
    notes_.push_back(fmt::format("figures that the file lacks are as on {}: {}", nearest.product_.name,
                                 fmt::join(missing, ", ")));
  }

  // Returns the shipped product with the same SoC, or else the first with the same "apis", or else the
  // default.
  static ProductBuilder nearest_shipped(const JsonNode& own) {
    const std::string soc = own.at("soc").string();
    const auto has_soc = [&](const JsonNode& file) { return std::ranges::count(socs_of(file), soc) > 0; };
    const auto has_apis = [&](const JsonNode& file) {
      return file.find("apis") && file.at("apis").string() == own.at("apis").string();
    };
    const std::vector<JsonNode>& files = shipped_products();
    ProductBuilder nearest;
    if (const auto by_soc = std::ranges::find_if(files, has_soc); by_soc != files.end()) {
      nearest.add_shipped(*by_soc, soc);
    } else if (const auto by_apis = std::ranges::find_if(files, has_apis); by_apis != files.end()) {
      nearest.add_shipped(*by_apis, "");
    } else {
      nearest.add_product(std::string(kDefaultProduct));
    }
    return nearest;
  }

  void add_file(const JsonNode& file, const fs::path& path, const std::string& soc) {
    file.require_format(kProductFormat);
    check_top_level_keys(file);
    const std::optional<JsonNode> base = file.find("extends");
    if (base) add_base(*base, path);
    if (const auto defaults = file.find("defaults_from")) add_defaults(*defaults, path);
    // A file that extends another may leave out the keys that are otherwise required.
    const auto field = [&](std::string_view key) { return base ? file.find(key) : file.at(key); };
    product_.name = file.find("name") ? file.at("name").string() : path.stem().string();
    if (const auto figures = field("figures")) add_figures(*figures, path);
    if (const auto title = file.find("title")) product_.title = title->string();
    if (const auto default_soc = field("soc")) product_.soc = default_soc->string();
    if (const auto column = field("apis")) apis_ = column;
    if (const auto timing = file.find("timing")) {
      product_.calibrated = one_of(*timing, {"calibrated", "estimated"}) == "calibrated";
      product_.timing_note.clear();
    }
    if (const auto note = file.find("timing_note")) product_.timing_note = note->string();
    if (!soc.empty()) product_.soc = soc;
    for (const JsonNode& sku : list_at(file, "skus")) {
      sku.allow_only({"socs", "figures"});
      if (std::ranges::count(strings_at(sku, "socs"), product_.soc) > 0) add_figures(sku.at("figures"), path);
    }
  }

  void add_base(const JsonNode& name, const fs::path& path) {
    if (++depth_ > kLongestExtendsChain) name.fail("the files extend one another in a circle");
    add_product(name.string(), path.parent_path(), &name);
  }

  // Assumes another product's value for each figure that has none yet. For example, nothing is public about
  // the timing of the 310B, so its file takes that from A2's.
  void add_defaults(const JsonNode& name, const fs::path& path) {
    const ProductBuilder other = other_product(name, path);
    for (const std::string& key : figure_keys()) figures_.try_emplace(key, other.lend(key, name.string()));
  }

  [[nodiscard]] ProductBuilder other_product(const JsonNode& name, const fs::path& path) const {
    ProductBuilder other;
    other.depth_ = depth_;
    other.add_base(name, path);
    return other;
  }

  void add_figures(const JsonNode& figures, const fs::path& path) {
    for (const auto& [key, entry] : figures.members()) {
      if (note_if_retired(key)) continue;
      check_key(key, key.starts_with(kApiPrefix) ? entry : figures);
      if (!entry.is_object()) {
        figures_.insert_or_assign(key, Figure{entry, "assumed", path.filename().string()});
        continue;
      }
      if (const auto lender = entry.find("as_on"); lender && !key.starts_with(kApiPrefix)) {
        entry.allow_only({"as_on"});
        figures_.insert_or_assign(key, other_product(*lender, path).lend(key, lender->string()));
        continue;
      }
      entry.allow_only({"value", "basis", "source"});
      const std::string basis = one_of(entry.at("basis"), {"documented", "measured", "fitted", "assumed"});
      figures_.insert_or_assign(key, Figure{entry.at("value"), basis, entry.at("source").string()});
    }
  }

  // Returns the figure for another product, which can only assume that it holds there too.
  [[nodiscard]] Figure lend(const std::string& key, const std::string& own_name) const {
    return {figures_.at(key).value, "assumed", "as on " + own_name};
  }

  bool note_if_retired(const std::string& key) {
    const std::optional<std::string> note = retirement_note(key);
    if (note && std::ranges::count(notes_, *note) == 0) notes_.push_back(*note);
    return note.has_value();
  }

  static void check_key(const std::string& key, const JsonNode& blamed) {
    if (std::ranges::count(figure_keys(), key) > 0) return;
    std::vector<std::string> keys = figure_keys();
    for (const std::string_view api : kApiRowNames) keys.push_back(fmt::format("{}{}", kApiPrefix, api));
    if (std::ranges::count(keys, key) == 0) blamed.fail(unknown_name("key", key, keys));
  }

  static std::string one_of(const JsonNode& node, const std::vector<std::string>& choices) {
    std::string choice = node.string();
    if (std::ranges::count(choices, choice) == 0) node.fail(unknown_name("value", choice, choices));
    return choice;
  }

  Product product_;
  Figures figures_;
  Figures shipped_;               // The figures of the shipped product on which this one is based.
  std::optional<JsonNode> apis_;  // The name of the product's column in the API tables.
  std::vector<std::string> notes_;
  int depth_ = 0;
};

ProductBuilder layered_product(std::string_view name, const std::vector<std::string>& overrides) {
  ProductBuilder builder;
  builder.add_product(std::string(name));
  for (const std::string& assignment : overrides) builder.add_override(assignment);
  return builder;
}

}  // namespace

Product load_product(std::string_view name, const std::vector<std::string>& overrides) {
  return layered_product(name, overrides).finish();
}

std::map<std::string, std::string> overridden_figures(std::string_view name,
                                                      const std::vector<std::string>& overrides) {
  return layered_product(name, overrides).overridden();
}

std::vector<ProductFamily> product_families() {
  std::vector<ProductFamily> families;
  for (const JsonNode& file : shipped_products())
    families.push_back({file.at("name").string(), socs_of(file)});
  return families;
}

}  // namespace aicsim
