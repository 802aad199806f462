// Argument checks shared by the API bodies. `api` is the call as the user wrote it, and `operand` a
// parameter's name in the vendor's manual.
#pragma once

#include "aicsim/tensor_view.h"
#include "ascendc/core_context.h"

namespace aicsim::api {

// Ends the run with an error at the user's line.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(FindingKind kind, fmt::format_string<Args...> format,
                                                 Args&&... args) {
  core().port.fail({.kind = kind, .message = fmt::format(format, std::forward<Args>(args)...)});
  __builtin_unreachable();  // compilers do not trust [[noreturn]] on a virtual function
}

// The same, with advice on what to change.
[[noreturn]] void fail_with_fix(FindingKind kind, std::string message, std::string fix);
void warn(FindingKind kind, std::string message, std::string fix);

// The failures of the checks below, which every call makes.
[[noreturn]] void refuse_api(std::string_view row, ApiTypes types);
[[noreturn]] void refuse_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                               int64_t most);
[[noreturn]] void refuse_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                                 Bytes alignment);
[[noreturn]] void refuse_null(std::string_view api, std::string_view operand);

// Fails as not_on_product unless configs/apis gives this product the row, for these types. A row is named
// after its call, with any variant after a dot: "Cast.rint".
inline void require_api(const HashedName& row) {
  if (!core().product.apis.has(row)) refuse_api(row.text, {});
}
inline void require_api(const HashedName& row, ApiTypes types) {
  if (!core().product.apis.has(row, types)) refuse_api(row.text, types);
}

inline void require_range(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                          int64_t most) {
  if (value < least || value > most) refuse_value(api, operand, value, least, most);
}

// Whether the running core has a pipe or a memory. A separated product's cube and vector cores each lack
// some.
inline bool core_has(Pipe pipe) { return kind_has(core().role.kind, pipe); }
inline bool core_has(Space space) {
  const bool on_product = space == Space::Gm || core().product.memory.size[space].count > 0;
  return on_product && kind_has(core().role.kind, space);
}
bool in_mix_kernel();

// Fails unless another core of the block has the memory.
void require_other_core(std::string_view api, Space space);

// A mix kernel runs one source on both kinds of core, and each skips the calls that work on the other's
// memory: this is false for those. In any other kernel nobody would do the work, so it fails.
inline bool is_for_this_core(std::string_view api, Space space) {
  if (core_has(space)) return true;
  require_other_core(api, space);
  return false;
}

std::string_view position_name(AscendC::TPosition position);
// The memory behind a position that products place differently.
Space varying_space_of(AscendC::TPosition position);

// The memory behind a logical position on this product.
inline Space space_of(AscendC::TPosition position) {
  using enum AscendC::TPosition;
  if (position >= VECIN && position <= VECCALC) return Space::Ub;
  switch (position) {
    case A1:
    case B1:
    case TSCM: return Space::L1;
    case A2: return Space::L0a;
    case B2: return Space::L0b;
    case CO1: return Space::L0c;
    case C2PIPE2GM: return Space::FixpipeBuffer;
    default: return varying_space_of(position);
  }
}

// The tensor's address, which must be a multiple of `alignment`.
inline Address aligned_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                               Bytes alignment = blocks(1)) {
  const Space space = space_of(tensor.position);
  if (space == Space::Gm || !is_multiple(tensor.offset, alignment.count))
    refuse_address(api, operand, tensor, alignment);
  return {.space = space, .buffer = static_cast<BufferId>(tensor.buffer), .offset = tensor.offset};
}
// The same for a tensor that must lie in UB.
inline Address ub_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                          Bytes alignment = blocks(1)) {
  const Address address = aligned_address(api, operand, tensor, alignment);
  if (address.space != Space::Ub) refuse_address(api, operand, tensor, alignment);
  return address;
}
inline Address gm_address(std::string_view api, std::string_view operand, const GlobalView& tensor) {
  if (tensor.pointer == nullptr) refuse_null(api, operand);
  Address address = core().port.address_of(tensor.pointer);
  address.bypasses_l2 = tensor.bypasses_l2;
  return address;
}

}  // namespace aicsim::api
