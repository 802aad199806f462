#include "isa/select.h"

#include <fmt/format.h>

#include "isa/special_registers.h"

namespace aicsim {
namespace {

constexpr EnumNames<Comparison, 6> kMnemonics{"VCMP_LT", "VCMP_GT", "VCMP_EQ",
                                              "VCMP_LE", "VCMP_GE", "VCMP_NE"};

std::string describe(const VectorOrScalar& source) {
  if (const auto* vector = std::get_if<VectorOperand>(&source)) return to_string(vector->address);
  if (const auto* element = std::get_if<ElementSource>(&source))
    return fmt::format("*{}", to_string(element->address));
  return fmt::format("{:#x}", std::get<ImmediateSource>(source).bits);
}

void add_reads(const VectorOrScalar& source, DType type, const Lanes& lanes, Accesses& out) {
  if (const auto* vector = std::get_if<VectorOperand>(&source)) {
    add_lane_accesses(AccessKind::Read, *vector, lanes, out);
  } else if (const auto* element = std::get_if<ElementSource>(&source)) {
    out.push_back({AccessKind::Read, element->address, {bytes_of(type)}});
  }
}

}  // namespace

std::string_view CompareLanes::mnemonic() const { return kMnemonics[comparison]; }

std::string CompareLanes::operands() const {
  return fmt::format("{} <- {}, {}; {} x{}", to_string(dst), describe(left), describe(right), name_of(type),
                     lanes.repeats);
}

void CompareLanes::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  out.push_back({AccessKind::Write, dst, {lanes.repeats * lanes.width / 8}});
  add_reads(left, type, lanes, out);
  add_reads(right, type, lanes, out);
}

VectorWork CompareLanes::work() const {
  return {VectorCost::Simple,
          type,
          lanes,
          {{std::get_if<VectorOperand>(&left), std::get_if<VectorOperand>(&right)}, nullptr}};
}

VectorWork SelectLanes::work() const {
  return {VectorCost::Simple,
          dst.type,
          lanes,
          {{std::get_if<VectorOperand>(&if_set), std::get_if<VectorOperand>(&if_clear)}, &dst}};
}

InstrTraits SelectLanes::traits() const {
  if (use != SelectorUse::Indirect) return kPlainMove;
  return data_driven_move(Footprint::DynamicReads, MayFault::Yes, Dataflow::Irregular);
}

std::string SelectLanes::operands() const {
  return fmt::format("{} <- {} ? {} : {}; {} x{}", to_string(dst.address), to_string(selector),
                     describe(if_set), describe(if_clear), name_of(dst.type), lanes.repeats);
}

Bytes SelectLanes::selector_bytes() const {
  const bool repeated = use == SelectorUse::Repeated;
  const LaneMask last = lanes.mask_of(repeated ? 0 : lanes.repeats - 1);
  int64_t bytes = lanes.width / 8;
  while (bytes > 1 && (last >> (bytes - 1) * 8).none()) --bytes;
  return {bytes + (repeated ? 0 : (lanes.repeats - 1) * lanes.width / 8)};
}

void SelectLanes::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  add_lane_accesses(AccessKind::Write, dst, lanes, out);
  add_reads(if_set, dst.type, lanes, out);
  add_reads(if_clear, dst.type, lanes, out);
  out.push_back({AccessKind::Read, selector,
                 use == SelectorUse::Indirect ? Bytes{sizeof(uint32_t)} : selector_bytes()});
}

std::string MoveCompareMask::operands() const {
  return fmt::format("{} <- {}", to_string(dst), to_string(src));
}

void MoveCompareMask::add_accesses(Accesses& out) const {
  out.push_back({AccessKind::Write, dst, kCompareMask.size});
  out.push_back({AccessKind::Read, src, kCompareMask.size});
}

}  // namespace aicsim
