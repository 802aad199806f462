// The C API's scalar, ordering and system calls, and the words in which its mistakes are reported.
#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

template <class... Integers>
Numbers listed(Integers... all) {
  return {static_cast<double>(all)...};
}

TEST_CASE("the C API's scalar calls count, find and change bits") {
  check_c_cases({"a2", "950pr"}, {{"bits",
                                   [](CBench& /*bench*/) {
                                     return listed(asc_clz(0xF0), asc_ffs(0xF0), asc_ffs(0), asc_ffz(0xF7),
                                                   asc_popc(0xF1), asc_zero_bits_cnt(0xF1),
                                                   asc_sflbits(int64_t{0xF} << 56), asc_set_nthbit(1, 67),
                                                   asc_clear_nthbit(0xFF, -63));
                                   },
                                   {56, 4, -1, 3, 5, 59, 3, 9, 0xFD}}});
  check_c_cases({"950pr"}, {{"rounding",
                             [](CBench& /*bench*/) {
                               return listed(asc_float2int32_rn(2.5), asc_float2int32_rna(2.5),
                                             asc_float2int32_rd(-0.5), asc_float2int32_ru(3.25),
                                             asc_get_vf_len());
                             },
                             {2, 3, -1, 4, 256}}});
}

template <class T>
void check_atomic(double before, T (*call)(T*), double after) {
  CBench bench("950pr");
  T* element = bench.gm<T>({before});
  T old{};
  bench.run([&] { old = call(element); });
  CHECK(listed(old, bench.download(element, 1).front()) == Numbers{before, after});
}

#define CHECK_ATOMIC(T, before, name, after, ...) \
  check_atomic<T>(                                \
      before, [](auto* element) { return name(element, __VA_ARGS__); }, after)

TEST_CASE("each atomic of the C API changes its element and returns the old value") {
  CHECK_ATOMIC(float, 1.5, asc_atomic_add, 3.5, 2);
  CHECK_ATOMIC(float, 1.5, asc_atomic_sub, -0.5, 2);
  CHECK_ATOMIC(uint32_t, 1, asc_atomic_sub, UINT32_MAX, 2);
  CHECK_ATOMIC(int64_t, -5, asc_atomic_max, 2, 2);
  CHECK_ATOMIC(int32_t, 5, asc_atomic_min, -2, -2);
  CHECK_ATOMIC(uint32_t, 0b1100, asc_atomic_and, 0b1000, 0b1010);
  CHECK_ATOMIC(int32_t, 0b1100, asc_atomic_or, 0b1110, 0b1010);
  CHECK_ATOMIC(uint64_t, 0b1100, asc_atomic_xor, 0b0110, 0b1010);
  CHECK_ATOMIC(uint32_t, 4, asc_atomic_inc, 5, 5);
  CHECK_ATOMIC(uint32_t, 5, asc_atomic_inc, 0, 5);
  CHECK_ATOMIC(uint64_t, 5, asc_atomic_dec, 4, 5);
  CHECK_ATOMIC(uint64_t, 0, asc_atomic_dec, 5, 5);
  CHECK_ATOMIC(uint64_t, 6, asc_atomic_dec, 5, 5);
  CHECK_ATOMIC(float, 1.5, asc_atomic_exch, -2, -2);
  CHECK_ATOMIC(int32_t, -1, asc_atomic_cas, 8, -1, 8);
  CHECK_ATOMIC(int32_t, 3, asc_atomic_cas, 3, -1, 8);
  check_atomic<int16_t>(
      0, [](int16_t* element) { return asc_store_dev(element, -9), int16_t{0}; }, -9);
}

