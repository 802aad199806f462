// Where an operator project keeps its files, and where its repository's build would look for headers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "product/product.h"

namespace aicsim {

using Paths = std::vector<std::filesystem::path>;

bool is_folder(const std::filesystem::path& path);

// Returns the folders that may be the root of the project's repository, the nearest first.
Paths folders_above(const std::filesystem::path& project);

// The files that a folder holds at any depth with one of these endings, the shallowest first.
Paths files_under(const std::filesystem::path& folder, const std::vector<std::string>& endings);

// These return the folders that the compiler always searches.
Paths host_include_folders(const std::filesystem::path& project);
Paths kernel_include_folders(const std::filesystem::path& project, const std::filesystem::path& source);

// Returns the chip names that the sources pass to AddConfig. If a source registers the operator `type` with
// OP_ADD, only that source counts.
std::vector<std::string> configured_socs(const Paths& sources, const std::string& type);
// Returns the product for a chip name such as ascend910b, or nothing if aicsim does not know the name.
std::optional<Product> product_of_soc(const std::string& soc);
// Picks from `socs` the name of the product, or else that of another product of its architecture.
std::optional<std::string> soc_for_product(const std::vector<std::string>& socs, const Product& product);

}  // namespace aicsim
