#include "machine/decoder.h"

namespace aicsim {

Decoded& Decoder::fresh(const Instr& instr) {
  if (spare_.empty()) spare_.push_back(&all_.emplace_back());
  Decoded& decoded = *spare_.back();
  spare_.pop_back();
  decoded.unit_flag = UnitFlag::Off;
  decoded.continues_register_loop = false;
  decoded.follows_scalar = false;
  decoded.accesses.clear();
  std::visit(
      [&]<class T>(const T& each) {
        decoded.pipe = each.pipe();
        if constexpr (requires { each.unit_flag; }) decoded.unit_flag = each.unit_flag;
        if constexpr (TouchesMemory<T>) each.add_accesses(decoded.accesses);
        decoded.instr = each;
      },
      instr);
  return decoded;
}

}  // namespace aicsim
