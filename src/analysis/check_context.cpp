#include "analysis/check_context.h"

#include <algorithm>

#include "compute/reg/replay.h"

namespace aicsim {

std::pair<SourceLine, SourceLine> CheckContext::lines_in_common_caller(SiteId one, SiteId other) const {
  const CallChain ones = chain_of(place_at(sites, one));
  const CallChain others = chain_of(place_at(sites, other));
  const auto [first, second] = std::mismatch(ones.rbegin(), ones.rend(), others.rbegin(), others.rend());
  // A call stack that fills its array has lost its outer frames, so the two stacks cannot be lined up.
  const bool is_cut_short = sites.stack(one).back() != 0 || sites.stack(other).back() != 0;
  if (is_cut_short || first == ones.rend() || second == others.rend()) return {ones.front(), others.front()};
  return {*first, *second};
}

const VectorFunction& CheckContext::resolved(const InstrRef& ref, const VectorFunction& function) {
  if (latest_resolution.ref != ref || latest_resolution.recorded != function.tape)
    latest_resolution = {ref, function.tape, resolve(function, data.up_to_date(ref.core))};
  return latest_resolution.function;
}

CheckContext::Holder CheckContext::holder_of(CoreId core, Address address) {
  if (address.space != Space::Gm) {
    const BufferMap& buffers = memory.buffers(core);
    const BufferMap::Buffer* buffer = buffers.find(address.buffer);
    if (buffer == nullptr) return {};
    const Place declared = place_at(sites, buffer->site);
    const int64_t start = buffer->seen_from(address.space).start.offset;
    // A label such as "static array 'sums'" has the name already.
    if (const size_t quote = buffer->label.find('\''); quote != std::string_view::npos)
      return {std::string(buffer->label.substr(quote + 1, buffer->label.size() - quote - 2)), start,
              declared};
    BufferNames::Origin origin{chain_of(declared)};
    for (const BufferMap::Buffer& other : buffers.all()) {
      if (other.live == buffer->live && sites.line(other.site) == declared.where)
        origin.others.push_back(chain_of(place_at(sites, other.site)));
    }
    return {names.name_of(origin, source), start, declared};
  }
  const Allocation* allocation = memory.global().find(address);
  if (allocation == nullptr) return {};
  const Place& declared = allocation->origin;
  if (!allocation->name.empty()) return {allocation->name, allocation->offset, declared};
  const BufferNames::Origin origin{
      .chain = chain_of(declared), .others = memory.global().made_at(declared.where), .is_host_code = true};
  return {names.name_of(origin, source), allocation->offset, declared};
}

std::string CheckContext::describe_bytes(CoreId core, Address start, Bytes length) {
  const auto [name, origin, declared] = holder_of(core, start);
  if (name.empty()) return fmt::format("{} bytes at {}", length.count, to_string(start));
  const int64_t first = start.offset - origin;
  return fmt::format("bytes {} to {} of '{}' in {}", first, first + length.count - 1, name,
                     name_of(start.space));
}

}  // namespace aicsim
