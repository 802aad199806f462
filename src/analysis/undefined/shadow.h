// A mark for every byte of device memory. A page that nothing has touched keeps nothing, one whose bytes
// agree keeps a mark, and one that is partly defined a bit for each byte. Only a page with several stories
// keeps a mark for each byte.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace aicsim {

// Any other value numbers the story of an undefined byte.
enum class Mark : uint16_t { Defined, Unwritten };

class Shadow {
 public:
  // Bytes by their offset in the arena.
  struct Range {
    int64_t from = 0;
    int64_t size = 0;
  };

  [[nodiscard]] bool is_defined(Range range) const;
  // Quick for any size, but may say no when a neighbour is undefined.
  [[nodiscard]] bool is_surely_defined(Range range) const;
  // Quick, but may say no for bytes that cross a multiple of 64.
  [[nodiscard]] bool is_surely_defined_element(Range range) const;
  // The mark that all the bytes have. May be empty even if they do.
  [[nodiscard]] std::optional<Mark> common_mark(Range range) const;
  // The first bytes that are undefined, as far as they have the same mark.
  [[nodiscard]] std::optional<Range> first_undefined(Range range) const;
  [[nodiscard]] int64_t count_undefined(Range range) const;
  [[nodiscard]] Mark at(int64_t offset) const;
  void read(int64_t from, std::span<Mark> into) const;

  void fill(Range range, Mark mark);
  void write(int64_t from, std::span<const Mark> marks);
  // Makes the bytes unwritten again. Memories and allocations never share a chunk, so whole ones go.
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
    // A bit for each of the 64 aligned bytes around this one.
    [[nodiscard]] uint64_t undefined_around(uint64_t index) const {
      if (mixed_) return mixed_->is_undefined[index / kWordBits];
      return is_defined() ? 0 : UINT64_MAX;
    }
    [[nodiscard]] bool is_uniform() const { return !mixed_; }
    [[nodiscard]] bool has_one_story() const { return !mixed_ || mixed_->marks.empty(); }
    void fill(Range part, Mark mark);

   private:
    struct Mixed {
      std::array<uint64_t, kPageBytes / kWordBits> is_undefined;
      std::vector<Mark> marks;  // empty while all the undefined bytes have `mark_`
    };

    // Calls visit(word of `is_undefined`, its bits that are in the part), which is not empty.
    template <class Visit>
    void for_each_word(Range part, Visit visit) const;

    std::unique_ptr<Mixed> mixed_;
    int32_t undefined_ = kPageBytes;
    Mark mark_ = Mark::Unwritten;
  };
  struct Chunk {
    std::vector<Page> pages;  // as far as the last that was touched
    size_t defined_pages = 0;
  };

  struct Found {
    int64_t number = -1;
    Chunk* chunk = nullptr;
  };

  // Calls visit(offset of the first byte, range within its page) for each page, until it returns false.
  template <class Visit>
  static bool for_each_part(Range range, Visit visit);

  [[nodiscard]] const Page& page_at(uint64_t offset) const;
  [[nodiscard]] Chunk* find_chunk(int64_t number) const;
  [[nodiscard]] Found& recent(int64_t number) const;
  [[nodiscard]] Chunk* look_up(int64_t number) const;

  mutable std::unordered_map<int64_t, Chunk> chunks_;  // so that `recent_` can serve writes too
  mutable std::array<Found, 512> recent_{};            // by a hash of the number
  Page untouched_;
};

}  // namespace aicsim
