#include "machine/decoder.h"

#include <bit>

#include "diag/scramble.h"

namespace aicsim {
namespace {

// The kinds of instruction that are worth remembering say how to compare them.
template <class T>
concept Repeats = std::equality_comparable<T>;

template <class T>
auto gm_side_of(T& instr) {
  if constexpr (requires { instr.dst.space, instr.src.space; }) {
    if (instr.dst.space == Space::Gm) return &instr.dst;
    return instr.src.space == Space::Gm ? &instr.src : nullptr;
  } else {
    return static_cast<Address*>(nullptr);
  }
}

template <class... Parts>
uint64_t key_from(Parts... parts) {
  uint64_t key = 0;
  ((key = std::rotl(key, 13) + static_cast<uint64_t>(parts)), ...);
  return key;
}

int64_t on_chip(const Address& address) { return address.space == Space::Gm ? 0 : address.offset; }

// What most often tells the instructions of one site apart.
uint64_t key_of(const Barrier& barrier) { return key_from(barrier.pipe()); }
uint64_t key_of(const Transfer& copy) {
  return key_from(copy.burst.count, copy.dst.space, on_chip(copy.dst), on_chip(copy.src));
}
uint64_t key_of(const NdToNz& copy) { return key_from(copy.rows.count, copy.dst.offset, on_chip(copy.src)); }
uint64_t key_of(const LoadFractals& load) {
  return key_from(load.dst.space, load.dst.offset, on_chip(load.src));
}
uint64_t key_of(const CubeMultiply& instr) {
  return key_from(instr.seed, instr.unit_flag, instr.c.offset, instr.a.offset, instr.b.offset);
}
uint64_t key_of(const Lanewise& instr) {
  return key_from(instr.op, instr.lanes.repeats, instr.dst.address.offset, instr.src[0].address.offset,
                  instr.src[1].address.offset);
}

template <class T>
bool only_orders_pipes(const T& instr) {
  if constexpr (std::is_same_v<T, Barrier>) return instr.only.has_value();
  return IsFlag<T>;
}

}  // namespace

template <IsFlag T>
inline Decoded& Decoder::of_flag(Decoded::Form form, const T& instr) {
  Decoded*& known = flags_[form][instr.flag];
  if (known == nullptr) [[unlikely]] {
    known = &fresh(instr);
    known->form = form;
    known->flag = instr.flag;
  }
  return *known;
}

template <class T>
inline Decoded& Decoder::remembered(const T& instr, SiteId site) {
  Decoded*& slot = recent_[scramble(key_from(site, key_of(instr))) % recent_.size()];
  if (slot != nullptr) {
    if (const Address* in_gm = gm_side_of(instr)) slot->move_to(in_gm->offset);
    if (const T* known = std::get_if<T>(&slot->instr); known != nullptr && *known == instr) [[likely]] {
      ++slot->users;
      return *slot;
    }
    release(*slot);
  }
  slot = &fresh(instr);
  slot->in_gm = gm_side_of(std::get<T>(slot->instr));
  ++slot->users;
  return *slot;
}

Decoded& Decoder::decode(const SetFlag& set, SiteId /*site*/) { return of_flag(Decoded::Form::Set, set); }
Decoded& Decoder::decode(const WaitFlag& wait, SiteId /*site*/) { return of_flag(Decoded::Form::Wait, wait); }
Decoded& Decoder::decode(const Transfer& transfer, SiteId site) { return remembered(transfer, site); }
Decoded& Decoder::decode(const Lanewise& instr, SiteId site) { return remembered(instr, site); }

[[gnu::noinline]] Decoded& Decoder::decode(const Instr& instr, SiteId site) {
  return std::visit(
      [&]<class T>(const T& each) -> Decoded& {
        if constexpr (IsFlag<T>) {
          return decode(each, site);
        } else if constexpr (Repeats<T>) {
          return remembered(each, site);
        } else {
          return fresh(instr);
        }
      },
      instr);
}

[[gnu::noinline]] Decoded& Decoder::fresh(const Instr& instr) {
  if (spare_.empty()) spare_.push_back(&all_.emplace_back());
  Decoded& decoded = *spare_.back();
  spare_.pop_back();
  decoded.unit_flag = UnitFlag::Off;
  decoded.users = 1;
  decoded.in_gm = nullptr;
  decoded.accesses.clear();
  decoded.timed_in.reset();
  std::visit(
      [&]<class T>(const T& each) {
        decoded.pipe = each.pipe();
        if constexpr (requires { each.unit_flag; }) decoded.unit_flag = each.unit_flag;
        if constexpr (TouchesMemory<T>) each.add_accesses(decoded.accesses);
        decoded.instr = each;
        // The other pipes share L1 or the way to GM.
        const bool works_alone = TouchesMemory<T> && decoded.unit_flag == UnitFlag::Off &&
                                 (decoded.pipe == Pipe::Vector || decoded.pipe == Pipe::Cube) &&
                                 std::ranges::none_of(decoded.accesses, [](const Access& access) {
                                   return access.start.space == Space::Gm;
                                 });
        decoded.is_private = only_orders_pipes(each) || works_alone;
        decoded.is_awaited = !only_orders_pipes(each) || decoded.pipe == Pipe::Scalar;
      },
      instr);
  return decoded;
}

}  // namespace aicsim
