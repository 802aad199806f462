// What the machine needs to know of an instruction is worked out once, and remembered. Loops issue the same
// few instructions again and again, on every core, and mostly move only their address in GM. So queues hold
// just a pointer and that address.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "machine/events.h"
#include "machine/timing.h"

namespace aicsim {

template <class T>
concept IsFlag = std::is_same_v<T, SetFlag> || std::is_same_v<T, WaitFlag>;

// In this order, the parts in use take the fewest lines of the host's cache.
struct alignas(64) Decoded {
  // Flags are most of all instructions, so the machine has short ways for them.
  enum class Form : uint8_t { Set, Wait, Other };

  // All else that its timing depends on.
  struct Setting {
    int64_t gm_phase = 0;  // its address within a granule
    bool shares_l1 = false;
    bool in_registers = false;

    bool operator==(const Setting&) const = default;
  };

  // Gives `instr` and `accesses` the address in GM of one of its users.
  void move_to(int64_t gm_offset) {
    if (in_gm == nullptr) return;
    const uint64_t step = static_cast<uint64_t>(gm_offset) - std::exchange(in_gm->offset, gm_offset);
    for (Access& access : accesses) {
      if (access.start.space == Space::Gm)
        access.start.offset = static_cast<int64_t>(access.start.offset + step);
    }
  }
  [[nodiscard]] int64_t gm_offset() const { return in_gm != nullptr ? in_gm->offset : 0; }

  Form form = Form::Other;
  Pipe pipe = Pipe::Scalar;
  Flag flag;  // of a set or a wait
  UnitFlag unit_flag = UnitFlag::Off;
  bool is_private = false;  // its times follow from its pipe's earlier instructions and flags alone
  bool is_awaited = false;  // something happens at its end: it takes effect, or the scalar unit goes on
  uint32_t users = 0;
  Address* in_gm = nullptr;  // in `instr`, if its users may differ there
  Accesses accesses;
  std::optional<Setting> timed_in;
  Timing timing;
  Instr instr;
};

class Decoder {
 public:
  // The result has the instruction's address in GM until it is next moved. `site` only spreads the table.
  Decoded& decode(const Instr& instr, SiteId site);
  Decoded& decode(const Transfer& transfer, SiteId site);
  Decoded& decode(const Lanewise& instr, SiteId site);
  Decoded& decode(const SetFlag& set, SiteId site);
  Decoded& decode(const WaitFlag& wait, SiteId site);

  void release(Decoded& decoded) {
    if (decoded.form == Decoded::Form::Other && --decoded.users == 0) spare_.push_back(&decoded);
  }

 private:
  template <IsFlag T>
  Decoded& of_flag(Decoded::Form form, const T& instr);
  template <class T>
  Decoded& remembered(const T& instr, SiteId site);
  Decoded& fresh(const Instr& instr);

  std::deque<Decoded> all_;
  std::vector<Decoded*> spare_;  // the latest to be released is the likeliest to be in the host's cache
  EnumArray<Decoded::Form, PerFlag<Decoded*>, 2> flags_{};
  std::array<Decoded*, 2048> recent_{};  // by a hash; each counts as a user
};

}  // namespace aicsim
