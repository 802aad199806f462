#include "isa/reg/shuffle.h"

namespace aicsim {
namespace {

// Calls visit(result, source) with the first bytes of each lane of the results and of its source.
template <class Visit>
void for_each_shuffled_lane(Shuffle shuffle, unsigned width, Visit visit) {
  const unsigned lanes = kRegisterBytes / width;
  for (unsigned lane = 0; lane < 2 * lanes; ++lane)
    visit(lane * width, source_lane(shuffle, lane, lanes) * width);
}

void copy_lane_bits(ByteSets& to, unsigned at, const ByteSets& from, unsigned source, int width) {
  to[at / kRegisterBytes].add_bits(at % kRegisterBytes,
                                   from[source / kRegisterBytes].bits(source % kRegisterBytes, width));
}

}  // namespace

ByteSets shuffled(Shuffle shuffle, int width, const ByteSets& sources) {
  if (shuffle == Shuffle::None) return sources;
  ByteSets results;
  for_each_shuffled_lane(shuffle, width, [&](unsigned result, unsigned source) {
    copy_lane_bits(results, result, sources, source, width);
  });
  return results;
}

ByteSets unshuffled(Shuffle shuffle, int width, const ByteSets& results) {
  if (shuffle == Shuffle::None) return results;
  ByteSets sources;
  for_each_shuffled_lane(shuffle, width, [&](unsigned result, unsigned source) {
    copy_lane_bits(sources, source, results, result, width);
  });
  return sources;
}

}  // namespace aicsim
