// A chip as data: its sizes, rates, latencies and features. Code asks these fields and never a product's
// name. The values, each with its source, are in configs/, and figures.cpp maps each key to its field.
//
// All cycles are of the core's clock. An instruction's occupancy is the time for which it keeps its pipe
// busy, and its latency is the further time until its result is ready.
#pragma once

#include <string>
#include <vector>

#include "isa/address.h"
#include "isa/core_role.h"
#include "isa/route.h"
#include "isa/vector_shape.h"
#include "product/features.h"

namespace aicsim {

// The values of the macros with which kernels are compiled for this product.
struct Architecture {
  int npu_arch = 0;    // __NPU_ARCH__, such as 2201
  int cce_aicore = 0;  // __CCE_AICORE__, such as 220
  std::string dav;     // "C220" defines __DAV_C220__
};

// An AI Core is either one coupled core with every pipe, or is separated into a cube core and vector cores.
struct CoreCounts {
  int ai_cores = 0;
  int vectors_per_ai_core = 0;       // This is 0 where the cores are coupled.
  int independent_vector_cores = 0;  // These lie outside the AI Cores; see configs/310p-vector.json.
  bool has_cube = true;
  bool has_fixpipe = true;

  // Returns whether any core of the product has the pipe.
  [[nodiscard]] bool have(Pipe pipe) const {
    if (pipe == Pipe::Fixpipe) return has_fixpipe;
    return has_cube || kind_has(CoreKind::Vector, pipe);
  }
  [[nodiscard]] bool separated() const { return vectors_per_ai_core > 0; }
  [[nodiscard]] int vector_cores() const { return separated() ? ai_cores * vectors_per_ai_core : ai_cores; }
};

struct MemoryFigures {
  PerSpace<Bytes> size;    // The size is zero for a memory that the product lacks.
  Bytes ub_reserved;       // Some of the vendor's calls use this much of the top of UB as scratch.
  Bytes allocation_slack;  // aclrtMalloc adds this much after rounding a size up to 32 bytes.
  double gm_gigabytes_per_second = 0;
  Bytes gm_granule;  // GM is moved in aligned pieces of this size.
  Bytes l2_size;
  double l2_gigabytes_per_second = 0;
};

// What a request to GM costs beyond its bytes.
struct GmFigures {
  Bytes l2_fill;                // A miss in L2 fetches this many aligned bytes.
  Bytes eviction_queue;         // This many dirty bytes may wait to be written back to HBM.
  Cycles miss_latency;          // A miss in L2 takes this much longer than a hit.
  double write_cost = 0;        // Writing a byte to HBM takes as long as reading this many.
  Cycles turn;                  // A line of L2 serves one request at a time, and takes this long for each.
  double straddle_refetch = 0;  // A misaligned burst rereads from HBM this share of edge bytes already in L2.
  double same_line_cycles = 0;  // HBM loses this long for each miss on a line that serves another core.
  double drift = 0;             // Real cores drift out of step by this share of GM's latency.
  Cycles atomic_latency;        // An atomic takes this much longer than a plain write.
  Cycles read_setup;            // This much of a load's latency is the pipe's own, and no request's.
  bool stores_in_order = false;  // A request of MTE3 that waits for its line holds up those behind it.
};

// UB's banks. Consecutive 32-byte blocks lie in consecutive groups, and each group has several banks.
struct BankFigures {
  int groups = 0;
  int banks_per_group = 0;
  Bytes bank_span;                 // Addresses this far apart are in neighbouring banks of a group.
  bool through_registers = false;  // Each operand is loaded or stored by an instruction of its own.
  Cycles write_lag;                // Unless through_registers, a repeat writes this long after its last read.
};

// The time that the scalar unit takes for each kind of work, and its caches.
struct ScalarFigures {
  double operation_cycles = 0;  // One operation of the kernel's own code, other than a division.
  Cycles divide;                // A division, a remainder or a square root in the kernel's own code.
  Cycles issue;                 // Preparing and issuing an instruction that is not one of MTE2 or MTE3.
  Cycles copy;                  // Preparing and issuing a copy on MTE2 or MTE3.
  Cycles count;         // A vector call by count also enters counter mode, sets the count, and undoes both.
  Cycles call;          // A flag, a barrier or a call that sets a register.
  Cycles queue_call;    // A call of TQue or TPipe that manages buffers.
  Cycles library_call;  // A high-level vector call, beyond the instructions that it issues.
  Cycles start;         // Fetching a kernel's arguments and first instructions, before a core's first block.
  Cycles access;        // A scalar load from on-chip memory, by GetValue or through a pointer.
  Cycles store;         // A scalar store, which the scalar unit does not wait for.
  Cycles cache_hit;     // A scalar load from GM that hits in the data cache.
  Bytes cache_size;
  Bytes cache_line;
  Cycles cache_miss;
  Bytes vector_code_cache;        // The instruction cache of a vector core.
  Bytes cube_code_cache;          // That of a cube core or a coupled core.
  Bytes start_code;               // This much of a kernel's code arrives during `start`.
  double fetch_cycles = 0;        // Fetching one instruction that is not in that cache.
  double system_counter_mhz = 0;  // GetSystemCycle counts at this rate.
};

// The speed of one core's DMA in one direction, from or to GM.
struct TransferFigures {
  double bytes_per_cycle = 0;
  Cycles least;                // No instruction has a shorter occupancy.
  Cycles per_burst;            // No burst has a shorter occupancy.
  Cycles latency;              // Data that hits in L2 arrives this long after the occupancy ends.
  int requests_in_flight = 0;  // One pipe has at most this many requests outstanding.
};

// The speed of one core's path to or from one of the cube's memories, such as L1 to L0A.
struct RouteFigures {
  double bytes_per_cycle = 0;  // The rate is zero where the product lacks the path.
  Cycles latency;

