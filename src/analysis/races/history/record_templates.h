// Packs an access record into 8 bytes, without loss. The records that one line makes in a loop differ only in
// their address, length and sequence number, wherever they fall. All the rest is kept once, in a template:
//
//   template 7   line 12, core 3, MTE2, reads, 1 to 256 bytes, sequence numbers 8192 to 12287
//   packed       template 7, 32 bytes, sequence number 8192 + 40       (its list knows the address)
//
// A whole record in a tree takes about 200 bytes. With packed ones, all the checks of the `gather-by-scalar`
// row of tools/bench take 20 bytes for each element.
#pragma once

#include <unordered_map>

#include "analysis/races/access_record.h"

namespace aicsim {

struct PackedRecord {
  static constexpr int kKeyBits = 16;
  static constexpr int kLengthBits = 8;
  static constexpr int kSequenceBits = 12;

  // These three are the low bits of their values.
  uint64_t key : kKeyBits;
  uint64_t length : kLengthBits;
  uint64_t sequence : kSequenceBits;
  uint64_t index : 64 - kKeyBits - kLengthBits - kSequenceBits;  // This names the template.
};

class RecordTemplates {
 public:
  // Each packed record must be released once, which frees its template when no other record uses that.
  PackedRecord pack(const AccessRecord& record) { return pack(record, source_key(record)); }
  void release(PackedRecord packed);
  // Returns a record to take this one's place, whose `nonzero` also covers `more`.
  PackedRecord widened(PackedRecord packed, ByteRange more);

  [[nodiscard]] AccessRecord unpack(PackedRecord packed, int64_t start) const;
  // The next three each unpack a part. The template is right in all that a packed record does not vary.
  [[nodiscard]] const AccessRecord& template_of(PackedRecord packed) const {
    return templates_[packed.index].first;
  }
  [[nodiscard]] Access access_of(PackedRecord packed, int64_t start) const {
    Access access = template_of(packed).access;
    access.start.offset = start;
    access.length.count = ((access.length.count - 1) & -kLengths) + static_cast<int64_t>(packed.length) + 1;
    return access;
  }
  [[nodiscard]] uint64_t sequence_of(PackedRecord packed) const {
    return template_of(packed).by.sequence / kSequences * kSequences + packed.sequence;
  }

 private:
  static constexpr int64_t kLengths = 1 << PackedRecord::kLengthBits;
  static constexpr uint64_t kSequences = 1 << PackedRecord::kSequenceBits;

  struct Template {
    AccessRecord first;
    uint64_t hash = 0;
    uint32_t users = 1;
    // A loop that waits for a flag before each store has a new clock each time. Each slot of that clock
    // either stands still or keeps pace with the sequence number. The template's second record shows which.
    std::optional<uint8_t> moving_slots;

    bool try_share_with(const AccessRecord& record);
  };

  // Records try to share a template only if their `family` is the same.
  PackedRecord pack(const AccessRecord& record, uint64_t family);

  std::vector<Template> templates_;
  std::vector<uint32_t> vacant_;
  std::unordered_map<uint64_t, uint32_t> newest_;  // For each hash, the template that was made last.
};

}  // namespace aicsim
