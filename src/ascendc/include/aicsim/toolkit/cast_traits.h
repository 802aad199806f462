// Ready-made traits for Reg::Cast, which the vendor's toolkit has and its manual omits. A name spells out its
// fields: Z is ZERO or ZEROING, Sat S saturates, Sat NS does not, and Rnd R is CAST_RINT.
#pragma once

#include "aicsim/reg/registers.h"

namespace AscendC {

inline constexpr Reg::CastTrait layoutZMrgZ = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                               Reg::MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
inline constexpr Reg::CastTrait layoutZMrgZRndR = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN,
                                                   Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
inline constexpr Reg::CastTrait layoutZSatSMrgZRndR = {Reg::RegLayout::ZERO, Reg::SatMode::SAT,
                                                       Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
inline constexpr Reg::CastTrait LayoutZMrgZRndRSatNS = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT,
                                                        Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};

}  // namespace AscendC
