// The C API's plain copies, against a loop that moves the bursts that the manual describes.
#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

constexpr int64_t kElements = 256;  // of int32_t, so that a block has 8

// `count` runs of `length` elements, whose starts are a stride apart on each side.
struct Runs {
  int64_t count;
  int64_t length;
  int64_t src_stride;
  int64_t dst_stride;
  int64_t dst_start = 0;
  int64_t src_start = 0;
};

// The source holds 100, 101 and so on.
Numbers after(const std::vector<Runs>& copies) {
  Numbers dst(kElements, CBench::kBlank);
  for (const Runs& runs : copies) {
    for (int64_t i = 0; i < runs.count * runs.length; ++i) {
      const int64_t run = i / runs.length;
      dst.at(runs.dst_start + run * runs.dst_stride + i % runs.length) =
          static_cast<double>(100 + runs.src_start + run * runs.src_stride + i % runs.length);
    }
  }
  return dst;
}

Numbers with(Numbers values, int64_t first, int64_t count, double value) {
  std::fill_n(values.begin() + first, count, value);
  return values;
}

struct Copy {
  const char* name;
  void (*call)(int32_t* dst, int32_t* src);
  Numbers expected;
};

enum class Side : uint8_t { Gm, Ub };

void check_copies(const char* product, Side to, Side from, const std::vector<Copy>& copies,
                  KernelKind kind = KernelKind::Vector) {
  for (const Copy& copy : copies) {
    INFO(copy.name << " on " << product);
    CBench bench(product);
    const Numbers source = counting(kElements, 100);
    int32_t* gm_src = bench.gm<int32_t>(source);
    int32_t* gm_dst = bench.gm<int32_t>(Numbers(kElements, CBench::kBlank));
    Numbers actual;
    bench.run(
        [&] {
          int32_t* dst = to == Side::Ub ? bench.blank<int32_t>(kElements) : gm_dst;
          copy.call(dst, from == Side::Ub ? bench.ub<int32_t>(source) : gm_src);
          if (to == Side::Ub) actual = CBench::settled(dst, kElements);
        },
        kind);
    CHECK((to == Side::Ub ? actual : bench.download(gm_dst, kElements)) == copy.expected);
  }
}

#define COPY(...) #__VA_ARGS__, [](int32_t * dst, [[maybe_unused]] int32_t * src) { __VA_ARGS__; }

constexpr auto kCachedLoad = asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM;

TEST_CASE("on 2201 a copy of the C API is given blocks and gaps") {
  const Numbers whole = after({{1, 16, 0, 0}});
  const Numbers gapped = after({{3, 16, 24, 32}});
  check_copies(
      "a2", Side::Ub, Side::Gm,
      {{COPY(asc_copy_gm2ub_sync(dst, src, 64)), whole},
       {COPY(asc_copy_gm2ub(dst, src, 3, 2, 1, 2)), gapped},
       {COPY(asc_copy_gm2ub_align(dst, src + 1, 64)), after({{1, 16, 0, 0, 0, 1}})},
       {COPY(asc_set_copy_pad_val(-1); asc_copy_gm2ub_align(dst, src, 2, 20, 1, 2, 8, 1)),
        with(with(with(with(after({{2, 5, 7, 16, 1}}), 0, 1, -1), 6, 2, -1), 16, 1, -1), 22, 2, -1)}});
  check_copies("a2", Side::Gm, Side::Ub,
               {{COPY(asc_copy_ub2gm(dst, src, 64)), whole},
                {COPY(asc_copy_ub2gm(dst, src, 3, 2, 1, 2)), gapped},
                {COPY(asc_copy_ub2gm_align_sync(dst, src, 20)), after({{1, 5, 0, 0}})},
                {COPY(asc_copy_ub2gm_align(dst, src, 3, 20, 0, 0, 1, 8)), after({{3, 5, 16, 7}})}});
  for (const char* product : {"a2", "950pr"}) {
    check_copies(
        product, Side::Ub, Side::Ub,
        {{COPY(asc_copy_ub2ub(dst, src, 64)), whole}, {COPY(asc_copy_ub2ub(dst, src, 3, 2, 1, 2)), gapped}});
  }
  check_copies("a2", Side::Gm, Side::Gm,
               {{COPY(asc_copy_gm2l1_sync(at_offset<void>(64), src, 64);
                      asc_copy_l12gm(dst, at_offset<void>(64), 1, 2, 0, 0)),
                 whole},
                {COPY(asc_copy_gm2l1(at_offset<void>(0), src, 3, 2, 1, 0); asc_sync();
                      asc_copy_l12gm(dst, at_offset<void>(0), 3, 2, 0, 2)),
                 gapped},
                {COPY(asc_copy_gm2l1_sync(at_offset<int32_t>(0), src, 1, 1, 1, 0);
                      asc_copy_l12gm(dst, at_offset<void>(0), 1, 16, 0, 0)),
                 after({{1, 128, 0, 0, 0, 128}})},
                {COPY(asc_fill_value_config config; config.repeat = 2; config.blk_num = 1; config.dst_gap = 2;
                      asc_fill_l1_sync(at_offset<int32_t>(0), uint32_t{5}, config);
                      asc_copy_l12gm(dst, at_offset<void>(0), 2, 1, 2, 0)),
                 with(after({}), 0, 16, 5)}},
               KernelKind::Cube);
}

