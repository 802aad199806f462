// Any text as a product's file.
#include <algorithm>

#include "fuzz/fuzzing.h"
#include "fuzz/json_mutator.h"
#include "product/catalog.h"
#include "product/figures.h"

namespace aicsim::fuzz {

void check(std::string_view input) {
  const std::filesystem::path file = put_file("product.json", without_slashes(input));
  const auto product = unless_refused([&] { return load_product(file.string()); });
  if (!product) return;
  const JsonNode document = JsonNode::read(file);
  const std::optional<JsonNode> figures = document.find("figures");
  if (!figures || document.find("skus")) return;
  for (const FigureOrigin& origin : product->origins) {
    const std::optional<JsonNode> entry = figures->find(origin.key);
    if (!entry || (entry->is_object() && entry->find("as_on"))) continue;
    const JsonNode value = entry->is_object() ? entry->at("value") : *entry;
    require(origin.value == (value.is_string() ? value.string() : value.text()),
            "the file's figure overrides the one that it extends");
  }
}

}  // namespace aicsim::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  static const std::vector<std::string> words = [] {
    std::vector<std::string> more = aicsim::figure_keys();
    more.insert(more.end(), {"a2", "310p", "Ascend910B4", "product.json", "api.Add", "api.Cast", "*", "half",
                             "half>float int8"});
    return aicsim::fuzz::words_of_schema("product.schema.json", std::move(more));
  }();
  return aicsim::fuzz::mutate_json(data, size, capacity, seed, words);
}
