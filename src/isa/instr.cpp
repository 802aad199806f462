#include "isa/instr.h"

namespace aicsim {

Pipe pipe_of(const Instr& instr) {
  return std::visit([](const auto& each) { return each.pipe(); }, instr);
}

InstrTraits traits_of(const Instr& instr) {
  return std::visit([](const auto& each) { return each.traits(); }, instr);
}

std::string_view mnemonic_of(const Instr& instr) {
  return std::visit([](const auto& each) { return each.mnemonic(); }, instr);
}

std::string operands_of(const Instr& instr) {
  return std::visit([](const auto& each) { return each.operands(); }, instr);
}

Accesses accesses_of(const Instr& instr) {
  Accesses accesses;
  std::visit(
      [&]<class T>(const T& each) {
        if constexpr (TouchesMemory<T>) each.add_accesses(accesses);
      },
      instr);
  return accesses;
}

}  // namespace aicsim
