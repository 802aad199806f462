// Tells whether files and folders have changed since something was made from them. WatchedFiles does that for
// the compile cache. This is for what one process keeps in memory, and costs only a stat of each path.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include "toolchain/watched_files.h"

namespace aicsim {

// Make it before the work that reads the paths, and add them afterwards.
class PathStamps {
 public:
  // The path need not exist. One that was written during the work counts as changed, since the work may have
  // read either version.
  void add(const std::filesystem::path& path) {
    is_doubtful_ |= written_at(path) >= start_;
    stamps_.try_emplace(path, stamp_of(path));
  }

  [[nodiscard]] bool are_unchanged() const {
    const auto holds = [](const auto& entry) { return stamp_of(entry.first) == entry.second; };
    return !is_doubtful_ && std::ranges::all_of(stamps_, holds);
  }

 private:
  using Time = std::filesystem::file_time_type;

  // Files are dated by a clock that lags by up to this much.
  static constexpr std::chrono::milliseconds kClockTick{10};

  static Time written_at(const std::string& path) {
    std::error_code absent;
    return std::filesystem::last_write_time(path, absent);
  }

  // A folder's date changes when it gains or loses an entry.
  static std::string stamp_of(const std::string& path) {
    std::string stamp = file_stamp(path);
    return stamp.empty() ? std::to_string(written_at(path).time_since_epoch().count()) : stamp;
  }

  Time start_ = Time::clock::now() - kClockTick;
  bool is_doubtful_ = false;
  std::map<std::string, std::string> stamps_;
};

}  // namespace aicsim
