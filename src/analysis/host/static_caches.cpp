#include "analysis/host/static_caches.h"

namespace aicsim {

const StaticVariable* StaticCaches::find_variable(int64_t address) const {
  const auto found = variables_.upper_bound(address);
  return found != variables_.end() && found->second.begin <= address ? &found->second : nullptr;
}

const StaticVariable& StaticCaches::variable_at(int64_t address) const {
  return variables_.upper_bound(address)->second;
}

ByteRange StaticCaches::line_at(int64_t address) const {
  const StaticVariable& variable = variable_at(address);
  const int64_t begin = address - (address - variable.begin) % line_bytes_;
  return {begin, std::min(begin + line_bytes_, variable.end)};
}

uint64_t StaticCaches::bits_in_line(ByteRange bytes) const {
  return ~uint64_t{0} >> (64 - (bytes.to - bytes.from)) << (bytes.from - line_at(bytes.from).from);
}

size_t StaticCaches::begin_use(const StaticAccess& access) {
  const auto begin = reinterpret_cast<intptr_t>(access.bytes.data());
  for (int64_t at = begin; at < begin + std::ssize(access.bytes); at = variable_at(at).end) {
    if (find_variable(at) != nullptr) continue;
    const StaticVariable variable = access.variable_at(at);
    variables_[variable.end] = variable;
  }
  CoreFlushes& own = flushes_[access.ref.core];
  own.holds_lines = true;
  return own.recorded.size();
}

const StaticCaches::Line& StaticCaches::use_line(const StaticUse& use, ByteRange bytes) {
  Line& line = lines_[line_at(bytes.from).from];
  Copy& own = line[use.ref.core];
  if (own.outdated != 0 && next_flush(use.ref.core, own.flushes, bytes.from)) own.outdated = 0;
  own.flushes = use.flushes;
  if (!use.stores) return line;
  const uint64_t stored = bits_in_line(bytes);
  for (auto& [core, copy] : line) copy.outdated |= stored;
  own.outdated &= ~stored;
  own.store = use;
  return line;
}

bool StaticCaches::is_outdated(CoreId core, ByteRange bytes) const {
  return (lines_.at(line_at(bytes.from).from).at(core).outdated & bits_in_line(bytes)) != 0;
}

// A flush is recorded only if it can affect a static variable, because a loop that polls GM makes very many.
void StaticCaches::flush(const InstrRef& ref, std::optional<int64_t> address) {
  CoreFlushes& own = flushes_[ref.core];
  if (!own.holds_lines || (address && find_variable(*address) == nullptr)) return;
  own.recorded.push_back({ref.sequence, address ? std::optional(line_at(*address).from) : std::nullopt});
  own.holds_lines = address.has_value();
}

std::optional<uint64_t> StaticCaches::next_flush(CoreId core, size_t skipped, int64_t address) const {
  const int64_t line = line_at(address).from;
  for (const Flush& flush : std::span(flushes_.at(core).recorded).subspan(skipped)) {
    if (flush.line.value_or(line) == line) return flush.sequence;
  }
  return std::nullopt;
}

void StaticCaches::end_launch() {
  lines_.clear();
  flushes_.clear();
}

}  // namespace aicsim
