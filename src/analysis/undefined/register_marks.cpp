#include "analysis/undefined/register_marks.h"

#include <utility>

namespace aicsim {
namespace {

// The marks of one register. Most registers are wholly defined, and those cost nothing to copy or combine.
class RegisterMarks {
 public:
  [[nodiscard]] bool is_defined() const { return is_defined_; }
  [[nodiscard]] Mark at(unsigned byte) const { return is_defined_ ? Mark::Defined : marks_[byte]; }
  // The first mark among some bytes that is not Defined, if there is one.
  [[nodiscard]] Mark worst(int from, int count) const {
    for (int byte = from; !is_defined_ && byte < from + count; ++byte) {
      if (marks_[byte] != Mark::Defined) return marks_[byte];
    }
    return Mark::Defined;
  }

  void clear() { is_defined_ = true; }
  void set(int from, int count, Mark mark) {
    if (mark == Mark::Defined) return;
    if (std::exchange(is_defined_, false)) marks_.fill(Mark::Defined);
    std::fill_n(marks_.begin() + from, count, mark);
  }

 private:
  bool is_defined_ = true;
  std::array<Mark, kRegisterBytes> marks_{};
};

Mark either(Mark first, Mark second) { return first != Mark::Defined ? first : second; }

class MarkFollower {
 public:
  MarkFollower(const VectorFunction& function, const MarkedUb& ub)
      : function_(function), tape_(*function.tape), ub_(ub), registers_(tape_.slot_count) {}

  void run() {
    for (size_t i = 0; i < tape_.steps.size(); ++i) {
      if (tape_.step_facts[i].is_used) follow(i);
    }
  }

 private:
  using Pair = std::array<RegisterMarks*, 2>;

  struct Step {
    size_t number;
    const RegStep& step;
    const RegOp& op;
    Pair results;  // A missing result is null.
    const RegisterMarks& a;
    const RegisterMarks& b;
    const RegisterMarks& c;
    const RegisterMarks& mask;
    ByteSet enabled;

    [[nodiscard]] Mark of_mask(int lane) const {
      if (op.opcode == RegOpcode::LoadBlocks) return mask.worst(lane, op.width);
      if (op.opcode == RegOpcode::GatherBlocks) return mask.at(lane / kBlockBytes * sizeof(uint32_t));
      return mask.at(lane + op.offset_of_part(op.source_bytes()));
    }
  };

  RegisterMarks& held(RegValue value) { return registers_[tape_.slots[value]]; }
  [[nodiscard]] InstrRef caller(const RegOp& op) const {
    InstrRef ref = ub_.function;
    ref.site = op.site;
    return ref;
  }
  // Arithmetic spreads a partly undefined byte over its whole result.
  [[nodiscard]] Mark whole(Mark mark) const {
    return mark == Mark::Defined ? mark : ub_.origins.with_bits(mark, kWholeByte);
  }
  [[nodiscard]] ByteSet bits_of_mask(RegValue value) const {
    const ByteSet* known = tape_.known_mask(value);
    return known != nullptr ? *known : ByteSet::all();
  }

  void follow(size_t i) {
    const RegStep& step = tape_.steps[i];
    const RegOp& op = tape_.ops[step.op];
    const auto [a, b, c] = step.sources;
    Step at{
        i, step, op, {}, held(a), held(b), held(c), held(step.mask), op.enabled_by(bits_of_mask(step.mask))};
    for (int result = 0; result < op.results; ++result)
      (at.results.at(result) = &held(result_of(i, result)))->clear();
    if (op.use() != UbUse::None) return is_store(op.use()) ? store(at) : load(at);
    if (op.opcode == RegOpcode::Unset)
      return at.results[0]->set(0, kRegisterBytes,
                                ub_.origins.made_by(caller(op), Origins::Cause::UnsetRegister));
    if (!at.a.is_defined() || !at.b.is_defined() || !at.c.is_defined() || !at.mask.is_defined()) combine(at);
  }

