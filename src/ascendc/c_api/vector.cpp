// Turns the arguments of the C API's vector calls into those of the C++ calls' bodies.
#include "aicsim/c_api/vector.h"

#include "ascendc/c_api/call.h"
#include "ascendc/vector/lanewise_call.h"

namespace aicsim::api::c_api {
namespace {

constexpr size_t kBlocksPerRegister = 8;

// VA0 to VA7.
struct AddressRegisters {
  std::array<std::optional<std::array<LocalView, kBlocksPerRegister>>, 8> blocks;
};

std::array<LocalView, 2 * kBlocksPerRegister> list_from(std::string_view operand, ub_addr8_t first,
                                                        DType type) {
  require_range(running_call(), operand, first, VA0, VA7);
  if (first % 2 != 0) refuse("a list that starts at an odd VA register");
  std::array<LocalView, 2 * kBlocksPerRegister> list;
  for (size_t i = 0; i < list.size(); ++i) {
    const size_t index = first + i / kBlocksPerRegister;
    const auto& blocks = core().state<AddressRegisters>().blocks.at(index);
    if (!blocks) {
      fail_with_fix(FindingKind::Uninitialized,
                    fmt::format("{} of {} takes its addresses from VA{}, which was never set", operand,
                                running_call(), index),
                    "call asc_set_va_reg for both halves of each list");
    }
    list.at(i) = blocks->at(i % kBlocksPerRegister);
    list.at(i).type = type;
    list.at(i).element_bytes = bytes_of(type);
  }
  return list;
}

}  // namespace

LaneSource lanes_of(const LocalView& view) {
  LaneSource source;
  source.kind = LaneSource::Kind::Tensor;
  source.view = view;
  return source;
}

SourcePair pair_of(const LaneSource& src0, const LaneSource& src1) {
  SourcePair pair(src0);
  pair.src1 = src1;
  return pair;
}

void copy_counted(const LocalView& dst, const LaneSource& src, uint32_t count) {
  require_api("Copy", {dst.type});
  core().port.issue(lanewise_instr("Copy", LaneOp::Move, dst, src, {}, counted_layout(count)));
}

void compare_with_scalar(const LocalView& dst, const SourcePair& sources, AscendC::CMPMODE mode,
                         const LaneLayout& layout) {
  if (layout.src0.repeat > UINT8_MAX) refuse("a src_repeat_stride above 255");
  // The bits of the result are dense, whatever the strides of dst.
  compare_scalar("Compares", dst, sources, mode, layout.lanes,
                 {1, layout.src0.block, 1, static_cast<uint8_t>(layout.src0.repeat)});
}

void merge_lists(const LocalView& dst, const void* const (&lists)[AscendC::MRG_SORT_ELEMENT_LEN],
                 const AscendC::MrgSort4Info& params) {
  LocalView views[AscendC::MRG_SORT_ELEMENT_LEN];
  for (size_t i = 0; i < std::size(views); ++i) {
    if ((params.validBit >> i & 1) != 0)
      views[i] = on_chip(dst.position, {"src", lists[i], dst.type, dst.element_bytes});
  }
  merge_records(dst, views, params);
}

void set_addresses(ub_addr8_t which, const void* const (&blocks)[8]) {
  require_range(running_call(), "addr", which, VA0, VA7);
  core().port.charge_call();
  auto& views = core().state<AddressRegisters>().blocks.at(which).emplace();
  for (size_t i = 0; i < views.size(); ++i)
    views.at(i) = on_chip(AscendC::TPosition::VECCALC, operand("src_array", blocks[i]));
}

void transpose_at(DType type, ub_addr8_t dst, ub_addr8_t src, const AscendC::TransDataTo5HDParams& params) {
  transpose_blocks(type, list_from("dst", dst, type).data(), list_from("src", src, type).data(), params);
}

}  // namespace aicsim::api::c_api
