#include "cli/report_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "cli/commands.h"
#include "io/files.h"

namespace aicsim::cli {

ReportOutput::ReportOutput(const Arguments& arguments) : file_(arguments.value("--report")) {
  if (file_ != kStandardOutput) return;
  standard_output_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (standard_output_ < 0)
    throw Fault(FindingKind::BadInput, "standard output: cannot write: {}", std::strerror(errno));
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void ReportOutput::write(std::string_view document) {
  restore();
  if (file_ == kStandardOutput) return print(document);
  if (file_) write_file(*file_, document);
}

void ReportOutput::restore() {
  if (standard_output_ < 0) return;
  dup2(standard_output_, STDOUT_FILENO);
  close(std::exchange(standard_output_, -1));
}

}  // namespace aicsim::cli
