#include "memory/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "diag/finding.h"
#include "isa/units.h"

namespace aicsim {

void fill_with_junk(std::byte* start, int64_t size) {
#ifdef MADV_POPULATE_WRITE  // From Linux 5.14 on, one call can map all the pages and save a fault for each.
  madvise(start, size, MADV_POPULATE_WRITE);
#endif
  std::fill_n(start, size, kJunk);
}

Arena::Arena(int64_t size)
    : size_(size),
      mapping_(mmap(nullptr, size + kAlignment, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      base_(reinterpret_cast<std::byte*>(round_up(reinterpret_cast<intptr_t>(mapping_), kAlignment))) {
  if (mapping_ == MAP_FAILED) {
    throw Fault(FindingKind::Incomplete,
                "cannot reserve {} GiB of address space for device memory: {}; it takes no RAM, but needs an "
                "unlimited `ulimit -v` and vm.overcommit_memory of 0 or 1",
                size >> 30, std::strerror(errno));
  }
  madvise(mapping_, size + kAlignment, MADV_DONTDUMP);
  // With huge pages, touching one byte would take 2 MiB of RAM.
  madvise(mapping_, size + kAlignment, MADV_NOHUGEPAGE);
}

Arena::~Arena() { munmap(mapping_, size_ + kAlignment); }

}  // namespace aicsim
