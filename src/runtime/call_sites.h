// Finds the site of a kernel's call, which is the list of return addresses in the user's code. It walks frame
// pointers, because the unwinder would be far too slow to run for every instruction and scalar access.
#pragma once

#include <array>
#include <bit>

#include "diag/scramble.h"
#include "diag/site.h"
#include "runtime/address_range.h"

namespace aicsim {

class CallSites {
 public:
  explicit CallSites(SiteTable& sites) : sites_(sites) {}

  void add_user_code(AddressRange code) { user_code_.push_back(code); }
  // Drops the return addresses that lie outside the user's code, and returns the site of the rest.
  SiteId site_of(std::span<const uintptr_t> return_addresses);

  // Returns the site of the function that this call is inlined into. The walk stops before the frame
  // `outermost`.
  //
  // A hash of the return addresses, the fingerprint, indexes a cache of sites. Without that cache, the
  // `scalar` row of tools/bench takes 3.1 times as long, and the `instructions` row 1.09 times.
  [[gnu::always_inline]] SiteId of_caller(const void* outermost) {
    return of_frame(__builtin_frame_address(0), outermost);
  }
  // The same for a frame of any stack, such as that of a suspended fiber. If the frame's function has made a
  // call that left no frame, `call` is its return address.
  [[gnu::always_inline]] SiteId of_frame(const void* frame, const void* outermost, uintptr_t call = 0) {
    const auto* innermost = static_cast<const Frame*>(frame);
    uint64_t fingerprint = call * kGoldenRatio;
    walk(innermost, outermost,
         [&](uintptr_t address) { fingerprint = (std::rotl(fingerprint, 32) ^ address) * kGoldenRatio; });
    Recent& recent = recent_[fingerprint >> (64 - kRecentBits)];
    if (recent.fingerprint != fingerprint) [[unlikely]]
      recent = {fingerprint, look_up(innermost, outermost, call)};
    return recent.site;
  }

 private:
  static constexpr int kRecentBits = 11;
  // Only runaway recursion goes deeper, and walking all of its stack at every access would take seconds.
  static constexpr int kMostFrames = 256;

  // What a frame pointer points at, on x86-64 and AArch64 alike.
  struct Frame {
    const Frame* caller;
    uintptr_t return_address;
  };

  struct Recent {
    uint64_t fingerprint = 0;
    SiteId site = SiteId::Unknown;
  };

  // Code that was compiled without frame pointers leaves any value in `caller`, so each step is checked.
  template <class Visit>
  [[gnu::always_inline]] static void walk(const Frame* frame, const void* outermost, Visit visit) {
    for (int depth = 0; depth < kMostFrames; ++depth, frame = frame->caller) {
      visit(frame->return_address);
      if (frame->caller <= frame || frame->caller >= outermost) return;
    }
  }

  SiteId look_up(const Frame* innermost, const void* outermost, uintptr_t call);

  SiteTable& sites_;
  std::vector<AddressRange> user_code_;
  std::array<Recent, 1 << kRecentBits> recent_{};
};

}  // namespace aicsim
