#include "ascendc/host/registry.h"

#include <boost/core/demangle.hpp>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "aicsim/host/system_log.h"
#include "ascendc/core/host_context.h"
#include "diag/finding.h"

namespace aicsim::api {
namespace {

Finding lack_of(std::string_view host_call) {
  return {.kind = FindingKind::Unsupported,
          .message = fmt::format("the operator's host code calls {}, which aicsim does not have", host_call)};
}

}  // namespace

OperatorRegistry& operator_registry() {
  std::shared_ptr<OperatorRegistry>& registry = HostScope::current().operators;
  if (!registry) registry = std::make_shared<OperatorRegistry>();
  return *registry;
}

OperatorFunctions& functions_of(const char* type) { return operator_registry().operators[type].functions; }

bool register_operator(const char* type, ops::OpDef (*define)()) {
  operator_registry().operators[type].define = define;
  return true;
}

bool register_config(const char* type, const char* soc, ops::OpAICoreConfig (*define)()) {
  operator_registry().operators[type].configs[soc] = define;
  return true;
}

bool register_tiling_class(const char* operator_type, const std::type_info& type, const void* /*object*/) {
  operator_registry().tiling_classes.emplace(operator_type, boost::core::demangle(type.name()));
  return true;
}

void note_tiling_type(const std::type_info& type, const void* buffer) {
  OperatorRegistry& registry = operator_registry();
  registry.tiling_types[buffer] = boost::core::demangle(type.name());
  const auto bound = registry.bound_tilings.find(buffer);
  if (bound != registry.bound_tilings.end() && *bound->second.type != type)
    registry.bound_tilings.erase(bound);
}

KernelTemplate& declare_template(KernelTemplate declared) {
  return operator_registry().templates.emplace_back(std::move(declared));
}

extern "C" void aicsim_undefined_function(const char* symbol) {
  // The toolkit's library defines these cube tilers, and operators declare them in headers of their own.
  const std::string name = boost::core::demangle(symbol);
  for (const char* tiler :
       {"optiling::GenTiling", "optiling::GetTbeTiling", "optiling::CheckSupportConditionQbmm"}) {
    if (name.starts_with(std::string(tiler) + '(')) lacks_host_call(tiler);
  }
  // Repositories also carry copies of the toolkit's headers, whose functions are in the toolkit's namespaces.
  for (const char* scope : {"ge::", "gert::", "fe::", "Ops::Base::", "platform_ascendc::", "matmul_tiling::",
                            "AscendC::", "tuningtiling::", "RuntimeKb::", "error_message::"}) {
    if (!name.starts_with(scope)) continue;
    Finding lack = lack_of(name.substr(0, name.find('(')));
    lack.fix = "if the function is your own, list its source in the launch file's 'host_sources'";
    throw Fault(std::move(lack));
  }
  throw Fault(
      {.kind = FindingKind::BadInput,
       .message = fmt::format("the operator's host code calls {}, which none of its sources defines", name),
       .fix = "list every source that it needs in the launch file's 'host_sources'"});
}

void lacks_host_call(const char* name) { throw Fault(lack_of(name)); }

bool operator_logs(int level) {
  const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return level == DLOG_ERROR ||
         (least != nullptr && *least - '0' <= (level == DLOG_EVENT ? DLOG_INFO : level));
}

void log_operator(int level, const char* file, int line, const char* format, ...) {
  std::array<char, 2048> text{};
  va_list values;
  va_start(values, format);
  std::vsnprintf(text.data(), text.size(), format, values);
  va_end(values);
  if (level == DLOG_ERROR) {
    operator_registry().errors.push_back({{file, line}, text.data()});
  } else {
    std::fprintf(stderr, "%s:%d: %s\n", file, line, text.data());
  }
}

}  // namespace aicsim::api
