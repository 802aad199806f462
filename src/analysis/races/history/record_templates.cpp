#include "analysis/races/history/record_templates.h"

namespace aicsim {

bool RecordTemplates::Template::try_share_with(const AccessRecord& record) {
  Access moved = record.access;
  moved.start.offset = first.access.start.offset;
  moved.length = first.access.length;
  const bool is_alike =
      moved == first.access &&
      (record.access.length.count - 1) / kLengths == (first.access.length.count - 1) / kLengths &&
      record.by.sequence / kSequences == first.by.sequence / kSequences && is_same_source(record, first) &&
      record.block == first.block && record.actor == first.actor && record.atomic == first.atomic &&
      record.has_unit_flag == first.has_unit_flag && record.is_library_poll == first.is_library_poll &&
      record.nonzero.from == first.nonzero.from && record.nonzero.to == first.nonzero.to;
  if (!is_alike) return false;

  uint8_t moving = 0;
  if (record.clock != first.clock) {
    if (!record.clock || !first.clock || record.clock->others != first.clock->others) return false;
    for (size_t slot = 0; slot < first.clock->own.size(); ++slot) {
      const uint64_t gain = record.clock->own[slot] - first.clock->own[slot];
      if (gain != 0 && gain != record.by.sequence - first.by.sequence) return false;
      if (gain != 0) moving |= 1U << slot;
    }
  }
  if (moving != moving_slots.value_or(moving)) return false;
  moving_slots = moving;
  ++users;
  return true;
}

PackedRecord RecordTemplates::pack(const AccessRecord& record, uint64_t family) {
  const Access& access = record.access;
  uint64_t hash = family;
  for (const int64_t part : {(access.length.count - 1) / kLengths, access.count, access.stride.count,
                             record.nonzero.from, record.nonzero.to}) {
    hash = hash * 0x9E3779B97F4A7C15 + part;
  }
  const auto [newest, is_new] = newest_.try_emplace(hash);
  uint32_t& index = newest->second;
  if (is_new || !templates_[index].try_share_with(record)) {
    if (vacant_.empty()) {
      index = templates_.size();
      templates_.emplace_back();
    } else {
      index = vacant_.back();
      vacant_.pop_back();
    }
    templates_[index] = {record, hash};
  }
  return {.length = static_cast<uint64_t>(access.length.count - 1) % kLengths,
          .sequence = record.by.sequence % kSequences,
          .index = index};
}

void RecordTemplates::release(PackedRecord packed) {
  Template& shared = templates_[packed.index];
  if (--shared.users > 0) return;
  shared.first.clock.reset();
  const uint32_t index = packed.index;
  vacant_.push_back(index);
  if (const auto newest = newest_.find(shared.hash); newest != newest_.end() && newest->second == index)
    newest_.erase(newest);
}

PackedRecord RecordTemplates::widened(PackedRecord packed, ByteRange more) {
  const ByteRange nonzero = template_of(packed).nonzero;
  if (nonzero.from <= more.from && more.to <= nonzero.to) return packed;
  AccessRecord record = unpack(packed, 0);
  record.nonzero = hull_of(nonzero, more);
  PackedRecord changed = pack(record, ~uint64_t{packed.index});
  changed.key = packed.key;
  release(packed);
  return changed;
}

AccessRecord RecordTemplates::unpack(PackedRecord packed, int64_t start) const {
  const Template& shared = templates_[packed.index];
  AccessRecord record = shared.first;
  record.access = access_of(packed, start);
  record.by.sequence = sequence_of(packed);
  if (const unsigned moving = shared.moving_slots.value_or(0); moving != 0) {
    Clock clock = *record.clock;
    for (size_t slot = 0; slot < clock.own.size(); ++slot) {
      if ((moving >> slot & 1) != 0) clock.own[slot] += record.by.sequence - shared.first.by.sequence;
    }
    record.clock = std::make_shared<const Clock>(std::move(clock));
  }
  return record;
}

}  // namespace aicsim