TEST_CASE("on 3510 a copy of the C API is given bytes and strides") {
  check_copies(
      "950pr", Side::Ub, Side::Gm,
      {{COPY(asc_copy_gm2ub(dst, src, 64)), after({{1, 16, 0, 0}})},
       {COPY(asc_copy_gm2ub(dst, src, 3, 64, 72, 96)), after({{3, 16, 18, 24}})},
       {COPY(asc_copy_gm2ub(dst, src, 4, 24, 40, 24)), after({{4, 6, 10, 6}})},
       {COPY(asc_copy_gm2ub_align(dst, src, 2, 32, 0, 0, false, kCachedLoad, 0, 64)), after({{2, 8, 0, 16}})},
       {COPY(asc_copy_gm2ub_align(dst, src, 1, 20, 1, 2, false, 4, 0, 0)),
        with(with(after({{1, 5, 0, 0, 1}}), 0, 1, 100), 6, 2, 100)},
       {COPY(asc_set_gm2ub_pad(9); asc_copy_gm2ub_align(dst, src, 1, 20, 0, 0, true, kCachedLoad, 0, 0)),
        with(after({{1, 5, 0, 0}}), 5, 3, 9)},
       {COPY(asc_set_gm2ub_loop_size(2, 3); asc_set_gm2ub_loop1_stride(32, 64);
             asc_set_gm2ub_loop2_stride(256, 128); asc_copy_gm2ub_align(dst, src, 32);
             asc_set_gm2ub_loop_size(1, 1)),
        after({{3, 8, 64, 32}, {3, 8, 64, 32, 16, 8}})}});
  check_copies("950pr", Side::Gm, Side::Ub,
               {{COPY(asc_copy_ub2gm_sync(dst, src, 64)), after({{1, 16, 0, 0}})},
                {COPY(asc_copy_ub2gm(dst, src, 3, 20, 28, 64)), after({{3, 5, 16, 7}})},
                {COPY(asc_copy_ub2gm_align(dst, src, 3, 20, asc_store_l2_cache_mode::NOTALLOC_CLEAN, 28, 20)),
                 after({{3, 5, 5, 7}})},
                {COPY(asc_set_ub2gm_loop1_stride(32, 64); asc_set_ub2gm_loop2_stride(256, 128);
                      asc_set_ub2gm_loop_size(2, 3); asc_copy_ub2gm_align(dst, src, 32);
                      asc_set_ub2gm_loop_size(1, 1)),
                 after({{3, 8, 64, 32}, {3, 8, 64, 32, 16, 8}})}});
}

TEST_CASE("asc_ndim_copy_gm2ub walks five dimensions, and pads with a constant or with the nearest element") {
  // Each dimension has two elements, and the source's are in the reverse order.
  const Numbers reversed = numbers(kElements, [](int64_t i) {
    int64_t source = 0;
    for (int bit = 0; bit < 5; ++bit) source |= (i >> bit & 1) << (4 - bit);
    return i < 32 ? static_cast<double>(100 + source) : CBench::kBlank;
  });
  check_copies(
      "950pr", Side::Ub, Side::Gm,
      {{COPY(asc_set_ndim_loop0_stride(1, 16); asc_set_ndim_loop1_stride(2, 8);
             asc_set_ndim_loop2_stride(4, 4); asc_set_ndim_loop3_stride(8, 2);
             asc_set_ndim_loop4_stride(16, 1);
             asc_ndim_copy_gm2ub(dst, src, 2, 2, 2, 2, 2, 0, 0, true, kCachedLoad)),
        reversed},
       {COPY(asc_ndim_pad_count_config pads; pads.loop1_rp_count = 1; asc_set_ndim_pad_count(pads);
             asc_set_ndim_pad_value(-2); asc_set_ndim_loop0_stride(1, 1); asc_set_ndim_loop1_stride(4, 3);
             asc_ndim_copy_gm2ub(dst, src, 3, 1, 1, 1, 1, 1, 0, true, kCachedLoad)),
        with(with(after({{1, 3, 0, 0, 1}}), 0, 1, -2), 4, 4, -2)},
       {COPY(asc_set_ndim_loop0_stride(1, 1); asc_ndim_copy_gm2ub(dst, src, 3, 1, 1, 1, 1, 0, 2, false, 0)),
        with(after({{1, 3, 0, 0}}), 3, 2, 102)}});
}

