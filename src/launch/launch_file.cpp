#include "launch/launch_file.h"

#include "diag/spelling.h"
#include "launch/binding.h"
#include "launch/defines.h"
#include "launch/signature.h"
#include "toolchain/compile_options.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

KernelKind parse_kind(const JsonNode& node) {
  if (const std::optional<KernelKind> kind = kKernelKindNames.parse(node.string())) return *kind;
  node.fail(
      unknown_name("kind", node.string(), {kKernelKindNames.names.begin(), kKernelKindNames.names.end()}));
}

std::string parse_product(const JsonNode& node, const fs::path& launch_file) {
  const fs::path path = parse_path(node, launch_file);
  return path.extension() == ".json" ? path.string() : node.string();
}

void check_count(const JsonNode& document, size_t given, const std::vector<Parameter>& parameters) {
  if (given == parameters.size()) return;
  document.find("args").value_or(document).fail(
      fmt::format("{} given, but the kernel takes {}: {}", given, parameters.size(),
                  signature_text(document.at("kernel").string(), parameters)));
}

std::array<uint32_t, 3> parse_dim3(const JsonNode& node, int64_t most) {
  const std::vector<JsonNode> given = node.is_list() ? node.list() : std::vector{node};
  std::array<uint32_t, 3> sizes{1, 1, 1};
  if (given.empty() || given.size() > sizes.size()) node.fail("expected one to three numbers");
  for (size_t i = 0; i < given.size(); ++i) sizes.at(i) = given[i].integer(1, most);
  return sizes;
}

}  // namespace

LaunchFile::LaunchFile(JsonNode document, const fs::path& file, const std::vector<std::string>& defines,
                       bool warm)
    : document_(std::move(document)) {
  document_.require_format(kLaunchFileFormat);
  document_.allow_only({"format", "source", "kernel", "blocks", "args", "defines", "include", "auto_sync",
                        "product", "kind", "warm", "threads", "dynamic_ub"});
  std::vector<std::string> all_defines = collect_defines(document_, defines);
  document_ = substitute_defines(document_, all_defines, file.string());

  request_ = parse_build_options(document_, file);
  request_.inputs = parse_paths(document_.at("source"), file, /*folders=*/false);
  // The kernel's name bypasses the preprocessor, so the defines in it are expanded here.
  request_.entry_kernel = expand_defines(parse_kernel_name(document_.at("kernel")), all_defines);
  request_.defines = std::move(all_defines);
  if (request_.inputs.empty()) document_.at("source").fail("names no file");
  size_ = parse_launch_size(document_);
  if (size_.simt.threads) request_.defines.emplace_back(kSimtKernelsMacro);
  is_warm_ = parse_warm(document_) || warm;
  if (const auto list = document_.find("args"))
    arguments_ = parse_arguments(list->list(), file, request_.inputs);
}

void LaunchFile::run(const BuiltPlugin& built, Module& module, Device& device) const {
  DebugInfo debug_info(built.file);
  const std::vector<Parameter> parameters = debug_info.parameters_of(module.entry_offset());
  check_count(document_, arguments_.size(), parameters);
  BoundArguments arguments(arguments_, parameters, debug_info, device);
  arguments.launch(module, size_.blocks, is_warm_, size_.simt);
  if (!device.options().is_timing_only()) arguments.collect_results();
}

LaunchSize parse_launch_size(const JsonNode& document) {
  LaunchSize size;
  if (const auto bytes = document.find("dynamic_ub"))
    size.simt.dynamic_ub = Bytes{bytes->integer(0, INT32_MAX)};
  const JsonNode blocks = document.at("blocks");
  const std::optional<JsonNode> threads = document.find("threads");
  if (!threads) {
    size.blocks = blocks.integer(1, kMostBlocks);
    return size;
  }
  size.simt.threads = parse_dim3(*threads, INT32_MAX);
  const auto [x, y, z] = size.simt.grid.emplace(parse_dim3(blocks, kMostBlocks));
  size.blocks = int64_t{x} * y * z;
  if (size.blocks > kMostBlocks)
    blocks.fail(fmt::format("the grid has {} blocks, but may have at most {}", size.blocks, kMostBlocks));
  return size;
}

std::vector<fs::path> parse_paths(const JsonNode& node, const fs::path& launch_file, bool folders) {
  std::vector<fs::path> paths;
  for (const JsonNode& item : node.is_list() ? node.list() : std::vector{node}) {
    const fs::path& path = paths.emplace_back(parse_path(item, launch_file));
    std::error_code error;
    const bool is_folder = fs::is_directory(fs::status(path, error));
    if (error) item.fail(fmt::format("{}: cannot read: {}", path.string(), error.message()));
    if (is_folder != folders) item.fail(path.string() + (is_folder ? " is a folder" : " is not a folder"));
  }
  return paths;
}

// The name is pasted into a source file, where anything but a name would give a baffling compile error.
std::string parse_kernel_name(const JsonNode& node) {
  std::string name = node.string();
  const std::string_view function = std::string_view(name).substr(0, name.find('<'));
  const bool plain = !function.empty() && function.find_first_of("(),*&") == std::string_view::npos &&
                     (function.size() == name.size() || name.ends_with('>'));
  if (!plain || name.find_first_of(";#\r\n") != std::string::npos) {
    node.fail(R"(expected a function's name, such as "scale" or "scale<half, 64>", found )" + node.text());
  }
  return name;
}

bool parse_warm(const JsonNode& document) {
  const std::optional<JsonNode> node = document.find("warm");
  return node && node->boolean();
}

BuildRequest parse_build_options(const JsonNode& document, const fs::path& launch_file) {
  BuildRequest request;
  if (const auto node = document.find("include")) {
    request.include_folders = parse_paths(*node, launch_file, /*folders=*/true);
  }
  if (const auto node = document.find("auto_sync")) request.auto_sync = node->boolean();
  if (const auto node = document.find("kind")) request.kernel_kind = parse_kind(*node);
  if (const auto node = document.find("product")) request.product = parse_product(*node, launch_file);
  return request;
}

}  // namespace aicsim
