#include "compute/cube/cube_simd.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cube/cube_simd.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.

#include "compute/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {
namespace {

// This many independent sums keep the host's multiply-add units busy, and still fit in its registers.
constexpr int64_t kSumsAtOnce = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 8 : 16;

HWY_INLINE int64_t lanes() { return static_cast<int64_t>(hn::Lanes(FloatTag())); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(FloatTag(), from); }

template <bool Fused>
HWY_INLINE Floats with_product(Floats sum, float a, Floats b) {
  return Fused ? hn::MulAdd(floats(a), b, sum) : hn::Add(hn::Mul(floats(a), b), sum);
}

// The innermost loop. It keeps a patch of sums in registers: a few rows, one vector wide, of each of `Tiles`
// tiles. The sums are a parameter pack so that each is a variable of its own.
template <bool Fused, int64_t Tiles, int64_t... I, class... Sums>
HWY_INLINE void add_to_sums(float* out, const float* a, const float* b, int64_t depth, TileRow row,
                            Sums... sums) {
#pragma GCC unroll 4
  for (const float* const end = a + depth * kTileWidth; a < end; a += kTileWidth, b += kTileWidth)
    ((sums = with_product<Fused>(sums, a[I / Tiles], load(b + I % Tiles * row.b_step))), ...);
  (hn::StoreU(with_one_nan(sums), FloatTag(), out + I / Tiles * kTileWidth + I % Tiles * row.sums_step), ...);
}

// If this were inlined, the caller's addresses would push those of the innermost loop out of the registers.
template <bool Fused, int64_t Tiles, int64_t... I>
HWY_NOINLINE void add_to_patch(float* out, const float* a, const float* b, int64_t depth, const TileRow& row,
                               std::integer_sequence<int64_t, I...> /*sums*/) {
  const auto place_of = [&](int64_t sum) {
    return out + sum / Tiles * kTileWidth + sum % Tiles * row.sums_step;
  };
  (__builtin_prefetch(place_of(I) + kTileSize), ...);  // The tile below is computed next.
  add_to_sums<Fused, Tiles, I...>(out, a, b, depth, row, load(place_of(I))...);
}

// A patch four rows high needs the fewest loads, so this takes kSumsAtOnce / 4 tiles at a time if it can.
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

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {

HWY_EXPORT(add_products_on_target);

void add_products(float* tile, const float* a, const float* b, int64_t depth, bool products_are_exact,
                  TileRow row) {
  HWY_DYNAMIC_DISPATCH(add_products_on_target)(tile, a, b, depth, products_are_exact, row);
}

}  // namespace aicsim
#endif
