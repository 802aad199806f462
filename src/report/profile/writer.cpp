#include "report/profile/writer.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "io/files.h"
#include "report/text/text.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// This file lists the files that were written, one to a line, so that the next profile can remove them.
constexpr const char* kProfileIndex = ".aicsim_profile";

void create_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Fault(FindingKind::BadInput, "{}: cannot write: {}", folder.string(), error.message());
}

void write_tables(const fs::path& root, const fs::path& subfolder, const std::vector<ProfileTable>& tables,
                  std::string_view suffix) {
  std::ofstream index(root / kProfileIndex, std::ios::app);
  for (const ProfileTable& table : tables) {
    const fs::path file = subfolder / fmt::format("{}{}.csv", table.name.string(), suffix);
    index << file.string() << '\n';
    create_folder((root / file).parent_path());
    write_file(root / file, table.text);
  }
}

std::string folder_name_of(const std::string& kernel) {
  constexpr size_t kLongest = 200;
  std::string name = kernel.substr(0, kLongest);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace

void prepare_profile_folder(const fs::path& folder) {
  create_folder(folder);
  std::ifstream index(folder / kProfileIndex);
  for (std::string line; std::getline(index, line);) {
    fs::path entry = fs::path(line).lexically_normal();
    if (entry.extension() != ".csv" || entry.is_absolute() || *entry.begin() == "..") continue;
    std::error_code not_empty;
    while (!entry.empty() && fs::remove(folder / entry, not_empty)) entry = entry.parent_path();
  }
  write_file(folder / kProfileIndex, "");
}

ProfileWriter::ProfileWriter(const fs::path& folder, int most_launches, const Product& product,
                             const SiteTable& sites, Findings& findings)
    : folder_(fs::absolute(folder)),
      most_launches_(most_launches),
      product_(product),
      sites_(sites),
      findings_(findings) {}

void ProfileWriter::on_launch_begin(const LaunchBegin& launch) {
  launch_ = {.begin = launch};
  if (launch.index != most_launches_) return;
  findings_.add(
      {.severity = Severity::Warning,
       .kind = FindingKind::Incomplete,
       .message = fmt::format("the profile ends at its limit of {}", counted(most_launches_, "launch")),
       .fix = "raise --profile-launches"});
}

void ProfileWriter::on_block_begin(const BlockEvent& block) {
  launch_.cores.try_emplace(block.core,
                            CoreProfile{.id = block.core, .first_block = block.block, .begin = block.at});
}

void ProfileWriter::on_scheduled(const Scheduled& scheduled) {
  if (is_profiled()) launch_.cores[scheduled.ref.core].add(scheduled, sites_.line(scheduled.ref.site));
}

void ProfileWriter::on_scalar_work(const ScalarWork& work) {
  if (is_profiled()) launch_.cores[work.core].add(work, sites_.line(work.site));
}

void ProfileWriter::on_stall(const Stall& stall) {
  if (is_profiled()) launch_.cores[stall.waiter.core].add(stall);
}

void ProfileWriter::on_block_end(const BlockEvent& block) { launch_.cores[block.core].end = block.at; }

void ProfileWriter::on_launch_end(const LaunchEnd& launch) {
  launch_.end = launch;
  try {
    if (is_profiled()) write_launch();
  } catch (const Fault& fault) {
    findings_.add(fault.finding());
  }
}

void ProfileWriter::write_launch() {
  std::vector<ProfileTable> tables = profile_tables(launch_, product_);
  if (launch_.begin.index == 0) {
    write_tables(folder_, "", tables, "");
    only_launch_.emplace(launch_.begin, std::move(tables));
    return;
  }
  if (only_launch_) {
    prepare_profile_folder(folder_);
    write_as_one_of_several(only_launch_->first, only_launch_->second);
    only_launch_.reset();
  }
  write_as_one_of_several(launch_.begin, tables);
}

// The vendor's file names end in a timestamp of 17 digits. Ours end in the launch's index, which sorts in the
// same way and does not vary from run to run.
void ProfileWriter::write_as_one_of_several(const LaunchBegin& launch,
                                            const std::vector<ProfileTable>& tables) {
  const std::string name = folder_name_of(launch.kernel);
  write_tables(folder_, fs::path(name) / std::to_string(launches_by_folder_[name]++), tables,
               fmt::format("_{:017}", launch.index));
}

}  // namespace aicsim
