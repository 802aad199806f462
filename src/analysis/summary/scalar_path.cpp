#include "analysis/summary/scalar_path.h"

#include <algorithm>

namespace aicsim {
namespace {

constexpr uint32_t kPointsBetweenTidying = 16;
// Old points stay unlinked for a while, since a stall may yet replace the path that they would extend.
constexpr uint32_t kMostOldPoints = 48;

}  // namespace

void ScalarPath::add(const ScalarWork& work, Cycles earliest) {
  if (since_issue_ == kPointsBetweenTidying) {
    // No instruction starts from the middle of scalar code, so only the last of these points is needed.
    const Point last{link(points_.size() - 1)};
    points_.pop_back(std::exchange(since_issue_, 1) - 1);
    points_.back() = last;
  }
  const Cycles end = work.prepares_instruction ? work.to : points_.back().path.end + (work.to - work.from);
  Point& point = points_.extend();
  point.path.end = end;
  point.site = work.site;
  point.is_linked = false;
  since_issue_ = work.prepares_instruction ? 0 : since_issue_ + 1;
  if (points_.size() >= forget_at_) forget_before(earliest);
}

uint32_t ScalarPath::index_at(Cycles time) const {
  if (points_.back().path.end <= time) return points_.size() - 1;
  const auto later = std::views::iota(1U, points_.size());
  return std::ranges::partition_point(later, [&](uint32_t i) { return points_[i].path.end <= time; }) -
         later.begin();
}

uint32_t ScalarPath::last_linked(uint32_t index) const {
  while (!points_[index].is_linked) --index;
  return index;
}

[[gnu::noinline]] const CandidatePath& ScalarPath::link(uint32_t index) {
  for (uint32_t i = last_linked(index); i < index; ++i) {
    const CandidatePath& before = points_[i].path;
    Point& point = points_[i + 1];
    point.path =
        tree_.extend(before, core_, Pipe::Scalar, point.site, point.path.end - before.end, point.path.end);
    point.is_linked = true;
  }
  return points_[index].path;
}

[[gnu::noinline]] void ScalarPath::forget_before(Cycles earliest) {
  const uint32_t needed = std::min(index_at(earliest), points_.size() - 1 - since_issue_);
  uint32_t first = last_linked(needed);
  if (needed - first >= kMostOldPoints) link(first = needed);
  points_.pop_front(first);
  forget_at_ = points_.size() + kPointsBetweenTidying;
}

void ScalarPath::add_live(std::vector<CandidatePath*>& live, Cycles earliest) {
  forget_before(earliest);
  for (uint32_t i = 0; i < points_.size(); ++i) {
    if (points_[i].is_linked) live.push_back(&points_[i].path);
  }
}

}  // namespace aicsim
