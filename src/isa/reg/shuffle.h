// The fixed ways in which lanes change places: between registers, between masks, and on the way to or from
// UB. A shuffle takes two registers, one after the other, and gives two. A missing source holds zeros, so
// interleaving with nothing widens a register's lanes, and de-interleaving with nothing narrows them.
#pragma once

#include "isa/reg/byte_set.h"
#include "isa/units.h"

namespace aicsim {

enum class Shuffle : uint8_t {
  None,
  First,        // Every lane gets the first lane.
  Last,         // Every lane gets the last lane.
  FirstBlock,   // Every 32-byte block gets the first block.
  LaneToBlock,  // Block i is filled with lane i.
  Double,       // Each lane appears twice.
  Reverse,
  Interleave,
  Deinterleave,
  SpreadByFour,  // Lane i goes to lane 4i.
  EveryFourth,   // Lane 4i goes to lane i.
};

// Defines the shuffles: gives the lane of the sources that a lane of the results gets. Both count across two
// registers of `lanes` lanes each.
constexpr unsigned source_lane(Shuffle shuffle, unsigned lane, unsigned lanes) {
  const unsigned per_block = lanes / kBlocksPerRepeat;
  switch (shuffle) {
    case Shuffle::None: return lane;
    case Shuffle::First: return 0;
    case Shuffle::Last: return lanes - 1;
    case Shuffle::FirstBlock: return lane % per_block;
    case Shuffle::LaneToBlock: return lane / per_block;
    case Shuffle::Double: return lane / 2;
    case Shuffle::Reverse: return lane ^ (lanes - 1);
    case Shuffle::Interleave: return lane % 2 * lanes + lane / 2;
    case Shuffle::Deinterleave: return lane < lanes ? 2 * lane : 2 * (lane - lanes) + 1;
    case Shuffle::SpreadByFour: return lane % 4 == 0 ? lane / 4 : lanes;
    case Shuffle::EveryFourth: return lane < lanes / 4 ? 4 * lane : lanes;
  }
  return lane;
}

using ByteSets = std::array<ByteSet, 2>;

// The bytes of the results that come from these bytes of the sources.
ByteSets shuffled(Shuffle shuffle, int width, const ByteSets& sources);
// The bytes of the sources that these bytes of the results come from.
ByteSets unshuffled(Shuffle shuffle, int width, const ByteSets& results);

}  // namespace aicsim
