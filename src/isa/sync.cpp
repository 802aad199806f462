#include "isa/sync.h"

#include <fmt/format.h>

namespace aicsim {
namespace {

// MindStudio Insight needs operands in this form to pair a set with its wait in a trace.
std::string flag_operands(const Flag& flag) {
  return fmt::format("PIPE:{},TRIGGERPIPE:{},FLAGID:{}", name_of(flag.from), name_of(flag.to), flag.id);
}

std::string flag_operands(const CrossCoreFlag& flag) {
  constexpr EnumNames<CrossCoreScope, 4> kModes{"0", "1", "2", "4"};
  return fmt::format("MODE:{},FLAGID:{}", kModes[flag.scope], flag.id + flag.vector * kCrossCoreFlagIds);
}

}  // namespace

std::string to_string(const Flag& flag) {
  return fmt::format("{}_{} id {}", kPipeLetters[flag.from], kPipeLetters[flag.to], flag.id);
}

std::string SetFlag::operands() const { return flag_operands(flag); }
std::string WaitFlag::operands() const { return flag_operands(flag); }
std::string MutexTurn::operands() const { return fmt::format("PIPE:{},MUTEXID:{}", name_of(holder), id); }
std::string Barrier::operands() const { return fmt::format("PIPE:{}", only ? name_of(*only) : "ALL"); }
std::string CrossCoreSet::operands() const { return flag_operands(flag); }
std::string CrossCoreWait::operands() const { return flag_operands(flag); }
std::string Send::operands() const { return fmt::format("TO:{},CHANNEL:{}", to, channel); }
std::string Receive::operands() const { return fmt::format("CHANNEL:{}", channel); }

}  // namespace aicsim
