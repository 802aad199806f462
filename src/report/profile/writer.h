// Writes --profile's folder, launch by launch, laid out as the vendor's profiler lays out its own.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "diag/findings.h"
#include "report/profile/tables.h"

namespace aicsim {

// A launch takes two files for each core.
inline constexpr int kDefaultProfiledLaunches = 100;

// Creates the folder, or removes from it the files of an earlier profile and no others. Throws bad input if
// it cannot be written.
void prepare_profile_folder(const std::filesystem::path& folder);

class ProfileWriter : public Observer {
 public:
  // `folder` has been prepared. A launch past `most_launches`, or a failed write, adds a finding.
  ProfileWriter(const std::filesystem::path& folder, int most_launches, const Product& product,
                const SiteTable& sites, Findings& findings);

  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_stall(const Stall& stall) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  [[nodiscard]] bool is_profiled() const { return launch_.begin.index < most_launches_; }
  void write_launch();
  void write_as_one_of_several(const LaunchBegin& launch, const std::vector<ProfileTable>& tables);

  std::filesystem::path folder_;
  int most_launches_;
  const Product& product_;
  const SiteTable& sites_;
  Findings& findings_;
  LaunchProfile launch_;
  // The first launch lies at the top, and moves into a subfolder when a second one ends.
  std::optional<std::pair<LaunchBegin, std::vector<ProfileTable>>> only_launch_;
  std::map<std::string, int> launches_by_folder_;
};

}  // namespace aicsim
