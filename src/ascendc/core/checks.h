// The argument checks that the bodies of API calls share. Their names say what becomes of the run:
//
//   fail, require_*          An error that ends it: a chip would fault or hang, or nobody knows what it does.
//   report_error, demand_*   An error, but a chip goes on, so the caller must do what a chip would.
//   warn*, expect_*          A warning: the vendor's manual forbids the argument, but the call runs.
//
// Everywhere, `api` is the call's name, such as "DataCopy", and `operand` is a parameter's name in the
// vendor's manual, such as "blockLen". Both are only for messages.
#pragma once

#include "aicsim/memory/tensor_view.h"
#include "ascendc/core/core_context.h"
#include "ascendc/core/typed_arrays.h"

namespace aicsim::api {

// Ends the run with an error at the user's line, and with advice on what to change.
[[noreturn]] void fail_with_fix(FindingKind kind, std::string message, std::string fix);

// Ends the run with an error at the user's line.
template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(FindingKind kind, fmt::format_string<Args...> format,
                                                 Args&&... args) {
  fail_with_fix(kind, fmt::format(format, std::forward<Args>(args)...), "");
}

void report_error(FindingKind kind, std::string message, std::string fix = "");
void warn(FindingKind kind, std::string message, std::string fix = "");
void note(FindingKind kind, std::string message, std::string fix = "");

// Warns "{what}, but the manual {rule}", as in "ndNum of DataCopy is 2, but the manual allows only 1".
void warn_of_rule(std::string_view what, std::string_view rule, std::string fix = "");
// Warns that an option is set where a chip ignores it. `where` is a phrase such as "on this product".
void warn_of_no_effect(std::string_view api, std::string_view operand, std::string_view where,
                       std::string fix = "");

// These make the messages of the inline checks below, so that a check that passes costs only a comparison.
[[noreturn]] void refuse_api(ApiRow row, ApiTypes types);
[[noreturn]] void refuse_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                               int64_t most);
void report_value(std::string_view api, std::string_view operand, int64_t value, int64_t least, int64_t most);
// Handles a tensor that is misaligned, in the wrong memory, or was never given memory. The first two end the
// run. For the third, it returns the tensor's offset as an address in `presumed`.
Address irregular_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                          Bytes alignment, Space presumed);
void warn_of_value(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                   int64_t most);

// Fails as invalid_argument, with the formatted message, unless `holds`.
template <class... Args>
void require_that(bool holds, fmt::format_string<const Args&...> format, const Args&... args) {
  if (!holds) fail<const Args&...>(FindingKind::InvalidArgument, format, args...);
}

template <class... Args>
void demand_that(bool holds, fmt::format_string<const Args&...> format, const Args&... args) {
  if (!holds) [[unlikely]]
    report_error(FindingKind::InvalidArgument, fmt::format(format, args...));
}

// Fails as not_on_product unless the product has the call, and takes the given element types.
inline void require_api(ApiRow row) {
  if (!core().product.apis.has(row)) refuse_api(row, {});
}
inline void require_api(ApiRow row, ApiTypes types) {
  if (!core().product.apis.has(row, types)) refuse_api(row, types);
}

// Starts a call that issues no instruction, such as one that sets a register, and charges the scalar unit.
inline void begin_scalar_call(ApiRow row) {
  require_api(row);
  core().port.charge_call();
}

inline void require_range(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                          int64_t most) {
  if (value < least || value > most) refuse_value(api, operand, value, least, most);
}
// The caller goes on with the value as it is, so a negative one still ends the run.
inline void demand_range(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                         int64_t most) {
  if (value >= least && value <= most) return;
  value < 0 ? refuse_value(api, operand, value, least, most) : report_value(api, operand, value, least, most);
}
// Returns what an instruction's field holds of a value: its low bits. `most` is one less than a power of two.
[[nodiscard]] inline int64_t demand_field(std::string_view api, std::string_view operand, int64_t value,
                                          int64_t most) {
  if (value >= 0 && value <= most) return value;
  report_value(api, operand, value, 0, most);
  return value & most;
}
inline void expect_range(std::string_view api, std::string_view operand, int64_t value, int64_t least,
                         int64_t most) {
  if (value < least || value > most) warn_of_value(api, operand, value, least, most);
}
void require_multiple(std::string_view api, std::string_view operand, int64_t value, int64_t step);
void expect_multiple(std::string_view api, std::string_view operand, int64_t value, int64_t step);

// Returns whether the running core has a pipe or a memory. A vector core has no L0C, for example.
inline bool core_has(Pipe pipe) { return kind_has(core().role.kind, pipe); }
inline bool core_has(Space space) {
  const bool on_product = space == Space::Gm || core().product.memory.size[space].count > 0;
  return on_product && kind_has(core().role.kind, space);
}
bool in_mix_kernel();

// Fails unless the kernel is a mix kernel on a product that has the memory.
void require_other_core(std::string_view api, Space space);

// Returns whether the running core should carry out a call that works on `space`. A mix kernel runs one
// source on both cube and vector cores, and each kind skips the calls on the other's memories. In any other
// kernel no core would do the work, so a missing memory is an error.
inline bool is_for_this_core(std::string_view api, Space space) {
  if (core_has(space)) return true;
  require_other_core(api, space);
  return false;
}

std::string_view position_name(AscendC::TPosition position);
// Returns the memory behind C1, C2, CO2 or SPM, which differs between products.
Space varying_space_of(AscendC::TPosition position);

// Returns the memory behind a logical position on this product, such as UB for VECIN.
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

// Returns the tensor's on-chip address, which must be a multiple of `alignment`. A tensor that was never
// given memory is reported as an error, and is then taken to lie in the memory `presumed`.
inline Address aligned_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                               Bytes alignment = blocks(1), Space presumed = Space::Ub) {
  const Space space = space_of(tensor.position);
  if (space == Space::Gm || !is_multiple(tensor.offset, alignment.count))
    return irregular_address(api, operand, tensor, alignment, presumed);
  return {.space = space, .buffer = static_cast<BufferId>(tensor.buffer), .offset = tensor.offset};
}
// Returns the address of a tensor that must be aligned and lie in UB.
inline Address ub_address(std::string_view api, std::string_view operand, const LocalView& tensor,
                          Bytes alignment = blocks(1)) {
  const Address address = aligned_address(api, operand, tensor, alignment);
  return address.space == Space::Ub ? address : irregular_address(api, operand, tensor, alignment, Space::Ub);
}
inline void require_bound(std::string_view api, std::string_view operand, const GlobalView& tensor) {
  if (tensor.pointer == nullptr)
    fail(FindingKind::OutOfBounds, "{} of {} is a GlobalTensor with a null address", operand, api);
}
inline Address gm_address(std::string_view api, std::string_view operand, const GlobalView& tensor) {
  require_bound(api, operand, tensor);
  TypedArrays::check_use(api, tensor);
  Address address = core().port.address_of(tensor.pointer);
  address.bypasses_l2 = tensor.bypasses_l2;
  return address;
}

}  // namespace aicsim::api
