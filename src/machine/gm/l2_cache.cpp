#include "machine/gm/l2_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/global_memory.h"

namespace aicsim {
namespace {

// Counts the bits that are set in a 4-bit mask, which has one bit for each quarter (sector) of a line.
constexpr int64_t count_of(unsigned sectors) { return 0x4332'3221'3221'2110 >> (4 * sectors) & 0xF; }

}  // namespace

L2Cache::L2Cache(const Product& product)
    : figures_(product.gm),
      capacity_(product.memory.l2_size.count / kLineBytes),
      table_(GlobalMemory::extent(product.memory) / kLineBytes * static_cast<int64_t>(sizeof(Line))),
      lines_(reinterpret_cast<Line*>(table_.base())),
      clock_(capacity_),
      room_(capacity_) {}

[[gnu::noinline, gnu::flatten]] void L2Cache::access(const Access& access, const Visit& visit,
                                                     Outcome& outcome) {
  const auto sector_of = [](uint64_t offset) { return offset % kLineBytes / kSectorBytes; };
  Line* const lines = lines_;
  Request run;
  const auto ask = [&](Lines asked, unsigned sectors) __attribute__((always_inline)) {
    while (asked.first < asked.end) {
      const Line line = lines[asked.first];
      if (std::bit_cast<uint64_t>(line) != run.before || sectors != run.sectors) [[unlikely]] {
        add_up(run, outcome);
        run = request(line, sectors, access, visit, outcome);
      }
      Lines same = alike(asked);
      run.count += static_cast<int64_t>(same.size());
      asked.first = same.end;
      do {
        const Lines placed = run.is_new ? make_room_for(same) : same;
        fill(placed, std::bit_cast<Line>(run.after));
        same.first = placed.end;
      } while (same.first < same.end);
    }
  };
  const auto fetched_so_far = [&] { return outcome.fetched + run.fetched * run.count; };

  const auto [length, stride] = std::pair(access.length.count, access.stride.count);
  uint64_t begin = access.start.offset;
  for (int64_t left = access.count; left > 0; --left, begin += stride) {
    const uint64_t last = begin + length - 1;
    const bool is_misaligned = begin % kSectorBytes != 0;
    const Bytes before = is_misaligned ? fetched_so_far() : Bytes{};
    const uint64_t first_line = begin / kLineBytes;
    const uint64_t last_line = last / kLineBytes;
    unsigned sectors = 0xF & (0xFU << sector_of(begin));
    if (first_line < last_line) {
      ask({first_line, first_line + 1}, std::exchange(sectors, 0xF));
      ask({first_line + 1, last_line}, sectors);
    }
    ask({last_line, last_line + 1}, sectors & ((2U << sector_of(last)) - 1));
    if (is_misaligned)
      outcome.refetched += refetched(static_cast<int64_t>(begin), length, fetched_so_far() - before);
  }
  add_up(run, outcome);
}

inline void L2Cache::add_up(const Request& run, Outcome& outcome) {
  if (run.count == 0) return;
  outcome.requests += run.count;
  outcome.misses += run.misses ? run.count : 0;
  (run.misses ? outcome.shared_misses : outcome.shared_hits) += run.is_shared ? run.count : 0;
  outcome.new_lines += run.is_new ? run.count : 0;
  outcome.fetched += run.fetched * run.count;
  outcome.written += run.written * run.count;
}

inline Bytes L2Cache::refetched(int64_t begin, int64_t length, Bytes fetched) const {
  const int64_t fill = capacity_ > 0 ? figures_.l2_fill.count : kSectorBytes;
  if (fetched.count == 0 || length < fill) return {};
  const Bytes touched{(divide_up(begin + length, fill) - divide(begin, fill)) * fill};
  return std::max(Bytes{}, touched - fetched);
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

// Returns the first of the lines, and those straight after it that are in the same state.
inline L2Cache::Lines L2Cache::alike(Lines lines) const {
  const auto differs = [first = std::bit_cast<uint64_t>(lines_[lines.first])](Line line) {
    return std::bit_cast<uint64_t>(line) != first;
  };
  if (lines.size() > 1)
    lines.end = std::find_if(lines_ + lines.first + 1, lines_ + lines.end, differs) - lines_;
  return lines;
}

inline void L2Cache::fill(Lines lines, Line state) {
  std::fill(lines_ + lines.first, lines_ + lines.end, state);
}

// Makes room in L2 for new lines, by eviction if it is full. May place only the first few, and returns those.
inline L2Cache::Lines L2Cache::make_room_for(Lines lines) {
  if (room_ > 0) {
    lines = lines.at_most(room_);
    room_ -= lines.size();
  } else {
    if (lines_[clock_.front().first].was_used) pass_used();
    const Lines victims = alike(clock_.front().at_most(lines.size()));
    if (const Line victim = lines_[victims.first]; victim.is_dirty)
      evicted_ += Bytes{count_of(victim.sectors) * kSectorBytes} * static_cast<int64_t>(victims.size());
    fill(victims, {});
    move_hand(victims.size());
    lines = lines.at_most(victims.size());
  }
  put_behind_hand(lines);
  return lines;
}

[[gnu::noinline]] void L2Cache::pass_used() {
  for (Line state = lines_[clock_.front().first]; state.was_used; state = lines_[clock_.front().first]) {
    const Lines used = alike(clock_.front());
    state.was_used = false;
    fill(used, state);
    move_hand(used.size());
    put_behind_hand(used);
  }
}

inline void L2Cache::move_hand(uint64_t lines) {
  Lines& next = clock_.front();
  next.first += lines;
  if (next.first == next.end) clock_.pop_front();
}

inline void L2Cache::put_behind_hand(Lines lines) {
  if (!clock_.empty() && clock_.back().end == lines.first) {
    clock_.back().end = lines.end;
  } else {
    clock_.push_back(lines);
  }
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
    if (lines_[number].sectors != 0) lines_[number] = {};  // writing every line would commit untouched pages
  }
}

}  // namespace aicsim
