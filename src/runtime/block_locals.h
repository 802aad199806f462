// Gives each block its own copy of a kernel's __BLOCK_LOCAL__ variables. Those are thread_local to the
// compiler, but all cores run on one thread. So the thread-local storage of the plugin (the user's program,
// built as a shared library) is swapped whenever another core resumes.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "memory/topology.h"

namespace aicsim {

// A plugin's thread-local storage, as its ELF header describes it.
struct ThreadStorage {
  size_t module = 0;  // The dynamic loader's number for the plugin.
  size_t size = 0;
  std::span<const std::byte> initial;  // The initial values. Any bytes beyond these start as zeros.
};

// A BlockLocals lives for one launch, and then gives the host thread its own values back.
class BlockLocals {
 public:
  explicit BlockLocals(const ThreadStorage& storage);
  ~BlockLocals();
  BlockLocals(const BlockLocals&) = delete;
  BlockLocals& operator=(const BlockLocals&) = delete;

  void switch_to(CoreId core);
  void begin_block();

 private:
  std::span<const std::byte> initial_;
  std::span<std::byte> live_;  // The thread-local storage that the plugin's code reads and writes.
  std::vector<std::byte> host_;
  std::map<CoreId, std::vector<std::byte>> cores_;
  std::vector<std::byte>* owner_ = &host_;  // Where `live_` is saved at the next switch.
};

}  // namespace aicsim
