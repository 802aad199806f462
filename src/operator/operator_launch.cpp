#include "operator/operator_launch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/case_conv.hpp>

#include "aicsim/core/system.h"
#include "io/files.h"
#include "io/memory_file.h"
#include "launch/arguments.h"
#include "launch/binding.h"
#include "launch/defines.h"
#include "launch/launch_file.h"
#include "operator/host_sources.h"
#include "operator/kernel_entry.h"
#include "operator/project_files.h"
#include "operator/project_options_cache.h"
#include "operator/template_selection.h"
#include "operator/tiling_plan.h"
#include "product/catalog.h"
#include "toolchain/compile_options.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr int64_t kBytesOfComputedShape = 9 * sizeof(uint64_t);  // a rank and eight dimensions

// An output that is named like an input is that input, seen after the launch.
void share_memory(Argument& input, Argument& output) {
  if (auto* outputs = std::get_if<Argument::TensorList>(&output.form)) {
    auto* inputs = std::get_if<Argument::TensorList>(&input.form);
    if (inputs == nullptr || inputs->tensors.size() != outputs->tensors.size()) {
      output.node.fail(fmt::format("must list as many tensors as the input '{}'", input.name));
    }
    for (size_t i = 0; i < inputs->tensors.size(); ++i) share_memory(inputs->tensors[i], outputs->tensors[i]);
  } else if (const auto* after = std::get_if<TensorArgument>(&output.form)) {
    auto* before = std::get_if<TensorArgument>(&input.form);
    if (before == nullptr || before->type != after->type || after->initializer ||
        (after->array && after->array != before->array)) {
      output.node.fail(
          "shares the memory of the input of its name, which gives its dtype, shape and contents");
    }
    if (after->expected) {
      before->expected = after->expected;
      before->tolerance = after->tolerance;
    }
    if (after->save) before->save = after->save;
  }
  output.form = Argument::Alias{input.name};
}

TensorArgument tiling_data(const TilingPlan& plan) {
  const std::string bytes = boost::algorithm::unhex(plan.summary.data_hex);
  const int64_t size = std::ssize(bytes);
  return {.type = {DType::UInt8, {size}},
          .padding = {std::max<int64_t>(plan.largest_struct - size, 0)},
          .initializer = [bytes](std::span<std::byte> out) {
            std::ranges::copy(std::as_bytes(std::span(bytes)), out.begin());
          }};
}

// An operator's kernel takes its inputs, outputs, room for computed shapes, workspace and tiling data.
std::vector<Argument> kernel_arguments(const TilingPlan& plan, const std::filesystem::path& launch_file,
                                       const std::vector<std::filesystem::path>& sources,
                                       LaunchCaller* caller) {
  const JsonNode document = JsonNode::parse(plan.entries, launch_file);
  std::vector<JsonNode> entries = document.at("inputs").list();
  std::ranges::copy(document.at("outputs").list(), std::back_inserter(entries));
  std::vector<Argument> arguments = parse_arguments(entries, launch_file, sources, caller);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const size_t first = std::ranges::find(plan.parameters, plan.parameters[i]) - plan.parameters.begin();
    arguments[i].name = plan.parameters[i] + (first < i ? "_ref" : "");
    if (first < i && !entries[i].is_null()) share_memory(arguments[first], arguments[i]);
  }
  if (caller != nullptr) {
    const size_t inputs = document.at("inputs").list().size();
    caller->supply_outputs(std::span(arguments).first(inputs), std::span(arguments).subspan(inputs));
  }

  if (plan.computed_shapes > 0) {
    arguments.push_back(
        {document, "output shapes", Argument::Workspace{{plan.computed_shapes * kBytesOfComputedShape}}});
  }
  // A tiling function's workspace size includes 16 MB for the system, and the kernel gets the rest. If the
  // size is below 16 MB, the kernel gets all of it.
  const int64_t asked = plan.summary.workspace_bytes;
  const int64_t own = asked - (asked < api::kSystemWorkspaceBytes ? 0 : api::kSystemWorkspaceBytes);
  arguments.push_back({document, "workspace", Argument::Workspace{{own}}});
  arguments.push_back({document, "tiling", tiling_data(plan)});
  return arguments;
}

