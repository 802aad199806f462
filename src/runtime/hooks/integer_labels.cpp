// Finds integers of a kernel that lost bits and were then used as an address, a count or a stride. The
// compiler pass carries a 32-bit label beside each integer, and plants the calls below. Label 0 means an
// ordinary integer; any other names an ExactInteger here, which holds the value that the integer should have
// had. For example, `uint16_t n = 70000` holds 4464 and gets a label for 70000, and using n as a copy's
// length is then reported.
//
// A label counts only while its integer still has the bits that the label was made for. So it does no harm
// that code without hooks may overwrite a labelled integer.
#include <cstring>
#include <map>
#include <set>

#include "ascendc/core/core_context.h"
#include "diag/place.h"
#include "runtime/hooks/exact_integer.h"
#include "runtime/host_thread.h"

extern "C" {
// The planted code reads and writes this variable itself, to pass labels across calls.
constinit thread_local aicsim::api::LabelExchange __aicsim_labels{};
}

namespace aicsim {
namespace {

using api::Reading;

// The labels of one block. Only the newest kMostLabels are kept, so a loop that makes a label on each pass
// takes no more memory.
class Labels {
 public:
  Labels() = default;
  Labels(const Labels&) = delete;
  Labels& operator=(const Labels&) = delete;
  ~Labels() { __aicsim_labels.in_memory -= stored_.size(); }

  uint32_t add(const ExactInteger& value) {
    if (!value.origin) return 0;
    if (recent_.size() < kMostLabels) recent_.emplace_back();
    recent_[added_ % kMostLabels] = value;
    return ++added_;
  }

  [[nodiscard]] ExactInteger find(uint32_t label, int64_t held) const {
    const bool is_known =
        label != 0 && added_ - label < recent_.size() && recent_[(label - 1) % kMostLabels].held == held;
    return is_known ? recent_[(label - 1) % kMostLabels] : ExactInteger::plain(held);
  }

  // A labelled integer that the kernel has stored in its own memory. If it lies in a struct of an Ascend C
  // call's parameters, `field` is the field's name and `reading` is how the call reads it. Otherwise `field`
  // is "".
  struct Stored {
    ExactInteger value;
    Reading reading;
    const char* field;
  };

  [[nodiscard]] auto stored_in(const std::byte* start, size_t size) const {
    return std::ranges::subrange(stored_.lower_bound(start), stored_.lower_bound(start + size));
  }

  void store(const std::byte* at, const Stored& stored) {
    if (stored_.size() < kMostLabels && stored_.emplace(at, stored).second) ++__aicsim_labels.in_memory;
  }

  void forget(const std::byte* start, size_t size) {
    const auto range = stored_in(start, size);
    __aicsim_labels.in_memory -= std::ranges::distance(range);
    stored_.erase(range.begin(), range.end());
  }

  // Reports a use that gets a wrong value. The finding stands at the line that lost the bits, once for each
  // block.
  void check(const ExactInteger& value, Reading reading, std::string_view what) {
    if (!value.is_misread(reading) || !reported_.insert(value.origin->site).second) return;
    CorePort& port = api::core().port;
    Finding finding = value.finding(reading, what);
    const Place use = place_at(this_host().device.sites(), port.site(), "where it is used");
    if (use.where != port.line_of(value.origin->site)) finding.sites.push_back(use);
    port.act_for(value.origin->site);
    port.report(std::move(finding));
    port.act_for(std::nullopt);
  }

 private:
  static constexpr size_t kMostLabels = 4096;

