#include "compute/cube_simd.h"

#include <utility>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)  // they would only lengthen the build
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cube_simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h

#include "compute/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {
namespace {

// As many independent sums as leave registers to spare, to keep the multiply-add units busy.
constexpr int64_t kSumsAtOnce = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 8 : 16;

HWY_INLINE int64_t lanes() { return static_cast<int64_t>(hn::Lanes(FloatTag())); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(FloatTag(), from); }

template <bool Fused>
HWY_INLINE Floats with_product(Floats sum, float a, Floats b) {
  return Fused ? hn::MulAdd(floats(a), b, sum) : hn::Add(hn::Mul(floats(a), b), sum);
}

// Some rows of one vector from each of several tiles, which share each factor from `a`. The sums are a pack
// because some targets' vectors cannot be put in an array.
template <bool Fused, int64_t Tiles, int64_t... I, class... Sums>
HWY_INLINE void add_to_sums(float* out, const float* a, const float* b, int64_t depth, TileRow row,
                            Sums... sums) {
#pragma GCC unroll 4
  for (const float* const end = a + depth * kTileWidth; a < end; a += kTileWidth, b += kTileWidth)
    ((sums = with_product<Fused>(sums, a[I / Tiles], load(b + I % Tiles * row.b_step))), ...);
  (hn::StoreU(hn::IfThenElse(is_number(sums), sums, nans()), FloatTag(),
              out + I / Tiles * kTileWidth + I % Tiles * row.sums_step),
   ...);
}

// Inlined, its addresses would crowd the loop's out of the registers.
template <bool Fused, int64_t Tiles, int64_t... I>
HWY_NOINLINE void add_to_patch(float* out, const float* a, const float* b, int64_t depth, const TileRow& row,
                               std::integer_sequence<int64_t, I...> /*sums*/) {
  const auto place_of = [&](int64_t sum) {
    return out + sum / Tiles * kTileWidth + sum % Tiles * row.sums_step;
  };
  (__builtin_prefetch(place_of(I) + kTileSize), ...);  // the tile below comes next
  add_to_sums<Fused, Tiles, I...>(out, a, b, depth, row, load(place_of(I))...);
}

// Four rows of as many tiles as there are sums for take the fewest loads.
template <bool Fused, int64_t Tiles = kSumsAtOnce / 4>
void add_to_tiles(float* tile, const float* a, const float* b, int64_t depth, TileRow row) {
  for (; row.count >= Tiles; row.count -= Tiles, tile += Tiles * row.sums_step, b += Tiles * row.b_step) {
    for (int64_t j = 0; j < kTileWidth; j += lanes()) {
      for (int64_t i = 0; i < kTileWidth; i += kSumsAtOnce / Tiles) {
        add_to_patch<Fused, Tiles>(tile + i * kTileWidth + j, a + i, b + j, depth, row,
                                   std::make_integer_sequence<int64_t, kSumsAtOnce>());
      }
    }
  }
  if constexpr (Tiles > 1) add_to_tiles<Fused, Tiles / 2>(tile, a, b, depth, row);
}

}  // namespace

void add_products_on_target(float* tile, const float* a, const float* b, int64_t depth, bool fused,
                            TileRow row) {
  fused ? add_to_tiles<true>(tile, a, b, depth, row) : add_to_tiles<false>(tile, a, b, depth, row);
}

void widen_on_target(DType type, const uint16_t* from, float* to, int64_t count) {
  for (int64_t i = 0; i < count; i += lanes()) {
    hn::StoreU(type == DType::Half ? load_halves(from + i) : load_bfloats(from + i), FloatTag(), to + i);
  }
}

void narrow_on_target(DType type, const float* from, uint16_t* to, int64_t count) {
  for (int64_t i = 0; i < count; i += lanes()) {
    const Floats x = hn::IfThenElse(is_number(load(from + i)), load(from + i), nans());
    type == DType::Half ? store_halves(x, to + i) : store_bfloats(x, to + i, /*ties_away=*/false);
  }
}

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {

HWY_EXPORT(add_products_on_target);
HWY_EXPORT(widen_on_target);
HWY_EXPORT(narrow_on_target);

void add_products(float* tile, const float* a, const float* b, int64_t depth, bool products_are_exact,
                  TileRow row) {
  HWY_DYNAMIC_DISPATCH(add_products_on_target)(tile, a, b, depth, products_are_exact, row);
}

void widen_floats(DType type, const uint16_t* from, float* to, int64_t count) {
  HWY_DYNAMIC_DISPATCH(widen_on_target)(type, from, to, count);
}

void narrow_floats(DType type, const float* from, uint16_t* to, int64_t count) {
  HWY_DYNAMIC_DISPATCH(narrow_on_target)(type, from, to, count);
}

}  // namespace aicsim
#endif
