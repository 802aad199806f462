// The table that says why bytes are undefined. Each mark in the shadow memory is an index into it, and gives
// where the bytes came from and which store last carried them to GM. A byte of selection bits or of 4-bit
// elements may be undefined only in part, so a mark also says in which bits.
#pragma once

#include <map>
#include <tuple>

#include "analysis/check_context.h"
#include "analysis/undefined/shadow.h"
#include "compute/dataflow.h"

namespace aicsim {

class Origins {
 public:
  explicit Origins(CheckContext& context);

  // An instruction can make its results undefined in these ways.
  enum class Cause : uint8_t { CopyFiller, MmadFiller, IgnoredPadValue, UsedAsScratch, UnsetRegister };

  // Returns the mark for bytes that `reader` finds unwritten at `address`. `reader` is empty for the host.
  Mark unwritten(CoreId core, Address address, const std::optional<InstrRef>& reader);
  Mark made_by(const InstrRef& writer, Cause cause);
  // Returns the mark for results that a call, such as Acosh, computed from inputs outside its valid range.
  // `complaint` is reported if such a result is used.
  Mark invalid(SiteId call, const Finding& complaint);
  // Returns a mark with the same origin, which also names the store that took the bytes to GM.
  Mark carried(Mark mark, const InstrRef& store);

  [[nodiscard]] uint8_t undefined_bits(Mark mark) const { return origins_[static_cast<size_t>(mark)].bits; }
  // Returns a mark with the same origin, for a byte that is undefined in just these bits.
  Mark with_bits(Mark mark, uint8_t bits) {
    return bits == undefined_bits(mark) ? mark : variant(mark, bits);
  }

  // Predictable bytes come from defined data but may not be what the user meant. Using them is a warning.
  [[nodiscard]] bool is_predictable(Mark mark) const {
    return origins_[static_cast<size_t>(mark)].is_predictable;
  }

  // Appends the origin to the finding's message and adds its places. For a mark from `invalid`, the call's
  // complaint replaces the message.
  void explain(Mark mark, Finding& finding) const;

 private:
  struct Origin {
    std::string source;
    std::string fix;
    std::vector<Place> places;
    std::optional<Place> store;
    Mark root = Mark::Unwritten;   // This mark has the same origin, but names no store.
    Mark whole = Mark::Unwritten;  // This mark has the same origin, for all eight bits.
    uint8_t bits = kWholeByte;
    bool is_predictable = false;
    bool is_complaint = false;  // If so, `source` is the finding's whole message.
  };

  // Once all 65,536 marks are taken, this returns one whose origin names no place.
  Mark add(Origin origin);
  Mark variant(Mark mark, uint8_t bits);

  CheckContext& context_;
  std::vector<Origin> origins_;
  // These maps ensure that each mark is made only once. The key of `unwritten_` is the space, the offset and
  // source location of the buffer that holds the bytes, and the reader's source location.
  std::map<std::tuple<Space, int64_t, SiteId, std::optional<SiteId>>, Mark> unwritten_;
  std::map<std::pair<SiteId, Cause>, Mark> made_;
  std::map<SiteId, Mark> invalid_;
  std::map<std::tuple<Mark, SiteId, CoreId>, Mark> carried_;
  std::map<std::pair<Mark, uint8_t>, Mark> partial_;
};

}  // namespace aicsim
