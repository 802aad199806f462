#include "analysis/races/findings/value_history.h"

namespace aicsim {
namespace {

using Records = ValueHistory::Records;

bool touches(const AccessRecord& record, ByteRange bytes) {
  return share_a_byte(record.access, access_to(bytes));
}

bool touches_all(const AccessRecord& record, ByteRange bytes) {
  const std::optional<ByteRange> shared = first_overlap(record.access, access_to(bytes));
  return shared && shared->from == bytes.from && shared->to == bytes.to;
}

// Adds a write to the list unless its pipe has one there. A block's write replaces that of the block before
// it on the same core, or the list would grow with the number of blocks.
std::shared_ptr<const Records> with_writer(std::shared_ptr<const Records> writers,
                                           const AccessRecord& write) {
  const auto is_same_pipe = [&](const AccessRecord& each) {
    return each.by.core == write.by.core && each.by.pipe == write.by.pipe;
  };
  const auto known = std::ranges::find_if(*writers, is_same_pipe);
  if (known != writers->end() && known->block == write.block) return writers;
  Records more = *writers;
  std::erase_if(more, is_same_pipe);
  more.push_back(write);
  return std::make_shared<const Records>(std::move(more));
}

}  // namespace

void ValueHistory::on_change(ByteRange bytes, const AccessRecord& write,
                             const std::shared_ptr<const Records>& earlier) {
  unknown_.remove(bytes);
  const Epoch next{earlier, std::make_shared<const Records>(1, write)};
  epochs_.update(bytes, [&](Epoch& epoch) { epoch = next; });
}

void ValueHistory::on_same_value(ByteRange bytes, const AccessRecord& write, const Records& earlier,
                                 bool is_preset) {
  const auto first_epoch = [&]() -> Epoch {
    Records writers;
    Records readers;
    for (const AccessRecord& record : earlier) {
      if (!changes_memory(record)) {
        readers.push_back(record);
      } else if (touches(record, bytes)) {
        is_preset = false;
        if (touches_all(record, bytes)) writers.push_back(record);
      }
    }
    // `readers` keeps only the reads that may have seen another value than the one being written now. If the
    // host or an earlier write had set the bytes, the reads saw this value. Otherwise they read uninitialised
    // bytes, which on a chip could hold anything.
    if (is_preset || !writers.empty()) readers.clear();
    return {std::make_shared<const Records>(std::move(readers)),
            std::make_shared<const Records>(std::move(writers)), is_preset};
  };
  epochs_.update(bytes, [&](Epoch& epoch) {
    if (!epoch.writers) epoch = first_epoch();
    epoch.writers = with_writer(epoch.writers, write);
  });
}

bool ValueHistory::is_sure_to_read(ByteRange bytes, const Follows& follows) const {
  if (unknown_.overlaps(bytes)) return false;
  int64_t sure_bytes = 0;
  epochs_.for_each(bytes, [&](ByteRange part, const Epoch& epoch) {
    const auto may_still_come = [&](const AccessRecord& old) {
      return changes_memory(old) && touches(old, part) && !follows(old);
    };
    if (std::ranges::none_of(*epoch.past, may_still_come) &&
        (epoch.is_preset || std::ranges::any_of(*epoch.writers, follows)))
      sure_bytes += part.to - part.from;
  });
  return sure_bytes == bytes.to - bytes.from;
}

bool ValueHistory::is_safe_to_rewrite(ByteRange bytes, const Follows& follows) const {
  if (unknown_.overlaps(bytes)) return false;
  bool is_safe = true;
  epochs_.for_each(bytes, [&](ByteRange part, const Epoch& epoch) {
    for (const AccessRecord& old : *epoch.past) is_safe = is_safe && (!touches(old, part) || follows(old));
  });
  return is_safe;
}

}  // namespace aicsim
