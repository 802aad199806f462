// Reads and writes tensors as .npy files, or under any other name as raw little-endian elements in C order.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "launch/tensor_type.h"

namespace aicsim {

class TensorFile {
 public:
  // Checks the file's header and size against what is known of the tensor, and reads no element. Raw bytes
  // need both dtype and shape. Throws a Fault of kind BadInput.
  TensorFile(std::filesystem::path path, std::optional<ElementType> dtype, const std::optional<Shape>& shape);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const TensorType& type() const { return type_; }

  // Fills `out`, which has the type's size, in C order and the device's byte order.
  void read(std::span<std::byte> out) const;

 private:
  void adopt_npy_header(std::istream& in, std::optional<ElementType> dtype,
                        const std::optional<Shape>& shape);
  void read_as_stored(std::span<std::byte> out) const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path_;
  TensorType type_;
  int64_t data_offset_ = 0;
  bool big_endian_ = false;
  bool fortran_order_ = false;
};

// Throws a Fault of kind BadInput if a tensor of `dtype` cannot be saved at `path`.
void check_can_save(const std::filesystem::path& path, DType dtype);
void save_tensor(const std::filesystem::path& path, const TensorType& type, std::span<const std::byte> data);

}  // namespace aicsim
