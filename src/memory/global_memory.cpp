#include "memory/global_memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "memory/arena.h"
#include "memory/describe.h"

namespace aicsim {
namespace {

constexpr int64_t kPageBytes = 4096;

// Huge pages save the host most of its page faults and table walks, but each takes 2 MiB of RAM. So they are
// asked for only when one access is the first to touch at least this many bytes. Without them, the
// `add-no-check` row of tools/bench takes 8% longer.
constexpr int64_t kBulkBytes = 256 << 10;

// Asks for huge pages wherever a whole one fits between the two offsets of an allocation.
void prefer_huge_pages(std::byte* allocation, int64_t from, int64_t to) {
  from = round_up(from, GlobalMemory::kSpacing);
  to -= to % GlobalMemory::kSpacing;
  if (from < to) madvise(allocation + from, to - from, MADV_HUGEPAGE);
}

}  // namespace

int64_t GlobalMemory::extent(const MemoryFigures& figures) {
  // Even the smallest allocation reserves 4 MiB of addresses, so this makes room for 65,536 of them.
  constexpr int64_t kRoomForSmallAllocations = int64_t{1} << 38;
  return round_up(4 * figures.size[Space::Gm].count + kRoomForSmallAllocations, Arena::kAlignment);
}

GlobalMemory::GlobalMemory(const MemoryFigures& figures, std::byte* base)
    : base_(base),
      extent_(extent(figures)),
      capacity_(figures.size[Space::Gm]),
      slack_(figures.allocation_slack) {}

std::optional<Address> GlobalMemory::allocate(Bytes size, std::string name, Place origin,
                                              FreshMemory by_default) {
  if (size.count < 0 || size > available()) return std::nullopt;
  const Bytes capacity = Bytes{round_up(size.count, kBlockBytes)} + slack_;
  // The gap after an allocation is at least as large as the allocation.
  const int64_t reserved = 2 * round_up(capacity.count + 1, kSpacing);
  // Freed addresses are reused as late as possible, so that a stale pointer is caught.
  std::optional<int64_t> offset = find_free_range(next_offset_, reserved);
  if (!offset) offset = find_free_range(0, reserved);
  if (!offset) return std::nullopt;

  Mapping& mapping = mappings_[*offset];
  mapping = {{*offset, size, capacity, std::move(name), std::move(origin)},
             reserved,
             std::vector<bool>(divide_up(capacity.count, kPageBytes)),
             divide_up(size.count, kPageBytes),
             fresh_memory_.value_or(by_default)};
  set_page_table(*offset, reserved, &mapping);
  next_offset_ = *offset + reserved;
  used_ += size;
  return Address{.offset = *offset};
}

std::optional<Address> GlobalMemory::allocate_for_program(Bytes size, Place origin) {
  const bool reuses = size <= freed_;
  const std::optional<Address> start =
      allocate(size, "", std::move(origin), reuses ? FreshMemory::Junk : FreshMemory::Zeros);
  if (start && reuses) freed_ = freed_ - size;
  return start;
}

void GlobalMemory::set_page_table(int64_t offset, int64_t size, Mapping* mapping) {
  const int64_t first = offset / kSpacing;
  const int64_t count = size / kSpacing;
  if (std::ssize(page_table_) < first + count) page_table_.resize(first + count);
  std::fill_n(page_table_.begin() + first, count, mapping);
}

std::optional<int64_t> GlobalMemory::find_free_range(int64_t from, int64_t size) const {
  from = std::max(from, kSpacing);
  for (auto next = mappings_.lower_bound(from); next != mappings_.end() && next->first < from + size;
       ++next) {
    from = next->first + next->second.reserved;
  }
  return from + size <= extent_ ? std::optional(from) : std::nullopt;
}

bool GlobalMemory::free(Address start) {
  const auto freed = mappings_.extract(start.offset);
  if (freed.empty()) return false;
  const Mapping& mapping = freed.mapped();
  madvise(pointer_to(start), mapping.reserved, MADV_DONTNEED);
  madvise(pointer_to(start), mapping.reserved, MADV_NOHUGEPAGE);
  used_ = used_ - mapping.size;
  freed_ += mapping.size;
  set_page_table(start.offset, mapping.reserved, nullptr);
  return true;
}

void GlobalMemory::discard_contents() {
  for (auto& [offset, mapping] : mappings_) {
    // A stray access may have written just before the allocation, or in the gap after it.
    madvise(base_ + offset - kStray, kStray + mapping.reserved, MADV_DONTNEED);
    mapping.is_page_touched.assign(mapping.is_page_touched.size(), false);
    mapping.untouched_pages = divide_up(mapping.size.count, kPageBytes);
  }
}

std::vector<CallChain> GlobalMemory::made_at(const SourceLine& line) const {
  std::vector<CallChain> chains;
  for (const auto& [offset, mapping] : mappings_) {
    if (mapping.origin.where == line) chains.push_back(chain_of(mapping.origin));
  }
  return chains;
}

// Picks the next allocation if the offset is just before it, as with a negative index. Otherwise picks the
// allocation in whose bytes or gap the offset lies.
GlobalMemory::Mapping* GlobalMemory::mapping_meant_by(int64_t offset) const {
  Mapping* here = mapping_at(offset);
  Mapping* ahead = offset >= 0 && offset < extent_ ? mapping_at(offset + kStray) : nullptr;
  return ahead != nullptr ? ahead : here;
}

std::optional<Finding> GlobalMemory::check_bounds(const Access& access, std::string_view actor, Touch touch) {
  Mapping* mapping = mapping_meant_by(access.start.offset);
  if (mapping == nullptr) throw_unallocated(access, actor);
  const int64_t from = access.start.offset - mapping->offset;
  if (access.span().count > mapping->capacity.count + kStray - from)
    throw Fault(overrun(Severity::Error, access, actor, *mapping));

  const int64_t end = from + access.span().count;
  const bool is_inside = from >= 0 && end <= mapping->size.count;
  if (touch == Touch::Now && (mapping->untouched_pages > 0 || !is_inside)) {
    // If whole pages may lie between the access's rows, only the rows are touched.
    const bool skips_pages = access.stride.count - access.length.count >= kPageBytes;
    const Bytes length = skips_pages ? access.length : access.span();
    for (int64_t row = 0; row < (skips_pages ? access.count : 1); ++row) {
      touch_pages(*mapping, from + access.stride.count * row, length);
    }
  }
  if (is_inside) return std::nullopt;
  if (from < 0 || end > mapping->capacity.count) return overrun(Severity::Error, access, actor, *mapping);
  return overrun(access.kind == AccessKind::Read ? Severity::Note : Severity::Warning, access, actor,
                 *mapping);
}

// Fills the range's untouched pages with junk, unless they are to hold zeros, as fresh host pages already do.
void GlobalMemory::touch_pages(Mapping& mapping, int64_t from, Bytes length) {
  std::vector<bool>& is_touched = mapping.is_page_touched;
  const int64_t end =
      divide_up(std::clamp<int64_t>(from + length.count, 0, mapping.capacity.count), kPageBytes);
  for (int64_t page = std::max<int64_t>(from, 0) / kPageBytes; page < end; ++page) {
    const int64_t first = page;
    for (; page < end && !is_touched[page]; ++page) is_touched[page] = true;
    if (page == first) continue;
    const int64_t own_pages = divide_up(mapping.size.count, kPageBytes);
    mapping.untouched_pages -= std::min(page, own_pages) - std::min(first, own_pages);
    std::byte* const start = base_ + mapping.offset;
    if ((page - first) * kPageBytes >= kBulkBytes) {
      // A program that fills an allocation piece by piece is likely to go on to the end of this huge page.
      const bool carries_on = first > 0 && is_touched[first - 1];
      const int64_t to = carries_on ? round_up(page * kPageBytes, kSpacing) : page * kPageBytes;
      prefer_huge_pages(start, first * kPageBytes, std::min(to, mapping.size.count));
    }
    if (mapping.contents == FreshMemory::Junk)
      fill_with_junk(start + first * kPageBytes, (page - first) * kPageBytes);
  }
}

Finding GlobalMemory::overrun(Severity severity, const Access& access, std::string_view actor,
                              const Allocation& allocation) const {
  std::string subject = "an allocation";
  if (!allocation.name.empty()) {
    subject = fmt::format("the argument '{}'", allocation.name);
  } else if (const std::string name = namer_ ? namer_({.offset = allocation.offset}) : ""; !name.empty()) {
    subject = fmt::format("'{}', an allocation", name);
  }
  Finding finding{
      .severity = severity,
      .kind = FindingKind::OutOfBounds,
      .message = fmt::format("{} of {} of {} bytes in GM", describe(actor, access, allocation.offset),
                             subject, allocation.size.count)};
  if (severity != Severity::Error) finding.message += ", into the slack that aclrtMalloc adds";
  if (allocation.origin.where.line > 0) finding.sites.emplace_back(allocation.origin).note = "allocated here";
  return finding;
}

void GlobalMemory::throw_unallocated(const Access& access, std::string_view actor) const {
  const int64_t start = access.start.offset;
  const std::string_view verb = access.kind == AccessKind::Read ? "reads" : "writes";
  if (start >= 0 && start < extent_) {
    throw Fault(FindingKind::OutOfBounds,
                "{} {} {}, which is in no allocation: it was freed, or the offset is wrong", actor, verb,
                to_string(access.start));
  }
  // The message leaves the address out, because a host address varies from run to run.
  throw Fault(FindingKind::OutOfBounds,
              "{} {} an address outside device memory: a host pointer, a null pointer or a wild offset",
              actor, verb);
}

Address GlobalMemory::address_of(const volatile void* pointer) const {
  return {.offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer) -
                                         reinterpret_cast<uintptr_t>(base_))};
}

}  // namespace aicsim
