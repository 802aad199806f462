#include "isa/lanewise.h"

#include <fmt/format.h>

#include "numeric/element.h"

namespace aicsim {
std::string_view Lanewise::mnemonic() const {
  const auto is_scalar = [](SourceKind kind) {
    return kind == SourceKind::Element || kind == SourceKind::Immediate;
  };
  return is_scalar(kinds[0]) || is_scalar(kinds[1]) ? facts_of(op).with_scalar : facts_of(op).mnemonic;
}

std::string Lanewise::operands() const {
  std::string text = "dst=" + to_string(dst.address);
  for (size_t i = 0; i < src.size(); ++i) {
    if (kinds[i] == SourceKind::Immediate) {
      text += fmt::format(", scalar={:.9g}", to_double(src[i].type, scalar));
    } else if (kinds[i] != SourceKind::None) {
      text += fmt::format(", src{}={}", i, to_string(src[i].address));
    }
  }
  text += fmt::format(", type={}", name_of(src[0].type));
  if (dst.type != src[0].type) text += fmt::format(" to {}", name_of(dst.type));
  if (lanes.last_width != lanes.width) {
    return text + fmt::format(", count={}", (lanes.repeats - 1) * lanes.width + lanes.last_width);
  }
  return text + fmt::format(", repeats={}, lanes={}", lanes.repeats, lanes.mask.count());
}

InstrTraits Lanewise::traits() const {
  if (op == LaneOp::Move) return kPlainMove;
  const bool has_immediate = kinds[0] == SourceKind::Immediate || kinds[1] == SourceKind::Immediate;
  return plain_traits(InstrRole::Work, {src[0].type, dst.type, reads_dst(), has_immediate ? scalar : 0});
}

void Lanewise::add_accesses(Accesses& out) const {
  if (lanes.repeats == 0) return;
  for (size_t i = 0; i < src.size(); ++i) {
    if (kinds[i] == SourceKind::Vector) add_lane_accesses(AccessKind::Read, src[i], lanes, out);
    if (kinds[i] == SourceKind::Element) out.add(AccessKind::Read, src[i].address, {bytes_of(src[i].type)});
  }
  if (reads_dst()) add_lane_accesses(AccessKind::Read, dst, lanes, out);
  add_lane_accesses(AccessKind::Write, dst, lanes, out);
}

VectorWork Lanewise::work() const {
  // The vector unit has two read ports, so a multiply-add is slow only with three distinct operands.
  const bool reads_three = kinds[1] == SourceKind::Vector && src[0].address != src[1].address &&
                           dst.address != src[0].address && dst.address != src[1].address;
  const auto vector = [&](size_t i) { return kinds[i] == SourceKind::Vector ? &src[i] : nullptr; };
  return {reads_dst() && !reads_three ? VectorCost::Simple : facts_of(op).cost,
          bits_of(dst.type) > bits_of(src[0].type) ? dst.type : src[0].type,
          lanes,
          {{vector(0), vector(1), reads_dst() ? &dst : nullptr}, &dst}};
}

}  // namespace aicsim
