// Tells what kind of file the user named as a command's target.
#pragma once

#include <cstdint>
#include <filesystem>

namespace aicsim {

enum class TargetKind : uint8_t { Source, Plugin, LaunchFile, Report };

// Judges by the file's content. Throws a BadInput Fault for a file that is unreadable or of none of these
// kinds, and an Unsupported one for a binary that the vendor's compiler made.
TargetKind kind_of_target(const std::filesystem::path& file);

}  // namespace aicsim
