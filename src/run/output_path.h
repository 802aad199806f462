// Checks a file that the user asked aicsim to write, before any time is spent on what goes into it.
#pragma once

#include <filesystem>
#include <vector>

namespace aicsim {

enum class OutputKind : bool { Text, Binary };

// Throws a Fault if `output` cannot be written, or if writing it would destroy a source file or one of
// `inputs`. Text may not replace a tensor's .npy or .bin file either. The check changes no file.
void require_writable(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs,
                      OutputKind kind = OutputKind::Text);

// Returns whether the name ends like that of a source or header, such as .asc or .h.
bool is_source_name(const std::filesystem::path& file);

}  // namespace aicsim
