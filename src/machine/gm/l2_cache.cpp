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
      capacity_(product.memory.l2_size.count / kL2LineBytes),
      table_(GlobalMemory::extent(product.memory) / kL2LineBytes * static_cast<int64_t>(sizeof(Line))),
      lines_(reinterpret_cast<Line*>(table_.base())),
      clock_(capacity_),
      room_(capacity_) {}

[[gnu::noinline, gnu::flatten]] void L2Cache::access(const Access& access, const Visit& visit,
                                                     Outcome& outcome) {
  Line* const lines = lines_;
  Service run;
  const auto ask = [&](Lines asked, LineRequests requests) __attribute__((always_inline)) {
    while (asked.first < asked.end) {
      const Line line = lines[asked.first];
      if (std::bit_cast<uint64_t>(line) != run.before || requests != run.requests) [[unlikely]] {
        add_up(run, outcome);
        run = serve(line, requests, access, visit, outcome);
      }
      Lines same = alike(asked);
      run.lines += static_cast<int64_t>(same.size());
      asked.first = same.end;
      do {
        const Lines placed = run.is_new ? make_room_for(same) : same;
        fill(placed, std::bit_cast<Line>(run.after));
        same.first = placed.end;
      } while (same.first < same.end);
    }
  };
  const auto fetched_so_far = [&] { return outcome.fetched + run.fetched * run.lines; };

  const auto [length, count] = as_requested(access);
  const int64_t stride = access.stride.count;
  uint64_t begin = access.start.offset;
  // A burst's requests for its first and last lines. They change only with where in a line it begins.
  LineRequests head;
  LineRequests tail;
  uint64_t from = kL2LineBytes;
  LineRequests earlier;  // those of the bursts that ended in the line in which the next one begins
  for (int64_t left = count; left > 0; --left, begin += stride) {
    const uint64_t last = begin + length - 1;
    const uint64_t first_line = begin / kL2LineBytes;
    const uint64_t last_line = last / kL2LineBytes;
    const bool is_misaligned = begin % kL2SectorBytes != 0;
    const Bytes before = is_misaligned ? fetched_so_far() : Bytes{};
    if (from != begin % kL2LineBytes) {
      from = begin % kL2LineBytes;
      if (first_line < last_line) head = requests_for(access.kind, from, kL2LineBytes);
      tail = requests_for(access.kind, first_line < last_line ? 0 : from, last % kL2LineBytes + 1);
    }
    if (first_line < last_line) {
      ask({first_line, first_line + 1}, std::exchange(earlier, {}) + head);
      ask({first_line + 1, last_line}, kWholeLine);
    }
    earlier = earlier + tail;
    if (left == 1 || (begin + stride) / kL2LineBytes != last_line)
      ask({last_line, last_line + 1}, std::exchange(earlier, {}));
    if (is_misaligned)
      outcome.refetched += refetched(static_cast<int64_t>(begin), length, fetched_so_far() - before);
  }
  add_up(run, outcome);
}

inline void L2Cache::add_up(const Service& run, Outcome& outcome) const {
  if (run.lines == 0) return;
  outcome.requests += run.requests.count * run.lines;
  outcome.lines += run.lines;
  outcome.misses += run.misses ? run.lines : 0;
  outcome.shared_misses += run.misses && run.is_shared ? run.lines : 0;
  outcome.new_lines += run.is_new ? run.lines : 0;
  outcome.fetched += run.fetched * run.lines;
  outcome.written += run.written * run.lines;
  outcome.total_delay += run.delay * run.lines;
  outcome.own_turns += figures_.turn * ((run.requests.count - 1) * run.lines);
}

inline Bytes L2Cache::refetched(int64_t begin, int64_t length, Bytes fetched) const {
  const int64_t fill = capacity_ > 0 ? figures_.l2_fill.count : kL2SectorBytes;
  if (fetched.count == 0 || length < fill) return {};
  const Bytes touched{(divide_up(begin + length, fill) - divide(begin, fill)) * fill};
  return std::max(Bytes{}, touched - fetched);
}

