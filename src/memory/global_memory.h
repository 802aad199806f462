// GM and its allocations. Allocations lie far apart, so that an overrun reaches no neighbour and is caught. A
// page is filled only when it is first used, so a large allocation costs only as much as a kernel touches.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diag/place.h"
#include "isa/address.h"
#include "memory/buffer_map.h"
#include "product/product.h"

namespace aicsim {

// What newly allocated GM holds. The checkers count its contents as undefined either way.
enum class FreshMemory : uint8_t { Zeros, Junk };
inline constexpr EnumNames<FreshMemory, 2> kFreshMemoryNames{"zeros", "junk"};

struct Allocation {
  int64_t offset = 0;
  Bytes size;        // The program asked for this many bytes.
  Bytes capacity;    // The capacity also counts the slack, the spare bytes that aclrtMalloc adds at the end.
  std::string name;  // The name and the origin are empty where they are unknown.
  Place origin;
};

// Says whether a bounds check also fills the pages that the access is the first to use. After a check with
// Later, the access must be checked again with Now before its bytes are used.
enum class Touch : bool { Now, Later };

class GlobalMemory {
 public:
  // Every allocation starts at a multiple of this, which is also the size of a huge page on the host.
  static constexpr int64_t kSpacing = int64_t{2} << 20;

  // A card maps GM in pages of 2 MiB, so an access a little outside an allocation reaches other data and does
  // not fault. One that is further away than this is taken to fault.
  static constexpr int64_t kStray = kSpacing / 2;

  // Returns how many bytes of host addresses must be reserved at the constructor's `base`.
  static int64_t extent(const MemoryFigures& figures);

  GlobalMemory(const MemoryFigures& figures, std::byte* base);
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;

  // Makes every later allocation hold `contents`, whatever it would hold by default.
  void set_fresh_memory(FreshMemory contents) { fresh_memory_ = contents; }
  void set_namer(BufferNamer namer) { namer_ = std::move(namer); }

  // Returns no address if the product's GM is full.
  std::optional<Address> allocate(Bytes size, std::string name, Place origin,
                                  FreshMemory by_default = FreshMemory::Junk);
  // Allocates as aclrtMalloc does on a card, which usually gives zeros, but gives junk once it can hand out
  // memory that the program has freed. The address is new even then, so that a stale pointer is still caught.
  std::optional<Address> allocate_for_program(Bytes size, Place origin);
  // Returns false if no allocation starts at the address.
  bool free(Address start);
  // Makes every allocation hold what it held when it was new.
  void discard_contents();
  [[nodiscard]] Bytes available() const { return capacity_ - used_; }

  // Returns the allocation whose capacity holds the address, or null.
  [[nodiscard]] const Allocation* find(Address address) const {
    const Mapping* mapping = mapping_at(address.offset);
    const bool holds = mapping != nullptr && address.offset < mapping->offset + mapping->capacity.count;
    return holds ? mapping : nullptr;
  }
  // Returns the chain of calls that led to each live allocation made on a source line.
  [[nodiscard]] std::vector<CallChain> made_at(const SourceLine& line) const;

  // Must precede every use of GM's bytes. Returns a finding if the access leaves its allocation: an error,
  // unless it stays in the slack. Throws a Fault if it strays by more than kStray. `actor`, such as
  // "COPY_IN", opens the message.
  std::optional<Finding> check_bounds(const Access& access, std::string_view actor, Touch touch = Touch::Now);

  // This quick test returns true only if check_bounds would find nothing and fill nothing.
  [[nodiscard]] bool is_ready_for(const Access& access, Touch touch) const {
    const Mapping* mapping = mapping_at(access.start.offset);
    return mapping != nullptr && (touch == Touch::Later || mapping->untouched_pages == 0) &&
           access.span().count <= mapping->size.count - (access.start.offset - mapping->offset);
  }

  // Instructions take effect in batches, so GM's bytes may lag behind the simulation. This method is not
  // const, so that code with only a const GlobalMemory cannot read stale bytes.
  [[nodiscard]] std::byte* pointer_to(Address address) { return base_ + address.offset; }
  [[nodiscard]] intptr_t host_address_of(Address address) const {
    return reinterpret_cast<intptr_t>(base_) + address.offset;
  }
  [[nodiscard]] Address address_of(const volatile void* pointer) const;

 private:
  // An allocation together with the state of its host pages.
  struct Mapping : Allocation {
    int64_t reserved = 0;  // This many addresses belong to the allocation, counting the empty gap after it.
    std::vector<bool> is_page_touched;
    int64_t untouched_pages = 0;  // Pages that hold only slack are not counted.
    FreshMemory contents = FreshMemory::Junk;
  };

  // Returns the mapping whose reserved addresses hold the offset, or null.
  [[nodiscard]] Mapping* mapping_at(int64_t offset) const {
    const uint64_t index = static_cast<uint64_t>(offset) / kSpacing;
    return index < page_table_.size() ? page_table_[index] : nullptr;
  }
  [[nodiscard]] Mapping* mapping_meant_by(int64_t offset) const;
  void set_page_table(int64_t offset, int64_t size, Mapping* mapping);
  [[nodiscard]] std::optional<int64_t> find_free_range(int64_t from, int64_t size) const;
  void touch_pages(Mapping& mapping, int64_t from, Bytes length);
  [[nodiscard]] Finding overrun(Severity severity, const Access& access, std::string_view actor,
                                const Allocation& allocation) const;
  [[noreturn]] void throw_unallocated(const Access& access, std::string_view actor) const;

  std::byte* base_;
  int64_t extent_;
  Bytes capacity_;
  Bytes slack_;
  Bytes used_;
  Bytes freed_;  // The program has freed this many bytes that allocate_for_program has not handed out again.
  std::optional<FreshMemory> fresh_memory_;
  BufferNamer namer_;
  int64_t next_offset_ = 0;
  std::map<int64_t, Mapping> mappings_;  // The key is the allocation's offset.
  std::vector<Mapping*> page_table_;     // Entry i is the mapping that holds the offset i * kSpacing.
};

}  // namespace aicsim
