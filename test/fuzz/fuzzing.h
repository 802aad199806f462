// What the libFuzzer targets share. tools/fuzz builds, seeds and runs them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "diag/finding.h"

namespace aicsim::fuzz {

// Each target defines this. It aborts, or lets an exception out, if a property does not hold for the input.
void check(std::string_view input);

void require(bool holds, std::string_view property);

// What `read` gives, or nothing if it refuses its input as it should: with a Fault that blames the input.
template <class Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Fault& fault) {
    const FindingKind kind = fault.finding().kind;
    require(kind == FindingKind::BadInput || kind == FindingKind::Unsupported, fault.what());
    return std::nullopt;
  }
}

// Writes a file in a temporary folder, whose parent is temporary too, and gives its path.
std::filesystem::path put_file(const std::filesystem::path& name, std::string_view contents);

// JSON text with no slash, plain or escaped, so that none of its paths leads out of those two folders.
std::string without_slashes(std::string_view json);

}  // namespace aicsim::fuzz