// Adds the options from the project's CMake files. The request's own defines override theirs.
void add_project_options(const SourceOptions& options, BuildRequest& request) {
  for (const auto& [name, value] : options.defines)
    request.defines.insert(request.defines.begin(), name + "=" + value);
  request.include_folders.insert(request.include_folders.end(), options.include_folders.begin(),
                                 options.include_folders.end());
  request.switches = options.switches;
}

CMakeVariables parse_cmake_variables(const JsonNode& document) {
  CMakeVariables variables;
  const std::optional<JsonNode> given = document.find("cmake_variables");
  if (!given) return variables;
  for (const auto& [name, value] : given->members()) {
    if (name.empty() || name.find_first_of(":=") != std::string::npos) value.fail("not a variable's name");
    if (value.is_null() || value.is_list() || value.is_object()) {
      value.fail("expected a number, a string, true or false");
    }
    variables[name] = value.is_string() ? value.string() : value.text();
  }
  return variables;
}

}  // namespace

struct OperatorLaunch::State {
  fs::path file;
  JsonNode document;
  std::vector<std::string> defines;
  fs::path project;
  BuildRequest options;
  bool is_warm = false;
  LaunchCaller* caller = nullptr;
  Paths host_sources;
  std::shared_ptr<ProjectOptions> from_cmake;
  std::unique_ptr<ProjectFiles> files;
  MemoryFile channel;
  std::optional<TilingPlan> plan;
  std::vector<Argument> arguments;

  [[nodiscard]] Paths kernel_sources() const {
    const std::optional<JsonNode> source = document.find("source");
    return source ? parse_paths(*source, file, /*folders=*/false)
                  : files->kernel_files({".cpp", ".cc", ".asc"});
  }

  [[nodiscard]] KernelEntry kernel_entry() const {
    const std::string& type = plan->summary.operator_type;
    const bool has_source = document.find("source").has_value();
    const std::optional<JsonNode> kernel = document.find("kernel");
    Paths sources = kernel_sources();
    const std::string function = kernel ? parse_kernel_name(*kernel) : plan->kernel_function;
    if (kernel && has_source && !sources.empty()) return {sources.front(), function, true, true};
    const fs::path named = from_cmake->kernel(type).file;
    if (!has_source && !named.empty()) {
      std::ranges::stable_partition(
          sources, [&](const fs::path& source) { return source.string().ends_with('/' + named.string()); });
    }
    return find_kernel(sources, type, function, named.empty() ? plan->kernel_file : named.stem().string());
  }

  [[nodiscard]] std::string given_type() const {
    const std::optional<JsonNode> type = document.find("operator");
    return type ? type->string() : "";
  }

  [[nodiscard]] std::vector<std::string> socs() const { return configured_socs(host_sources, given_type()); }
};

OperatorLaunch::OperatorLaunch(const JsonNode& written, const fs::path& file,
                               const std::vector<std::string>& defines, bool warm, LaunchCaller* caller) {
  written.require_format(kLaunchFileFormat);
  written.allow_only({"format", "project", "operator", "inputs", "outputs", "attrs", "host_sources", "source",
                      "kernel", "defines", "include", "auto_sync", "product", "kind", "cmake_variables",
                      "warm"});
  std::vector<std::string> all_defines = collect_defines(written, defines);
  // A caller has variables of its own, so a "$NAME" in one of its attributes is just text.
  const JsonNode document =
      caller != nullptr ? written : substitute_defines(written, all_defines, file.string());
  const JsonNode project = document.at("project");
  if (project.is_list()) project.fail("expected the path of one folder");
  state_ = std::make_unique<State>(file, document, std::move(all_defines),
                                   parse_paths(project, file, /*folders=*/true).front(),
                                   parse_build_options(document, file), parse_warm(document) || warm, caller);
  const std::optional<JsonNode> listed = document.find("host_sources");
  state_->host_sources =
      listed ? parse_paths(*listed, file, /*folders=*/false) : host_sources_of(state_->project);
  if (state_->host_sources.empty()) {
    listed.value_or(project).fail(listed ? "names no file"
                                         : state_->project.string() + " has no op_host with sources");
  }
}

