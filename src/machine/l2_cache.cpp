#include "machine/l2_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/global_memory.h"

namespace aicsim {
namespace {

// The number of bits set among four.
constexpr int64_t count_of(unsigned sectors) { return 0x4332'3221'3221'2110 >> (4 * sectors) & 0xF; }

}  // namespace

L2Cache::L2Cache(const Product& product)
    : figures_(product.gm),
      capacity_(product.memory.l2_size.count / kLineBytes),
      table_(GlobalMemory::extent(product.memory) / kLineBytes * static_cast<int64_t>(sizeof(Line))),
      lines_(reinterpret_cast<Line*>(table_.base())) {
  clock_.reserve(capacity_);
}

void L2Cache::access(const Access& access, const Visit& visit, Outcome& outcome) {
  const int64_t fill = capacity_ > 0 ? figures_.l2_fill.count : kSectorBytes;
  const auto sector_of = [](uint64_t offset) { return offset % kLineBytes / kSectorBytes; };
  Request run;
  int64_t length = 0;
  const auto end_run = [&] {
    if (length == 0) return;
    outcome.requests += length;
    outcome.misses += run.misses ? length : 0;
    (run.misses ? outcome.shared_misses : outcome.shared_hits) += run.is_shared ? length : 0;
    outcome.new_lines += run.is_new ? length : 0;
    outcome.written += run.written * std::exchange(length, 0);
  };
  for (int64_t burst = 0; burst < access.count; ++burst) {
    const auto begin = static_cast<uint64_t>(access.start.offset + access.stride.count * burst);
    const uint64_t last = begin + access.length.count - 1;
    unsigned sectors = 0xF & (0xFU << sector_of(begin));
    Bytes fetched;
    for (uint64_t number = begin / kLineBytes; number <= last / kLineBytes; ++number, sectors = 0xF) {
      if (number == last / kLineBytes) sectors &= (2U << sector_of(last)) - 1;
      if (std::bit_cast<uint64_t>(lines_[number]) != run.before || sectors != run.sectors) {
        end_run();
        run = request(lines_[number], sectors, access, visit, outcome);
      }
      if (run.is_new) make_room_for(static_cast<int64_t>(number));
      lines_[number] = std::bit_cast<Line>(run.after);
      fetched += run.fetched;
      ++length;
    }
    outcome.fetched += fetched;
    if (begin % kSectorBytes != 0 && fetched.count > 0 && access.length.count >= fill) {
      const Bytes touched{static_cast<int64_t>(last / fill - begin / fill + 1) * fill};
      outcome.refetched += std::max(Bytes{}, touched - fetched);
    }
  }
  end_run();
}

inline L2Cache::Request L2Cache::request(Line line, unsigned sectors, const Access& access,
                                         const Visit& visit, Outcome& outcome) const {
  const Cycles busy_until{static_cast<int64_t>(line.busy_until)};
  const bool is_busy = busy_until > visit.now;
  const bool is_locked = is_busy && line.is_locked;
  const bool bypasses = access.start.bypasses_l2 || capacity_ == 0;
  const bool reads = access.kind != AccessKind::Write;
  // A write needs nothing fetched.
  const bool misses = reads ? (sectors & ~line.sectors) != 0 : bypasses;
  Request request{.before = std::bit_cast<uint64_t>(line),
                  .sectors = sectors,
                  .misses = misses,
                  .is_shared = is_busy && line.core != index_of(visit.core)};

  if (is_locked) outcome.ready = std::max(outcome.ready, busy_until);
  outcome.awaits_fill |= is_locked && request.is_shared && access.kind == AccessKind::Read && !line.is_dirty;

  if (bypasses) {
    const Bytes size = std::max(Bytes{count_of(sectors) * kSectorBytes}, figures_.least_request);
    if (reads && misses) request.fetched = size;
    if (access.kind != AccessKind::Read) request.written = size;
  } else {
    line.was_used = true;
    request.is_new = line.sectors == 0;
    const unsigned added = (misses ? filled_with(sectors) : sectors) & ~line.sectors;
    if (misses) request.fetched = {count_of(added) * kSectorBytes};
    line.sectors |= added;
    line.is_dirty |= access.kind != AccessKind::Read;
  }

  line.core = index_of(visit.core);
  if (access.kind == AccessKind::Atomic) {
    line.busy_until = ((is_locked ? busy_until : visit.now) + figures_.atomic_turn).count;
    line.is_locked = true;
  } else if (misses || !is_locked) {
    line.busy_until = (misses ? visit.misses_end : visit.hits_end).count;
    line.is_locked = misses && !bypasses;
  }
  request.after = std::bit_cast<uint64_t>(line);
  return request;
}

unsigned L2Cache::filled_with(unsigned sectors) const {
  if (figures_.l2_fill.count >= kLineBytes) return 0b1111;
  if (figures_.l2_fill.count <= kSectorBytes) return sectors;
  return sectors | (sectors & 0b1010) >> 1 | (sectors & 0b0101) << 1;
}

inline void L2Cache::make_room_for(int64_t number) {
  if (clock_.size() < capacity_) return clock_.push_back(number);
  const auto advance = [&] { hand_ = hand_ + 1 == capacity_ ? 0 : hand_ + 1; };
  for (; lines_[clock_[hand_]].was_used; advance()) lines_[clock_[hand_]].was_used = false;
  Line& victim = lines_[clock_[hand_]];
  if (victim.is_dirty) evicted_ += Bytes{count_of(victim.sectors) * kSectorBytes};
  victim = {};
  clock_[hand_] = number;
  advance();
}

Bytes L2Cache::write_back(const Outcome& outcome) {
  const Bytes kept = outcome.misses > 0 ? Bytes{} : std::min(evicted_, figures_.eviction_queue);
  return std::exchange(evicted_, kept) - kept;
}

void L2Cache::on_host_write(Address start, Bytes size) {
  std::fill(lines_ + start.offset / kLineBytes, lines_ + divide_up(start.offset + size.count, kLineBytes),
            Line{});
}

void L2Cache::on_freed(Address start, Bytes size) {
  if (clock_.empty()) return;
  for (int64_t number = start.offset / kLineBytes; number * kLineBytes < start.offset + size.count;
       ++number) {
    if (lines_[number].sectors != 0) lines_[number] = {};  // a write would give an untouched page memory
  }
}

}  // namespace aicsim
