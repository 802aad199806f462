// The vector function whose body a kernel is running, from its first register call until it becomes an
// instruction.
//
// The body's scalar code may load and store UB, and needs real bytes at once, although the function has not
// run yet. So such an access waits for the vector pipe, becomes a step of the recording, and finds in UB what
// the steps so far will leave there. UB gets its old bytes back when the body ends.
#pragma once

#include <map>

#include "machine/core/core.h"

namespace aicsim {

class OpenFunction {
 public:
  OpenFunction(Core& core, Bytes ub_size) : core_(core), ub_size_(ub_size) {}

  [[nodiscard]] bool is_open() const { return recording_ != nullptr; }
  [[nodiscard]] SiteId site() const { return site_; }

  // The caller's register calls append to `recording` until close().
  void open(Recording& recording, SiteId site);
  // Must precede each load or store of UB by the body's scalar code.
  void before_scalar_access(const Access& access, SiteId site);
  VectorFunction close();

 private:
  [[nodiscard]] VectorFunction function_of(std::shared_ptr<const Tape> tape) const;
  std::shared_ptr<const Tape> shared_tape();
  void add_scalar_step(const RegOp& op, int64_t address, uint64_t scalar);
  [[nodiscard]] bool may_have_stored(const Access& access) const;
  void show_stores_so_far(const Access& access);
  void keep_old_bytes(const Access& access);
  void restore_old_bytes();
  void capture_latest_store();
  [[nodiscard]] std::byte* ub(int64_t offset) const {
    return core_.memory().pointer_to({.space = Space::Ub, .offset = offset});
  }

  Core& core_;
  Bytes ub_size_;
  Recording* recording_ = nullptr;
  SiteId site_ = SiteId::Unknown;
  std::map<int64_t, std::byte> old_bytes_;
  // A scalar store is announced before it is made, so the values of its steps are read from UB later.
  std::vector<size_t> latest_store_;
  std::vector<std::shared_ptr<const Tape>> recent_tapes_;  // The latest comes first.
};

}  // namespace aicsim