  void combine(const Step& at) {
    using enum RegOpcode;
    switch (at.op.opcode) {
      case Lanewise: return at.op.is_bitwise() ? combine_bytes(at) : combine_lanes(at);
      case Select: return combine_bytes(at);
      case Carry:
      case Compare: return combine_lanes(at);
      case Reduce: return combine_groups(at);
      case Histogram:
        at.results[0]->set(0, kRegisterBytes, of_enabled_lanes(at, 0, kRegisterBytes));
        for (int bin = 0; bin < kRegisterBytes; bin += 2)
          at.results[0]->set(bin, 2, whole(at.c.worst(bin, 2)));
        break;
      case Shuffle: return shuffle(at.op, at.results, at.a, at.b);
      case Permute:
        for (const UbRun& run : tape_.runs_of(at.number)) {
          const Mark index = whole(at.b.worst(run.at, run.size));
          for (int i = 0; i < run.size; ++i)
            at.results[0]->set(run.at + i, 1, either(index, at.a.at(run.address + i)));
        }
        break;
      case Squeeze:
      case CountLanes: return combine_in_order(at);
      case BitsToMask:
      case MaskToBits: return convert_bits(at);
      default: break;
    }
  }

  void combine_lanes(const Step& at) const {
    const RegOp& op = at.op;
    const int read = op.source_bytes();
    const int written = op.result_bytes();
    for (int lane = 0; lane < kRegisterBytes; lane += op.width) {
      const int from = lane + op.offset_of_part(read);
      Mark mark = at.of_mask(lane);
      if (at.enabled.has(lane)) {
        mark = either(either(mark, at.a.worst(from, read)), at.b.worst(from, read));
        mark = either(mark, at.c.worst(lane, op.opcode == RegOpcode::Carry ? 1 : op.width));
      }
      for (int result = 0; result < op.results; ++result) {
        at.results.at(result)->set(lane + op.offset_of_part(written), op.makes_mask(result) ? 1 : written,
                                   whole(mark));
      }
    }
  }

  void combine_bytes(const Step& at) const {
    const RegOp& op = at.op;
    // And with a defined 0, or Or with a defined 1, gives a defined bit. Kernels cut masks to size that way.
    const auto decides = [&](int source, const RegisterMarks& marks, int bit) {
      return op.on_masks && (op.lane_op == LaneOp::And || op.lane_op == LaneOp::Or) &&
             marks.at(bit) == Mark::Defined &&
             bits_of_mask(at.step.sources.at(source)).has(bit) == (op.lane_op == LaneOp::Or);
    };
    for (int byte = 0; byte < kRegisterBytes; ++byte) {
      Mark mark = Mark::Defined;
      if (op.opcode == RegOpcode::Select) {
        mark = at.enabled.has(byte) ? at.a.at(byte) : at.b.at(byte);
      } else if (at.enabled.has(byte) && !decides(0, at.a, byte) && !decides(1, at.b, byte)) {
        const Mark first = at.a.at(byte);
        const Mark second = at.b.at(byte);
        mark = first != Mark::Defined && second != Mark::Defined ? whole(first) : either(first, second);
      }
      at.results[0]->set(byte, 1, either(at.of_mask(byte - byte % op.width), mark));
    }
  }

  [[nodiscard]] Mark of_enabled_lanes(const Step& at, int from, int count) const {
    const int width = at.op.width;
    Mark mark = Mark::Defined;
    for (int lane = from; lane < from + count; lane += width) {
      mark = either(mark, at.of_mask(lane));
      if (at.enabled.has(lane)) mark = either(either(mark, at.a.worst(lane, width)), at.b.worst(lane, width));
    }
    return whole(mark);
  }

