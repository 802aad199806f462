// The register calls that load, store and rearrange, and those on masks. Element i of the input is mostly i,
// so an expected value is the place that an element comes from.
#include "ascendc/reg/register_bench.h"

namespace aicsim::test {
namespace {

constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;
constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;

double small_index(int i) { return i % 251; }

// `source` gives the element that a lane gets, or -1 for a zero.
template <class T, LoadDist kDist>
void check_load(const std::function<int(int)>& source, int start = 32) {
  CAPTURE(kDist);
  const auto body = [&](T* in, T* out) {
    RegTensor<T> value;
    LoadAlign<T, kDist>(value, in + start);
    store_all(out, value);
  };
  check_function<T>(small_index, body, 256 / sizeof(T),
                    [&](int i) { return source(i) < 0 ? 0 : small_index(start + source(i)); });
}

TEST_CASE("a load spreads its elements as its distribution says") {
  using enum LoadDist;
  const auto every = [](int step) { return [=](int i) { return i % step == 0 ? i / step : -1; }; };
  check_load<uint16_t, DIST_NORM>([](int i) { return i; });
  check_load<uint8_t, DIST_BRC_B8>([](int) { return 0; }, 3);
  check_load<uint16_t, DIST_BRC_B16>([](int) { return 0; }, 3);
  check_load<uint32_t, DIST_BRC_B32>([](int) { return 0; }, 3);
  check_load<uint8_t, DIST_US_B8>([](int i) { return i / 2; });
  check_load<uint16_t, DIST_US_B16>([](int i) { return i / 2; });
  check_load<uint8_t, DIST_DS_B8>([](int i) { return i * 2; });
  check_load<uint16_t, DIST_DS_B16>([](int i) { return i * 2; });
  check_load<uint8_t, DIST_UNPACK_B8>(every(2));
  check_load<uint16_t, DIST_UNPACK_B16>(every(2));
  check_load<uint32_t, DIST_UNPACK_B32>(every(2));
  check_load<uint8_t, DIST_UNPACK4_B8>(every(4));
  check_load<uint16_t, DIST_BLK>([](int i) { return i % 16; });
  check_load<uint16_t, DIST_E2B_B16>([](int i) { return i / 16; }, 8);
  check_load<uint32_t, DIST_E2B_B32>([](int i) { return i / 8; });
}

// `written` elements are stored, of which element i comes from lane i * step.
template <class T, StoreDist kDist, class MaskType = T>
void check_store(int written, int step, int start = 0) {
  CAPTURE(kDist);
  const auto body = [&](T* in, T* out) {
    StoreAlign<T, kDist>(out + start, loaded(in), first<MaskType>(20));
  };
  check_function<T>(small_index, body, 256 / sizeof(T), [&](int i) {
    return i >= start && i < start + written ? small_index((i - start) * step) : untouched<T>();
  });
}

template <class T, LoadDist kLoad, StoreDist kStore>
void check_two_registers() {
  constexpr int kLanes = 256 / sizeof(T);
  const auto body = [](T* in, T* out) {
    RegTensor<T> even;
    RegTensor<T> odd;
    LoadAlign<T, kLoad>(even, odd, in);
    store_all(out, even);
    store_all(out + kLanes, odd);
    StoreAlign<T, kStore>(out + 2 * kLanes, odd, even, first<T>(1));
  };
  check_function<T>(small_index, body, 4 * kLanes, [](int i) {
    return small_index(i < 2 * kLanes ? i % kLanes * 2 + i / kLanes : (i - 2 * kLanes) ^ 1);
  });
}

TEST_CASE("a store writes only the lanes that its distribution and its mask give") {
  using enum StoreDist;
  check_store<uint64_t, DIST_NORM>(20, 1);
  check_store<uint8_t, DIST_NORM_B8>(20, 1);
  check_store<uint8_t, DIST_NORM_B16, uint16_t>(40, 1);
  check_store<uint8_t, DIST_NORM_B32, uint32_t>(80, 1);
  check_store<uint8_t, DIST_FIRST_ELEMENT_B8>(1, 1, 3);
  check_store<uint16_t, DIST_FIRST_ELEMENT_B16>(1, 1, 3);
  check_store<uint32_t, DIST_FIRST_ELEMENT_B32>(1, 1, 3);
  check_store<uint8_t, DIST_PACK_B16, uint16_t>(20, 2);
  check_store<uint16_t, DIST_PACK_B32, uint32_t>(20, 2);
  check_store<uint32_t, DIST_PACK_B64, uint64_t>(20, 2);
  check_store<uint8_t, DIST_PACK4_B32, uint32_t>(20, 4);
  check_two_registers<uint8_t, LoadDist::DIST_DINTLV_B8, DIST_INTLV_B8>();
  check_two_registers<uint16_t, LoadDist::DIST_DINTLV_B16, DIST_INTLV_B16>();
  check_two_registers<uint32_t, LoadDist::DIST_DINTLV_B32, DIST_INTLV_B32>();
}

// Checks that the body copies elements [from, from + count) to [to, to + count), and writes nothing else.
template <class T = float>
void check_copy(int from, int to, int count, const std::function<void(T*, T*)>& body) {
  check_function<T>(index_itself, body, kTileBytes / sizeof(T),
                    [&](int i) { return i >= to && i < to + count ? from + i - to : untouched<T>(); });
}

TEST_CASE("an address is plain, advanced after each access, or offset by an AddrReg") {
  check_copy<float>(0, 0, 150, [](float* in, float* out) {
    RegTensor<float> value;
    for (uint32_t left = 150; left > 0;) {
      LoadAlign<float, kUpdate>(value, in, 64);
      DataCopy<float, kUpdate>(out, value, 64, UpdateMask<float>(left));
    }
  });
  check_copy<float>(0, 0, 384, [](float* in, float* out) {
    RegTensor<float> value;
    for (uint16_t pass = 0; pass < 6; ++pass) {
      const AddrReg offset = CreateAddrReg<float>(0, 7, pass / 2, 128, 0, 9, pass % 2, 64);
      DataCopy(value, in, offset);
      StoreAlign(out, value, offset, CreateMask<float>());
    }
  });
  check_copy<int64_t>(0, 0, 50, [](int64_t* in, int64_t* out) {
    StoreAlign(out, loaded<int64_t, RegTraitNumTwo>(in), first<int64_t, RegTraitNumTwo>(50));
  });
}

TEST_CASE("a strided load takes every block that has an enabled lane, and a strided store only those lanes") {
  const auto loading = [](float* in, float* out) {
    RegTensor<float> value;
    LoadAlign<float, kBlocks, PostLiteral::POST_MODE_NORMAL>(value, in, 3, 1, first<float>(17));
    store_all(out, value);
  };
  check_function<float>(index_itself, loading, 64, [](int i) { return i < 24 ? 8 + i / 8 * 24 + i % 8 : 0; });
  const auto storing = [](float* in, float* out) {
    StoreAlign<float, kBlocks, kUpdate>(out, loaded(in), 2, 1, first<float>(17));
    StoreAlign<float, kBlocks>(out, loaded(in + 64), 10000, first<float>(8));
  };
  check_function<float>(index_itself, storing, 128, [](int i) {
    const auto packed = i / 16 * 8 + i % 8;
    return i / 8 == 1 ? 56 + i : i < 33 && i / 8 % 2 == 0 ? packed : untouched<float>();
  });
}

TEST_CASE("unaligned loads and stores move any run of elements") {
  check_copy<float>(3, 5, 150, [](float* in, float* out) {
    RegTensor<float> value;
    UnalignRegForLoad head;
    UnalignRegForStore tail;
    in += 3, out += 5;
    LoadUnAlignPre(head, in);
    for (const uint32_t count : {64, 22, 64}) {
      LoadUnAlign(value, head, in, count);
      DataCopyUnAlign(out, value, tail, count);
    }
    DataCopyUnAlignPost(out, tail, 0);
  });
  check_copy<float>(3, 5, 60, [](float* in, float* out) {
    RegTensor<float> value;
    UnalignReg head;
    UnalignReg tail;
    AddrReg offset;
    for (uint16_t pass = 0; pass < 3; ++pass) {
      offset = CreateAddrReg<float>(pass, 20);
      LoadUnAlignPre(head, in + 3, offset);
      LoadUnAlign(value, head, in + 3, offset, 0);
      StoreUnAlign(out + 5, value, tail, offset);
    }
    StoreUnAlignPost(out + 5, tail, offset);
  });
  check_copy<half>(3, 5, 138, [](half* in, half* out) {
    RegTensor<half> value;
    Load(value, in + 3);
    Store(out + 5, value);
    Load(value, in + 131);
    Store(out + 133, value, 10);
  });
  check_copy<int64_t>(1, 2, 45, [](int64_t* in, int64_t* out) {
    RegTensor<int64_t, RegTraitNumTwo> value;
    UnalignReg head;
    DataCopyUnAlignPre(head, ++in);
    DataCopyUnAlign(value, head, in, 64);
    Store(out + 2, value, 45);
  });
}

// Gives the indices 5, 8, 11 and so on.
template <class Signed>
RegTensor<std::make_unsigned_t<Signed>> indices() {
  RegTensor<Signed> index;
  Arange(index, 0);
  Muls(index, index, 3, CreateMask<Signed>());
  Adds(index, index, 5, CreateMask<Signed>());
  return reinterpret_cast<RegTensor<std::make_unsigned_t<Signed>>&>(index);
}

template <class T, class Index, class Lane = T, const RegTrait& kTrait = RegTraitNumOne>
void check_indexed(int count) {
  const auto gathering = [&](T* in, Lane* out) {
    RegTensor<Lane, kTrait> value;
    if constexpr (std::is_same_v<T, half>) {
      DataCopyGather(value, in, indices<Index>(), first<Lane, kTrait>(count));
    } else {
      Gather(value, in, indices<Index>(), first<Lane, kTrait>(count));
    }
    store_all(out, value);
  };
  check_function<T, Lane>(small_index, gathering, count + 2,
                          [&](int i) { return i < count ? small_index(5 + 3 * i) : 0; });
  const auto scattering = [&](T* in, T* out) {
    DataCopyScatter(out, loaded<T, kTrait>(in), indices<Index>(), first<Lane, kTrait>(count));
  };
  check_function<T>(small_index, scattering, 3 * count + 9, [&](int i) {
    const bool is_written = i >= 5 && i < 5 + 3 * count && i % 3 == 2;
    return is_written ? small_index((i - 5) / 3 * int{sizeof(Lane)} / int{sizeof(T)}) : untouched<T>();
  });
}

TEST_CASE("gathers and scatters follow their indices") {
  check_indexed<uint8_t, int16_t, uint16_t>(100);
  check_indexed<half, int16_t>(100);
  check_indexed<float, int32_t>(60);
  check_indexed<int64_t, int32_t>(30);
  check_indexed<int64_t, int64_t>(30);
  check_indexed<int64_t, int32_t, int64_t, RegTraitNumTwo>(60);
  const auto of_blocks = [](uint32_t* in, uint32_t* out) {
    RegTensor<uint32_t> value;
    RegTensor<uint32_t> offsets;
    ShiftLefts(offsets, indices<int32_t>(), 5, CreateMask<uint32_t>());
    GatherB(value, in, offsets, first<uint32_t>(7));
    store_all(out, value);
  };
  check_function<uint32_t>(index_itself, of_blocks, 64,
                           [](int i) { return i < 56 ? (5 + i / 8 * 3) * 8 + i % 8 : 0; });
  const auto in_register = [](half* in, half* out) {
    RegTensor<half> value;
    Gather(value, loaded(in), indices<int16_t>());
    store_all(out, value);
  };
  check_function<half>(index_itself, in_register, 128, [](int i) { return (5 + 3 * i) % 128; });
}

template <class T, const RegTrait& kTrait>
void check_interleaves() {
  constexpr int kLanes = 256 / sizeof(T) * kTrait.REG_NUM;
  const auto body = [](T* in, T* out) {
    const auto a = loaded<T, kTrait>(in);
    const auto b = loaded<T, kTrait>(in + kLanes);
    std::array<RegTensor<T, kTrait>, 4> results;
    Interleave(results[0], results[1], a, b);
    DeInterleave(results[2], results[3], a, b);
    for (size_t i = 0; i < results.size(); ++i) store_all(out + kLanes * i, results[i]);
  };
  check_function<T>(index_itself, body, 4 * kLanes, [](int i) {
    return i < 2 * kLanes ? i / 2 + i % 2 * kLanes : i % kLanes * 2 + i / kLanes - 2;
  });
}

TEST_CASE("lanes are interleaved, packed and unpacked") {
  check_interleaves<half, RegTraitNumOne>();
  check_interleaves<int64_t, RegTraitNumTwo>();
  const auto falling = [](int i) { return -i; };
  const auto packing = [](int32_t* in, uint16_t* out) {
    std::array<RegTensor<uint16_t>, 2> parts;
    Pack(parts[0], loaded(in));
    Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(parts[1], loaded(in));
    store_all(out, parts[0]);
    store_all(out + 128, parts[1]);
  };
  check_function<int32_t, uint16_t>(
      falling, packing, 256, [](int i) { return i < 64 || i >= 192 ? static_cast<uint16_t>(-(i % 64)) : 0; });
  const auto unpacking = [](int16_t* in, int32_t* out) {
    RegTensor<int32_t> high;
    RegTensor<uint32_t> low;
    UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(high, loaded(in));
    UnPack(low, loaded(reinterpret_cast<uint16_t*>(in)));
    store_all(reinterpret_cast<uint32_t*>(out), low);
    store_all(out + 64, high);
  };
  check_function<int16_t, int32_t>(falling, unpacking, 128,
                                   [](int i) { return i < 64 ? static_cast<uint16_t>(-i) : -i; });
  const auto split = [](int32_t* in, int64_t* out) {
    RegTensor<uint32_t> narrow;
    RegTensor<int64_t, RegTraitNumTwo> wide;
    UnPack(wide, loaded(in));
    Pack(narrow, wide);
    UnPack(wide, reinterpret_cast<RegTensor<int32_t>&>(narrow));
    store_all(out, wide);
  };
  check_function<int32_t, int64_t>(falling, split, 64, falling);
}

TEST_CASE("Squeeze packs the enabled lanes, and the AR register steers their store and counts their bytes") {
  const auto body = [](int32_t* in, int32_t* out) {
    RegTensor<int32_t> value;
    UnalignRegForStore tail;
    ClearSpr<SpecialPurposeReg::AR>();
    for (int pass = 0; pass < 3; ++pass, in += 64) {
      MaskReg kept;
      And(value, loaded(in), loaded(in + 192), CreateMask<int32_t>());
      Compares<int32_t, CMPMODE::EQ>(kept, value, 0, first<int32_t>(61));
      GatherMask<int32_t, GatherMaskMode::STORE_REG>(value, loaded(in), kept);
      StoreUnAlign(out, value, tail);
    }
    StoreUnAlignPost(out, tail);
  };
  Numbers kept;
  for (int i = 0; i < 192; ++i) {
    if (i % 64 < 61 && i % 2 == 0) kept.push_back(i);
  }
  const auto input = [](int i) { return i < 192 ? i : 1; };
  check_function<int32_t>(input, body, 128,
                          [&](int i) { return i < std::ssize(kept) ? kept[i] : untouched<int32_t>(); });

  KernelRig rig("950pr");
  int64_t bytes = 0;
  rig.run([&] {
    const auto tile = in_ub<int32_t>(0, 512);
    for (int i = 0; i < 512; ++i) tile.SetValue(i, input(i));
    __VEC_SCOPE__ { body(pointer_of(tile), pointer_of(tile) + 384); }
    bytes = AscendC::GetSpr<SpecialPurposeReg::AR>();
  });
  CHECK(bytes == std::ssize(kept) * 4);

  const auto counting = [](int16_t* in, int16_t* out) {
    RegTensor<int16_t> value;
    Squeeze(value, loaded(in), CreateMask<int16_t, MaskPattern::M4>());
    store_all(out, value);
    Unsqueeze(value, CreateMask<int16_t, MaskPattern::M3>());
    store_all(out + 128, value);
  };
  check_function<int16_t>(index_itself, counting, 256, [](int i) {
    return i < 32 ? 4 * i : i < 128 ? 0 : (i - 128 + 2) / 3;
  });
}

// Bit i of the input's bytes.
bool input_bit(int i) { return (static_cast<int>(small_index(i / 8 * 37)) >> i % 8 & 1) != 0; }

void check_mask(
    const std::function<MaskReg(uint8_t*)>& make, const std::function<bool(int)>& expected,
    const std::function<void()>& before = [] {}) {
  const auto body = [&](uint8_t* in, uint8_t* out) {
    RegTensor<uint8_t> ones;
    Duplicate(ones, 1, make(in));
    store_all(out, ones);
  };
  check_function<uint8_t>([](int i) { return small_index(i * 37); }, body, 256, expected, 0, before);
}

template <MaskPattern kPattern>
void check_pattern(int lanes, int step = 1) {
  check_mask([](uint8_t*) { return CreateMask<half, kPattern>(); },
             [&](int i) { return i % (2 * step) == 0 && i / 2 < lanes; });
}

TEST_CASE("a mask has the first bit of each lane that its pattern or count enables") {
  using enum MaskPattern;
  check_pattern<ALL>(128), check_pattern<ALLF>(0), check_pattern<H>(64), check_pattern<Q>(32);
  check_pattern<M3>(128, 3), check_pattern<M4>(128, 4);
  check_pattern<VL1>(1), check_pattern<VL2>(2), check_pattern<VL3>(3), check_pattern<VL4>(4),
      check_pattern<VL8>(8);
  check_pattern<VL16>(16), check_pattern<VL32>(32), check_pattern<VL64>(64), check_pattern<VL128>(128);
  check_mask([](uint8_t*) { return first<int64_t>(5); }, [](int i) { return i % 8 == 0 && i < 40; });
  check_mask([](uint8_t*) { return first<int64_t, RegTraitNumTwo>(5); },
             [](int i) { return i % 4 == 0 && i < 20; });
  check_mask([](uint8_t*) { return MoveMask<float>(); }, [](int i) { return i < 4 || i / 4 == 2; },
             [] { AscendC::SetVectorMask<float>(0, 0b101); });
}

// Masks a, b and m are the input's first three runs of 256 bits. They depend on data, or in a second run are
// patterns, which the tape combines without running.
void check_mask_call(const std::function<void(MaskReg&, MaskReg, MaskReg, MaskReg)>& call,
                     const std::function<bool(int, const std::function<bool(int)>&)>& expected) {
  const auto from_data = [&](uint8_t* in) {
    std::array<MaskReg, 4> masks;
    for (int i = 0; i < 3; ++i) LoadAlign<uint8_t, kUpdate>(masks.at(i), in, 32);
    call(masks[3], masks[0], masks[1], masks[2]);
    return masks[3];
  };
  check_mask(from_data, [&](int i) { return expected(i, input_bit); });
  const auto from_patterns = [&](uint8_t* /*in*/) {
    MaskReg result;
    call(result, CreateMask<uint8_t, MaskPattern::M3>(), CreateMask<uint8_t, MaskPattern::M4>(),
         first<uint8_t>(200));
    return result;
  };
  const auto pattern_bit = [](int i) { return i < 256 ? i % 3 == 0 : i < 512 ? i % 4 == 0 : i < 712; };
  check_mask(from_patterns, [&](int i) { return expected(i, pattern_bit); });
}

#define MASKS(call, expected)                                                            \
  check_mask_call([](MaskReg& d, [[maybe_unused]] MaskReg a, [[maybe_unused]] MaskReg b, \
                     [[maybe_unused]] MaskReg m) { call; },                              \
                  [](int i, const auto& bit) -> bool { return expected; })

TEST_CASE("masks are combined, rearranged, loaded and stored bit by bit") {
  MASKS(And(d, a, b, m), bit(i) && bit(256 + i) && bit(512 + i));
  MASKS(MaskAnd(d, a, b, m), bit(i) && bit(256 + i) && bit(512 + i));
  MASKS(MaskOr(d, a, b, m), (bit(i) || bit(256 + i)) && bit(512 + i));
  MASKS(Xor(d, a, b, m), bit(i) != bit(256 + i) && bit(512 + i));
  MASKS(Not(d, a, m), !bit(i) && bit(512 + i));
  MASKS(Move(d, a, m), bit(i) && bit(512 + i));
  MASKS(MaskMov(d, a), bit(i));
  MASKS(Select(d, a, b, m), bit(bit(512 + i) ? i : 256 + i));
  MASKS(Pack(d, a), i < 128 && bit(2 * i));
  MASKS(MaskPack<HighLowPart::HIGHEST>(d, a), i >= 128 && bit(2 * (i - 128)));
  MASKS(UnPack(d, a), i % 2 == 0 && bit(i / 2));
  MASKS(UnPack<HighLowPart::HIGHEST>(d, a), i % 2 == 0 && bit(128 + i / 2));
  MASKS(Interleave<float>(m, d, a, b), bit(i / 4 % 2 * 256 + 128 + i / 8 * 4 + i % 4));
  MASKS(DeInterleave<half>(d, m, a, b), bit(i / 2 * 4 + i % 2));

  MaskReg mask;
  check_mask([&](uint8_t* in) { return LoadAlign<uint8_t, MaskDist::DIST_US>(mask, in + 16), mask; },
             [](int i) { return input_bit(128 + i / 2); });
  check_mask([&](uint8_t* in) { return LoadAlign<uint8_t, MaskDist::DIST_DS>(mask, in), mask; },
             [](int i) { return input_bit(2 * i); });
  check_mask(
      [&](uint8_t* in) {
        return MaskGenWithRegTensor<float, 3>(mask, loaded(reinterpret_cast<float*>(in))), mask;
      },
      [](int i) { return input_bit(3 * 64 + i / 4); });

  const auto storing = [](uint8_t* /*in*/, uint32_t* out) {
    const MaskReg twenty = first<float>(20);
    UnalignRegForStore tail;
    StoreAlign<uint32_t, kUpdate>(out, twenty, 32);
    StoreAlign<uint32_t, MaskDist::DIST_PACK>(out, twenty);
    out += 4;
    StoreUnAlign(out, twenty, tail);
    StoreUnAlignPost(out, tail, 0);
  };
  const Numbers words{0x11111111, 0x11111111, 0x1111,  0,          0,
                      0,          0,          0,       0x55555555, 0x55,
                      0,          0,          0xFFFFF, 0,          untouched<uint32_t>()};
  check_function<uint8_t, uint32_t>(small_index, storing, 15, [&](int i) { return words[i]; });
}

TEST_CASE("the compiler's intrinsics make masks and fill lanes") {
  const auto body = [](float* in, float* out) {
    RegTensor<float> value = loaded(in);
    uint32_t left = 69;
    plt_b32(left, POST_UPDATE);
    vdup(value, 100, plt_b32(left, POST_UPDATE), MODE_MERGING);
    StoreAlign(out, value, pset_b32(PAT_VL8));
  };
  check_function<float>(index_itself, body, 9, [](int i) {
    return i < 5 ? 100 : i < 8 ? i : untouched<float>();
  });
}

TEST_CASE("scalar code in a vector function sees the stores before it, and only those") {
  const auto body = [](float* in, float* out) {
    // Tests are not instrumented, so their scalar code goes through a tensor.
    const auto both = in_ub<float>(0, 1024);
    RegTensor<float> value;
    Adds(value, loaded(in), both.GetValue(7), CreateMask<float>());
    store_all(in, value);
    LocalMemBar<MemType::VEC_ALL, MemType::SCALAR_ALL>();
    both.SetValue(1, both.GetValue(7) * 10);
    both.SetValue(2, both.GetValue(1) + both.GetValue(3));
    LocalMemBar<MemType::SCALAR_STORE, MemType::VEC_LOAD>();
    store_all(out, loaded(in));
  };
  check_function<float>(index_itself, body, 64, [](int i) { return i == 1 ? 140 : i == 2 ? 150 : i + 7; });
}

}  // namespace
}  // namespace aicsim::test