inline L2Cache::Service L2Cache::serve(Line line, LineRequests requests, const Access& access,
                                       const Visit& visit, Outcome& outcome) const {
  const unsigned sectors = requests.sectors;
  const bool bypasses = access.start.bypasses_l2 || capacity_ == 0;
  const bool reads = access.kind != AccessKind::Write;
  // A write needs nothing fetched.
  const bool misses = reads ? (sectors & ~line.sectors) != 0 : bypasses;
  const Cycles turns = figures_.turn * requests.count;
  Service service{.before = std::bit_cast<uint64_t>(line),
                  .requests = requests,
                  .misses = misses,
                  .delay = std::max(turns - figures_.turn, misses ? figures_.miss_latency : Cycles{})};
  outcome.longest_delay = std::max(outcome.longest_delay, service.delay);

  const Cycles first_turn = std::max(visit.now, Cycles{static_cast<int64_t>(line.busy_until)});
  const bool is_filling = line.is_filling && first_turn > visit.now;
  // Another core's transfer, taken to be as long as this one, is still in flight for that time after its
  // turn.
  const Cycles in_flight_until =
      Cycles{static_cast<int64_t>(line.busy_until)} + (visit.misses_end - visit.now);
  service.is_shared =
      line.busy_until != 0 && in_flight_until > visit.now && line.core != index_of(visit.core);
  Cycles busy_until = first_turn + turns;
  if (is_filling) {
    outcome.ready = std::max(outcome.ready, busy_until);
    outcome.awaits_fill |=
        line.core != index_of(visit.core) && access.kind == AccessKind::Read && !line.is_dirty;
  } else {
    outcome.queued = std::max(outcome.queued, first_turn - visit.now);
  }

  if (bypasses) {
    const Bytes size{count_of(sectors) * kL2SectorBytes};
    if (reads && misses) service.fetched = size;
    if (access.kind != AccessKind::Read) service.written = size;
    // The requests hold the parts of the line that a miss would fill until HBM answers.
    const Cycles held{figures_.miss_latency.count * count_of(filled_with(sectors)) /
                      count_of(kWholeLine.sectors)};
    if (access.start.bypasses_l2) busy_until = std::max(busy_until, first_turn + held);
  } else {
    line.was_used = true;
    service.is_new = line.sectors == 0;
    const unsigned added = (misses ? filled_with(sectors) : sectors) & ~line.sectors;
    if (misses) {
      service.fetched = {count_of(added) * kL2SectorBytes};
      busy_until = std::max(busy_until, visit.misses_end);
    }
    line.sectors |= added;
    line.is_dirty |= access.kind != AccessKind::Read;
  }
  line.is_filling = is_filling || (misses && !bypasses);
  line.core = index_of(visit.core);
  line.busy_until = busy_until.count;
  service.after = std::bit_cast<uint64_t>(line);
  return service;
}

unsigned L2Cache::filled_with(unsigned sectors) const {
  if (figures_.l2_fill.count >= kL2LineBytes) return 0b1111;
  if (figures_.l2_fill.count <= kL2SectorBytes) return sectors;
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
      evicted_ += Bytes{count_of(victim.sectors) * kL2SectorBytes} * static_cast<int64_t>(victims.size());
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
  std::fill(lines_ + start.offset / kL2LineBytes, lines_ + divide_up(start.offset + size.count, kL2LineBytes),
            Line{});
}

void L2Cache::on_freed(Address start, Bytes size) {
  if (clock_.empty()) return;
  for (int64_t number = start.offset / kL2LineBytes; number * kL2LineBytes < start.offset + size.count;
       ++number) {
    if (lines_[number].sectors != 0) lines_[number] = {};  // writing every line would commit untouched pages
  }
}

}  // namespace aicsim
