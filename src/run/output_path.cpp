#include "run/output_path.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "diag/finding.h"
#include "io/whole_file.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr std::array kSourceExtensions{".asc", ".cce", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp"};

[[noreturn]] void refuse(const fs::path& output, std::string_view cause) {
  throw Fault(FindingKind::BadInput, "{}: cannot write: {}", output.string(), cause);
}

// Checks that `output` can be created, by creating and removing `probe` beside it. Permissions cannot tell:
// root has them all, yet cannot create a file in /proc.
void require_creatable(const fs::path& output, const fs::path& probe) {
  const int descriptor = open(probe.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (descriptor < 0) refuse(output, std::strerror(errno));
  close(descriptor);
  unlink(probe.c_str());
}

}  // namespace

bool is_source_name(const fs::path& file) {
  return std::ranges::count(kSourceExtensions, file.extension()) > 0;
}

void require_writable(const fs::path& output, const std::vector<fs::path>& inputs, OutputKind kind) {
  std::error_code ignored;
  const fs::file_status status = fs::status(output, ignored);
  if (fs::is_directory(status)) refuse(output, std::strerror(EISDIR));
  if (fs::exists(status) && access(output.c_str(), W_OK) != 0) refuse(output, std::strerror(errno));
  if (fs::is_regular_file(status)) {
    const auto is_output = [&](const fs::path& input) { return fs::equivalent(input, output, ignored); };
    if (std::ranges::any_of(inputs, is_output)) refuse(output, "it is also an input");
    if (is_source_name(output)) refuse(output, "it is a source file");
    const bool is_tensor = output.extension() == ".npy" || output.extension() == ".bin";
    if (is_tensor && kind == OutputKind::Text) refuse(output, "it is a data file");
  }
  if (!is_written_in_place(output)) {
    require_creatable(output, fmt::format("{}.{}.probe", output.string(), getpid()));
  }
}

}  // namespace aicsim
