// Instructions that order other instructions. None of them touches memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "isa/pipe.h"

namespace aicsim {

inline constexpr int kFlagIds = 8;
inline constexpr int kMutexIds = 32;
inline constexpr int kCrossCoreFlagIds = 16;

// One bit between two pipes of a core.
struct Flag {
  Pipe from = Pipe::Scalar;
  Pipe to = Pipe::Scalar;
  uint8_t id = 0;  // below kFlagIds

  bool operator==(const Flag&) const = default;
};

template <class T>
struct PerFlag {
  T& operator[](const Flag& flag) { return values[flag.from][flag.to][flag.id]; }
  const T& operator[](const Flag& flag) const { return values[flag.from][flag.to][flag.id]; }

  PerPipe<PerPipe<std::array<T, kFlagIds>>> values{};
};

// "MTE2_V id 0"
std::string to_string(const Flag& flag);

// Raises the flag once all earlier instructions of its pipe have ended. It does not hold that pipe up.
struct SetFlag {
  Flag flag;

  [[nodiscard]] Pipe pipe() const { return flag.from; }
  [[nodiscard]] static std::string_view mnemonic() { return "SET_FLAG"; }
  [[nodiscard]] std::string operands() const;
};

// Holds its pipe until the flag is up, then lowers it.
struct WaitFlag {
  Flag flag;

  [[nodiscard]] Pipe pipe() const { return flag.to; }
  [[nodiscard]] static std::string_view mnemonic() { return "WAIT_FLAG"; }
  [[nodiscard]] std::string operands() const;
};

// Pipes get a mutex in the order in which the program asks for it.
struct MutexTurn {
  Pipe holder = Pipe::Scalar;
  uint8_t id = 0;      // below kMutexIds
  int64_t number = 0;  // of the turns before it

  [[nodiscard]] Pipe pipe() const { return holder; }
  [[nodiscard]] std::string operands() const;
};

// Holds its pipe until the turn before it is over.
struct LockMutex : MutexTurn {
  [[nodiscard]] static std::string_view mnemonic() { return "LOCK"; }
};

// Ends the turn once all earlier instructions of its pipe have ended.
struct UnlockMutex : MutexTurn {
  [[nodiscard]] static std::string_view mnemonic() { return "UNLOCK"; }
};

// Holds one pipe until its earlier instructions have ended, or holds the scalar unit until every pipe's have.
struct Barrier {
  std::optional<Pipe> only;

  bool operator==(const Barrier&) const = default;

  [[nodiscard]] Pipe pipe() const { return only.value_or(Pipe::Scalar); }
  [[nodiscard]] static std::string_view mnemonic() { return "BAR"; }
  [[nodiscard]] std::string operands() const;
};

// Who must set a cross-core flag, and whose counter then rises.
enum class CrossCoreScope : uint8_t {
  AllOfKind,   // every vector core of the launch, or every cube core, for each other
  VectorPair,  // the vector cores of one group, for each other
  Group,       // a cube core for its vector cores, or all of those for their cube core
  OneVector,   // a cube core for one of its vector cores, or that one for its cube core
};

struct CrossCoreFlag {
  CrossCoreScope scope = CrossCoreScope::AllOfKind;
  uint8_t id = 0;      // below kCrossCoreFlagIds
  uint8_t vector = 0;  // which vector core a cube core means, under OneVector
};

// Signals once all earlier instructions of pipe `after` have ended.
struct CrossCoreSet {
  CrossCoreFlag flag;
  Pipe after = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return after; }
  [[nodiscard]] static std::string_view mnemonic() { return "CROSS_CORE_SET"; }
  [[nodiscard]] std::string operands() const;
};

// Holds a pipe until this core's counter for the flag is above zero, then lowers it by one.
struct CrossCoreWait {
  CrossCoreFlag flag;
  Pipe holds = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return holds; }
  [[nodiscard]] static std::string_view mnemonic() { return "CROSS_CORE_WAIT"; }
  [[nodiscard]] std::string operands() const;
};

// Hands a message to another core of the block once all earlier instructions of pipe `after` have ended.
struct Send {
  uint8_t to = 0;  // 0 is the cube core, and 1 and 2 are its vector cores
  uint8_t channel = 0;
  Pipe after = Pipe::Scalar;

  [[nodiscard]] Pipe pipe() const { return after; }
  [[nodiscard]] static std::string_view mnemonic() { return "SEND"; }
  [[nodiscard]] std::string operands() const;
};

// Holds the scalar unit until a message has arrived in the channel.
struct Receive {
  uint8_t channel = 0;

  [[nodiscard]] static Pipe pipe() { return Pipe::Scalar; }
  [[nodiscard]] static std::string_view mnemonic() { return "RECEIVE"; }
  [[nodiscard]] std::string operands() const;
};

// Whether Mmad or Fixpipe waits for the bit of each block of L0C that it uses, and whether it then flips the
// bit.
enum class UnitFlag : uint8_t { Off, Keep, Flip };

}  // namespace aicsim
