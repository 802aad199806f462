// Shadow memory: a mark for every byte of device memory, which says whether the byte is defined and, if it is
// not, where it came from. Marks are kept by pages of 4 KiB. A page whose bytes agree takes one mark, and a
// partly defined page also a bit for each byte. Only a page with several origins takes a mark for each byte.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace aicsim {

// Any value above these two is an index into a table that says why a byte is undefined.
enum class Mark : uint16_t { Defined, Unwritten };

class Shadow {
 public:
  // Offsets count from the start of the host mapping that holds all of the device's memories.
  struct Range {
    int64_t from = 0;
    int64_t size = 0;
  };

  [[nodiscard]] bool is_defined(Range range) const;
  // Takes one step for each 2 MiB, but may return false because a byte near the range is undefined. Without
  // this shortcut, the `instructions` row of tools/bench takes 9% longer, and its strided copy 12%.
  [[nodiscard]] bool is_surely_defined(Range range) const;
  // Returns the mark that all the bytes share. Returns nothing if their marks differ, or if any of them lies
  // in a page that keeps a mark for each byte.
  [[nodiscard]] std::optional<Mark> common_mark(Range range) const;
  // Returns the first undefined byte in the range, together with the bytes after it that have the same mark.
  [[nodiscard]] std::optional<Range> first_undefined(Range range) const;
  [[nodiscard]] int64_t count_undefined(Range range) const;
  [[nodiscard]] Mark at(int64_t offset) const;
  void read(int64_t from, std::span<Mark> into) const;

  void fill(Range range, Mark mark);
  void write(int64_t from, std::span<const Mark> marks);
  // Makes the bytes unwritten again, in whole chunks of 2 MiB. No two memories or allocations share a chunk.
  void forget(Range range);

 private:
  static constexpr int64_t kPageBytes = 4096;
  static constexpr int64_t kChunkBytes = int64_t{2} << 20;
  static constexpr int64_t kWordBits = 64;

  class Page {
   public:
    [[nodiscard]] Mark at(int64_t index) const;
    [[nodiscard]] int64_t count_undefined(Range part) const;
    [[nodiscard]] bool is_defined() const { return undefined_ == 0; }
    [[nodiscard]] bool is_defined(Range part) const;
    [[nodiscard]] bool is_uniform() const { return !mixed_; }
    [[nodiscard]] bool has_one_origin() const { return !mixed_ || mixed_->marks.empty(); }
    void fill(Range part, Mark mark);

   private:
    struct Mixed {
      std::array<uint64_t, kPageBytes / kWordBits> is_undefined;
      std::vector<Mark> marks;  // The vector stays empty while all the undefined bytes have `mark_`.
    };

    // Calls `visit(word, mask)` for each word of `is_undefined` that holds bits of the part.
    template <class Visit>
    void for_each_word(Range part, Visit visit) const;

    std::unique_ptr<Mixed> mixed_;
    int32_t undefined_ = kPageBytes;
    Mark mark_ = Mark::Unwritten;
  };
  struct Chunk {
    std::vector<Page> pages;  // The vector ends at the last page that was touched.
    size_t defined_pages = 0;
  };

  // Calls `visit` for each page in the range until it returns false. The arguments are the offset of the
  // range's first byte in that page, and the range's part relative to the page's start.
  template <class Visit>
  static bool for_each_part(Range range, Visit visit);

  [[nodiscard]] const Page& page_at(uint64_t offset) const;

  std::unordered_map<int64_t, Chunk> chunks_;
  Page untouched_;
};

// Calls `visit(indices, mark)` for each unbroken run of equal marks.
template <class Visit>
void for_each_equal_run(std::span<const Mark> marks, Visit visit) {
  for (auto run = marks.begin(); run != marks.end();) {
    const auto end = std::find_if(run, marks.end(), [&](Mark mark) { return mark != *run; });
    visit(Shadow::Range{run - marks.begin(), end - run}, *run);
    run = end;
  }
}

}  // namespace aicsim
