#include "cli/report_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "cli/commands.h"
#include "io/whole_file.h"

namespace aicsim::cli {

ReportOutput::ReportOutput(const Arguments& arguments) : file_(arguments.value("--report")) {
  if (file_ != kStandardOutput) return;
  standard_output_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (standard_output_ < 0) fail_to_print();
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void ReportOutput::write(const std::function<void(std::ostream&)>& print_document) {
  restore();
  if (file_ != kStandardOutput) return write_whole_file(file_.value(), print_document);
  print_document(std::cout);
  if (!std::cout.flush()) fail_to_print();
}

void ReportOutput::restore() {
  if (standard_output_ < 0) return;
  dup2(standard_output_, STDOUT_FILENO);
  close(std::exchange(standard_output_, -1));
}

}  // namespace aicsim::cli
