#include "worker/compiled_kernel.h"

#include <fmt/ranges.h>

#include "diag/spelling.h"
#include "launch/binding.h"
#include "session/session.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Each holds a file open.
constexpr size_t kKeptKernels = 64;

std::vector<fs::path> paths_to_watch(const JsonNode& document, const BuiltPlugin& built) {
  std::vector<fs::path> paths;
  if (const std::optional<JsonNode> product = document.find("product")) paths.emplace_back(product->string());
  for (const char* key : {"source", "include"}) {
    for (const JsonNode& path : document.at(key).list()) paths.emplace_back(path.string());
  }
  for (const fs::path file : built.user_files) paths.insert(paths.end(), {file, file.parent_path()});
  return paths;
}

}  // namespace

CompiledKernel::CompiledKernel(const ProgramRequest& request)
    : name_(request.document.value().at("kernel").string()),
      target_(request),
      built_(target_.build()),
      opening_{.product = target_.product_summary(),
               .findings = build_warnings(built_),
               .defines = target_.defines()},
      debug_info_(built_.file) {
  for (const fs::path& path : paths_to_watch(request.document.value(), built_)) stamps_.add(path);
}

bool CompiledKernel::is_current() const { return fs::exists(built_.file) && stamps_.are_unchanged(); }

void CompiledKernel::launch(Module& module, const JsonNode& call, LaunchCaller& caller) {
  if (parameters_.empty()) parameters_ = debug_info_.parameters_of(module.entry_offset());
  const LaunchSize size = parse_launch_size(call);
  const std::vector<Argument> arguments = parse_arguments(arguments_in_order(call), built_.file, {}, &caller);
  const BoundArguments bound(arguments, parameters_, debug_info_, module.host.device, &caller);
  const api::TypedArrays typed(bound.typed_arrays());
  bound.launch(module, size.blocks, parse_warm(call), size.simt);
  bound.collect_results();
}

std::map<std::string, size_t> CompiledKernel::workspaces() const {
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (is_workspace(parameters_[i])) positions[parameters_[i].name] = i;
  }
  return positions;
}

std::vector<JsonNode> CompiledKernel::arguments_in_order(const JsonNode& call) const {
  std::vector<JsonNode> arguments = call.at("args").list();
  const JsonNode keywords = call.at("keywords");
  const auto refuse = [&](const std::string& cause) {
    throw Fault(FindingKind::BadInput, "{}: {}", signature_text(name_, parameters_), cause);
  };
  if (arguments.size() > parameters_.size())
    refuse(fmt::format("{} arguments are given, but it takes {}", arguments.size(), parameters_.size()));

  std::vector<std::string> names(parameters_.size());
  std::ranges::transform(parameters_, names.begin(), &Parameter::name);
  for (const auto& [name, value] : keywords.members()) {
    const size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size()) refuse(unknown_name("parameter", name, names));
    if (position < arguments.size()) refuse(fmt::format("'{}' is given twice", name));
  }
  for (const std::string& name : std::span(names).subspan(arguments.size())) {
    if (!keywords.find(name)) refuse(fmt::format("'{}' is not given", name));
    arguments.push_back(keywords.at(name));
  }
  return arguments;
}

CompiledKernel& KernelCache::find_or_compile(const ProgramRequest& request) {
  const std::string key = fmt::format("{} {} {} {}", request.document.value().text(), request.overrides,
                                      request.defines, request.switches);
  const auto found = std::ranges::find_if(kernels_, [&](const auto& entry) { return entry.first == key; });
  if (found != kernels_.end() && found->second.is_current()) {
    kernels_.splice(kernels_.begin(), kernels_, found);
    return found->second;
  }
  if (found != kernels_.end()) kernels_.erase(found);
  if (kernels_.size() == kKeptKernels) kernels_.pop_back();
  return kernels_.emplace_front(key, request).second;
}

}  // namespace aicsim
