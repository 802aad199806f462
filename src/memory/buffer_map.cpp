#include "memory/buffer_map.h"

#include <algorithm>

#include "diag/place.h"
#include "isa/buffer_labels.h"
#include "memory/describe.h"

namespace aicsim {

BufferId BufferMap::declare(Address start, Bytes size, std::string_view label, SiteId site) {
  const Buffer buffer{start, size, label, site};
  const auto next_id = static_cast<BufferId>(buffers_.size() + 1);
  const auto [entry, is_new] = ids_.try_emplace({start.space, start.offset, size, site}, next_id);
  if (is_new) buffers_.push_back(buffer);
  buffers_[static_cast<size_t>(entry->second) - 1].live = true;
  return entry->second;
}

std::optional<Finding> BufferMap::check_fit(BufferId id) const {
  const Buffer* buffer = find(id);
  if (buffer == nullptr || fits(*buffer)) return std::nullopt;
  const auto is_reported = [&](const Buffer& other) {
    return &other != buffer && other.live && other.start.space == buffer->start.space && !fits(other);
  };
  if (std::ranges::any_of(buffers_, is_reported)) return std::nullopt;
  Finding finding = does_not_fit(*buffer, "this is a");
  finding.severity = Severity::Warning;
  return finding;
}

void BufferMap::retire_all() {
  for (Buffer& buffer : buffers_) buffer.live = false;
}

void BufferMap::clear() {
  buffers_.clear();
  ids_.clear();
}

BufferId BufferMap::meant_by(ByteRange first, ByteRange extent) const {
  BufferId best = BufferId::None;
  int64_t most_held = (first.to - first.from - 1) / 2;
  for (size_t i = buffers_.size(); i-- > 0;) {
    const Buffer& buffer = buffers_[i];
    if (!buffer.live || buffer.start.space != Space::Ub) continue;
    const ByteRange bytes{buffer.start.offset, buffer.start.offset + buffer.size.count};
    const auto id = static_cast<BufferId>(i + 1);
    if (bytes.from <= extent.from && extent.to <= bytes.to) return id;
    // A load that starts with a buffer is meant for it, however small the buffer is.
    const int64_t held = bytes.from == first.from
                             ? INT64_MAX
                             : std::min(bytes.to, first.to) - std::max(bytes.from, first.from);
    const bool wins_tie = held == most_held && best != BufferId::None && bytes.from < first.from;
    if (held > most_held || wins_tie) std::tie(best, most_held) = std::pair(id, held);
  }
  return best;
}

BufferId BufferMap::just_before(ByteRange bytes) const {
  BufferId before = BufferId::None;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& buffer = buffers_[i];
    if (!buffer.live || buffer.start.space != Space::Ub) continue;
    const int64_t end = buffer.start.offset + buffer.size.count;
    if (buffer.start.offset < bytes.to && bytes.from < end) return BufferId::None;
    if (end == bytes.from) before = static_cast<BufferId>(i + 1);
  }
  return before;
}

// A finding about one call of a vector function opens with that call's line. Chip::at adds the core to it.
Finding BufferMap::at_call(const Access& access, Finding finding) const {
  if (access.site == SiteId::Unknown) return finding;
  finding.sites.insert(finding.sites.begin(), place_at(sites_, access.site))->pipe = name_of(Pipe::Vector);
  return finding;
}

Finding BufferMap::misaligned(const Access& access, std::string_view actor) const {
  return at_call(access,
                 {.kind = FindingKind::Misaligned,
                  .message = fmt::format("an index of {} points at {}, which is not a multiple of {} bytes",
                                         actor, to_string(access.start), access.length.count)});
}

std::optional<Finding> BufferMap::check(const Access& access, std::string_view actor) const {
  const Buffer* named = find(access.start.buffer);
  if (named == nullptr || named->holds(access)) return std::nullopt;
  const Buffer buffer = named->seen_from(access.start.space);
  const int64_t end = buffer.start.offset + buffer.size.count;
  const Space space = buffer.start.space;
  const std::string name = namer_ ? namer_(access.start) : "";
  Finding finding{.kind = FindingKind::OutOfBounds,
                  .message = fmt::format(
                      "{} of {}a buffer of {} bytes in {}", describe(actor, access, buffer.start.offset),
                      name.empty() ? "" : "'" + name + "', ", buffer.size.count, name_of(space)),
                  .sites = {place_of(*named)}};
  finding = at_call(access, std::move(finding));
  if (access.may_overrun) {
    finding.severity = Severity::Warning;
    finding.fix = "the lanes from outside the buffer reach a store: mask them off, or enlarge the buffer";
  }
  const auto is_reached = [&](const Buffer& each) {
    const Buffer other = each.seen_from(space);
    return other.live && other.start.space == space && other.start.offset < access.end() &&
           other.start.offset + other.size.count > end;
  };
  const bool in_l0 = space == Space::L0a || space == Space::L0b || space == Space::L0c || holds_scales(space);
  const bool may_count_pairs = buffer.label == kStaticFloat4Tensor && access.end() <= end + buffer.size.count;
  if (!(in_l0 || may_count_pairs) || access.start.offset < buffer.start.offset ||
      std::ranges::any_of(buffers_, is_reached))
    return finding;
  finding.severity = Severity::Warning;
  finding.fix = in_l0 ? "nothing lies behind it yet; size the buffer for whole fractals"
                      : "nothing lies behind it yet; give the tensor's size in elements, not in pairs";
  return finding;
}

Finding BufferMap::past_the_end(const Access& access, std::string_view actor) const {
  const Space space = access.start.space;
  const Buffer* buffer = find(access.start.buffer);
  if (buffer != nullptr && buffer->holds(access)) {
    Finding finding = does_not_fit(*buffer, fmt::format("{} uses a", actor));
    finding.sites.insert(finding.sites.begin(), place_of(*buffer));
    return at_call(access, std::move(finding));
  }
  Finding finding{.kind = FindingKind::OutOfBounds,
                  .message = fmt::format("{} of {}, which holds {} bytes", describe(actor, access, 0),
                                         name_of(space), capacity_[space].count)};
  if (buffer != nullptr) finding.sites.push_back(place_of(*buffer));
  return at_call(access, std::move(finding));
}

Place BufferMap::place_of(const Buffer& buffer) const {
  return place_at(
      sites_, buffer.site,
      fmt::format("{}: {} bytes at {}", buffer.label, buffer.size.count, to_string(buffer.start)));
}

// The finding lists the other live buffers of the space.
Finding BufferMap::does_not_fit(const Buffer& buffer, std::string_view which) const {
  const Space space = buffer.start.space;
  const int64_t end = buffer.start.offset + buffer.size.count;
  Finding finding{
      .kind = FindingKind::Capacity,
      .message = fmt::format("{} holds {} bytes, but {} {} of {} bytes that ends at {}, {} too far",
                             name_of(space), capacity_[space].count, which, buffer.label, buffer.size.count,
                             end, end - capacity_[space].count),
      .fix = "use smaller tiles or fewer buffers"};
  for (const Buffer& other : buffers_) {
    if (&other != &buffer && other.live && other.start.space == space)
      finding.sites.push_back(place_of(other));
  }
  return finding;
}

}  // namespace aicsim
