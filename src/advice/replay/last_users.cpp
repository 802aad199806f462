#include "advice/replay/last_users.h"

namespace aicsim {
namespace {

bool has_gaps(const Access& access) { return access.count > 1 && access.stride > access.length; }

// Different cores' bursts interleave in GM, so each is taken alone. On chip, the gaps count as touched.
template <class Visit>
void for_each_range(const Access& access, Visit visit) {
  if (access.start.space != Space::Gm || !has_gaps(access))
    return visit(ByteRange{access.start.offset, access.end()});
  for (int64_t burst = 0; burst < access.count; ++burst) {
    const int64_t from = access.start.offset + access.stride.count * burst;
    visit(ByteRange{from, from + access.length.count});
  }
}

}  // namespace

IntervalMap<LastUsers::Users>& LastUsers::users_in(CoreId core, Space space) {
  return spaces_[{space == Space::Gm ? CoreId{} : topology_.owner_of(core, space), at_home(space)}];
}

void LastUsers::find(CoreId core, const Access& access, Earliers& found) {
  const auto add = [&](const Earlier& earlier) {
    if (earlier.step != kNoStep && std::ranges::find(found, earlier) == found.end()) found.push_back(earlier);
  };
  const bool reads = access.kind == AccessKind::Read;
  const IntervalMap<Users>& users = users_in(core, access.start.space);
  for_each_range(access, [&](ByteRange range) {
    users.for_each(range, [&](ByteRange /*part*/, const Users& last) {
      add({last.writer, reads ? DependenceKind::Data : DependenceKind::Reuse});
      if (reads) return;
      for (const StepId reader : last.readers) add({reader, DependenceKind::Reuse});
    });
  });
}

void LastUsers::note(StepId step, const Access& access) {
  const Step& user = steps_[step];
  const auto change = [&](Users& last) {
    if (access.kind != AccessKind::Read) {
      last = {step};
      return;
    }
    const auto same_pipe = std::ranges::find_if(last.readers, [&](StepId reader) {
      return steps_[reader].core == user.core && steps_[reader].pipe == user.pipe;
    });
    if (same_pipe == last.readers.end()) return last.readers.push_back(step);
    *same_pipe = step;
  };
  IntervalMap<Users>& users = users_in(user.core, access.start.space);
  for_each_range(access, [&](ByteRange range) {
    if (access.start.space == Space::Gm && users.at(range.from) == nullptr) ++gm_ranges_;
    users.update(range, change);
  });
}

}  // namespace aicsim
