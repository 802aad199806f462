// `aicsim build`: compiles sources into a plugin, a shared library that `aicsim run` can load later.
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "io/files.h"
#include "io/log.h"
#include "run/output_path.h"
#include "run/run_target.h"
#include "toolchain/compile_options.h"

namespace aicsim::cli {
namespace {

Status build(const Arguments& arguments) {
  const std::optional<std::string> output = arguments.value("-o");
  if (!output) throw Fault(FindingKind::BadInput, "no -o FILE says where to write the plugin");
  require_writable(*output, input_files(arguments), OutputKind::Binary);
  const ProgramRequest request = program_request(arguments);
  if (const auto dropped = sort_switches(request.switches).dropped; !dropped.empty()) {
    log_warning(dropped_options_message(dropped));
  }
  write_file(*output, RunTarget(request).plugin_to_keep());
  return Status::Ok;
}

}  // namespace

Command describe_build() {
  return {.name = "build",
          .operands = "SOURCE... -o FILE",
          .summary = "Compile sources into a plugin",
          .least_operands = 1,
          .options = Options{{"-o", "FILE", "Where to write the plugin"}, kProduct} + compile_options(),
          .execute = build};
}

}  // namespace aicsim::cli
