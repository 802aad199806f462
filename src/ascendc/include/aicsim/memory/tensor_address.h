// TBuffAddr, the type of a LocalTensor's member address_. Kernels that lay out memory themselves read and set
// its fields, as in `tensor.address_.bufferAddr = 1024`.
#pragma once

#include "aicsim/memory/tensor_view.h"

namespace aicsim::api {

uint64_t physical_address(const LocalView& tensor);

enum class AddressPart : uint8_t { Position, Start, Bytes };

// One field of a TBuffAddr. It acts as an integer, but holds the tensor's whole description (a LocalView).
// Giving a tensor a new address must also clear `view.buffer`, the buffer that accesses are checked against.
template <AddressPart part, class Integer>
struct AddressField {
  AICSIM_API operator Integer() const {
    if constexpr (part == AddressPart::Position) return static_cast<Integer>(view.position);
    if constexpr (part == AddressPart::Start) return physical_address(view);
    return static_cast<Integer>(view.bytes);
  }
  AICSIM_API explicit operator AscendC::TPosition() const { return view.position; }

  AICSIM_API AddressField& operator=(Integer value) {
    LocalView moved = view;
    if constexpr (part == AddressPart::Position) moved.position = static_cast<AscendC::TPosition>(value);
    // The low 32 bits of a pointer to on-chip memory are its offset.
    if constexpr (part == AddressPart::Start) moved.offset = static_cast<uint32_t>(value);
    if constexpr (part == AddressPart::Bytes) moved.bytes = value;
    if (moved.position != view.position || moved.offset != view.offset) moved.buffer = 0;
    view = moved;
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  AICSIM_API AddressField& operator=(const AddressField& other) {
    *this = static_cast<Integer>(other);
    return *this;
  }
  AICSIM_API AddressField& operator+=(Integer value) { return *this = static_cast<Integer>(*this) + value; }

  AddressField(const AddressField&) = default;

  LocalView view;
};

}  // namespace aicsim::api

namespace AscendC {

struct TBuffAddr {
  AICSIM_API constexpr TBuffAddr() : view() {}
  AICSIM_API constexpr explicit TBuffAddr(const aicsim::api::LocalView& start) : view(start) {}
  TBuffAddr(const TBuffAddr&) = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  TBuffAddr& operator=(const TBuffAddr& other) {
    view = other.view;
    return *this;
  }

  union {
    aicsim::api::LocalView view;
    aicsim::api::AddressField<aicsim::api::AddressPart::Position, uint8_t> logicPos;  // a TPosition
    aicsim::api::AddressField<aicsim::api::AddressPart::Start, uint64_t> bufferAddr;
    aicsim::api::AddressField<aicsim::api::AddressPart::Bytes, uint32_t> dataLen;
  };
};

}  // namespace AscendC
