// The mode registers of a core. A call such as SetAtomicAdd or SetVectorMask sets one, and the bodies of
// later calls copy its value into the instructions that they issue.
//
// On a chip these registers keep their values from one kernel to the next. aicsim starts each block from the
// defaults, and warns where a chip would differ: when a kernel leaves a mode changed, or uses one that it
// never set. Each `set_at` field is the source line that such a warning blames.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <variant>

#include "aicsim/core/types.h"
#include "aicsim/cube/fixpipe.h"
#include "aicsim/cube/load_data.h"
#include "ascendc/core/core_context.h"

namespace aicsim::api {

struct VectorMask {
  LaneMask bits = ~LaneMask();
  bool counting = false;  // In counter mode, the low 64 bits are a number of elements.
  SiteId counting_set_at = SiteId::Unknown;
  std::optional<SiteId> bits_set_at;  // This is set while SetVectorMask has left some lanes off.
  bool is_inherited = true;           // Nothing in this kernel has set the bits yet.
};

// The CTRL register, of which aicsim models three bits.
struct ControlRegister {
  static constexpr int kFloatsOverflow = 48;  // half and bfloat16 results may become infinite or NaN.
  static constexpr int kCastsWrap = 59;       // Cast keeps the low bits of an integer that is too large.
  static constexpr int kSaturationIsGlobal = 60;
  static constexpr uint64_t kDefault = uint64_t{1} << kSaturationIsGlobal;  // from the vendor's manual

  std::bitset<64> initial =
      std::bitset<64>(kDefault).set(kFloatsOverflow, !core().product.vector.saturates_floats);
  std::bitset<64> bits = initial;
  std::map<int, bool> first_written;  // The first value that the kernel wrote to each bit.
  std::map<int, SiteId> set_at;       // The bits that the kernel has changed and not restored.
};

// The two loops that SetLoopModePara puts around a copy's bursts.
struct CopyLoops {
  CopyLoop inner;
  CopyLoop outer;
  SiteId set_at = SiteId::Unknown;
};

// The value that SetPadValue gives to DataCopyPad.
struct PadValue {
  uint64_t bits = 0;
  DType type = DType::None;  // The intrinsic set_mov_pad_val gives none.
  SiteId set_at = SiteId::Unknown;
  bool is_used = false;
  std::optional<SiteId> overridden_at;  // The first copy that padded with a different value of its own.
};

struct DmaModes {
  Atomic atomic;  // This mode applies to every copy to GM.
  SiteId atomic_set_at = SiteId::Unknown;
  std::optional<PadValue> pad;
  std::optional<CopyLoops> loops_in;   // The loops for copies from GM to UB.
  std::optional<CopyLoops> loops_out;  // The loops for copies from UB to GM.
  uint16_t scalar_atomic_type = 0;     // The AtomicDtype that SetStoreAtomicConfig was given.
  SiteId scalar_atomic_set_at = SiteId::Unknown;
  uint32_t nd_cache_flushes = 0;  // The number of calls of NdDmaDci so far.
};

// The DEQSCALE register, which holds what the latest SetDeqScale gave: a scale, a scale with an offset, or
// the address of a table of those.
struct DequantScale {
  std::variant<std::monostate, half, Quantization, Address> value;
  uint32_t signed_lanes = 0;  // Each lane of a block has a bit, which is its signMode.
};

// The size and padding of the image that a 3D load reads from L1.
struct FeatureMap {
  uint16_t height = 0;
  uint16_t width = 0;
  std::array<uint8_t, AscendC::PAD_SIZE> pads{};
};

struct Load3dRegisters {
  std::array<std::optional<FeatureMap>, 2> maps;  // FMATRIX_LEFT, then FMATRIX_RIGHT
  std::optional<uint64_t> pad;
  AscendC::LoadDataRepeatParam repeat;
  SiteId repeat_set_at = SiteId::Unknown;
  uint32_t boundary = 0;
  SiteId boundary_set_at = SiteId::Unknown;
};

struct Hf32Mode {
  bool is_on = false;
  bool ties_to_zero = false;
  SiteId set_at = SiteId::Unknown;
};

// The settings that a DataCopy out of L0C reads, each with the call that sets it.
struct FixpipeRegisters {
  std::optional<AscendC::Nz2NdParams> matrices;  // SetFixpipeNz2ndFlag
  std::optional<uint64_t> parameter;             // SetFixpipePreQuantFlag
  std::optional<Address> parameters;             // SetFixPipeConfig
};

struct Registers {
  VectorMask mask;
  ControlRegister control;
  DmaModes dma;
  DequantScale dequant;
  Load3dRegisters load_3d;
  Hf32Mode hf32;
  FixpipeRegisters fixpipe;
};

// Returns the registers of the running core.
inline Registers& registers() { return core().state<Registers>(); }

inline bool saturates_floats() {
  const std::bitset<64>& control = registers().control.bits;
  return control[ControlRegister::kSaturationIsGlobal] && !control[ControlRegister::kFloatsOverflow];
}

// Leaves counter mode, and turns every lane on.
inline void reset_vector_mask() { registers().mask = {.is_inherited = false}; }

// Resets the registers that InitSocState resets. Making a TPipe does the same.
void init_registers();

// Warns of each mode that the kernel has changed and not restored. It is called when the kernel ends.
void check_registers_restored();

// Warns that `api` uses `mode`, such as "the mask", although the kernel has not called `setter`.
[[gnu::cold]] void warn_never_set(std::string_view api, std::string_view mode, std::string_view setter);

// Warns if every copy since SetPadValue has padded with a value of its own instead.
void warn_if_pad_value_ignored();

}  // namespace aicsim::api