  [[nodiscard]] bool exists() const { return bytes_per_cycle > 0; }
};

struct CubeFigures {
  // Multiply-adds per cycle, for inputs of 4, 8, 16 and 32 bits and for floats in HF32 mode.
  struct Rates {
    int b4 = 0;
    int b8 = 0;
    int b16 = 0;
    int b32 = 0;
    int hf32 = 0;
  };
  Rates macs_per_cycle;
  Cycles head;  // Each Mmad adds this to its occupancy.
  Cycles latency;
  bool l0a_is_nz = false;  // L0A holds a matrix in the NZ layout, not in ZZ.
  int hf32_mantissa_bits = 0;
  int store_elements_per_cycle = 0;  // Fixpipe converts at most this many elements a cycle.
  Bytes bias_unit;                   // blockLen counts this unit in a copy to the bias table.
  Bytes fixpipe_buffer_unit;         // blockLen counts this unit in a copy to the Fixpipe buffer.
  int skipping_store_slowdown = 0;   // A column-major store slows by this factor if it skips source rows.
  Cycles im2col_most_extra;  // A 3D load takes at most this much longer for each fractal than a 2D load.
  int read_requests_in_flight =
      0;  // A load from GM into L1 or L0 has at most this many requests outstanding.
  int nd_to_nz_lines_in_flight = 0;     // A copy from ND to NZ has a buffer for this many lines of L2.
  double nd_to_nz_row_cycles = 0;       // It takes at least this long for each row that it reads.
  double nd_to_nz_bytes_per_cycle = 0;  // A copy rearranges ND into NZ at most this fast.
  double shared_l1_read_slowdown = 0;   // MTE1 slows by this factor while MTE2 writes to L1.
  double shared_l1_write_slowdown = 0;  // A copy from ND to NZ slows by this factor while MTE1 has work.
};

// The time that the scalar code of the vendor's Matmul takes for each Mmad, under each of its templates.
struct MatmulFigures {
  Cycles norm_step;
  Cycles mdl_step;
  Cycles constant_step;  // This applies when the tiling is known at compile time.
};

struct VectorFigures {
  struct Rate {
    double narrow = 0;  // Cycles per repeat for elements of up to 16 bits.
    double wide = 0;    // Cycles per repeat for wider elements.
  };
  EnumArray<VectorCost, Rate, kVectorCostNames.names.size()> cycles_per_repeat;
  Cycles least;  // No instruction has a shorter occupancy.
  Cycles latency;
  int register_issue_width = 0;   // This many simple operations on registers start in one cycle.
  bool interlocked = false;       // The hardware itself orders dependent vector instructions.
  bool saturates_floats = false;  // half and bfloat16 results clamp instead of becoming infinite or NaN.
};

// The vector unit's registers, and the scoreboard that issues the instructions of a vector function. A
// latency runs from an instruction's last cycle in its unit until another can use the result.
struct RegisterFigures {
  int vectors = 0;         // A function may keep this many vectors in registers,
  int masks = 0;           // and this many masks.
  int window = 0;          // This many instructions may wait to issue.
  int dispatch_width = 0;  // This many enter the window in one cycle.
  Cycles simple_latency;
  Cycles slow_latency;  // Exp, Ln, Sqrt and Div
  Cycles reduce_latency;
  Cycles load_latency;
  Cycles store_latency;
  Cycles barrier;     // LocalMemBar takes this long once the accesses before it are done.
  Cycles loop_start;  // Two loops start at least this far apart.
  Cycles call;        // Starting and ending a function.
  // The cycles for one register of the operations that take several, and have no rate in VectorFigures.
  Cycles integer;  // An integer addition or multiplication.
  Cycles convert;  // A cast, other than between float and a 16-bit float.
  Cycles strided;  // A load or store of blocks that are not adjacent.
  Cycles permute;  // A gather from a register.
  Cycles histogram;
  double divide_cycles_per_bit = 0;  // The vendor's routine that divides a register of integers.
};

// The vector unit as it runs SIMT threads. machine/simt/warp_timer.h has the model.
struct SimtFigures {
  int schedulers = 0;
  Bytes least_cache;  // A launch fails if UB leaves less than this for the data cache.
  Bytes most_cache;
  Bytes stack;                    // Each thread has this much by default.
  double launch_us_per_core = 0;  // Each core that runs threads adds this to a launch.
  Cycles block_gap;               // Such a core waits this long for the kernel's next block.
  Cycles start;                   // Starting the threads of a block.
  double warp_start_cycles = 0;   // Each warp starts this long after the one before it.
  double operation_cycles = 0;    // A scheduler issues an operation of a warp in this time.
  double operation_latency = 0;   // One warp's operations follow one another at this distance.
  // How many simple operations each of the other kinds in ThreadOps stands for.
  double special_operations = 0;
  double division_operations = 0;
  double reduction_operations = 0;
  Cycles barrier;
  Cycles hit_latency;           // Of UB, the data cache and a shuffle.
  Cycles miss_latency;          // What a sector that L2 lacks takes beyond one that it holds.
  double bank_pass_cycles = 0;  // One turn of half of UB's subbanks.
  double request_cycles = 0;    // The least time for which an access to GM holds the load/store unit.
  double sector_cycles = 0;     // Moving a word of each lane to or from one sector of the data cache.
  double fill_cycles = 0;       // The port from L2 reads a sector in this time.
  double write_cycles = 0;      // The port to L2 writes one in this time.
  double ub_atomic_cycles = 0;  // Each lane's turn at a subbank.
  Cycles atomic;                // Each lane's turn at a sector of GM.
  Cycles atomic_with_result;    // The same, if the thread uses the old value or the type has 64 bits.
  Cycles atomic_gap;            // Between two such turns of one core at one sector.
};

struct SyncFigures {
  int flag_ids = 0;  // Each pair of pipes has this many event ids.
  Cycles flag_latency;
  Cycles cross_core_latency;
  Cycles per_core_latency;  // A flag among all cube or all vector cores takes this much longer per core.
  Cycles full_barrier;      // PipeBarrier<PIPE_ALL> takes this long once the pipes have drained.
  bool cross_core_wait_holds_one_pipe = false;  // If false, CrossCoreWaitFlag stalls the scalar unit.
  Cycles spin_limit;                            // Polling unchanged GM for this long counts as a deadlock.
};

enum class FigureKind : uint8_t {
  Hardware,    // A property of the chip.
  Software,    // A cost or a choice of the vendor's compiler, library or runtime, which a new toolkit may
               // change.
  Correction,  // aicsim's own stand-in for a mechanism that it does not model.
};
inline constexpr EnumNames<FigureKind, 3> kFigureKindNames{"hardware", "software", "correction"};

// A figure as `aicsim products` shows it.
struct FigureOrigin {
  std::string key;
  std::string value;
  std::string basis;  // documented, measured, fitted or assumed
  std::string source;
  FigureKind kind = FigureKind::Hardware;
};

struct Product {
  std::string name;         // "a2"
  std::string soc;          // "Ascend910B1"
  std::string title;        // "Atlas A2 training and inference"
  bool calibrated = false;  // The timing has been checked against a real chip.
  std::string timing_note;  // Every report carries this caveat, unless it is empty.
  double clock_mhz = 0;
  Architecture architecture;
  CoreCounts cores;
  MemoryFigures memory;
  GmFigures gm;
  BankFigures banks;
  PerPipe<int> queue_depth{};
  ScalarFigures scalar;
  TransferFigures gm_read;
  TransferFigures gm_write;
  EnumArray<Route, RouteFigures, kRouteNames.names.size()> routes;
  CubeFigures cube;
  MatmulFigures matmul;
  VectorFigures vector;
  RegisterFigures registers;
  SyncFigures sync;
  SimtFigures simt;
  double launch_us = 0;           // A launch takes this long beyond its cores' time.
  double launch_us_per_core = 0;  // Each core after the first adds this to a launch.
  double launch_cold_us = 0;      // A kernel's first launch adds this, as no code or page is cached yet.
  ApiSupport apis;
  Features features;
  std::vector<FigureOrigin> origins;

  [[nodiscard]] double microseconds(Cycles cycles) const {
    return static_cast<double>(cycles.count) / clock_mhz;
  }
  [[nodiscard]] double bytes_per_cycle(double gigabytes_per_second) const {
    return gigabytes_per_second * 1000 / clock_mhz;
  }
};

}  // namespace aicsim