// Copies through UB, with `order` after the load and after the store. Each pipe uses what the other used.
std::string races_with(const char* product, const std::function<void(pipe_t from, pipe_t to)>& order) {
  CBench bench(product);
  float* gm = bench.gm<float>(counting(24));
  bench.launch([&] {
    auto* ub = at_offset<float>(asc_get_phy_buf_addr(0));
    asc_copy_gm2ub(ub, gm, 32);
    order(PIPE_MTE2, PIPE_MTE3);
    asc_copy_ub2gm(gm + 8, ub, 32);
    order(PIPE_MTE3, PIPE_MTE2);
    asc_copy_gm2ub(ub, gm + 16, 32);
  });
  return bench.rig.errors();
}

TEST_CASE("each ordering call of the C API prevents a race between two pipes") {
  const char* product = GENERATE("a2", "950pr");
  CHECK_THAT(races_with(product, [](pipe_t from, pipe_t /*to*/) { asc_sync_pipe(from); }), contains("race"));
  CHECK(races_with(product, [](pipe_t from, pipe_t to) {
          asc_sync_notify(from, to, EVENT_ID1), asc_sync_wait(from, to, EVENT_ID1);
        }).empty());
  CHECK(races_with(product, [](pipe_t from, pipe_t /*to*/) {
          from == PIPE_MTE2 ? asc_sync_mte2(0) : asc_sync_mte3(0);
        }).empty());
  CHECK_THAT(races_with(product, [](pipe_t /*from*/, pipe_t /*to*/) { asc_sync_mte2(0); }), contains("race"));
  CHECK(races_with(product, [](pipe_t /*from*/, pipe_t /*to*/) { asc_sync_pipe(PIPE_ALL); }).empty());
  CHECK(races_with(product, [](pipe_t /*from*/, pipe_t /*to*/) { asc_sync_vec(); }).empty());
  CHECK(races_with("950pr", [](pipe_t from, pipe_t to) {
          for (const pipe_t pipe : {from, to}) asc_lock(pipe, 31), asc_unlock(pipe, 31, ASC_LOCK_BLOCK);
        }).empty());
}

TEST_CASE("the C API's flags between cores let each vector core read what another wrote") {
  const char* product = GENERATE("a2", "950pr");
  const bool within_block = GENERATE(false, true);
  const pipe_t pipe = GENERATE(PIPE_MTE3, PIPE_S);
  CBench bench(product);
  int32_t* gm = bench.gm<int32_t>(Numbers(64));
  int32_t* tags = bench.gm<int32_t>(counting(32));
  bench.run(
      [&] {
        if ASC_IS_AIC
          return;
        const int64_t own = asc_get_block_idx() * asc_get_sub_block_num() + asc_get_sub_block_id();
        const int64_t other = within_block ? own ^ 1 : 2 * asc_get_block_num() - 1 - own;
        auto* ub = at_offset<int32_t>(asc_get_phy_buf_addr(0));
        asc_copy_gm2ub_sync(ub, tags + 8 * own, 32);
        asc_copy_ub2gm_sync(gm + 8 * own, ub, 32);
        within_block ? asc_sync_subblock_arrive(pipe, 2) : asc_sync_inter_arrive(pipe, 2);
        within_block ? asc_sync_subblock_wait(PIPE_S, 2) : asc_sync_inter_wait(PIPE_S, 2);
        asc_copy_gm2ub_sync(ub, gm + 8 * other, 32);
        asc_copy_ub2gm(gm + 32 + 8 * own, ub, 32);
      },
      KernelKind::Mix, 2);
  CHECK(bench.download(gm + 32, 32) ==
        numbers(32, [&](int64_t i) { return (within_block ? i / 8 ^ 1 : 3 - i / 8) * 8 + i % 8; }));
}

