#include "session/exceptions.h"

#include <cxxabi.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <csignal>
#include <filesystem>
#include <new>

#include "io/files.h"
#include "toolchain/errors/diagnostics.h"

namespace aicsim {

Finding out_of_memory() { return {.kind = FindingKind::Incomplete, .message = "out of memory"}; }

Finding internal_error(std::string_view cause) {
  return {.kind = FindingKind::Incomplete,
          .message = fmt::format("internal error: {}", cause),
          .fix = "unless the program overwrote host memory, this is a bug in aicsim; please report it"};
}

std::string uncaught_exception_text(const char* mangled_type, std::string_view what) {
  return fmt::format("uncaught exception of type {}{}{}", boost::core::demangle(mangled_type),
                     what.empty() ? "" : ": ", what);
}

// The text gives no address, because addresses vary between runs.
CrashCause crash_cause(int signal, std::optional<uintptr_t> fault_address, uintptr_t stack_pointer) {
  constexpr uintptr_t kNullPageBytes = 4096;
  constexpr uintptr_t kNearStackPointer = uintptr_t{64} << 10;
  if (signal == SIGSEGV && fault_address) {
    const auto [low, high] = std::minmax(*fault_address, stack_pointer);
    if (stack_pointer != 0 && high - low < kNearStackPointer)
      return {"stack overflow (SIGSEGV)", "look for endless recursion or a large local array"};
    if (*fault_address < kNullPageBytes) return {"access through a null pointer (SIGSEGV)"};
  }
  switch (signal) {
    case SIGSEGV: return {"invalid memory access (SIGSEGV)"};
    case SIGBUS: return {"invalid memory access (SIGBUS)"};
    case SIGFPE: return {"integer division by zero, or overflow in a division (SIGFPE)"};
    case SIGILL: return {"illegal instruction or trap (SIGILL)"};
    case SIGTRAP: return {"trap (SIGTRAP)"};
    default: return {"abort or failed assertion (SIGABRT)"};
  }
}

Finding crash_finding(std::string_view culprit, const CrashCause& cause) {
  return {.kind = FindingKind::Crash,
          .message = fmt::format("the {} crashed: {}", culprit, cause.text),
          .fix = cause.fix};
}

Finding current_finding() {
  try {
    throw;
  } catch (const Fault& fault) {
    return fault.finding();
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::filesystem::filesystem_error& error) {
    return {.kind = Shortage::causes(error.code().value()) ? FindingKind::Incomplete : FindingKind::BadInput,
            .message = fmt::format("{}: {}", error.path1().string(), error.code().message())};
  } catch (const std::exception& error) {
    return internal_error(error.what());
  } catch (...) {
    return internal_error("an exception of unknown type");
  }
}

std::vector<Finding> current_findings() {
  try {
    throw;
  } catch (const CompileErrors& errors) {
    return errors.findings();
  } catch (...) {
    return {current_finding()};
  }
}

Finding current_finding_of_user_code() {
  std::string what;
  try {
    throw;
  } catch (const Fault& fault) {
    return fault.finding();
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::exception& error) {
    what = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): an exception of any other type has no text
  }
  return {.kind = FindingKind::Crash,
          .message = "the program crashed: " +
                     uncaught_exception_text(abi::__cxa_current_exception_type()->name(), what)};
}

}  // namespace aicsim
