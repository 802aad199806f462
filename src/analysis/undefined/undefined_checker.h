// Follows undefined bytes through copies and arithmetic, and reports them only when they matter. It is an
// error if they are compared with expected values, used as an offset, or make up all of a saved output. It is
// a warning if the host or the kernel's scalar code reads them. On-chip memory is undefined when a block
// begins, and GM when it is allocated.
//
// Values in scalar variables are not followed; the load that brings them there is reported instead.
#pragma once

#include "analysis/undefined/input_ranges.h"
#include "analysis/undefined/origins.h"
#include "compute/dataflow.h"

namespace aicsim {

class UndefinedChecker final : public Observer, private FlowSink {
 public:
  explicit UndefinedChecker(CheckContext& context);

  Interests interests() const override { return interests_of<ScalarDelivery::InRuns>(this); }
  void on_block_begin(const BlockEvent& block) override;
  void on_expected(const Expectation& expectation) override { ranges_.expect(expectation); }
  void on_ending(const Executed& executed) override;
  void on_scalar_access(const ScalarAccess& scalar) override;
  // A run is a scalar loop's accesses, announced together. A run over defined bytes needs no check.
  bool accepts_run(const ScalarAccess& accesses) override;
  void on_scalar_run(const ScalarAccess& /*accesses*/) override {}
  void on_warp_step(const WarpStep& step) override;
  void on_launch_end(const LaunchEnd& launch) override;
  void on_host_access(const HostAccess& host) override;
  void on_freed(const Freed& freed) override;

  // Returns whether all the bytes are defined. On-chip addresses are those of the core that acted last.
  [[nodiscard]] bool is_defined(const Access& access) const;

 private:
  // Holds an undefined result that an Ascend C call has loaded into a scalar, and may store elsewhere.
  struct LoadedResult {
    SiteId site = SiteId::Unknown;
    std::vector<std::byte> value;
    Mark mark = Mark::Defined;
  };

  using Cause = Origins::Cause;

  // These calls describe how an instruction's results depend on its operands. In a Flow, item i of the result
  // is made from item i of each source.
  void on_flow(const Flow& flow) override;
  void on_filler(Address start, Bytes size) override;
  void on_dropped_value(Address start, Bytes size) override {
    make_undefined(start, size, Cause::IgnoredPadValue);
  }
  void on_spoilt(Address start, Bytes size) override { make_undefined(start, size, Cause::UsedAsScratch); }
  void on_index(Address start, Bytes size) override;
  void on_moves(const Moves& moves) override;
  [[nodiscard]] bool is_undefined(const Strip& item) const override;
  [[nodiscard]] const CoreMemory& memory() const override { return context_.data.up_to_date(acting_core()); }

  void make_undefined(Address start, Bytes size, Cause cause) {
    shadow_.fill(range_of(start, size), origins_.made_by(actor_.value(), cause));
  }
  void follow(const Executed& executed);
  void follow_registers(const VectorFunction& function, const InstrRef& ref);
  void on_scalar_load(const ScalarAccess& scalar);
  void report_load(const InstrRef& ref, const Access& access, const std::function<std::string()>& use);
  void on_scalar_store(const ScalarAccess& scalar);
  void on_host_read(const HostAccess& host);
  void fill_results(const Flow& flow, Mark mark);
  Mark passed_on(const Flow& flow, Mark mark);
  void merge_source(const Flow& flow, const Strip& source, Shadow::Range range);
  Finding report(Severity severity, std::string_view use, Address start, Bytes size,
                 std::vector<Place> sites);

  // Returns where bytes lie in `shadow_`, which has a Mark for each byte, given the acting core's address.
  [[nodiscard]] Shadow::Range range_of(Address start, Bytes size) const {
    return {starts_[index_of(acting_core())][start.space] + start.offset, size.count};
  }
  [[nodiscard]] bool is_wholly_undefined(const Access& element) const;
  [[nodiscard]] Shadow::Range worst_run(Shadow::Range range) const;
  // Gives an unwritten byte an origin, which names its buffer and this first reader. Other marks stay as is.
  Mark with_origin(Mark mark, Address address);
  void give_origins(std::span<Mark> marks, Address address);
  [[nodiscard]] CoreId acting_core() const { return actor_ ? actor_->core : CoreId{}; }

  CheckContext& context_;
  Shadow shadow_;
  Origins origins_;
  InputRanges ranges_{context_, shadow_, origins_};
  std::vector<std::optional<LoadedResult>> loaded_;  // Each core holds at most one such result.
  std::vector<PerSpace<int64_t>> starts_;  // Each core's spaces start at these offsets in the shadow.
  std::optional<InstrRef> actor_;  // The event being handled comes from this instruction, or from the host.
  // The findings for scalar loads that have been reported. A repeat of such a load only raises the `count`
  // here, and the counts are added to the report when the launch ends.
  std::map<std::pair<SiteId, Mark>, Finding> repeats_;
  std::string_view mnemonic_;
  bool index_reported_ = false;
  // These two are scratch space, for a mark for each item of a flow and for each byte of a source.
  std::vector<Mark> items_;
  std::vector<Mark> bytes_;
};

}  // namespace aicsim
