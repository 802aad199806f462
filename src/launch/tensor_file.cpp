#include "launch/tensor_file.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "diag/finding.h"
#include "io/files.h"
#include "launch/npy.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kPairsNeedRawFile =
    "a 4-bit type packs two elements in a byte, so it needs a raw .bin file";

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

// NumPy has no bfloat16 and no 8-bit floats, so people often save their bits as integers of the same width.
bool holds_bits_of(ElementType stored, ElementType wanted) {
  constexpr std::array kNotInNumPy{DType::BFloat16, DType::Float8E4M3, DType::Float8E5M2, DType::Float8E8M0,
                                   DType::HiFloat8};
  constexpr std::array kCarriers{DType::Int8, DType::UInt8, DType::Int16, DType::UInt16};
  return std::ranges::count(kNotInNumPy, wanted.dtype) > 0 &&
         std::ranges::count(kCarriers, stored.dtype) > 0 && stored.bits() == wanted.bits();
}

void copy_from_fortran_order(const TensorType& type, const std::byte* from, std::byte* to) {
  const int64_t bytes = type.element().bytes();
  for (int64_t element = 0, count = type.elements(); element < count; ++element) {
    int64_t rest = element;
    int64_t stored = 0;
    for (size_t axis = type.shape.size(); axis-- > 0;) {
      stored = stored * type.shape[axis] + rest % type.shape[axis];
      rest /= type.shape[axis];
    }
    std::memcpy(to + element * bytes, from + stored * bytes, bytes);
  }
}

}  // namespace

TensorFile::TensorFile(fs::path path, std::optional<ElementType> dtype, const std::optional<Shape>& shape)
    : path_(std::move(path)) {
  std::error_code error;
  const auto file_size = static_cast<int64_t>(fs::file_size(path_, error));
  if (error) fail("cannot read: " + error.message());
  std::ifstream in(path_, std::ios::binary);
  if (!in) fail(fmt::format("cannot read: {}", std::strerror(errno)));

  std::string start(kNpyMagic.size(), '\0');
  in.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start == kNpyMagic) {
    adopt_npy_header(in, dtype, shape);
  } else if (has_extension(path_, ".npy") || has_extension(path_, ".npz")) {
    fail(fmt::format("its {} bytes are not in the .npy format, which numpy.save writes", file_size));
  } else if (!dtype || !shape) {
    fail("holds raw bytes, so the argument needs 'dtype' and 'shape'");
  } else {
    type_ = TensorType::of(*dtype, *shape);
  }

  const Bytes data{file_size - data_offset_};
  if (data != type_.size()) {
    fail(fmt::format("has {} bytes of data, but {} takes {}", data.count, to_string(type_),
                     type_.size().count));
  }
}

void TensorFile::adopt_npy_header(std::istream& in, std::optional<ElementType> dtype,
                                  const std::optional<Shape>& shape) {
  const NpyHeader header = read_npy_header(in, path_.string());
  type_ = header.type;
  data_offset_ = in.tellg();
  big_endian_ = header.big_endian;
  fortran_order_ = header.fortran_order;
  if (type_.shape.size() > kMostDimensions) fail(fmt::format("has over {} dimensions", kMostDimensions));
  if (!is_within_limit(type_.shape)) {
    fail(fmt::format("its shape {:.80} is over the limit of {} elements", to_string(type_.shape),
                     kMostElements));
  }
  if (dtype && is_4_bit(dtype->dtype)) fail(kPairsNeedRawFile);
  if (type_.dtype == DType::None) {
    if (!dtype) fail("holds untyped bytes, as NumPy saves bfloat16 and 8-bit floats; say which with 'dtype'");
    if (dtype->bytes() != header.element_bytes) {
      fail(fmt::format("holds untyped elements of {} bytes, but {} takes {}", header.element_bytes,
                       name_of(*dtype), dtype->bytes()));
    }
    type_ = TensorType::of(*dtype, type_.shape);
  }
  if (dtype && holds_bits_of(type_.element(), *dtype)) type_ = TensorType::of(*dtype, type_.shape);
  const TensorType wanted = TensorType::of(dtype.value_or(type_.element()), shape.value_or(type_.shape));
  if (wanted != type_) {
    fail(fmt::format("holds {:.200} ({} bytes), but the argument is {} ({} bytes)", to_string(type_),
                     type_.size().count, to_string(wanted), wanted.size().count));
  }
}

void TensorFile::read(std::span<std::byte> out) const {
  if (fortran_order_) {
    std::vector<std::byte> stored(out.size());
    read_as_stored(stored);
    copy_from_fortran_order(type_, stored.data(), out.data());
  } else {
    read_as_stored(out);
  }
  if (!big_endian_) return;
  const size_t bytes = bytes_of(type_.dtype);
  for (size_t start = 0; start < out.size(); start += bytes) std::ranges::reverse(out.subspan(start, bytes));
}

void TensorFile::read_as_stored(std::span<std::byte> out) const {
  std::ifstream in(path_, std::ios::binary);
  in.seekg(data_offset_).read(reinterpret_cast<char*>(out.data()), std::ssize(out));
  if (!in) fail(fmt::format("only {} of its {} bytes of data could be read", in.gcount(), out.size()));
}

void TensorFile::fail(std::string_view cause) const {
  throw Fault(FindingKind::BadInput, "{}: {}", path_.string(), cause);
}

void check_can_save(const fs::path& path, DType dtype) {
  const auto refuse = [&](std::string_view cause) {
    throw Fault(FindingKind::BadInput, "{}: cannot write: {}", path.string(), cause);
  };
  if (is_4_bit(dtype) && has_extension(path, ".npy")) refuse(kPairsNeedRawFile);
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) refuse(std::strerror(EISDIR));
  const fs::path written = fs::exists(path, ignored) ? path : fs::path(".") / path.parent_path() / ".";
  if (access(written.c_str(), W_OK) != 0) refuse(std::strerror(errno));
}

void save_tensor(const fs::path& path, const TensorType& type, std::span<const std::byte> data) {
  std::string contents = has_extension(path, ".npy") ? npy_header(type) : "";
  write_file(path, contents.append(reinterpret_cast<const char*>(data.data()), data.size()));
}

}  // namespace aicsim
