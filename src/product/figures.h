// Reads a chip's figures (its sizes, rates and latencies) from its JSON product file into a Product. To add a
// figure, add a field to product.h, a line to for_each_figure in figures.cpp, and a value to configs/a2.json.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/json_input.h"
#include "product/product.h"

namespace aicsim {

struct Figure {
  JsonNode value;
  std::string basis;
  std::string source;
};

using Figures = std::map<std::string, Figure, std::less<>>;

// Returns every key that a complete product has.
const std::vector<std::string>& figure_keys();

// Returns the keys that a release had and that no longer have any effect.
std::vector<std::string> retired_figure_keys();
// Returns what to tell a user who gives this key, if it is retired.
std::optional<std::string> retirement_note(std::string_view key);

// Sets the product's figures and records their origins. `figures` must hold every key. A value of the wrong
// type or outside its range throws a Fault.
void read_figures(const Figures& figures, Product& product);

}  // namespace aicsim
