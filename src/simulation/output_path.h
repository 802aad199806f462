#pragma once

#include <filesystem>
#include <vector>

namespace aicsim {

enum class OutputKind : bool { Text, Binary };

// Throws bad input if `output` cannot be written, or if writing it would destroy a source, one of `inputs`
// or, with text, a tensor. It changes nothing, so it can be asked before a long run.
void require_writable(const std::filesystem::path& output, const std::vector<std::filesystem::path>& inputs,
                      OutputKind kind = OutputKind::Text);

bool is_source_name(const std::filesystem::path& file);

}  // namespace aicsim
