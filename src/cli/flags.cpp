// `aicsim flags`: prints the compiler flags with which an editor's clangd can read Ascend C.
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "product/catalog.h"
#include "toolchain/toolchain.h"

namespace aicsim::cli {
namespace {

Status print_flags(const Arguments& arguments) {
  const ProgramRequest request = program_request(arguments);
  const Product product =
      load_product(request.product.value_or(request.npu_arch.value_or(std::string(kDefaultProduct))));
  std::string text;
  for (const std::string& flag : editor_flags({.architecture = product.architecture,
                                 .coupled_cores = !product.cores.separated(),
                                 .defines = request.defines,
                                 .include_folders = request.include_folders,
                                 .switches = request.switches,
                                 .compiler = request.compiler,
                                 .kernel_kind = request.kernel_kind})) {
    if (flag.find('\n') != std::string::npos)
      throw Fault(FindingKind::BadInput, "compile_flags.txt cannot hold an option with a line break: {}",
                  flag);
    text += flag + '\n';
  }
  print(text);
  return Status::Ok;
}

}  // namespace

Command describe_flags() {
  return {.name = "flags",
          .summary = "Print a compile_flags.txt with which clangd reads Ascend C",
          .most_operands = 0,
          .options = Options{kProduct} + compile_options(),
          .execute = print_flags};
}

}  // namespace aicsim::cli