TEST_CASE("each flush of the data cache in the C API lets a copy see a scalar store") {
  const auto errors_with = [](void (*flush)(int32_t*)) {
    CBench bench("a2");
    int32_t* gm = bench.gm<int32_t>(Numbers(16));
    bench.launch([&] {
      AscendC::GlobalTensor<int32_t> tensor;
      tensor.SetGlobalBuffer(gm);
      tensor.SetValue(0, 5);
      flush(gm);
      asc_sync_data_barrier(mem_dsb_t::DSB_ALL);
      asc_sync();
      asc_copy_gm2ub(bench.blank<int32_t>(8), gm, 32);
    });
    return bench.rig.errors();
  };
  CHECK(errors_with([](int32_t* gm) { asc_dcci_single(gm); }).empty());
  CHECK(errors_with([](int32_t* /*gm*/) { asc_dcci_entire_all(); }).empty());
  CHECK(errors_with([](int32_t* /*gm*/) { asc_dcci_entire_out(); }).empty());
  CHECK(errors_with([](int32_t* /*gm*/) { asc_dcci_entire_atomic(); }).empty());
  CHECK_THAT(errors_with([](int32_t* gm) {
               asc_dcci_entire_ub();
               asc_ub_dcci_single(at_offset<void>(asc_get_phy_buf_addr(0)));
               asc_datacache_preload(reinterpret_cast<uint64_t*>(gm), 0);
               asc_icache_preload(at_offset<void>(asc_get_program_counter()), 32);
             }),
             contains("cache"));
}

TEST_CASE("the C API's registers give back what was set, and CTRL decides what an overflow becomes") {
  constexpr double kLargestHalf = 65504;
  check_c_cases({"a2", "950pr"}, {{"the clock and the version",
                                   [](CBench& /*bench*/) {
                                     uint32_t version = 0;
                                     uint32_t in_cpp = 1;
                                     asc_get_arch_ver(version);
                                     AscendC::GetArchVersion(in_cpp);
                                     const int64_t start = asc_get_system_cycle();
                                     asc_sync();
                                     return listed(version == in_cpp, asc_get_system_cycle() > start,
                                                   asc_get_icache_preload_status());
                                   },
                                   {1, 1, 0}}});
  check_c_cases(
      {"a2"},
      {{"asc_set_ffts_base_addr",
        [](CBench& /*bench*/) { return asc_set_ffts_base_addr(0x1230), listed(asc_get_ffts_base_addr()); },
        {0x1230}},
       {"asc_set_ctrl",
        [](CBench& bench) {
          auto* x = bench.ub<half>(Numbers(32, 60000));
          const uint64_t before = asc_get_ctrl();
          asc_set_ctrl(asc_set_nthbit(asc_clear_nthbit(before, 48), 56));
          asc_set_vector_mask(0, 1);
          asc_add(x + 16, x, x, 1, 1, 1, 1, 8, 8, 8);
          asc_set_ctrl(before);
          asc_set_vector_mask(UINT64_MAX, UINT64_MAX);
          return CBench::settled(x + 16, 2);
        },
        {kLargestHalf, 60000}}});
  CBench bench("a2");
  asc_store_atomic_config config;
  bench.launch([&] { asc_set_store_atomic_config_v1(2, 0), asc_get_store_atomic_config(config); });
  CHECK(config.atomic_type == 2);
}

struct Mistake {
  const char* product;
  void (*kernel)(float* ub, float* gm);
  FindingKind kind;
  const char* message;
  const char* fix = "";
};

#define MISTAKE(...) []([[maybe_unused]] float* ub, [[maybe_unused]] float* gm) { __VA_ARGS__; }

