// Writes the CSV files of --profile after each launch, in the same folders as the vendor's profiler uses.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "diag/findings.h"
#include "machine/observer.h"
#include "report/profile/tables.h"

namespace aicsim {

// The number of launches is limited because each one writes two files for every core.
inline constexpr int kDefaultProfiledLaunches = 100;

// Creates the folder. If it exists, only the files of an earlier profile are removed from it. Throws a
// BadInput Fault if the folder cannot be written.
void prepare_profile_folder(const std::filesystem::path& folder);

class ProfileWriter final : public Observer {
 public:
  // Call `prepare_profile_folder` first. A launch past `most_launches`, or a failed write, adds a finding.
  ProfileWriter(const std::filesystem::path& folder, int most_launches, const Product& product,
                const SiteTable& sites, Findings& findings);

  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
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
  // The first launch's files go at the top of the folder. Its tables are kept here, to be written again in a
  // subfolder if a second launch follows.
  std::optional<std::pair<LaunchBegin, std::vector<ProfileTable>>> only_launch_;
  std::map<std::string, int> launches_by_folder_;
};

}  // namespace aicsim
