// What a tape works out without data, held against runs with data.
#include <random>

#include "ascendc/reg/register_bench.h"

namespace aicsim::test {
namespace {

std::shared_ptr<const Tape> tape_of(const std::function<void(float*)>& body) {
  KernelRig rig("950pr");
  const InstrLog log(rig);
  rig.run([&] {
    __VEC_SCOPE__ { body(pointer_of(in_ub<float>(0, 4096))); }
  });
  return std::get<VectorFunction>(log.instrs.at(0)).tape;
}

TEST_CASE(
    "a tape has an operation for each call, marks where loops start, and joins the bytes that are used") {
  const auto tape = tape_of([](float* x) {
    RegTensor<float> value;
    for (int64_t row = 0; row < 3; ++row) {
      uint32_t left = 100;
      for (int64_t column = 0; column < 128; column += 64) {
        const MaskReg mask = UpdateMask<float>(left);
        LoadAlign(value, x + row * 128 + column);
        StoreAlign(x + 1024 + row * 104 + column, value, mask);
      }
      LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    }
  });
  CHECK(tape->ops.size() == 4);
  std::vector<size_t> starts;
  for (size_t i = 0; i < tape->steps.size(); ++i) {
    if (tape->step_facts[i].starts_loop) starts.push_back(i);
  }
  CHECK(starts == std::vector<size_t>{0, 7, 14});
  REQUIRE(tape->accesses.size() == 2);
  CHECK(tape->accesses[0].access == Access{AccessKind::Read, {Space::Ub}, {400}, 3, {512}});
  CHECK(tape->accesses[1].access ==
        Access{AccessKind::Write, {.space = Space::Ub, .offset = 4096}, {400}, 3, {416}});
}

TEST_CASE("a Div of two registers is one routine of the chip") {
  const auto tape = tape_of([](float* x) {
    RegTensor<int64_t, RegTraitNumTwo> value;
    MaskReg mask = CreateMask<int64_t, MaskPattern::ALL, RegTraitNumTwo>();
    LoadAlign(value, reinterpret_cast<int64_t*>(x));
    Div(value, value, value, mask);
  });
  const auto divides = [](const RegOp& op) { return op.lane_op == LaneOp::Div && !op.is_glue; };
  CHECK(std::ranges::count_if(tape->ops, divides) == 1);
}

// A random program on four vector and two mask registers, which ends with two stores under masks.
class RandomFunction {
 public:
  // With `uses_all`, every result is also stored whole in the second half of the output.
  RandomFunction(unsigned seed, bool uses_all) : random_(seed), uses_all_(uses_all) {}

  void operator()(uint16_t* in, uint16_t* out) {
    for (Vector& vector : vectors_) LoadAlign(vector, in + 16 * below(40));
    for (MaskReg& mask : masks_) mask = first<uint16_t>(below(129));
    for (int i = 0; i < 12; ++i) {
      add_step(in);
      for (size_t each = 0; uses_all_ && each < vectors_.size(); ++each)
        store_all(out + 512 + 128 * each, vectors_[each]);
    }
    StoreAlign(out, vector(), first<uint16_t>(below(129)));
    StoreAlign<uint16_t, StoreDist::DIST_PACK_B32>(out + 128, vector(), mask());
  }

 private:
  using Vector = RegTensor<uint16_t>;

  uint32_t below(uint32_t bound) { return random_() % bound; }
  Vector& vector() { return vectors_.at(below(vectors_.size())); }
  MaskReg& mask() { return masks_.at(below(masks_.size())); }
  template <class T>
  static RegTensor<T>& as(Vector& vector) {
    return reinterpret_cast<RegTensor<T>&>(vector);
  }

  void add_step(uint16_t* in) {
    static constexpr CastTrait kOdd{RegLayout::ONE};
    Vector& d = vector();
    Vector a = vector();
    Vector b = vector();
    Vector spare;
    MaskReg& m = mask();
    MaskReg& other = mask();
    switch (below(20)) {
      case 0: return Add(d, a, b, m);
      case 1: return Xor(d, a, b, m);
      case 2: return MulAddDst(d, a, b, m);
      case 3: return Move(d, a, m);
      case 4: return Select(d, a, b, m);
      case 5: return Compare<uint16_t, CMPMODE::LT>(other, a, b, m);
      case 6: return Cast<uint32_t, uint16_t, kOdd>(as<uint32_t>(d), a, m);
      case 7: return Cast<uint8_t, uint16_t, kOdd>(as<uint8_t>(d), a, m);
      case 8: return Reduce<ReduceType::MAX>(d, a, m);
      case 9: return ReduceDataBlock<ReduceType::MIN>(d, a, m);
      case 10: return Interleave(spare, d, a, b);
      case 11: return DeInterleave(d, spare, a, b);
      case 12: return Squeeze(d, a, m);
      case 13: return Unsqueeze(d, m);
      case 14: return Gather(d, a, b);
      case 15: return UnPack(other, m);
      case 16: return MaskGenWithRegTensor<uint16_t, 2>(m, a);
      case 17: return LoadAlign<uint16_t, LoadDist::DIST_UNPACK_B16>(d, in + 16 * below(40));
      case 18: return LoadAlign<uint16_t, DataCopyMode::DATA_BLOCK_COPY>(d, in, below(5), m);
      default: ShiftRights(a, a, 6, CreateMask<uint16_t>()), Gather(d, in, a, m);
    }
  }

  std::mt19937 random_;
  bool uses_all_;
  std::array<Vector, 4> vectors_;
  std::array<MaskReg, 2> masks_;
};

TEST_CASE(
    "leaving out the unused bytes changes no result, and no defined result depends on undefined input") {
  constexpr int kInput = kTileBytes / 2;
  constexpr int kDefined = 424;  // The elements of the input after these are junk.
  constexpr int kOutput = 192;
  FullyCheckedRig rig("950pr");
  auto* gm = rig.upload(std::vector<uint16_t>(kInput));
  int defined_results = 0;
  int undefined_results = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<uint16_t> input(kInput);
    std::ranges::generate(input, [&] { return random(); });
    const auto run = [&](bool uses_all) {
      std::vector<uint16_t> output(kOutput);
      rig.run([&] {
        const auto in = in_ub<uint16_t>(0, kInput);
        const auto out = in_ub<uint16_t>(kTileBytes, kInput);
        AscendC::Duplicate(out, uint16_t{0}, kInput);
        for (int i = 0; i < kDefined; ++i) in.SetValue(i, input[i]);
        std::copy(input.begin() + kDefined, input.end(), pointer_of(in) + kDefined);  // unseen by the checker
        __VEC_SCOPE__ { RandomFunction(seed, uses_all)(pointer_of(in), pointer_of(out)); }
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopy(in_gm<uint16_t>(gm), out, kOutput);
        AscendC::PipeBarrier<PIPE_ALL>();
        std::copy_n(pointer_of(out), kOutput, output.begin());
      });
      return output;
    };
    const std::vector<uint16_t> with_all = run(true);
    rig.device().findings() = {};
    const std::vector<uint16_t> output = run(false);
    CHECK(output == with_all);
    // A store under a mask of junk may or may not write, so only the first store's results are judged.
    rig.download(gm, 128);
    const bool is_defined = rig.findings().empty();
    ++(is_defined ? defined_results : undefined_results);
    std::generate(input.begin() + kDefined, input.end(), [&] { return random(); });
    if (is_defined) CHECK(std::equal(output.begin(), output.begin() + 128, run(false).begin()));
  }
  CHECK(defined_results > 30);
  CHECK(undefined_results > 30);
}

}  // namespace
}  // namespace aicsim::test