  void combine_groups(const Step& at) const {
    const int group = at.op.group_bytes();
    const int size = at.op.reduced_bytes();
    const bool has_index = group == kRegisterBytes && at.op.reduction != ReduceOp::Sum;
    for (int first = 0; first < kRegisterBytes; first += group) {
      const Mark mark = of_enabled_lanes(at, first, group);
      for (int result = 0; result < at.op.results; ++result)
        at.results.at(result)->set(first / group * size, has_index ? 2 * size : size, mark);
    }
  }

  // In a Squeeze or a CountLanes, an undefined bit of the mask affects all the lanes that follow it.
  static void combine_in_order(const Step& at) {
    const int width = at.op.width;
    const bool packs = at.op.opcode == RegOpcode::Squeeze;
    int packed = 0;
    for (int lane = 0; lane < kRegisterBytes; lane += width) {
      if (const Mark mark = at.mask.at(lane); mark != Mark::Defined) {
        const int from = packs ? packed : lane + width;
        at.results[0]->set(from, kRegisterBytes - from, mark);
        if (packs) at.results[1]->set(0, kRegisterBytes, mark);
        return;
      }
      if (!packs || !at.enabled.has(lane)) continue;
      for (int i = 0; i < width; ++i) at.results[0]->set(packed++, 1, at.a.at(lane + i));
    }
  }

  void convert_bits(const Step& at) const {
    RegisterMarks& result = *at.results[0];
    for (int bit = 0; bit < kRegisterBytes; ++bit) {
      if (at.op.opcode == RegOpcode::BitsToMask) {
        const unsigned source = at.op.source_bit(bit);
        const Mark mark = at.a.at(source / 8);
        if ((ub_.origins.undefined_bits(mark) >> source % 8 & 1) != 0) result.set(bit, 1, whole(mark));
      } else if (bit * at.op.width < kRegisterBytes && at.a.at(bit * at.op.width) != Mark::Defined) {
        const auto bits =
            static_cast<uint8_t>(ub_.origins.undefined_bits(result.at(bit / 8)) | 1U << bit % 8);
        result.set(bit / 8, 1, ub_.origins.with_bits(at.a.at(bit * at.op.width), bits));
      }
    }
  }

  static void shuffle(const RegOp& op, const Pair& results, const RegisterMarks& a, const RegisterMarks& b) {
    if (a.is_defined() && b.is_defined()) return;
    const int lanes = kRegisterBytes / op.width;
    for (int lane = 0; lane < (results[1] != nullptr ? 2 : 1) * lanes; ++lane) {
      const auto source = static_cast<int>(source_lane(op.shuffle, lane, lanes));
      for (int i = 0; i < op.width; ++i) {
        results.at(lane / lanes)
            ->set(lane % lanes * op.width + i, 1, (source < lanes ? a : b).at(source % lanes * op.width + i));
      }
    }
  }

  [[nodiscard]] Address address_of(const Step& at, const UbRun& run) const {
    return {.space = Space::Ub, .buffer = function_.homes[at.step.op].buffer, .offset = run.address};
  }

  void report(const Step& at, Severity severity, std::string message, Mark mark) const {
    Finding finding{.severity = ub_.origins.is_predictable(mark) ? Severity::Warning : severity,
                    .kind = FindingKind::Uninitialized,
                    .message = std::move(message),
                    .sites = {ub_.context.place_of(caller(at.op))}};
    ub_.origins.explain(mark, finding);
    ub_.context.findings.add(std::move(finding));
  }

  void check_indices(const Step& at, const RegisterMarks& indices, const ByteSet& lanes) const {
    const RegOp& op = at.op;
    for (int lane = lanes.next(0); !indices.is_defined() && lane < kRegisterBytes;
         lane = lanes.next(lane + op.width)) {
      const int index = op.slot + lane / op.width;
      if (const Mark mark = indices.worst(index * op.index_bytes, op.index_bytes); mark != Mark::Defined)
        return report(at, Severity::Error,
                      fmt::format("{} takes index {} from undefined data", op.name, index), mark);
    }
  }