OperatorLaunch::~OperatorLaunch() = default;

bool OperatorLaunch::is_tiled() const { return state_->plan.has_value(); }
const TilingSummary& OperatorLaunch::summary() const { return state_->plan->summary; }

std::optional<std::string> OperatorLaunch::own_product() const {
  if (state_->options.product) return state_->options.product;
  std::optional<std::string> first;
  for (const std::string& soc : state_->socs()) {
    const std::optional<Product> product = product_of_soc(soc);
    if (product && product->name == kDefaultProduct) return soc;
    if (product && !first) first = soc;
  }
  return first;
}

BuildRequest OperatorLaunch::host_build(const Product& product, ProjectOptionsCache* cache) {
  State& state = *state_;
  const std::string soc = soc_for_product(state.socs(), product).value_or(boost::to_lower_copy(product.soc));
  const CMakeVariables variables = parse_cmake_variables(state.document);
  state.from_cmake = cache != nullptr
                         ? cache->find_or_evaluate(state.project, product, soc, variables)
                         : std::make_shared<ProjectOptions>(state.project, product, soc, variables);
  state.files =
      std::make_unique<ProjectFiles>(state.project, product.architecture, state.from_cmake->layout());
  BuildRequest request{.part = ProgramPart::OperatorHost,
                       .defines = state.defines,
                       .include_folders = state.options.include_folders};
  std::ranges::copy(host_include_folders(state.project), std::back_inserter(request.include_folders));
  add_project_options(state.from_cmake->host(), request);
  state.files->complete_host_build(request, state.host_sources,
                                   state.document.find("host_sources").has_value(), state.given_type());
  if (request.inputs.empty())
    state.document.at("project").fail("its op_host has no source for " + product.name);
  // A tiling field that is never set would otherwise often hold a harmless 0 from the stack.
  request.switches.insert(request.switches.begin(), "-ftrivial-auto-var-init=pattern");
  return request;
}

std::vector<SourceFiles> OperatorLaunch::kernel_files(const Paths& include_folders) const {
  const State& state = *state_;
  const SourceOptions own = state.from_cmake->kernel(kAnyOperator).source;
  std::string preamble;
  for (const auto& [name, value] : own.defines) preamble += value + '\n';
  for (const std::string& define : state.defines) {
    if (const size_t equals = define.find('='); equals != std::string::npos)
      preamble += define.substr(equals + 1) + '\n';
  }
  const SortedSwitches switches = sort_switches(own.switches);
  std::vector<std::string> forced = switches.macro_headers;
  std::ranges::copy(switches.forced_headers, std::back_inserter(forced));
  std::vector<SourceFiles> all;
  for (const fs::path& source : state.kernel_sources()) {
    Paths folders(own.include_folders.begin(), own.include_folders.end());
    std::ranges::copy(switches.quote_folders, std::back_inserter(folders));
    for (const Paths& more :
         {include_folders, state.options.include_folders, kernel_include_folders(state.project, source)})
      folders.insert(folders.end(), more.begin(), more.end());
    SourceFiles& files = all.emplace_back();
    for (const fs::path& file : state.files->kernel_and_headers(source, std::move(folders), forced))
      files[file] = read_file(file);
    if (!preamble.empty()) files["<options>"] = preamble;
    // `#include MACRO` cannot be resolved yet, so a source that has one may include any file in op_kernel.
    if (std::ranges::none_of(files, [](const auto& file) { return includes_by_macro(file.second); }))
      continue;
    for (const fs::path& header : state.files->kernel_files({""}))
      all.push_back({{header, read_file(header)}});
  }
  return all;
}

void OperatorLaunch::run_tiling(const BuiltPlugin& built, Device& device) const {
  const TilingPlan plan = plan_tiling(state_->document, state_->file, state_->caller, built.file, device);
  if (!state_->channel.append(encode_plan(plan))) throw std::bad_alloc();
}

