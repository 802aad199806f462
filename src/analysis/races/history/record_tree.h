// Access records sorted by address, so that a search finds those near an access in logarithmic time.
//
// A record that starts before an access may still reach into it, so a search must look back by the longest
// span that a record can have. To keep that short, records are grouped by span: up to 256 bytes, up to 1024,
// and so on. Tiles that lie side by side in a matrix have overlapping spans, so records with gaps are also
// grouped by stride, and sorted by band of rows and then by column.
#pragma once

#include <boost/container/static_vector.hpp>
#include <map>

#include "analysis/races/access_record.h"

namespace aicsim {

// A visitor's answer to whether the record that it was shown is still needed.
enum class Keep : bool { No, Yes };

class RecordTree {
 public:
  static constexpr int64_t kSmallestSpan = 256;

  // Calls `show` with every record that shares a byte with the access, and with some of their neighbours.
  template <class Show>
  void visit(const Access& access, Show show) {
    for (Group& group : groups_) {
      if (group.records.empty()) continue;
      for (const ByteRange keys : group.keys_near(access)) {
        auto each = group.records.lower_bound(keys.from);
        while (each != group.records.end() && each->first < keys.to)
          each = show(each->second) == Keep::No ? group.records.erase(each) : std::next(each);
      }
    }
  }

  // Returns the oldest record that starts where `access` does, is in its group and passes `test`, or null.
  // The caller may replace that record's access with `access`, or lengthen it up to kSmallestSpan.
  template <class Test>
  AccessRecord* find(const Access& access, Test test) {
    Group& group = group_of(access);
    const int64_t key = group.key_of(access);
    for (auto each = group.records.lower_bound(key); each != group.records.end() && each->first == key;
         ++each)
      if (test(each->second)) return &each->second;
    return nullptr;
  }

  void insert(AccessRecord&& record);
  // The record must be one that `find` has given.
  void erase(const AccessRecord& record);

 private:
  struct Group {
    int64_t longest_span = 0;
    int64_t stride = 0;  // The stride is 0 for records without gaps.
    int64_t longest_run = 0;
    std::multimap<int64_t, AccessRecord> records;

    [[nodiscard]] int64_t key_of(const Access& access) const {
      const int64_t start = access.start.offset;
      return stride == 0 ? start : start / longest_span * stride + start % stride;
    }
    // Returns the ranges of keys in which records that share a byte with the access can lie.
    [[nodiscard]] boost::container::static_vector<ByteRange, 8> keys_near(const Access& access) const;
  };

  Group& group_of(const Access& access);

  std::vector<Group> groups_;
};

}  // namespace aicsim
