#include "analysis/simt/thread_race_text.h"

#include "analysis/races/findings/race.h"
#include "analysis/simt/in_buffer.h"

namespace aicsim {
namespace {

std::string fix_of(const ThreadRace& race) {
  const ThreadRace::Side& earlier = race.earlier;
  const ThreadRace::Side& later = race.later;
  if (race.is_across_branch)
    return "a warp may run either side of a branch first, so put asc_syncthreads() between the two, outside "
           "the branch";
  if (earlier.kind == AccessKind::Write && later.kind == AccessKind::Write && earlier.site == later.site)
    return "give each thread elements of its own, let one thread store, or use an atomic";
  if (&earlier.block == &later.block)
    return "put asc_syncthreads() between the two, or use an atomic for both";
  if (!later.block.shape.is_whole_kernel)
    return "put SyncAll between the two asc_vf_calls, or use an atomic for both";
  return "use an atomic for both, split the kernel in two, or signal with asc_threadfence() and then an "
         "atomic";
}

}  // namespace

Finding finding_of(const ThreadRace& race, CheckContext& context) {
  const CoreId core = race.later.block.ref.core;
  const std::string bytes =
      context.describe_bytes(core, in_its_buffer(context, core, race.start), race.length);
  const auto name_of_side = [](const ThreadRace::Side& side) {
    return thread_name(side.block.shape, side.thread);
  };
  const auto place_of_side = [&](const ThreadRace::Side& side) {
    InstrRef ref = side.block.ref;
    ref.site = side.site;
    return context.place_of(ref, fmt::format("{} {}", name_of_side(side), kDoes[side.kind]));
  };
  if (race.harm == ThreadRace::Harm::Stale) {
    const InstrRef* const pipe = race.other_pipe;
    const std::string writer = pipe == nullptr              ? name_of_side(race.earlier)
                               : pipe->pipe == Pipe::Scalar ? "scalar code"
                                                            : "a copy";
    return {
        .severity = Severity::Warning,
        .kind = FindingKind::CacheCoherence,
        .message = fmt::format(
            "{} reads {} through a data cache that may still hold their sector from before {} changed them",
            name_of_side(race.later), bytes, writer),
        .fix = "read through a volatile pointer or with asc_ldcg, or call asc_dcci_entire first",
        .sites = {place_of_side(race.later), pipe == nullptr ? place_of_side(race.earlier)
                                                             : context.place_of(*pipe, writer + " writes")}};
  }
  constexpr EnumNames<ThreadRace::Harm, 3> kRemarks{
      "", "; with this run's data either order gives the same bytes",
      "; both are volatile, so the race may be meant"};
  return {.severity = race.harm == ThreadRace::Harm::Real ? Severity::Error : Severity::Warning,
          .kind = FindingKind::Race,
          .message = fmt::format(
              "{} {} {}, and nothing orders that against {} {} them{}{}", name_of_side(race.later),
              kDoes[race.later.kind], bytes, name_of_side(race.earlier), kDoing[race.earlier.kind],
              race.is_across_branch ? " on another side of a branch" : "", kRemarks[race.harm]),
          .fix = fix_of(race),
          .sites = {place_of_side(race.later), place_of_side(race.earlier)}};
}

}  // namespace aicsim
