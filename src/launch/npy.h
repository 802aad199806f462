// The header of NumPy's .npy format, versions 1 to 3: a magic string, a version, a length, then a Python
// dictionary such as {'descr': '<f2', 'fortran_order': False, 'shape': (64, 11), }. The elements follow.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "launch/tensor_type.h"

namespace aicsim {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyHeader {
  TensorType type;  // its dtype is None for untyped bytes
  uint32_t element_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
};

// Reads from just past the magic string up to the first element. A Fault's message opens with `origin`.
NpyHeader read_npy_header(std::istream& in, const std::string& origin);

// Returns the header of a .npy file for a little-endian array in C order.
std::string npy_header(const TensorType& type);

// Whether NumPy has no such type, and saves it as untyped bytes.
bool is_untyped_in_npy(ElementType type);

}  // namespace aicsim
