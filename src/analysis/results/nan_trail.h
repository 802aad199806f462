// Tells the user where a program's first NaN or infinity arose. Many arise harmlessly in padding, so the
// place becomes a finding only if the host copies one of those NaNs out. Otherwise the place is only a
// "clue", which is shown if the run fails.
#pragma once

#include <cstring>

#include "analysis/check_context.h"
#include "analysis/results/non_finite_watch.h"

namespace aicsim {

class NanTrail final : public Observer {
 public:
  // The search needs each instruction's result as soon as it ends. That is several times slower than
  // computing results in batches, as aicsim otherwise does, so the search has a budget.
  static constexpr Bytes kUsualBudget{int64_t{32} << 20};

  // The search stops once the operands of the program's arithmetic add up to `budget`.
  NanTrail(CheckContext& context, Bytes budget, std::function<void(const Finding&)> on_clue)
      : context_(context), budget_(budget), on_clue_(std::move(on_clue)), watch_(context.data) {}

  Interests interests() const override { return interests_of(this); }
  void on_launch_begin(const LaunchBegin& launch) override { launch_ = launch.index; }

  void on_ending(const Executed& executed) override {
    if (budget_.count <= 0) return;
    watch_.on_ending(executed);
  }

  void on_executed(const Executed& executed) override {
    if (budget_.count <= 0) return;
    const DType type = watched_result_of(executed.instr);
    if (type == DType::None) return;
    Bytes operands;
    for (const Access& access : executed.accesses) operands += access.length * access.count;
    constexpr Bytes kLeastCostOfInstruction{1024};
    budget_ = budget_ - std::max(operands, kLeastCostOfInstruction);

    watch_.on_executed(executed);
    const std::optional<NonFiniteWatch::Culprit>& culprit = watch_.first();
    if (!culprit) return;
    if (!clue_) {
      clue_ = {.severity = Severity::Note,
               .kind = FindingKind::Mismatch,
               .message = culprit->description(),
               .sites = {context_.place_of(culprit->ref)},
               .launch = launch_};
      on_clue_(*clue_);
    }
    if (!nans_.contains(type)) note_nan(executed, type);
  }

  void on_host_access(const HostAccess& host) override {
    if (host.use == HostUse::Write || is_reported_) return;
    const std::byte* const bytes = context_.data.up_to_date(CoreId{}).pointer_to(host.start);
    for (const auto& [type, nan] : nans_) {
      for (int64_t at = 0; !is_reported_ && at + std::ssize(nan) <= host.size.count; at += std::ssize(nan))
        is_reported_ = std::memcmp(bytes + at, nan.data(), nan.size()) == 0;
    }
    if (is_reported_) context_.findings.add(clue_.value());
  }

 private:
  void note_nan(const Executed& executed, DType type) {
    for (const Access& access : executed.accesses) {
      if (access.kind == AccessKind::Read) continue;
      const std::byte* nan = first_nan(type, access, context_.data.up_to_date(executed.ref.core));
      if (nan == nullptr) continue;
      if (nans_.empty() && !watch_.first().value().is_nan) {
        clue_.value().sites.push_back(context_.place_of(
            executed.ref, fmt::format("{} gave the first NaN", mnemonic_of(executed.instr))));
        on_clue_(*clue_);
      }
      nans_[type].assign(nan, nan + bytes_of(type));
      return;
    }
  }

  CheckContext& context_;
  Bytes budget_;
  std::function<void(const Finding&)> on_clue_;
  NonFiniteWatch watch_;
  int launch_ = 0;
  std::optional<Finding> clue_;
  std::map<DType, std::vector<std::byte>> nans_;  // These are the bits of each type's first NaN.
  bool is_reported_ = false;
};

}  // namespace aicsim
