#include "report/ranking/win_reason.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "report/text/text.h"

namespace aicsim {
namespace {

// A count explains a gain only if it is at least a fifth lower.
bool is_clearly_less(int64_t less, int64_t more) { return less < more && 5 * less <= 4 * more; }

// Names a row by what sets it apart from `other`.
std::string name_beside(const RankingRow& row, const RankingRow& other) {
  std::vector<std::string> parts;
  const std::string file = std::filesystem::path(row.target).filename();
  if (row.target != other.target)
    parts.push_back(file == std::filesystem::path(other.target).filename() ? row.target : file);
  if (row.product != other.product) parts.push_back(row.product);
  PointValues own = row.values;
  std::erase_if(own, [&](const auto& value) { return std::ranges::count(other.values, value) > 0; });
  if (!own.empty()) parts.push_back(assignments(own));
  return parts.empty() ? file : fmt::to_string(fmt::join(parts, " "));
}

std::string evidence_from_copies(Pipe pipe, const Copies& won, const Copies& lost) {
  if (pipe == Pipe::Mte2 && is_clearly_less(won.load_bursts, lost.load_bursts))
    return fmt::format("it loads in {} against {}", counted(won.load_bursts, "burst"), lost.load_bursts);
  const bool stores = pipe == Pipe::Mte3 || pipe == Pipe::Fixpipe;
  if (stores && is_clearly_less(won.store_bursts, lost.store_bursts))
    return fmt::format("it stores in {} against {}", counted(won.store_bursts, "burst"), lost.store_bursts);
  if ((stores || pipe == Pipe::Mte2) && is_clearly_less(won.moved.count, lost.moved.count))
    return fmt::format("it moves {} against {}", counted(won.moved.count, "byte"), lost.moved.count);
  return "";
}

// Says why `pipe` has fewer cycles on the winner's critical path than on the loser's.
std::string evidence_for(Pipe pipe, const RankingRow& winner, const RankingRow& loser) {
  const bool works_less = is_clearly_less(winner.busy[pipe].count, loser.busy[pipe].count);
  if (works_less && is_clearly_less(loser.cores, winner.cores))
    return fmt::format("it shares the work among {} cores against {}", winner.cores, loser.cores);
  if (winner.copies && loser.copies) {
    if (std::string text = evidence_from_copies(pipe, *winner.copies, *loser.copies); !text.empty())
      return text;
  }
  if (pipe == Pipe::Scalar && is_clearly_less(winner.instructions, loser.instructions))
    return fmt::format("it issues {} against {}", counted(winner.instructions, "instruction"),
                       loser.instructions);
  const Cycles gain = loser.on_path[pipe] - winner.on_path[pipe];
  const auto explains_gain = [&](Cycles saved) { return saved * 2 >= gain; };
  if (explains_gain(loser.barrier_cycles - winner.barrier_cycles) && !works_less) {
    return fmt::format("it waits at barriers for {} against {}",
                       counted(winner.barrier_cycles.count, "cycle"), loser.barrier_cycles.count);
  }
  if (works_less || explains_gain(loser.busy[pipe] - winner.busy[pipe])) {
    return fmt::format("that pipe is busy for {} against {}", counted(winner.busy[pipe].count, "cycle"),
                       loser.busy[pipe].count);
  }
  return "more of that pipe's work and latency is hidden behind other work";
}

// Returns the rest of a sentence that starts "A beats B".
std::string how_it_gains(const RankingRow& winner, const RankingRow& loser, const Ranking& ranking) {
  const auto in_time = [](Cycles cycles, const RankingRow& row) {
    return row.clock_mhz > 0 ? static_cast<double>(cycles.count) / row.clock_mhz : 0;
  };
  const auto overhead = [&](const RankingRow& row) {
    return ranking.time_of(row) - in_time(row.cycles, row);
  };
  const double by_overhead = overhead(loser) - overhead(winner);
  const double by_cycles = in_time(loser.cycles - winner.cycles, loser);
  const double by_clock = in_time(winner.cycles, loser) - in_time(winner.cycles, winner);

  if (by_clock > std::max(by_overhead, by_cycles))
    return fmt::format("mainly by its clock, of {} MHz against {}", winner.clock_mhz, loser.clock_mhz);
  if (by_overhead > by_cycles) {
    std::string text = fmt::format("mainly in launch overhead, with {} against {}",
                                   microseconds_text(overhead(winner)), microseconds_text(overhead(loser)));
    if (winner.launches < loser.launches)
      return fmt::format("{}: it makes {} against {}", text, counted(winner.launches, "launch"),
                         loser.launches);
    if (winner.cores < loser.cores)
      return fmt::format("{}: it starts {} against {}", text, counted(winner.cores, "core"), loser.cores);
    return text;
  }
  const Pipe pipe =
      std::ranges::max(kPipes, {}, [&](Pipe each) { return loser.on_path[each] - winner.on_path[each]; });
  return fmt::format("mainly on {}, with {} of the critical path against {}: {}", name_of(pipe),
                     counted(winner.on_path[pipe].count, "cycle"), loser.on_path[pipe].count,
                     evidence_for(pipe, winner, loser));
}

}  // namespace

std::string why_winner_wins(const std::vector<RankingRow>& rows, const Ranking& ranking) {
  if (ranking.ranked.size() < 2) return "";
  const RankingRow& winner = rows[ranking.ranked[0]];
  const auto lead_over = [&](const RankingRow& row) {
    return in_picoseconds(ranking.time_of(row)) - in_picoseconds(ranking.time_of(winner));
  };
  const auto next = std::ranges::find_if(ranking.ranked, [&](size_t i) {
    return lead_over(rows[i]) != 0 || rows[i].is_in_doubt() != winner.is_in_doubt();
  });
  if (next == ranking.ranked.end()) return fmt::format("The {} points tie.", ranking.ranked.size());
  const RankingRow& loser = rows[*next];
  const int64_t equals = next - ranking.ranked.begin() - 1;
  const std::string subject =
      name_beside(winner, loser) +
      (equals > 0 ? fmt::format(", which ties with {},", counted(equals, "other")) : "");
  if (lead_over(loser) > 0)
    return fmt::format("{} beats {} {}.", subject, name_beside(loser, winner),
                       how_it_gains(winner, loser, ranking));
  return fmt::format("{} comes first only because {} has a warning that puts its results in doubt.", subject,
                     name_beside(loser, winner));
}

}  // namespace aicsim