// The cube core fills L1, from GM or with its vector core's help, and sends it on to the second vector core.
TEST_CASE("on 3510 the C API copies into and out of L1") {
  const auto check = [](const Numbers& expected,
                        const std::function<void(int32_t * l1, int32_t * gm)>& on_cube,
                        const std::function<void(int32_t * l1, int32_t * ub)>& on_vector = {}) {
    CBench bench("950pr");
    int32_t* src = bench.gm<int32_t>(counting(kElements, 100));
    Numbers actual;
    bench.run(
        [&] {
          auto* l1 = at_offset<int32_t>(1024);
          auto* ub = at_offset<int32_t>(asc_get_phy_buf_addr(0));
          if ASC_IS_AIC {
            asc_fill_value_config config;
            config.repeat = 1;
            config.blk_num = kElements / 8;
            asc_fill_l1_sync(l1, static_cast<uint32_t>(CBench::kBlank), config);
            on_cube(l1, src);
            asc_sync();
            asc_sync_intra_arrive(PIPE_MTE2, 16);
            asc_sync_intra_wait(PIPE_MTE1, 17);
            asc_copy_l12ub(ub, l1, true, 1, kElements / 8, 0, 0);
            asc_sync_intra_arrive(PIPE_MTE1, 18);
          } else if (asc_get_sub_block_id() == 1) {
            asc_copy_gm2ub_sync(ub, src, 4 * kElements);
            asc_sync_intra_wait(PIPE_MTE3, 0);
            if (on_vector) on_vector(l1, ub);
            asc_sync_intra_arrive(PIPE_MTE3, 1);
            asc_sync_intra_wait(PIPE_S, 2);
            actual = CBench::settled(ub, kElements);
          }
        },
        KernelKind::Mix);
    CHECK(actual == expected);
  };
  check(after({{3, 16, 24, 32}}), [](int32_t* l1, int32_t* gm) { asc_copy_gm2l1(l1, gm, 3, 2, 0, 3, 4); });
  check(with(after({{1, 6, 0, 0, 2}}), 0, 2, 100), [](int32_t* l1, int32_t* gm) {
    asc_set_gm2l1_pad(9);
    asc_copy_gm2l1_align(l1, gm, 1, 24, 2, 0, false, 0, 0, 0);
  });
  check(after({{3, 8, 64, 32}, {3, 8, 64, 32, 16, 8}}), [](int32_t* l1, int32_t* gm) {
    asc_set_gm2l1_loop_size(2, 3);
    asc_set_gm2l1_loop1_stride(32, 64);
    asc_set_gm2l1_loop2_stride(256, 128);
    asc_copy_gm2l1_align(l1, gm, 1, 32, 0, 0, false, 0, 0, 0);
    asc_set_gm2l1_loop_size(1, 1);
  });
  check(
      after({{3, 16, 24, 32}, {1, 8, 0, 0, 128}}), [](int32_t* /*l1*/, int32_t* /*gm*/) {},
      [](int32_t* l1, int32_t* ub) {
        asc_copy_ub2l1(l1, ub, 3, 2, 1, 2);
        asc_copy_ub2l1(l1 + 128, ub, 32);
      });
}

template <class T>
void check_atomic_modes(void (*add)(), void (*max)(), void (*min)()) {
  constexpr int64_t kLanes = 32 / sizeof(T);
  CBench bench("a2");
  T* gm = bench.gm<T>(Numbers(4 * kLanes, 2));
  bench.run([&] {
    T* ub = bench.ub<T>(counting(kLanes));
    int64_t part = 0;
    for (const auto set_mode : {add, max, min, asc_set_atomic_none}) {
      set_mode();
      asc_copy_ub2gm_sync(gm + kLanes * part++, ub, 32);
    }
  });
  CHECK(bench.download(gm, 4 * kLanes) == numbers(4 * kLanes, [](int64_t i) {
          const int64_t lane = i % kLanes;
          return std::array{lane + 2, std::max<int64_t>(lane, 2), std::min<int64_t>(lane, 2), lane}.at(
              i / kLanes);
        }));
}

TEST_CASE("each atomic mode of the C API combines a copy with what GM holds") {
  check_atomic_modes<int8_t>(asc_set_atomic_add_int8, asc_set_atomic_max_int8, asc_set_atomic_min_int8);
  check_atomic_modes<int16_t>(asc_set_atomic_add_int16, asc_set_atomic_max_int16, asc_set_atomic_min_int16);
  check_atomic_modes<int32_t>(asc_set_atomic_add_int, asc_set_atomic_max_int, asc_set_atomic_min_int);
  check_atomic_modes<half>(asc_set_atomic_add_float16, asc_set_atomic_max_float16,
                           asc_set_atomic_min_float16);
  check_atomic_modes<bfloat16_t>(asc_set_atomic_add_bfloat, asc_set_atomic_max_bfloat,
                                 asc_set_atomic_min_bfloat);
  check_atomic_modes<float>(asc_set_atomic_add_float, asc_set_atomic_max_float, asc_set_atomic_min_float);
}

}  // namespace
}  // namespace aicsim::test
