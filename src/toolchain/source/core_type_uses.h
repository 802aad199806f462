// Decides whether a source needs g_coreType as a constant, and so must be compiled for each kind of core.
// In Ascend C, g_coreType says whether the code runs on a cube core (AIC) or on a vector core (AIV).
// A doubtful use counts as constant, since compiling twice is only slower, while compiling once might fail.
//   run time:  if ASCEND_IS_AIV {...}    n = g_coreType == AIC ? 1 : 2;    f(g_coreType);
//   constant:  if constexpr (ASCEND_IS_AIC)    Role<g_coreType> r;    int a[g_coreType];    case g_coreType:
#pragma once

#include <span>
#include <vector>

#include "io/tokens.h"

namespace aicsim {

class CoreTypeUses {
 public:
  explicit CoreTypeUses(const TokenList& tokens) : tokens_(tokens) {}

  // Call this for each word of the user's code in order, with the brackets open there, outermost first.
  void visit(size_t word, std::span<const size_t> brackets);

  [[nodiscard]] bool need_constant() const { return need_constant_; }
  // Tells whether g_coreType stands in the condition of an `if`.
  [[nodiscard]] bool decide_branch() const { return decide_branch_; }

 private:
  // A carrier is a const variable or lambda made from g_coreType, which a constant expression may then use.
  struct Carrier {
    std::string_view name;
    size_t scope_end = 0;
  };

  bool is_run_time_use(size_t use, std::span<const size_t> brackets);
  [[nodiscard]] bool makes_operand_constant(std::span<const size_t> lead, size_t operand) const;
  [[nodiscard]] bool makes_block_constant(std::span<const size_t> lead) const;
  [[nodiscard]] bool is_subscript(size_t open) const;
  void note_carriers(std::span<const size_t> lead, size_t scope_end);

  const TokenList& tokens_;
  std::vector<Carrier> carriers_;
  bool need_constant_ = false;
  bool decide_branch_ = false;
};

}  // namespace aicsim
