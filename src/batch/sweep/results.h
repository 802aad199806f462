// The results file of a sweep. It has one line of JSON for each finished run (point), appended as soon as the
// point ends, so a sweep that is killed can resume. A line is reused for a planned point if it has that
// point's "id", and if its "inputs" still equal the digest of the files in its "depends_on".
#pragma once

#include <map>

#include "batch/sweep/input_digests.h"
#include "batch/sweep/plan.h"
#include "io/line_file.h"
#include "report/json/report_file.h"
#include "report/ranking/ranking_row.h"

namespace aicsim {

// The plan is the list of the points that this sweep is to run. A point is identified by its position there.
class SweepResults {
 public:
  enum class Lines : bool {
    Checked,  // Each line's digest is checked against the files as they are now.
    Trusted,  // The lines come from a cluster's nodes, whose local files this machine may not see.
  };

  // Waits for any other sweep that is writing the file. Throws a BadInput fault, and changes nothing, if the
  // file holds anything but a sweep's lines.
  SweepResults(const std::filesystem::path& file, const SweepPlan& plan, InputDigests& inputs,
               Lines lines = Lines::Checked);

  // Opens another file of the same sweep, such as that of one shard (a part, as in `--shard 2/8`).
  [[nodiscard]] SweepResults open_other(const std::filesystem::path& file,
                                        Lines lines = Lines::Checked) const {
    return {file, plan_, inputs_, lines};
  }

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const SweepPlan& plan() const { return plan_; }

  [[nodiscard]] std::vector<size_t> missing() const;
  // Returns a row of the ranking for each point that has a result.
  [[nodiscard]] std::vector<RankingRow> rows() const;
  // Counts the lines of points that are not in the plan. Those lines stay in the file.
  [[nodiscard]] size_t foreign_lines() const { return foreign_.size(); }

  // Treats the points whose status is "incomplete" as missing, so that they run again.
  void forget_incomplete();
  // Runs the missing points on this machine, and calls `on_end` with each one's status once it is stored.
  void run_missing(const Batch& batch, const std::function<void(Status)>& on_end);
  // Adds the results that only `other` has, within `shard`. Both files must have the same plan.
  void add_from(const SweepResults& other, Shard shard = {});

  // Rewrites the file in the plan's order, without the lines that are out of date. Nothing may be added
  // afterwards.
  void put_in_order() const;

 private:
  struct Result {
    LineFile::Extent line;
    RankingRow row;
  };

  void add(size_t position, const FinishedPoint& finished);
  void read_lines();
  void take_line(const StoredReports& stored, LineFile::Extent extent);
  void accept(size_t position, BatchPoint stored, LineFile::Extent extent);

  const SweepPlan& plan_;
  InputDigests& inputs_;
  Lines lines_;
  LineFile file_;
  std::map<std::string, size_t> positions_;  // each point's position in the plan, by its id
  std::vector<std::optional<Result>> results_;
  std::map<std::string, LineFile::Extent> foreign_;
};

}  // namespace aicsim
