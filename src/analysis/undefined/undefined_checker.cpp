#include "analysis/undefined/undefined_checker.h"

#include "analysis/access_bytes.h"
#include "analysis/simt/in_buffer.h"
#include "analysis/undefined/register_marks.h"
#include "isa/special_registers.h"
#include "machine/simt/warp_step.h"

namespace aicsim {
namespace {

bool is_undefined_mark(Mark mark) { return mark != Mark::Defined; }

// Returns whether a scalar access past the cache uses the value that it finds. An exchange does not count,
// because the kernel may only mean to store.
bool uses_old_value(const Instr& instr) {
  const auto* access = std::get_if<UncachedAccess>(&instr);
  return access != nullptr && access->op != UncachedOp::Store && access->op != UncachedOp::Exchange;
}

}  // namespace

UndefinedChecker::UndefinedChecker(CheckContext& context)
    : context_(context),
      origins_(context),
      loaded_(context.topology.size()),
      starts_(context.topology.size()) {
  for (size_t core = 0; core < starts_.size(); ++core) {
    for (size_t space = 0; space < starts_[core].size(); ++space) {
      starts_[core].at(space) =
          context.memory.arena_offset(static_cast<CoreId>(core), static_cast<Space>(space));
    }
  }
}

bool UndefinedChecker::is_defined(const Access& access) const {
  // If the bursts are at most a page apart, testing them together with their gaps is quicker than one by one.
  constexpr int64_t kNearStride = 4096;
  const Shadow::Range span = range_of(access.start, access.span());
  if (access.count == 1 && span.size <= kNearStride) return shadow_.is_defined(span);
  if (shadow_.is_surely_defined(span)) return true;
  if (access.count > 1 && access.stride.count <= kNearStride && shadow_.is_defined(span)) return true;
  for (int64_t run = 0; run < access.count; ++run) {
    if (!shadow_.is_defined({span.from + access.stride.count * run, access.length.count})) return false;
  }
  return true;
}

Mark UndefinedChecker::with_origin(Mark mark, Address address) {
  return mark == Mark::Unwritten ? origins_.unwritten(acting_core(), address, actor_) : mark;
}

void UndefinedChecker::give_origins(std::span<Mark> marks, Address address) {
  if (std::ranges::find(marks, Mark::Unwritten) != marks.end())
    std::ranges::replace(marks, Mark::Unwritten, with_origin(Mark::Unwritten, address));
}

void UndefinedChecker::on_block_begin(const BlockEvent& block) {
  actor_ = {.core = block.core};
  loaded_[index_of(block.core)].reset();
  ranges_.forget(block.core);
  for (const Space space : kOnChipSpaces) {
    if (context_.topology.has(block.core, space))
      shadow_.forget(range_of({.space = space}, context_.product.memory.size[space]));
  }
}

void UndefinedChecker::on_launch_end(const LaunchEnd& /*launch*/) {
  for (const auto& [key, finding] : repeats_) context_.findings.add(finding);
  repeats_.clear();
}

void UndefinedChecker::on_freed(const Freed& freed) { shadow_.forget(range_of(freed.start, freed.capacity)); }

void UndefinedChecker::on_ending(const Executed& executed) {
  if (executed.accesses.empty() || std::holds_alternative<ThreadBlock>(executed.instr)) return;
  const bool is_watched = ranges_.watches(executed.ref);
  if (is_watched) ranges_.check_inputs(executed.ref, starts_[index_of(executed.ref.core)][Space::Ub]);
  follow(executed);
  if (is_watched) ranges_.mark_results(executed.ref);
}

[[gnu::noinline]] void UndefinedChecker::follow(const Executed& executed) {
  actor_ = executed.ref;
  if (const Access& element = executed.accesses.front();
      uses_old_value(executed.instr) && is_wholly_undefined(element)) {
    report(Severity::Warning, "scalar code reads", element.start, element.length,
           {context_.place_of(executed.ref)});
  }
  const auto reads_undefined = [&](const Access& access) {
    return (access.kind == AccessKind::Read || accumulates(access)) && !is_defined(access);
  };
  if (traits_of(executed.instr).dataflow != Dataflow::Plain ||
      std::ranges::any_of(executed.accesses, reads_undefined)) {
    if (const auto* function = std::get_if<VectorFunction>(&executed.instr))
      return follow_registers(*function, executed.ref);
    mnemonic_ = mnemonic_of(executed.instr);
    index_reported_ = false;
    return trace_flows(executed.instr, executed.accesses, *this);
  }
  // The instruction read only defined bytes, so all that it writes is defined.
  for (const Access& access : executed.accesses) {
    if (access.kind == AccessKind::Read || is_defined(access)) continue;
    const int64_t base = starts_[index_of(acting_core())][access.start.space];
    for_each_range(access, [&](ByteRange run) {
      shadow_.fill({base + run.from, run.to - run.from}, Mark::Defined);
    });
  }
}

void UndefinedChecker::follow_registers(const VectorFunction& function, const InstrRef& ref) {
  const Tape& tape = *function.tape;
  follow_marks(tape.is_dynamic() || tape.has_unknown_masks ? context_.resolved(ref, function) : function,
               {context_, shadow_, origins_, ref, starts_[index_of(ref.core)][Space::Ub]});
  if (tape.uses_count) shadow_.fill(range_of(kSqueezedBytes.address, kSqueezedBytes.size), Mark::Defined);
}

bool UndefinedChecker::is_wholly_undefined(const Access& element) const {
  const Shadow::Range range = range_of(element.start, element.length);
  for (int64_t at = range.from; at < range.from + range.size; ++at) {
    if (origins_.undefined_bits(shadow_.at(at)) != kWholeByte) return false;
  }
  return true;
}

bool UndefinedChecker::is_undefined(const Strip& item) const {
  const Shadow::Range range = range_of(item.start, item.width);
  if (item.bits == kWholeByte) return !shadow_.is_defined(range);
  return (origins_.undefined_bits(shadow_.at(range.from)) & item.bits) != 0;
}

void UndefinedChecker::on_flow(const Flow& flow) {
  items_.clear();
  for (const Strip& source : flow.from) {
    if (source.bits != kWholeByte && !is_undefined(source)) continue;
    const Shadow::Range from = range_of(source.start, source.width * (source.repeats ? 1 : flow.items));
    const std::optional<Mark> common = shadow_.common_mark(from);
    if (common == Mark::Defined) continue;
    if (common && items_.empty() && origins_.undefined_bits(*common) == kWholeByte)
      return fill_results(flow, with_origin(*common, source.start));
    merge_source(flow, source, from);
  }
  if (items_.size() <= 1) return fill_results(flow, items_.empty() ? Mark::Defined : items_[0]);
  const int64_t to = range_of(flow.to.start, {}).from;
  const int64_t width = flow.to.width.count;
  for_each_equal_run(items_, [&](Shadow::Range run, Mark mark) {
    shadow_.fill({to + run.from * width, run.size * width}, passed_on(flow, mark));
  });
}

// A mark says whether and why a byte is undefined. Returns the mark that a result gets from a source's
// `mark`.
Mark UndefinedChecker::passed_on(const Flow& flow, Mark mark) {
  if (!is_undefined_mark(mark)) return mark;
  if (!flow.is_bitwise) mark = origins_.with_bits(mark, kWholeByte);
  return actor_ && flow.to.start.space == Space::Gm ? origins_.carried(mark, *actor_) : mark;
}

void UndefinedChecker::fill_results(const Flow& flow, Mark mark) {
  const Shadow::Range to = range_of(flow.to.start, flow.to.width * flow.items);
  if (flow.to.bits == kWholeByte) return shadow_.fill(to, passed_on(flow, mark));
  const Mark old = shadow_.at(to.from);
  const uint8_t kept = origins_.undefined_bits(old) & ~flow.to.bits;
  shadow_.fill(to, is_undefined_mark(mark) ? origins_.with_bits(mark, kept | flow.to.bits)
                                           : origins_.with_bits(with_origin(old, flow.to.start), kept));
}

// Adds the source's undefined bits to `items_`, which has a mark for each item of the result. An item keeps
// the origin of its first undefined source. `items_` stays empty for as long as every source is defined.
void UndefinedChecker::merge_source(const Flow& flow, const Strip& source, Shadow::Range range) {
  if (shadow_.is_defined(range)) return;
  items_.resize(flow.items, Mark::Defined);
  bytes_.resize(range.size);
  shadow_.read(range.from, bytes_);
  give_origins(bytes_, source.start);
  for (int64_t item = 0; item < flow.items; ++item) {
    const std::span part =
        std::span(bytes_).subspan(source.repeats ? 0 : item * source.width.count, source.width.count);
    const auto found = std::ranges::find_if(part, is_undefined_mark);
    if (found == part.end()) continue;
    Mark& mark = items_[item];
    mark = is_undefined_mark(mark)
               ? origins_.with_bits(mark, origins_.undefined_bits(mark) | origins_.undefined_bits(*found))
               : *found;
  }
}

void UndefinedChecker::on_moves(const Moves& moves) {
  bytes_.clear();
  for (const Moved& each : moves) {
    bytes_.resize(bytes_.size() + each.size.count);
    const std::span marks = std::span(bytes_).last(each.size.count);
    shadow_.read(range_of(each.from, each.size).from, marks);
    give_origins(marks, each.from);
  }
  std::span<const Mark> left = bytes_;
  for (const Moved& each : moves) {
    shadow_.write(range_of(each.to, each.size).from, left.first(each.size.count));
    left = left.subspan(each.size.count);
  }
}

void UndefinedChecker::on_filler(Address start, Bytes size) {
  make_undefined(start, size, actor_.value().pipe == Pipe::Cube ? Cause::MmadFiller : Cause::CopyFiller);
}

void UndefinedChecker::on_index(Address start, Bytes size) {
  if (index_reported_ || shadow_.is_defined(range_of(start, size))) return;
  index_reported_ = true;
  report(Severity::Error, fmt::format("{} takes an offset from", mnemonic_), start, size,
         {context_.place_of(actor_.value())});
}

void UndefinedChecker::on_scalar_access(const ScalarAccess& scalar) {
  if (scalar.user == ScalarUser::None) return;
  actor_ = scalar.ref;
  if (scalar.user == ScalarUser::Kernel &&
      shadow_.is_defined(range_of(scalar.access.start, scalar.access.length)))
    return;
  scalar.access.kind == AccessKind::Read ? on_scalar_load(scalar) : on_scalar_store(scalar);
}

bool UndefinedChecker::accepts_run(const ScalarAccess& accesses) {
  actor_ = accesses.ref;
  return is_defined(accesses.access);
}

// A partly defined load is not reported, because it may be a struct with padding or a word of selection bits.
[[gnu::noinline]] void UndefinedChecker::on_scalar_load(const ScalarAccess& scalar) {
  const Access& access = scalar.access;
  const Shadow::Range range = range_of(access.start, access.length);
  if (!is_wholly_undefined(access)) return;
  if (scalar.user == ScalarUser::Kernel)
    return report_load(scalar.ref, access, [] { return "scalar code reads"; });
  std::optional<LoadedResult>& loaded = loaded_[index_of(scalar.ref.core)];
  if (loaded && loaded->site == scalar.ref.site) return;
  const std::byte* value = context_.data.up_to_date(scalar.ref.core).pointer_to(access.start);
  loaded = {scalar.ref.site, {value, value + range.size}, with_origin(shadow_.at(range.from), access.start)};
}

void UndefinedChecker::report_load(const InstrRef& ref, const Access& access,
                                   const std::function<std::string()>& use) {
  const Mark mark = with_origin(shadow_.at(range_of(access.start, access.length).from), access.start);
  const auto [entry, is_new] = repeats_.try_emplace({ref.site, mark});
  if (is_new)
    entry->second = report(Severity::Warning, use(), access.start, access.length, {context_.place_of(ref)});
  entry->second.count = is_new ? 0 : entry->second.count + 1;
}

// A SIMT thread is treated as scalar code is. An atomic leaves undefined bytes undefined, unless it only
// stores.
void UndefinedChecker::on_warp_step(const WarpStep& step) {
  actor_ = {step.block.core, step.block.pipe, step.site, step.block.sequence};
  if (step.hull &&
      shadow_.is_surely_defined(range_of({.offset = step.hull->from}, {step.hull->to - step.hull->from})))
    return;
  for (const AccessRun& run : step.runs) {
    const Shadow::Range range = range_of(run.start, run.size());
    if (shadow_.is_defined(range)) continue;
    if (step.op == WarpOp::Store || step.only_stores) {
      shadow_.fill(range, Mark::Defined);
      continue;
    }
    for (int lane = 0; lane < run.lanes; ++lane) {
      Access element{step.kind(), run.start + Bytes{run.width} * lane, {run.width}};
      if (!is_wholly_undefined(element)) continue;
      element.start = in_its_buffer(context_, step.block.core, element.start);
      report_load(*actor_, element, [&] {
        return thread_name(*step.shape, step.warp * kWarpLanes + run.first_lane + lane) +
               (step.op == WarpOp::Load ? " reads" : " atomically updates");
      });
    }
  }
}

// What scalar code stores counts as defined. But a call such as ReduceSum moves its result through a scalar,
// so if an Ascend C call stores the undefined value that it loaded, or its low bytes, the mark is kept.
void UndefinedChecker::on_scalar_store(const ScalarAccess& scalar) {
  std::optional<LoadedResult>& loaded = loaded_[index_of(scalar.ref.core)];
  Mark mark = Mark::Defined;
  if (scalar.user == ScalarUser::Library && loaded && loaded->site == scalar.ref.site &&
      std::ranges::mismatch(scalar.stored, loaded->value).in1 == scalar.stored.end()) {
    mark = loaded->mark;
    loaded.reset();
  }
  shadow_.fill(range_of(scalar.access.start, scalar.access.length), mark);
}

void UndefinedChecker::on_host_access(const HostAccess& host) {
  actor_.reset();
  const Shadow::Range range = range_of(host.start, host.size);
  if (host.copied_from) {
    // The copy goes in pieces of 1 MiB, because each piece may need a mark for every byte.
    constexpr int64_t kPiece = int64_t{1} << 20;
    for (Bytes done; done < host.size; done += {kPiece}) {
      copy(host.start + done, *host.copied_from + done, std::min(Bytes{kPiece}, host.size - done));
    }
  } else if (host.use == HostUse::Write) {
    shadow_.fill(range, Mark::Defined);
  } else if (!shadow_.is_defined(range)) {
    on_host_read(host);
  }
}

// An output may have gaps that nothing writes, so saving it is an error only if none of it was written.
void UndefinedChecker::on_host_read(const HostAccess& host) {
  std::vector<Place> sites;
  if (Place place = place_at(context_.sites, host.site()); !place.where.file.empty())
    sites.push_back(std::move(place));
  const Shadow::Range range = range_of(host.start, host.size);
  const bool is_untouched =
      shadow_.at(range.from) == Mark::Unwritten && shadow_.first_undefined(range).value().size == range.size;
  const bool is_error = host.use == HostUse::Compare || (host.use == HostUse::Save && is_untouched);
  constexpr EnumNames<HostUse, 3> kVerbs{"copies out", "compares", "saves"};
  report(is_error ? Severity::Error : Severity::Warning, fmt::format("{} {}", host.actor, kVerbs[host.use]),
         host.start, host.size, std::move(sites));
}

// Picks the undefined bytes that a finding names: the first whose value is unpredictable, or else the first.
Shadow::Range UndefinedChecker::worst_run(Shadow::Range range) const {
  const Shadow::Range first = shadow_.first_undefined(range).value();
  for (std::optional<Shadow::Range> run = first; run;) {
    if (!origins_.is_predictable(shadow_.at(run->from))) return *run;
    const int64_t next = run->from + run->size;
    run = shadow_.first_undefined({next, range.from + range.size - next});
  }
  return first;
}

Finding UndefinedChecker::report(Severity severity, std::string_view use, Address start, Bytes size,
                                 std::vector<Place> sites) {
  const Shadow::Range range = range_of(start, size);
  const Shadow::Range run = worst_run(range);
  const Address first = start + Bytes{run.from - range.from};
  Finding finding{.severity = origins_.is_predictable(shadow_.at(run.from)) ? Severity::Warning : severity,
                  .kind = FindingKind::Uninitialized,
                  .message = fmt::format("{} undefined data: {}", use,
                                         context_.describe_bytes(acting_core(), first, {run.size})),
                  .sites = std::move(sites)};
  if (const int64_t more = shadow_.count_undefined(range) - run.size; more > 0) {
    finding.message += fmt::format(", and {} more bytes", more);
  }
  origins_.explain(with_origin(shadow_.at(run.from), first), finding);
  context_.findings.add(finding);
  return finding;
}

}  // namespace aicsim