  // Reads the marks of a step's runs into `in_transit_`, and returns whether all are undefined.
  bool read_runs(const Step& at) {
    for (RegisterMarks& half : in_transit_) half.clear();
    bool is_all_junk = true;
    for (const UbRun& run : tape_.runs_of(at.number)) {
      if (ub_.shadow.is_defined({ub_.start + run.address, run.size})) {
        is_all_junk = false;
        continue;
      }
      const std::span marks = std::span(scratch_).first(run.size);
      ub_.shadow.read(ub_.start + run.address, marks);
      if (std::ranges::count(marks, Mark::Unwritten) > 0)
        std::ranges::replace(marks, Mark::Unwritten,
                             ub_.origins.unwritten(ub_.function.core, address_of(at, run), caller(at.op)));
      for (int i = 0; i < run.size; ++i) {
        in_transit_.at((run.at + i) / kRegisterBytes).set((run.at + i) % kRegisterBytes, 1, marks[i]);
        is_all_junk = is_all_junk && ub_.origins.undefined_bits(marks[i]) == kWholeByte;
      }
    }
    return is_all_junk;
  }

  void load(const Step& at) {
    const RegOp& op = at.op;
    const bool is_all_junk = read_runs(at);
    if (op.opcode == RegOpcode::ScalarLoad) {
      if (!is_all_junk) return;
      const UbRun& run = tape_.runs_of(at.number)[0];
      const std::string bytes =
          ub_.context.describe_bytes(ub_.function.core, address_of(at, run), {run.size});
      return report(at, Severity::Warning, "scalar code reads undefined data: " + bytes,
                    in_transit_[0].at(0));
    }
    shuffle(op, at.results, in_transit_[0], in_transit_[1]);
    const Tape::StepFacts& facts = tape_.step_facts[at.number];
    if (op.is_indexed())
      check_indices(at, at.a,
                    at.enabled & ByteSet::range(facts.used_from, facts.used_to).whole_lanes(op.width));
    for (int lane = 0; !at.mask.is_defined() && lane < kRegisterBytes; lane += op.width)
      at.results[0]->set(lane, op.width, at.of_mask(lane));
  }

  void store(const Step& at) {
    const RegOp& op = at.op;
    const bool has_indices = op.is_indexed();
    if (op.opcode == RegOpcode::Scatter) check_indices(at, at.b, at.enabled);
    // A lane that an undefined bit of the mask enables might as well have been left out.
    std::array<RegisterMarks, 2> sources{at.a, has_indices ? held(kNoValue) : at.b};
    for (int lane = 0; !at.mask.is_defined() && lane < kRegisterBytes; lane += op.width) {
      for (RegisterMarks& source : sources) source.set(lane, op.width, at.of_mask(lane));
    }
    for (RegisterMarks& half : in_transit_) half.clear();
    shuffle(op, {in_transit_.data(), &in_transit_[1]}, sources[0], sources[1]);
    for (const UbRun& run : tape_.runs_of(at.number)) {
      if (in_transit_[0].is_defined() && in_transit_[1].is_defined()) {
        ub_.shadow.fill({ub_.start + run.address, run.size}, Mark::Defined);
        continue;
      }
      for (int i = 0; i < run.size; ++i)
        scratch_.at(i) = in_transit_.at((run.at + i) / kRegisterBytes).at((run.at + i) % kRegisterBytes);
      ub_.shadow.write(ub_.start + run.address, std::span(scratch_).first(run.size));
    }
  }

  const VectorFunction& function_;
  const Tape& tape_;
  const MarkedUb& ub_;
  std::vector<RegisterMarks> registers_;
  std::array<RegisterMarks, 2> in_transit_;  // The bytes of a load or store, on UB's side of its shuffle.
  std::array<Mark, size_t{2} * kRegisterBytes> scratch_{};
};

}  // namespace

void follow_marks(const VectorFunction& function, const MarkedUb& ub) { MarkFollower(function, ub).run(); }

}  // namespace aicsim
