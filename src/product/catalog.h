// Finds products (chip models) by name and reads their files. A figure is one value there, such as clock_mhz.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "product/product.h"

namespace aicsim {

inline constexpr std::string_view kDefaultProduct = "a2";

// Loads a product. `name` is a family ("a2"), a SoC ("Ascend910B4") or an architecture ("dav-2201") in any
// letter case, or the path of a JSON file. Each override is "KEY=VALUE". The result is never marked as
// calibrated if a figure differs from that of the shipped product on which it is based. Bad input throws a
// Fault.
Product load_product(std::string_view name, const std::vector<std::string>& overrides = {});

// Returns the key and value of each figure that an override names, or that differs from the shipped product
// on which `name` is based.
std::map<std::string, std::string> overridden_figures(std::string_view name,
                                                      const std::vector<std::string>& overrides = {});

struct ProductFamily {
  std::string name;
  std::vector<std::string> socs;  // The default SoC comes first.
};

std::vector<ProductFamily> product_families();

}  // namespace aicsim
