// An integer of a kernel, beside the value that it would have if no bits had been lost on the way. After
// `uint16_t n = 70000`, the held value of n is 4464 and its exact value is 70000.
#pragma once

#include <optional>

#include "aicsim/core/integer_labels.h"
#include "diag/finding.h"

namespace aicsim {

__extension__ using ExactInt = __int128;

struct ExactInteger {
  // The operation at which the held and the exact value first differed, with its own exact result and type.
  struct Origin {
    SiteId site = SiteId::Unknown;
    ExactInt exact = 0;
    int bits = 0;
    bool is_signed = false;
    bool divides_by_zero = false;
  };

  int64_t held = 0;  // The integer's actual bits, sign-extended.
  int bits = 64;
  ExactInt exact = 0;
  std::optional<Origin> origin;  // Empty for an ordinary integer, which has lost nothing.

  static ExactInteger plain(int64_t held) { return {held, 64, held}; }

  // Returns whether a use that reads the held bits in this way gets another value than the exact one.
  [[nodiscard]] bool is_misread(api::Reading reading) const;
  // Describes a misreading use, which `what` names. The caller adds the source lines of the origin and use.
  [[nodiscard]] Finding finding(api::Reading reading, std::string_view what) const;
};

// Returns the result of an operation whose bits came out as `held`. If this very operation loses bits, the
// result's origin has no site (source location) yet: the caller fills that in.
ExactInteger apply(api::IntegerStep step, const ExactInteger& left, const ExactInteger& right, int64_t held);

}  // namespace aicsim
