// The launches of a run, in order. A decode loop makes thousands, and each has figures for every core, so
// they are kept packed, and most of them on disk. Reading one gives a copy:
//
//   for (const LaunchSummary& launch : report.launches) cycles += launch.cycles;
//   const LaunchSummary last = report.launches.at(report.launches.size() - 1);
#pragma once

#include <functional>
#include <iterator>

#include "analysis/summary/launch_summary.h"
#include "io/record_list.h"

namespace aicsim {

class LaunchList {
 public:
  // It holds the launch that it points at, so a reference to that is valid only until it moves on.
  class Iterator {
   public:
    using value_type = LaunchSummary;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const LaunchList& list, size_t index) : list_(&list), index_(index) { load(); }

    const LaunchSummary& operator*() const { return launch_; }
    Iterator& operator++() {
      ++index_;
      load();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

   private:
    void load();

    const LaunchList* list_ = nullptr;
    size_t index_ = 0;
    LaunchSummary launch_;
  };

  LaunchList() = default;
  LaunchList(std::initializer_list<LaunchSummary> launches);

  [[nodiscard]] size_t size() const { return records_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return {*this, 0}; }
  [[nodiscard]] Iterator end() const { return {*this, size()}; }

  // These throw std::out_of_range if there is no such launch.
  [[nodiscard]] LaunchSummary at(size_t index) const;
  [[nodiscard]] LaunchSummary operator[](size_t index) const { return at(index); }
  [[nodiscard]] LaunchSummary front() const { return at(0); }

  void push_back(const LaunchSummary& launch);
  // Takes the result of pack_launch.
  void push_packed(std::string_view bytes) { records_.push_back(bytes); }
  // Replaces each launch by what `change` makes of it.
  void edit(const std::function<void(size_t index, LaunchSummary& launch)>& change);

  bool operator==(const LaunchList& other) const;

 private:
  RecordList records_;
};

}  // namespace aicsim
