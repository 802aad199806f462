// Finds the site of a kernel's call by walking frame pointers, which is some hundred times faster than the
// unwinder. It still happens for every instruction and access, so a stack is first known by a fingerprint.
#pragma once

#include <array>
#include <bit>

#include "diag/scramble.h"
#include "diag/site.h"
#include "runtime/device.h"

namespace aicsim {

class CallSites {
 public:
  explicit CallSites(SiteTable& sites) : sites_(sites) {}

  [[nodiscard]] const CodeRange& user_code() const { return user_code_; }
  void set_user_code(CodeRange code) {
    user_code_ = code;
    recent_ = {};
  }

  // Of the function that this is written in. Frames from `outermost` on are not looked at.
  [[gnu::always_inline]] SiteId of_caller(const void* outermost) {
    const auto* innermost = static_cast<const Frame*>(__builtin_frame_address(0));
    uint64_t fingerprint = 0;
    walk(innermost, outermost,
         [&](uintptr_t address) { fingerprint = (std::rotl(fingerprint, 32) ^ address) * kGoldenRatio; });
    Recent& recent = recent_[fingerprint >> (64 - kRecentBits)];
    if (recent.fingerprint != fingerprint) [[unlikely]]
      recent = {fingerprint, look_up(innermost, outermost)};
    return recent.site;
  }

 private:
  static constexpr int kRecentBits = 11;

  // What a frame pointer points at, on x86-64 and AArch64 alike.
  struct Frame {
    const Frame* caller;
    uintptr_t return_address;
  };

  struct Recent {
    uint64_t fingerprint = 0;
    SiteId site = SiteId::Unknown;
  };

  // Code without frame pointers leaves anything in their place.
  template <class Visit>
  [[gnu::always_inline]] static void walk(const Frame* frame, const void* outermost, Visit visit) {
    for (;; frame = frame->caller) {
      visit(frame->return_address);
      if (frame->caller <= frame || frame->caller >= outermost) return;
    }
  }

  SiteId look_up(const Frame* innermost, const void* outermost);

  SiteTable& sites_;
  CodeRange user_code_;
  std::array<Recent, 1 << kRecentBits> recent_{};
};

}  // namespace aicsim