  std::vector<ExactInteger> recent_;
  uint32_t added_ = 0;
  std::map<const std::byte*, Stored> stored_;
  std::set<SiteId> reported_;
};

// Returns the running block's labels, or null in host code, which may call a kernel's helper functions too.
Labels* running_labels() { return api::on_core() ? &api::core().state<Labels>() : nullptr; }

// An address in on-chip memory is a 64-bit host pointer here, and its low 32 bits are the address on a chip.
// So cutting it to 32 bits loses nothing.
bool is_on_chip_address(int64_t value) {
  const auto* pointer = reinterpret_cast<const void*>(value);
  return HostThread::current->device_memory.contains(pointer) &&
         api::core().port.address_of(pointer).space != Space::Gm;
}

// DataCopyParams and DataCopyExtParams both start with the number of bursts.
bool has_one_burst(const std::byte* params) {
  uint16_t bursts = 0;
  std::memcpy(&bursts, params, sizeof bursts);
  return bursts <= 1;
}

}  // namespace

extern "C" {

// Returns the label of an operation's result, whose bits came out as `held`.
uint32_t __aicsim_label_derive(api::IntegerStep step, int64_t left, uint32_t left_label, int64_t right,
                               uint32_t right_label, int64_t held) {
  Labels* labels = running_labels();
  if (labels == nullptr) return 0;
  if (step.op == api::IntegerOp::Narrow && step.bits == 32 && is_on_chip_address(left)) return 0;
  ExactInteger result = apply(step, labels->find(left_label, left), labels->find(right_label, right), held);
  if (result.origin && result.origin->site == SiteId::Unknown) result.origin->site = api::core().port.site();
  return labels->add(result);
}

// This is __aicsim_label_derive under a second name, which marks the operations that may lose bits. The name
// tells the compiler pass to make the call whenever the result may not fit, even if no operand has a label.
uint32_t __aicsim_label_compute(api::IntegerStep step, int64_t left, uint32_t left_label, int64_t right,
                                uint32_t right_label, int64_t held) {
  return __aicsim_label_derive(step, left, left_label, right, right_label, held);
}

// Returns the label of an integer that the kernel has loaded from `at`.
uint32_t __aicsim_label_recall(const std::byte* at, int64_t held) {
  Labels* labels = running_labels();
  if (labels == nullptr) return 0;
  const auto stored = labels->stored_in(at, 1);
  return !stored.empty() && stored.front().second.value.held == held
             ? labels->add(stored.front().second.value)
             : 0;
}

// The kernel stores an integer at `at`.
void __aicsim_label_keep(uint32_t label, const std::byte* at, int64_t held, Reading reading,
                         const char* field) {
  Labels* labels = running_labels();
  if (labels == nullptr) return;
  const ExactInteger value = labels->find(label, held);
  if (HostThread::current->device_memory.contains(at))
    return labels->check(value, Reading::Data, "device memory");
  labels->forget(at, 1);
  if (value.origin) labels->store(at, {value, reading, field});
}

// The kernel copies a struct or an array, or fills one if `from` is null.
void __aicsim_label_copy(const std::byte* to, const std::byte* from, size_t size) {
  Labels* labels = running_labels();
  if (labels == nullptr || to == from) return;
  labels->forget(to, size);
  if (from == nullptr) return;
  for (const auto& [at, stored] : labels->stored_in(from, size)) labels->store(to + (at - from), stored);
}

// Checks a use of an integer. `what` names the use, such as "the offset of a pointer".
void __aicsim_label_use(uint32_t label, int64_t held, Reading reading, const char* what) {
  if (Labels* labels = running_labels()) labels->check(labels->find(label, held), reading, what);
}

// The kernel passes an Ascend C call the bytes at `start`, which hold an integer or a struct of parameters.
void __aicsim_label_use_stored(const std::byte* start, size_t size, Reading reading, const char* what) {
  Labels* labels = running_labels();
  if (labels == nullptr) return;
  for (const auto& [at, stored] : labels->stored_in(start, size)) {
    const size_t bytes = stored.value.bits / 8;
    if (at + bytes > start + size || std::memcmp(at, &stored.value.held, bytes) != 0) continue;
    if (stored.reading == Reading::BurstGap && has_one_burst(start)) continue;
    if (*stored.field == '\0') {
      labels->check(stored.value, bytes == size ? reading : Reading::Data, what);
    } else if (stored.value.is_misread(stored.reading)) {
      labels->check(stored.value, stored.reading, fmt::format("{} in {}", stored.field, what));
    }
  }
}

}  // extern "C"

}  // namespace aicsim
