#include "analysis/undefined/origins.h"

#include <limits>

namespace aicsim {
namespace {

constexpr Mark kUnknownOrigin{2};
constexpr std::string_view kWriteItFirst =
    "write those bytes first, or leave them out with a count or a mask";

// An origin, which says why bytes are undefined, serves every core that runs its line, so it names no core.
Place on_any_core(Place place) {
  return {
      .where = std::move(place.where), .note = std::move(place.note), .callers = std::move(place.callers)};
}

}  // namespace

Origins::Origins(CheckContext& context)
    : context_(context),
      origins_(
          static_cast<size_t>(kUnknownOrigin) + 1,
          {.source = "memory that nothing had written", .root = kUnknownOrigin, .whole = kUnknownOrigin}) {
  origins_[static_cast<size_t>(Mark::Defined)].bits = 0;
}

Mark Origins::add(Origin origin) {
  if (origins_.size() > std::numeric_limits<std::underlying_type_t<Mark>>::max()) return kUnknownOrigin;
  const auto mark = static_cast<Mark>(origins_.size());
  if (origin.bits == kWholeByte) {
    origin.whole = mark;
    if (!origin.store) origin.root = mark;
  }
  origins_.push_back(std::move(origin));
  return mark;
}

Mark Origins::variant(Mark mark, uint8_t bits) {
  if (bits == 0) return Mark::Defined;
  const Mark whole = origins_[static_cast<size_t>(mark)].whole;
  if (bits == kWholeByte) return whole;
  const auto [entry, is_new] = partial_.try_emplace({whole, bits});
  if (!is_new) return entry->second;
  Origin origin = origins_[static_cast<size_t>(whole)];
  origin.bits = bits;
  return entry->second = add(std::move(origin));
}

Mark Origins::unwritten(CoreId core, Address address, const std::optional<InstrRef>& reader) {
  int64_t holder_offset = -1;
  SiteId holder_site = SiteId::Unknown;
  if (address.space == Space::Gm) {
    if (const Allocation* allocation = context_.memory.global().find(address))
      holder_offset = allocation->offset;
  } else if (const BufferMap::Buffer* buffer = context_.memory.buffers(core).find(address.buffer)) {
    holder_offset = buffer->start.offset;
    holder_site = buffer->site;
  }
  const auto [entry, is_new] = unwritten_.try_emplace(
      {address.space, holder_offset, holder_site, reader ? std::optional(reader->site) : std::nullopt});
  if (!is_new) return entry->second;

  const CheckContext::Holder holder = context_.holder_of(core, address);
  Origin origin{.source = fmt::format("bytes of {}{} that nothing had written",
                                      holder.name.empty() ? "" : fmt::format("'{}' in ", holder.name),
                                      name_of(address.space)),
                .fix = std::string(reader ? kWriteItFirst
                                          : "store every element, or clear the memory before the launch")};
  if (address.space == Space::Gm) origin.fix += ": aclrtMalloc does not give zeros, but aclrtMemset does";
  if (reader)
    origin.places.push_back(on_any_core(context_.place_of(*reader, "the unwritten bytes are read here")));
  if (holder.declared.where.line > 0)
    origin.places.emplace_back(holder.declared).note = "their memory is allocated here";
  return entry->second = add(std::move(origin));
}

Mark Origins::made_by(const InstrRef& writer, Cause cause) {
  struct Wording {
    const char* source;
    const char* fix;
    const char* note;
    bool is_predictable = false;
  };
  static constexpr EnumArray<Cause, Wording, 5> kWordings{{{
      {"the filler that a copy adds to a row when it has no value to pad with",
       "give the copy a pad value, or leave the filler out with a count or a mask",
       "the filler is added here"},
      {"the 15 rows of filler below the result of an Mmad whose m is 1", "take only the first row out of L0C",
       "the filler is added here"},
      {"filler that repeats the row's first element, because paddingValue has no effect while leftPadding "
       "and "
       "rightPadding are both 0",
       "set rightPadding to the number of elements that round the row up to 32 bytes",
       "paddingValue is ignored here", true},
      {"an input that a high-level call may overwrite with its temporaries",
       "set the call's isReuseSource or isReuseMask to false, or give it a copy",
       "this call may overwrite it", true},
      {"a register that nothing had written in that vector function",
       "write the register first, as with Duplicate or CreateMask", "the register is read here"},
  }}};
  const auto [entry, is_new] = made_.try_emplace({writer.site, cause});
  if (!is_new) return entry->second;
  const Wording& wording = kWordings[cause];
  return entry->second = add({.source = wording.source,
                              .fix = wording.fix,
                              .places = {on_any_core(context_.place_of(writer, wording.note))},
                              .is_predictable = wording.is_predictable});
}

Mark Origins::invalid(SiteId call, const Finding& complaint) {
  const auto [entry, is_new] = invalid_.try_emplace(call);
  if (!is_new) return entry->second;
  return entry->second = add({.source = complaint.message,
                              .fix = complaint.fix,
                              .places = {on_any_core(complaint.sites.front())},
                              .is_predictable = true,
                              .is_complaint = true});
}

Mark Origins::carried(Mark mark, const InstrRef& store) {
  const Mark root = origins_[static_cast<size_t>(mark)].root;
  const auto [entry, is_new] = carried_.try_emplace({root, store.site, store.core});
  if (is_new) {
    Origin origin = origins_[static_cast<size_t>(root)];
    origin.store = context_.place_of(store, "this store carries it to GM");
    entry->second = add(std::move(origin));
  }
  return with_bits(entry->second, undefined_bits(mark));
}

void Origins::explain(Mark mark, Finding& finding) const {
  const Origin& origin = origins_[static_cast<size_t>(mark)];
  finding.fix = origin.fix;
  if (origin.is_complaint) {
    finding.kind = FindingKind::InvalidArgument;
    finding.message = origin.source;
    for (Place& use : finding.sites) use.note = "the result is used here";
    finding.sites.insert(finding.sites.begin(), origin.places.front());
    return;
  }
  finding.message += "; it comes from " + origin.source;
  if (origin.store) finding.sites.push_back(*origin.store);
  for (const Place& place : origin.places) {
    const bool repeats_line = !finding.sites.empty() && chain_of(finding.sites.back()) == chain_of(place);
    if (!repeats_line) finding.sites.push_back(place);
  }
}

}  // namespace aicsim
