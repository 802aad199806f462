// What the machine needs to know of an instruction is worked out once, when it is issued, and stays in one
// place until it has ended. Queues hold only pointers to that.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// In this order, the parts in use take the fewest lines of the host's cache.
struct alignas(64) Decoded {
  // Flags are most of all instructions, so the machine has short ways for them.
  enum class Form : uint8_t { Set, Wait, Other };

  Instr instr;
  Form form = Form::Other;
  Pipe pipe = Pipe::Scalar;
  Flag flag;  // of a set or a wait
  UnitFlag unit_flag = UnitFlag::Off;
  bool continues_register_loop = false;
  bool follows_scalar = false;  // auto-sync makes it wait for `scalar_access`
  Accesses accesses;
  InstrRef scalar_access;

  // Cores take turns, so it has usually left the host's nearer caches by the time that it starts. This
  // fetches as much as a transfer uses.
  void prefetch() const {
    constexpr int kLine = alignof(Decoded);
    const auto* bytes = reinterpret_cast<const std::byte*>(&instr);
    const auto* header = reinterpret_cast<const std::byte*>(&form);
    for (const std::byte* part : {bytes, bytes + kLine, header, header + kLine, header + 2 * kLine})
      __builtin_prefetch(part);
  }
};

class Decoder {
 public:
  // All sets of a flag share one, as do all its waits.
  Decoded& decode(const Instr& instr) {
    if (const auto* set = std::get_if<SetFlag>(&instr)) return shared(Decoded::Form::Set, set->flag, instr);
    if (const auto* wait = std::get_if<WaitFlag>(&instr))
      return shared(Decoded::Form::Wait, wait->flag, instr);
    return fresh(instr);
  }

  void release(Decoded& decoded) {
    if (decoded.form == Decoded::Form::Other) spare_.push_back(&decoded);
  }

 private:
  Decoded& shared(Decoded::Form form, const Flag& flag, const Instr& instr) {
    Decoded*& known = flags_[form][flag];
    if (known == nullptr) [[unlikely]] {
      known = &fresh(instr);
      known->form = form;
      known->flag = flag;
    }
    return *known;
  }

  Decoded& fresh(const Instr& instr);

  std::deque<Decoded> all_;
  std::vector<Decoded*> spare_;  // the latest to be released is the likeliest to be in the host's cache
  EnumArray<Decoded::Form, PerFlag<Decoded*>, 2> flags_{};
};

}  // namespace aicsim
