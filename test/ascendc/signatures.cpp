// Kernels pass calls as template arguments, which picks an overload by its exact parameter types.
#include "tile_bench.h"
#include "tiling/tiling_api.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

template <class T>
using In = const LocalTensor<T>&;
using Floats = In<float>;
using Buffer = In<uint8_t>;
using Writable = LocalTensor<float>&;
using Count = const int32_t&;

template <class Signature, Signature* call, class... Arguments>
void call_as(Arguments&&... arguments) {
  call(std::forward<Arguments>(arguments)...);
}

// This compiles only if the call, which comes in parentheses, has an overload with exactly these parameters.
#define FORM(call, ...) \
  static_assert(std::is_pointer_v<decltype(static_cast<void (*)(__VA_ARGS__)>(&AICSIM_LIST call))>)

// Lane-wise calls.
FORM((Abs), Floats, Floats, Count);
FORM((Exp<float>), Floats, Floats, Count);
FORM((Neg), Floats, Floats, uint32_t);
FORM((Sqrt<float, false>), Floats, Floats, uint64_t*, uint8_t, const UnaryRepeatParams&);
FORM((Div), Floats, Floats, Floats, uint64_t, uint8_t, const BinaryRepeatParams&);
FORM((MulAddDst), Floats, In<half>, In<half>, Count);
FORM((AddReluCast), In<half>, Floats, Floats, uint32_t);
FORM((Maxs<float, float, true, true>), Floats, Floats, const float&, Count);
FORM((Muls), Floats, Floats, const float&, uint64_t*, uint8_t, const UnaryRepeatParams&);
FORM((Subs), Floats, const float&, Floats, Count);
FORM((ShiftRight), In<int32_t>, In<int32_t>, const int32_t&, uint64_t, uint8_t, const UnaryRepeatParams&,
     bool);
FORM((Cast), In<half>, Floats, const RoundMode&, uint32_t);
FORM((CastDequant), In<int8_t>, In<int16_t>, int32_t, uint8_t, const UnaryRepeatParams&);

// Filling, rearranging, selecting and reducing.
FORM((Duplicate), Floats, const float&, Count);
FORM((CreateVecIndex), LocalTensor<float>, const float&, uint32_t);
FORM((CreateVecIndex), Writable, const float&, uint64_t, uint8_t, uint16_t, uint8_t);
FORM((Brcb), Floats, Floats, uint8_t, const BrcbRepeatParams&);
FORM((Gather), Floats, Floats, In<uint32_t>, uint32_t, uint64_t*, uint8_t, uint16_t);
FORM((TransDataTo5HD<half>), uint64_t*, uint64_t*, const TransDataTo5HDParams&);
FORM((Compares), Buffer, Floats, float, CMPMODE, uint32_t);
FORM((Select), Floats, Buffer, Floats, float, SELMODE, uint64_t, uint8_t, const BinaryRepeatParams&);
FORM((Select), Floats, Buffer, Floats, Floats, SELMODE, uint32_t);
FORM((WholeReduceSum<float, false>), Floats, Floats, int32_t, int32_t, int32_t, int32_t, int32_t);
FORM((ReduceMax), Floats, Floats, Floats, const uint64_t*, int32_t, int32_t, bool);
FORM((DataCopy<half, false>), In<half>, const GlobalTensor<half>&, const Nd2NzParams&);

// High-level calls.
FORM((Sigmoid<half, false>), In<half>, In<half>, Buffer, uint32_t);
FORM((Exp<float, 10>), Floats, Floats, uint32_t);
FORM((Power), Floats, const float&, Floats, uint32_t);
FORM((SwiGLU), Writable, Floats, Floats, const float&, uint32_t);
FORM((CumSum), Writable, Writable, Floats, const CumSumInfo&);
FORM((AscendQuant<float>), In<int8_t>, Floats, float, float, uint32_t);
FORM((AscendQuant<int8_t, float>), In<int8_t>, Floats, Buffer, Floats, float, uint32_t, uint32_t);
FORM((AscendQuant), In<int8_t>, Floats, Floats, float);
FORM((AscendDequant), Floats, In<int32_t>, Floats);
FORM((LayerNorm), Floats, Floats, Floats, Floats, Floats, Floats, float, LayerNormTiling&);
FORM((Sort<float, true>), Floats, Floats, In<uint32_t>, Writable, int32_t);
FORM((Fill), GlobalTensor<float>&, uint64_t, float);

#undef FORM

// The manual's samples make these with parentheses.
static_assert(SoftMaxShapeInfo(1, 2, 3, 4).oriSrcM == 3 && SoftMaxParams(1, 2, 3, 4).splitMeanCnt == 8);
static_assert(LayerNormPara(1, 2).rLength == 2 && NormalizePara(1, 2, 3).rLengthWithPadding == 3);
static_assert(SortConfig{SortType::RADIX_SORT, false, false, true}.hasDstIndex);

TEST_CASE("a call that is passed as a template argument does what the call does") {
  TileBench b;
  b.run([&] {
    const auto src = b.tensor<float>(ramp(64));
    const auto dst = b.blank<float>(64);
    const auto check = [&](const std::function<double(int64_t)>& lane) {
      CHECK(b.read(dst) == values_of(64, lane));
    };
    call_as<void(Floats, Floats, Floats, Count), Mul>(dst, src, src, 60);
    check([](int64_t lane) { return lane < 60 ? lane * lane : TileBench::kBlank; });
    call_as<void(Floats, Floats, const float&, Count), Adds>(dst, src, 2.0F, 64);
    check([](int64_t lane) { return lane + 2; });
    call_as<void(Floats, Floats, Floats, uint64_t, uint8_t, const BinaryRepeatParams&), Sub>(
        dst, dst, src, 8, 1, BinaryRepeatParams{});
    check([](int64_t lane) { return lane < 8 ? 2 : lane + 2; });
    call_as<void(Floats, Floats, uint32_t), Sign<float, false>>(dst, src, 64);
    check([](int64_t lane) { return lane > 0 ? 1 : 0; });
    uint64_t odd_lanes[2] = {0xAAAAAAAAAAAAAAAA, 0};
    call_as<void(Floats, const float&, uint64_t*, uint8_t, uint16_t, uint8_t), Duplicate>(dst, 5.0F,
                                                                                          odd_lanes, 1, 1, 8);
    check([](int64_t lane) { return lane % 2 == 1 ? 5 : std::min<int64_t>(lane, 1); });
  });
}

TEST_CASE("the older spelling of LayerNorm's tiling function gives the same tiling") {
  optiling::LayerNormTiling older;
  GetLayerNormNDTillingInfo(ge::Shape({2, 3, 16, 16}), 16384, 4, false, older);
  CHECK(older.get_bLength() == 2);
  CHECK(older.get_sLength() == 3);
  CHECK(older.get_hLength() == 16);
}

}  // namespace
}  // namespace aicsim::test