void OperatorLaunch::adopt_tiling() {
  const std::string text = state_->channel.text();
  if (text.empty()) throw Fault(FindingKind::BadInput, "the operator's host code ended the process");
  state_->plan = decode_plan(text);
  state_->arguments = kernel_arguments(*state_->plan, state_->file, state_->host_sources, state_->caller);
}

BuildRequest OperatorLaunch::kernel_build() const {
  const State& state = *state_;
  const TilingPlan& plan = *state.plan;
  const std::string& type = plan.summary.operator_type;
  const std::optional<JsonNode> source = state.document.find("source");
  const KernelOptions own = state.from_cmake->kernel(type);
  const KernelEntry entry = state.kernel_entry();

  // A tiling key that gives no template arguments is an error only if the kernel must be a template. The host
  // code may declare template arguments that only another architecture's kernel takes.
  if (!plan.template_error.empty() && !entry.may_be_plain)
    throw Fault(FindingKind::BadInput, "{}", plan.template_error);

  BuildRequest request = state.options;
  request.inputs = source ? state.kernel_sources() : Paths{entry.source};
  request.part = ProgramPart::OperatorKernel;
  request.preamble = plan.preamble;
  request.entry_kernel = entry.function + plan.template_arguments;
  request.defines = state.defines;
  std::ranges::copy(kernel_include_folders(state.project, entry.source),
                    std::back_inserter(request.include_folders));
  add_project_options(own.source, request);
  request.include_folders = state.files->with_kernel_headers(request.include_folders, request.inputs);
  request.defines.insert(request.defines.begin(), plan.defines.begin(), plan.defines.end());
  if (!request.auto_sync) request.auto_sync = own.auto_sync;
  return request;
}

void OperatorLaunch::apply_selection(BuildRequest& request) const {
  const TilingPlan& plan = *state_->plan;
  if (plan.template_choice.empty()) return;
  const KernelEntry entry = state_->kernel_entry();
  if (!entry.may_be_template) return;
  const TemplateSelection selection = find_selection(preprocess_program(request).texts, plan.template_choice);
  if (selection.kind) {
    request.kernel_kind = selection.kind;
    request.preamble += "#undef KERNEL_TASK_TYPE_DEFAULT\n#define KERNEL_TASK_TYPE_DEFAULT(type)\n";
  }
  if (selection.is_selected || entry.may_be_plain) return;
  std::vector<std::string> spelt;
  spelt.reserve(plan.template_choice.size());
  for (const auto& [name, value] : plan.template_choice) spelt.push_back(fmt::format("{} = {}", name, value));
  throw Fault(FindingKind::BadInput, "the tiling of {} chose {}, which no ASCENDC_TPL_ARGS_SEL selects",
              plan.summary.operator_type, fmt::join(spelt, ", "));
}

std::vector<Finding> OperatorLaunch::option_findings() {
  return state_->from_cmake->findings(summary().operator_type, state_->options.auto_sync.has_value());
}

void OperatorLaunch::run_kernel(const BuiltPlugin& built, Module& module, Device& device) const {
  DebugInfo debug_info(built.file);
  std::vector<Parameter> parameters = debug_info.parameters_of(module.entry_offset());
  const std::vector<Argument>& given = state_->arguments;
  if (parameters.size() != given.size()) {
    std::vector<std::string> names(given.size());
    std::ranges::transform(given, names.begin(), &Argument::name);
    throw Fault(FindingKind::BadInput, "the kernel of {} has {} parameters, but its OpDef makes them {}: {}",
                summary().operator_type, parameters.size(), given.size(), fmt::join(names, ", "));
  }
  // Arguments are matched by the OpDef's order, whatever names the kernel gives its parameters.
  for (size_t i = 0; i < given.size(); ++i) parameters[i].name = given[i].name;
  BoundArguments arguments(given, parameters, debug_info, device, state_->caller);
  const std::vector<const void*> values = arguments.values();
  api::set_operator_workspace(*static_cast<uint8_t* const*>(values[values.size() - 2]));
  if (state_->plan->launches) arguments.launch(module, summary().blocks, state_->is_warm);
  if (!device.options().is_timing_only()) arguments.collect_results();
}

}  // namespace aicsim
