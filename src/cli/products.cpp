// `aicsim products`: lists the chips that aicsim models, or shows one chip's figures (sizes and rates).
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/shared_options.h"
#include "product/catalog.h"
#include "report/text/table.h"

namespace aicsim::cli {
namespace {

constexpr size_t kLineWidth = 100;

// Wraps the words into indented lines. Each line starts with a line break.
std::string wrapped(const std::vector<std::string>& words) {
  std::string text;
  size_t line_start = 0;
  for (const std::string& word : words) {
    if (text.empty() || text.size() - line_start + word.size() >= kLineWidth) {
      line_start = text.size();
      text += "\n ";
    }
    text += " " + word;
  }
  return text;
}

std::string heading_of(const Product& product) {
  return fmt::format("{} ({}): {}, dav-{}; timing is {}{}{}", product.name, product.soc, product.title,
                     product.architecture.npu_arch, product.calibrated ? "calibrated" : "estimated",
                     product.timing_note.empty() ? "" : "\n  ", product.timing_note);
}

std::string families_text() {
  std::vector<std::string> families;
  for (const ProductFamily& family : product_families()) {
    families.push_back(heading_of(load_product(family.name)) + wrapped(family.socs) + "\n");
  }
  return fmt::to_string(fmt::join(families, "\n"));
}

std::string lacking_apis_text(const Product& product) {
  std::vector<std::string> lacking(std::begin(kApiRowNames), std::end(kApiRowNames));
  std::erase_if(lacking, [&](const std::string& api) { return product.apis.has(ApiRow::named(api)); });
  return fmt::format("APIs that it lacks:{}\n", lacking.empty() ? " none" : wrapped(lacking));
}

std::string product_text(const Product& product) {
  Table table({{"figure"}, {"value"}, {"kind"}, {"basis"}, {"source"}});
  for (const FigureOrigin& figure : product.origins) {
    table.add_row({figure.key, figure.value, kFigureKindNames[figure.kind], figure.basis, figure.source});
  }
  return fmt::format("{}\n\n{}\n{}", heading_of(product), table.text(), lacking_apis_text(product));
}

Status products(const Arguments& arguments) {
  if (!arguments.operands().empty()) {
    print(product_text(load_product(arguments.operands().front(), arguments.values(kSet.name))));
    return Status::Ok;
  }
  if (arguments.has(kSet.name)) throw Fault(FindingKind::BadInput, "--set needs the NAME of a product");
  print(families_text());
  return Status::Ok;
}

}  // namespace

Command describe_products() {
  return {.name = "products",
          .operands = "[NAME]",
          .summary = "List the products, or show one with the source of each figure",
          .most_operands = 1,
          .options = {kSet},
          .execute = products};
}

}  // namespace aicsim::cli
