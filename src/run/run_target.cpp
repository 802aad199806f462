#include "run/run_target.h"

#include <limits>
#include <utility>

#include "io/files.h"
#include "product/catalog.h"
#include "run/target.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Changes the current folder for as long as it lives.
class FolderVisit {
 public:
  explicit FolderVisit(const fs::path& folder) { fs::current_path(folder); }
  ~FolderVisit() {
    std::error_code ignored;
    fs::current_path(home_, ignored);
  }
  FolderVisit(const FolderVisit&) = delete;
  FolderVisit& operator=(const FolderVisit&) = delete;

 private:
  fs::path home_ = fs::current_path();
};

TargetKind kind_of_inputs(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    const TargetKind kind = kind_of_target(input);
    if (kind == TargetKind::Source) continue;
    if (kind == TargetKind::Report) {
      throw Fault(FindingKind::BadInput,
                  "{}: this is a report, which `aicsim compare` and `aicsim stalls` read", input.string());
    }
    if (inputs.size() > 1) {
      throw Fault(FindingKind::BadInput, "{}: a {} cannot be linked with other files", input.string(),
                  kind == TargetKind::Plugin ? "plugin" : "launch file");
    }
    return kind;
  }
  return TargetKind::Source;
}

// Returns the product that a launch file or a plugin asks for, if it asks for one.
std::optional<std::string> own_product(const BuildRequest& build) {
  if (build.product) return build.product;
  return is_plugin(build.inputs.at(0)) ? plugin_product(build.inputs.front()) : std::nullopt;
}

}  // namespace

RunTarget::RunTarget(const ProgramRequest& request, const fs::path& run_folder)
    : request_(request), run_folder_(run_folder) {
  BuildRequest build{
      .inputs = request.inputs, .defines = request.defines, .source_options = request.source_options};
  if (request.document || kind_of_inputs(request.inputs) == TargetKind::LaunchFile) {
    const fs::path& file = request.inputs.front();
    const JsonNode document = request.document ? *request.document : JsonNode::read(file);
    if (document.find("project")) {
      operator_.emplace(document, file, request.defines, request.warm, request.caller);
    } else {
      const FolderVisit visit(run_folder);
      build = launch_file_.emplace(document, file, request.defines, request.warm).build_request();
    }
  }
  if (request.warm && !is_launch_file()) {
    throw Fault(FindingKind::BadInput,
                "{}: --warm needs a launch file; in a program, launch the kernel twice and read the second",
                request.inputs.front().string());
  }
  std::optional<std::string> name = request.product;
  if (!name) name = operator_ ? operator_->own_product() : own_product(build);
  product_name_ = name.value_or(request.npu_arch.value_or(std::string(kDefaultProduct)));
  product_ = load_product(product_name_, request.overrides);
  set_build(operator_ ? operator_->host_build(product_, request.project_options) : build);
}

ProductSummary RunTarget::product_summary() const {
  return {product_.name,       product_.soc,         product_.clock_mhz,
          product_.calibrated, product_.timing_note, overridden_figures(product_name_, request_.overrides)};
}

DefineMap RunTarget::defines() const {
  const fs::path& first = build_.inputs.front();
  DefineMap defines = is_plugin(first) ? read_manifest(first).defines : DefineMap();
  for (const std::string& define : build_.defines) set_define(defines, define);
  return defines;
}

void RunTarget::set_build(BuildRequest build) {
  build_ = std::move(build);
  build_.include_folders.insert(build_.include_folders.begin(), request_.include_folders.begin(),
                                request_.include_folders.end());
  build_.switches.insert(build_.switches.end(), request_.switches.begin(), request_.switches.end());
  build_.compiler = request_.compiler;
  build_.optimises = request_.optimises;
  build_.product.reset();
  if (build_.part == ProgramPart::OperatorHost) return;
  if (request_.auto_sync) build_.auto_sync = request_.auto_sync;
  if (request_.kernel_kind) build_.kernel_kind = request_.kernel_kind;
  build_.architecture = product_.architecture;
  build_.coupled_cores = !product_.cores.separated();
}

void RunTarget::run_launch_file(const BuiltPlugin& built, Module& module) const {
  Device& device = module.host.device;
  if (launch_file_) return launch_file_->run(built, module, device);
  if (awaits_tiling()) return operator_->run_tiling(built, device);
  operator_->run_kernel(built, module, device);
}

void RunTarget::adopt_tiling(Report& report) {
  {
    const FolderVisit visit(run_folder_);
    operator_->adopt_tiling();
  }
  set_build(operator_->kernel_build());
  operator_->apply_selection(build_);
  if (request_.kernel_kind) build_.kernel_kind = request_.kernel_kind;
  report.tiling = operator_->summary();
  std::ranges::move(operator_->option_findings(), std::back_inserter(report.findings));
}

std::vector<SourceFiles> RunTarget::operator_kernel_files() const {
  return operator_ ? operator_->kernel_files(request_.include_folders) : std::vector<SourceFiles>();
}

std::string RunTarget::plugin_to_keep() const {
  if (operator_) {
    throw Fault(
        FindingKind::BadInput,
        "{}: an operator's kernel is compiled for one tiling, so it makes no plugin; run the launch file",
        request_.inputs.front().string());
  }
  BuildRequest request = build_;
  request.product = fs::is_regular_file(product_name_) ? fs::absolute(product_name_).string() : product_name_;
  return read_file(build_plugin(request).file, std::numeric_limits<uint64_t>::max());
}

}  // namespace aicsim
