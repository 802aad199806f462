// Cooperative groups: a thread block, its tiles of a fixed size, and the lanes of a warp that are active.
#pragma once

#include "aicsim/simt/warp.h"

namespace aicsim::simt::cooperative_groups {

// A chip's tiles of more than a warp meet in this memory. aicsim's need none.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {
  uint64_t unused;
};

// Some lanes of one warp, or else an aligned run of whole warps.
class thread_group {
 public:
  thread_group(uint32_t lanes, unsigned threads) : lanes_(lanes), threads_(threads) {}

  unsigned long long size() const { return threads_; }
  unsigned long long num_threads() const { return threads_; }
  unsigned long long thread_rank() const {
    return threads_ > warpSize ? detail::thread_rank() % threads_
                               : __builtin_popcount(lanes_ & lanemask_lt());
  }
  // The lanes of a warp run in lockstep, so for them it is enough to come together.
  void sync() const {
    threads_ > warpSize ? static_cast<void>(meet(0, -1)) : static_cast<void>(asc_activemask());
  }

  uint32_t lanes() const { return lanes_; }

 protected:
  uint64_t meet(uint64_t value, int source) const {
    return __aicsim_warp_barrier(nullptr, 0, threads_ == detail::thread_count() ? 0 : threads_, value,
                                 source);
  }

 private:
  uint32_t lanes_;
  unsigned threads_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(size() >= warpSize ? ~0U : (1U << size()) - 1, size()) {}

  static void sync() { asc_syncthreads(); }
  static unsigned size() { return detail::thread_count(); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return detail::thread_rank(); }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_index() { return blockIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>& /*scratch*/) {
  return {};
}

// One of the parts into which a group has been cut.
class coalesced_group : public thread_group {
 public:
  coalesced_group(const thread_group& group, unsigned long long rank, unsigned long long parts)
      : thread_group(group), rank_(rank), parts_(parts) {}

  unsigned long long meta_group_rank() const { return rank_; }
  unsigned long long meta_group_size() const { return parts_; }

  unsigned ballot(int predicate) const {
    const uint32_t votes = asc_ballot(predicate);
    unsigned packed = 0;
    for (unsigned rank = 0; rank < size(); ++rank) packed |= (votes >> lane_of(rank) & 1) << rank;
    return packed;
  }
  int any(int predicate) const {
    return (size() > warpSize ? meet(predicate != 0 ? 1 : 0, -1) : asc_ballot(predicate) & lanes()) != 0 ? 1
                                                                                                         : 0;
  }
  int all(int predicate) const { return any(predicate == 0 ? 1 : 0) == 0 ? 1 : 0; }

  template <class T>
  T shfl(T var, int src_rank) const {
    const unsigned rank = static_cast<unsigned>(src_rank) % size();
    if (size() > warpSize) return detail::made_of<T>(meet(detail::bits_in(var), static_cast<int>(rank)));
    return detail::exchange(api::WarpCall::Shuffle, var, lane_of(rank));
  }
  template <class T>
  T shfl_up(T var, unsigned delta) const {
    return shfl(var, static_cast<int>(thread_rank() - (delta <= thread_rank() ? delta : 0)));
  }
  template <class T>
  T shfl_down(T var, unsigned delta) const {
    return shfl(var, static_cast<int>(thread_rank() + (thread_rank() + delta < size() ? delta : 0)));
  }

 private:
  int lane_of(unsigned rank) const {
    uint32_t rest = lanes();
    for (; rank > 0; --rank) rest &= rest - 1;
    return __builtin_ctz(rest);
  }

  unsigned long long rank_;
  unsigned long long parts_;
};

inline coalesced_group coalesced_threads() {
  const uint32_t lanes = asc_activemask();
  return {{lanes, static_cast<unsigned>(__builtin_popcount(lanes))}, 0, 1};
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned tilesz) {
  const unsigned long long tile = parent.thread_rank() / tilesz;
  const unsigned long long tiles = (parent.size() + tilesz - 1) / tilesz;
  if (tilesz > warpSize) return {{~0U, tilesz}, tile, tiles};
  // The ranks here are those of the parent's threads in this warp.
  const unsigned first = tile * tilesz % warpSize;
  uint32_t lanes = 0;
  unsigned rank = 0;
  for (uint32_t rest = parent.lanes(); rest != 0; rest &= rest - 1, ++rank)
    lanes |= rank >= first && rank < first + tilesz ? rest & -rest : 0;
  return {{lanes, static_cast<unsigned>(__builtin_popcount(lanes))}, tile, tiles};
}

template <unsigned Size, class ParentT = void>
class thread_block_tile : public coalesced_group {
 public:
  static_assert(Size > 0 && Size <= 2048 && (Size & (Size - 1)) == 0, "a tile's size is a power of two");

  explicit thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& other) : coalesced_group(other) {}

  template <class T>
  T shfl_xor(T var, unsigned lane_mask) const {
    static_assert(Size <= warpSize, "shfl_xor needs a tile within one warp");
    return shfl(var, static_cast<int>(thread_rank() ^ lane_mask));
  }
};

template <unsigned Size, class ParentT>
thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g) {
  return thread_block_tile<Size, ParentT>(tiled_partition(g, Size));
}

inline coalesced_group binary_partition(const coalesced_group& g, bool pred) {
  const uint32_t votes = asc_ballot(pred ? 1 : 0);
  const uint32_t lanes = g.lanes() & (pred ? votes : ~votes);
  return {{lanes, static_cast<unsigned>(__builtin_popcount(lanes))}, pred ? 1U : 0U, 2};
}

}  // namespace aicsim::simt::cooperative_groups
