// The pipes of a core: the units that work in parallel, each through its own in-order queue.
#pragma once

#include <array>
#include <cstdint>

#include "diag/enum_names.h"

namespace aicsim {

enum class Pipe : uint8_t { Scalar, Vector, Cube, Mte1, Mte2, Mte3, Fixpipe };

inline constexpr std::array kPipes{Pipe::Scalar, Pipe::Vector, Pipe::Cube,   Pipe::Mte1,
                                   Pipe::Mte2,   Pipe::Mte3,   Pipe::Fixpipe};
inline constexpr EnumNames<Pipe, kPipes.size()> kPipeNames{"SCALAR", "VECTOR", "CUBE", "MTE1",
                                                           "MTE2",   "MTE3",   "FIXP"};
// The pipes' names in Ascend C's identifiers, such as PIPE_V and HardEvent::MTE2_V.
inline constexpr EnumNames<Pipe, kPipes.size()> kPipeLetters{"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};

constexpr std::string_view name_of(Pipe pipe) { return kPipeNames[pipe]; }

// An array with an element for each value of an enumeration.
template <class Enum, class T, size_t Count>
struct EnumArray : std::array<T, Count> {
  constexpr T& operator[](Enum key) { return this->data()[static_cast<size_t>(key)]; }
  constexpr const T& operator[](Enum key) const { return this->data()[static_cast<size_t>(key)]; }
};

template <class T>
using PerPipe = EnumArray<Pipe, T, kPipes.size()>;

}  // namespace aicsim
