// Instructions that order other instructions. None of them touches memory.
#pragma once

#include <optional>

#include "isa/traits.h"

namespace aicsim {

inline constexpr int kFlagIds = 8;
inline constexpr int kMutexIds = 32;
inline constexpr int kCrossCoreFlagIds = 16;

// One bit between two pipes of a core.
struct Flag {
  Pipe from = Pipe::Scalar;
  Pipe to = Pipe::Scalar;
  uint8_t id = 0;  // Less than kFlagIds.

  bool operator==(const Flag&) const = default;
};

template <class T>
struct PerFlag {
  T& operator[](const Flag& flag) { return values[flag.from][flag.to][flag.id]; }
  const T& operator[](const Flag& flag) const { return values[flag.from][flag.to][flag.id]; }

  PerPipe<PerPipe<std::array<T, kFlagIds>>> values{};
};

// Gives text such as "MTE2_V id 0".
std::string to_string(const Flag& flag);

// Raises the flag once all earlier instructions of its pipe have ended. It does not hold that pipe up.
struct SetFlag {
  Flag flag;

  bool operator==(const SetFlag&) const = default;

  [[nodiscard]] Pipe pipe() const { return flag.from; }
  [[nodiscard]] static std::string_view mnemonic() { return "SET_FLAG"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::FlagSet); }
  [[nodiscard]] std::string operands() const;
};

// Holds its pipe until the flag is up, then lowers it.
struct WaitFlag {
  Flag flag;

  bool operator==(const WaitFlag&) const = default;

  [[nodiscard]] Pipe pipe() const { return flag.to; }
  [[nodiscard]] static std::string_view mnemonic() { return "WAIT_FLAG"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::FlagWait); }
  [[nodiscard]] std::string operands() const;
};

// One lock of a mutex, with its unlock. Pipes get a mutex in the order in which the program asks for it.
struct MutexTurn {
  Pipe holder = Pipe::Scalar;
  uint8_t id = 0;      // Less than kMutexIds.
  int64_t number = 0;  // How many locks of this mutex the program issued before.

  [[nodiscard]] Pipe pipe() const { return holder; }
  [[nodiscard]] std::string operands() const;
};

// Holds its pipe until the previous lock of the mutex has been unlocked.
struct LockMutex : MutexTurn {
  [[nodiscard]] static std::string_view mnemonic() { return "LOCK"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::Lock); }
};

// Unlocks the mutex once all earlier instructions of its pipe have ended.
struct UnlockMutex : MutexTurn {
  [[nodiscard]] static std::string_view mnemonic() { return "UNLOCK"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::Unlock); }
};

// Holds pipe `only` until its earlier instructions have ended. With no pipe given, the barrier holds the
// scalar unit until the earlier instructions of every pipe have ended.
struct Barrier {
  std::optional<Pipe> only;

  bool operator==(const Barrier&) const = default;

  [[nodiscard]] Pipe pipe() const { return only.value_or(Pipe::Scalar); }
  [[nodiscard]] static std::string_view mnemonic() { return "BAR"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::Barrier); }
  [[nodiscard]] std::string operands() const;
};

// Which cores must all set a cross-core flag, and which cores it then signals. A group is one AI Core.
enum class CrossCoreScope : uint8_t {
  AllOfKind,   // All vector cores of the launch signal each other, or all cube cores do.
  VectorPair,  // The vector cores of one group signal each other.
  Group,       // A cube core signals its vector cores, or they together signal it.
  OneVector,   // A cube core signals one of its vector cores, or that core signals it.
};

struct CrossCoreFlag {
  CrossCoreScope scope = CrossCoreScope::AllOfKind;
  uint8_t id = 0;      // Less than kCrossCoreFlagIds.
  uint8_t vector = 0;  // Under OneVector, which of its vector cores a cube core signals or waits for.
};

// Sets a cross-core flag once all earlier instructions of pipe `after` have ended.
struct CrossCoreSet {
  CrossCoreFlag flag;
  Pipe after = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return after; }
  [[nodiscard]] static std::string_view mnemonic() { return "CROSS_CORE_SET"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::SignalSend); }
  [[nodiscard]] std::string operands() const;
};

// Holds a pipe until this core's counter for the flag is above zero, then lowers it by one.
struct CrossCoreWait {
  CrossCoreFlag flag;
  Pipe holds = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return holds; }
  [[nodiscard]] static std::string_view mnemonic() { return "CROSS_CORE_WAIT"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::SignalWait); }
  [[nodiscard]] std::string operands() const;
};

// Hands a message to another core of the block once all earlier instructions of pipe `after` have ended.
struct Send {
  uint8_t to = 0;  // 0 is the cube core, and 1 and 2 are its vector cores.
  uint8_t channel = 0;
  Pipe after = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return after; }
  [[nodiscard]] static std::string_view mnemonic() { return "SEND"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::SignalSend); }
  [[nodiscard]] std::string operands() const;
};

// Holds the scalar unit until a message has arrived in the channel.
struct Receive {
  uint8_t channel = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Scalar; }
  [[nodiscard]] static std::string_view mnemonic() { return "RECEIVE"; }
  static constexpr InstrTraits traits() { return sync_traits(InstrRole::SignalWait); }
  [[nodiscard]] std::string operands() const;
};

}  // namespace aicsim