TEST_CASE("a finding names the call and the parameters of the C API") {
  using enum FindingKind;
  const std::vector<Mistake> mistakes{
      {"a2", MISTAKE(asc_add(ub + 1, ub, ub, 8)), Misaligned, "dst of asc_add starts at UB+0x4"},
      {"a2", MISTAKE(asc_add(ub, gm, ub, 8)), InvalidArgument, "src0 of asc_add must point into UB"},
      {"a2", MISTAKE(asc_copy_gm2ub(ub, ub, 32)), InvalidArgument,
       "src of asc_copy_gm2ub must point into GM"},
      {"a2", MISTAKE(auto* bytes = reinterpret_cast<int8_t*>(ub); asc_exp(bytes, bytes, 8)), NotOnProduct,
       "asc_exp does not take int8_t"},
      {"a2", MISTAKE(asc_copy_gm2ub(ub, gm, 5000, 0, 0, 0)), InvalidArgument,
       "n_burst of asc_copy_gm2ub is 5000"},
      {"a2", MISTAKE(asc_copy_gm2ub(ub, gm, 40)), InvalidArgument, "asc_copy_gm2ub of 40",
       "use the _align form"},
      {"a2", MISTAKE(asc_copy_gm2ub_align(ub, gm, 6)), InvalidArgument,
       "len_burst of asc_copy_gm2ub_align is 6 bytes"},
      {"a2", MISTAKE(asc_deq_int322half(reinterpret_cast<half*>(ub), reinterpret_cast<int32_t*>(ub + 64), 8)),
       Uninitialized, "this asc_deq_int322half needs asc_set_deq_scale"},
      {"a2", MISTAKE(asc_set_atomic_add_float()), LeftoverState, "this atomic mode is still on",
       "call asc_set_atomic_none"},
      {"a2", MISTAKE(asc_transto5hd_b16(VA0, VA2, 1, 0, 0)), Uninitialized, "which was never set",
       "asc_set_va_reg"},
      {"a2", MISTAKE(asc_lock(PIPE_V, 0)), NotOnProduct, "this form of asc_lock is not available"},
      {"a2", MISTAKE(asc_set_ctrl(asc_set_nthbit(asc_get_ctrl(), 53))), Unsupported,
       "bit 53 of asc_set_ctrl"},
      {"310p", MISTAKE(asc_sync()), NotOnProduct, "asc_init is not available"},
      {"950pr", MISTAKE(asc_add(ub, ub, ub, 8)), NotOnProduct, "this form of asc_add is not available"},
      {"950pr", MISTAKE(asc_unlock(PIPE_V, 3)), SyncMisuse, "asc_unlock frees mutex 3"},
      {"950pr", MISTAKE(asc_lock(PIPE_V, 3, ASC_LOCK_NON_BLOCK)), Unsupported,
       "ASC_LOCK_NON_BLOCK of asc_lock"},
      {"950pr", MISTAKE(asc_copy_gm2ub(ub, gm, 2, 16, 16, 40)), Misaligned,
       "dst_stride of asc_copy_gm2ub is 40"},
      {"950pr", MISTAKE(asc_copy_gm2ub(ub, gm, 2, 32, 32, 0)), InvalidArgument,
       "asc_copy_gm2ub writes some bytes", "from start to start"},
      {"950pr", MISTAKE(asc_copy_gm2l1_nd2nz(ub, gm, 64, 0, 1, 16, 0, false)), Uninitialized, "never set",
       "call asc_set_gm2l1_nz_para"},
      // A C++ call keeps its own name, also in a kernel that uses the C API.
      {"a2", MISTAKE(AscendC::PipeBarrier<PIPE_S>()), InvalidArgument, "PipeBarrier does not take PIPE_S"}};
  for (const Mistake& mistake : mistakes) {
    INFO(mistake.message);
    CBench bench(mistake.product);
    float* gm = bench.gm<float>(Numbers(64));
    Finding finding;
    try {
      bench.launch([&] { mistake.kernel(bench.blank<float>(128), gm); });
      REQUIRE_FALSE(bench.rig.findings().empty());
      finding = bench.rig.findings().front();
    } catch (const Fault& fault) {
      finding = fault.finding();
    }
    CHECK(name_of(finding.kind) == name_of(mistake.kind));
    CHECK_THAT(finding.message, contains(mistake.message));
    CHECK_THAT(finding.fix, contains(mistake.fix));
  }
}

}  // namespace
}  // namespace aicsim::test
