#include "report/trace/slice_filter.h"

#include <algorithm>

#include "report/text/text.h"

namespace aicsim {

SliceFilter::SliceFilter(std::string subject, const Product& product, const SiteTable& sites,
                         Findings& findings, TraceSelection selection, WorkListener on_work)
    : subject_(std::move(subject)),
      sites_(sites),
      findings_(findings),
      selection_(std::move(selection)),
      on_work_(std::move(on_work)) {
  for (const int ai_core : selection_.cores) {
    if (ai_core >= 0 && ai_core < product.cores.ai_cores) continue;
    throw Fault(FindingKind::BadInput, "cannot trace core {}: {} has cores 0 to {}", ai_core, product.soc,
                product.cores.ai_cores - 1);
  }
  const Topology topology(product.cores);
  for (size_t index = 0; index < topology.size(); ++index) {
    const auto ai_core = static_cast<int>(topology.ai_core_of(static_cast<CoreId>(index)));
    cores_.push_back({selection_.cores.empty() || std::ranges::count(selection_.cores, ai_core) > 0});
  }
}

bool SliceFilter::recording() const { return !full_ && (!selection_.launch || selection_.launch == launch_); }

bool SliceFilter::selects(const Slice& slice) const {
  return recording() && cores_[index_of(slice.ref.core)].selected && slice.to > selection_.from &&
         slice.from < selection_.to;
}

bool SliceFilter::try_keep(const Slice& slice) {
  if (!selects(slice)) return false;
  full_ = slices_ >= selection_.limit;
  if (full_) {
    warn(partial(),
         "select less with --trace-cores, --trace-launch or --trace-cycles, or raise --trace-limit");
    return false;
  }
  ++slices_;
  return true;
}

void SliceFilter::add(const ScalarWork& work) {
  const Slice slice{{work.core, Pipe::Scalar, work.site}, work.from, work.to};
  if (work.from == work.to || !selects(slice)) return;
  std::optional<Slice>& open = cores_[index_of(work.core)].open_work;
  if (open && open->to == work.from && sites_.line(open->ref.site) == sites_.line(work.site)) {
    open->to = work.to;
    return;
  }
  close(open);
  if (try_keep(slice)) open = slice;
}

void SliceFilter::close_work() {
  for (Core& core : cores_) close(core.open_work);
}

void SliceFilter::warn_if_empty() {
  if (slices_ > 0 || full_ || !launch_ || !narrowed()) return;
  warn(subject_ + " is empty: nothing ran in the selected cores, launch and cycles",
       "widen --trace-cores, --trace-launch or --trace-cycles; each counts from 0");
}

std::string SliceFilter::partial() const {
  if (full_) return fmt::format("{} ends at its limit of {}", subject_, counted(selection_.limit, "slice"));
  return narrowed() ? "only selected cores, launches or cycles were traced" : "";
}

bool SliceFilter::narrowed() const {
  const TraceSelection all;
  return !selection_.cores.empty() || selection_.launch || selection_.from != all.from ||
         selection_.to != all.to;
}

void SliceFilter::close(std::optional<Slice>& open) {
  if (open) on_work_(*open);
  open.reset();
}

void SliceFilter::warn(std::string message, std::string fix) {
  findings_.add({.severity = Severity::Warning,
                 .kind = FindingKind::Incomplete,
                 .message = std::move(message),
                 .fix = std::move(fix)});
}

}  // namespace aicsim
