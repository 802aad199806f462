// The C API's calls that compare, select, reduce, gather, sort and transpose, against plain loops.
#include <numeric>

#include "ascendc/c_api/bench.h"

namespace aicsim::test {
namespace {

// A permutation of 0 to 255, for an index below 256.
double shuffled(int64_t i) { return static_cast<double>((i * 37 + 11) % 256); }

Numbers packed_bits(int64_t lanes, const std::function<bool(int64_t)>& is_set) {
  return numbers(lanes / 8, [&](int64_t byte) {
    int bits = 0;
    for (int bit = 0; bit < 8; ++bit) bits |= (is_set(8 * byte + bit) ? 1 : 0) << bit;
    return bits;
  });
}

// The first source steps by two blocks, and holds i % 5. The second holds 2.
#define COMPARISON(name, symbol)                                                         \
  CCase {                                                                                \
#name,                                                                                 \
        [](CBench& bench) {                                                                \
          auto* a = bench.ub<float>(numbers(128, [](int64_t i) { return i % 5; }));        \
          auto* b = bench.ub<float>(Numbers(64, 2));                                       \
          auto* bits = bench.blank<uint8_t>(96);                                           \
          name(bits, a, b, 1, 1, 2, 1, 8, 16, 8);                                          \
          name##_scalar_sync(bits + 32, a, 2, 1, 1, 2, 8, 16);                             \
          name##_sync(a, b, 1, 1, 2, 1, 8, 16, 8);                                         \
          asc_get_cmp_mask(bits + 64);                                                     \
          Numbers all;                                                                     \
          for (const int start : {0, 32, 64}) std::ranges::copy(CBench::settled(bits + start, 8), std::back_inserter(all)); \
          return all;                                                                      \
        },                                                                                 \
        packed_bits(192, [](int64_t i) { return (i % 64 / 8 * 16 + i % 8) % 5 symbol 2; }) \
  }

TEST_CASE("the C API compares into UB and into the register, and selects by that register") {
  const auto selected = [](int64_t i) { return static_cast<double>(i % 64 % 3 == 0 ? i : 1000 + i); };
  const auto select_by = [](auto call) {
    return [=](CBench& bench) {
      auto* x = bench.blank<float>(128);
      auto* a = bench.ub<float>(counting(128));
      auto* b = bench.ub<float>(counting(128, 1000));
      asc_set_cmp_mask(bench.ub<uint8_t>(packed_bits(256, [](int64_t i) { return i % 3 == 0; })));
      asc_sync_pipe(PIPE_V);
      call(x, a, b);
      return CBench::settled(x, 128);
    };
  };
  check_c_cases(
      {"a2"},
      {COMPARISON(asc_eq, ==),
       COMPARISON(asc_ne, !=),
       COMPARISON(asc_lt, <),
       COMPARISON(asc_le, <=),
       COMPARISON(asc_gt, >),
       COMPARISON(asc_ge, >=),
       {"asc_select", select_by([](auto... all) { asc_select(all..., 128); }), numbers(128, selected)},
       {"asc_select by strides", select_by([](auto... all) { asc_select(all..., 2, 1, 1, 1, 8, 8, 8); }),
        numbers(128, selected)}});
}

// What a reduction gives for each group of `size` of the 128 floats `shuffled(i)`.
Numbers by_group(int64_t size, const std::function<Numbers(const Numbers&)>& reduce) {
  Numbers all;
  for (int64_t first = 0; first < 128; first += size)
    std::ranges::copy(reduce(numbers(size, [&](int64_t i) { return shuffled(first + i); })),
                      std::back_inserter(all));
  return all;
}

Numbers total(const Numbers& group) { return {std::accumulate(group.begin(), group.end(), 0.0)}; }

// `order` has a letter for each result of a group: v for its extreme, and i for that one's index.
std::function<Numbers(const Numbers&)> extreme(bool is_max, std::string_view order) {
  return [=](const Numbers& group) {
    const auto found = is_max ? std::ranges::max_element(group) : std::ranges::min_element(group);
    const double index = std::bit_cast<float>(static_cast<uint32_t>(found - group.begin()));
    return numbers(std::ssize(order), [&](int64_t i) { return order[i] == 'v' ? *found : index; });
  };
}

void check_reduction(const char* name, const Numbers& expected, void (*counted)(float*, float*),
                     void (*strided)(float*, float*)) {
  const auto on = [&](void (*call)(float*, float*), int spread) {
    return [=](CBench& bench) {
      auto* x = bench.blank<float>(64);
      call(x, bench.ub<float>(
                  numbers(128 * spread, [&](int64_t i) { return shuffled(i / 8 / spread * 8 + i % 8); })));
      return CBench::settled(x, std::ssize(expected));
    };
  };
  check_c_cases({"a2"}, {{name, on(counted, 1), expected}, {name, on(strided, 2), expected}});
}

#define CHECK_REDUCTION(name, size, reduce)                                               \
  check_reduction(                                                                        \
      #name, by_group(size, reduce), [](float* dst, float* src) { name(dst, src, 128); }, \
      [](float* dst, float* src) { name(dst, src, 2, 1, 2, 16); })

TEST_CASE("each reduction of the C API agrees with a loop over its groups") {
  CHECK_REDUCTION(asc_pair_reduce_sum, 2, total);
  CHECK_REDUCTION(asc_datablock_reduce_sum, 8, total);
  CHECK_REDUCTION(asc_datablock_reduce_max, 8, extreme(true, "v"));
  CHECK_REDUCTION(asc_datablock_reduce_min, 8, extreme(false, "v"));
  CHECK_REDUCTION(asc_repeat_reduce_sum, 64, total);
  CHECK_REDUCTION(asc_repeat_reduce_max_value_index, 64, extreme(true, "vi"));
  CHECK_REDUCTION(asc_repeat_reduce_max_index_value, 64, extreme(true, "iv"));
  CHECK_REDUCTION(asc_repeat_reduce_max_only_value, 64, extreme(true, "v"));
  CHECK_REDUCTION(asc_repeat_reduce_max_only_index, 64, extreme(true, "i"));
  CHECK_REDUCTION(asc_repeat_reduce_min_value_index, 64, extreme(false, "vi"));
  CHECK_REDUCTION(asc_repeat_reduce_min_index_value, 64, extreme(false, "iv"));
  CHECK_REDUCTION(asc_repeat_reduce_min_only_value, 64, extreme(false, "v"));
  CHECK_REDUCTION(asc_repeat_reduce_min_only_index, 64, extreme(false, "i"));

  check_c_cases(
      {"a2"},
      {{"the extreme of all repeats",
        [](CBench& bench) {
          auto* src = bench.ub<half>(numbers(256, [](int64_t i) {
            return i == 200 ? 9 : i == 140 ? -3 : 1;
          }));
          auto* dst = bench.blank<half>(16);
          half most;
          half least;
          uint32_t at_most = UINT32_MAX;
          uint32_t at_least = UINT32_MAX;
          asc_repeat_reduce_max_value_index_sync(dst, src, 256);
          asc_get_reduce_max_cnt(most, at_most);
          asc_repeat_reduce_min_value_index_sync(dst, src, 256);
          asc_get_reduce_min_cnt(least, at_least);
          return Numbers{static_cast<float>(most), 1.0 * at_most, static_cast<float>(least), 1.0 * at_least};
        },
        {9, 200, -3, 140}}});
}

TEST_CASE("the C API gathers lanes, blocks and the lanes that a pattern keeps") {
  const auto kept = [](auto call) {
    return [=](CBench& bench) {
      auto* x = bench.blank<uint32_t>(128);
      auto* src = bench.ub<uint32_t>(counting(128));
      call(x, src, bench.ub<uint32_t>(Numbers(16, 0x44444444)));
      asc_sync();
      return CBench::settled(x, asc_get_rsvd_count());
    };
  };
  const auto every_fourth = [](int64_t count) { return numbers(count, [](int64_t i) { return 4 * i + 2; }); };
  const auto gathered = [](auto call) {
    return [=](CBench& bench) {
      auto* x = bench.blank<float>(128);
      auto* src = bench.ub<float>(counting(256));
      call(x, src, bench.ub<uint32_t>(numbers(128, [](int64_t i) { return 4 * shuffled(i); })));
      return CBench::settled(x, 128);
    };
  };
  check_c_cases(
      {"a2"},
      {{"asc_reduce", kept([](auto... all) { asc_reduce(all..., 100); }), every_fourth(25)},
       {"asc_reduce by bits", kept([](auto... all) { asc_reduce(all..., 2, 1, 0, 8, 1); }), every_fourth(32)},
       {"asc_reduce by a pattern", kept([](auto... all) { asc_reduce(all..., 2, 1, 2, 8, 0); }),
        numbers(64, [](int64_t i) { return 2 * i + 1; })},
       {"asc_squeeze", kept([](auto... all) { asc_squeeze(all..., 2, 1, 1, 1, 8, 8, 1); }), every_fourth(32)},
       {"asc_gather", gathered([](auto... all) { asc_gather(all..., 128); }), numbers(128, shuffled)},
       {"asc_gather by repeats", gathered([](auto... all) { asc_gather(all..., 8, 2); }),
        numbers(128, shuffled)},
       {"asc_gather_datablock",
        [](CBench& bench) {
          auto* x = bench.blank<uint32_t>(128);
          auto* src = bench.ub<uint32_t>(counting(64));
          asc_gather_datablock(x, src, bench.ub<uint32_t>(numbers(8, [](int64_t i) { return 32 * (7 - i); })),
                               16, 2, 1);
          return CBench::settled(x, 128);
        },
        numbers(128,
                [](int64_t i) {
                  const int64_t reversed = 8 * (7 - i / 16) + i % 8;
                  return i % 16 < 8 ? reversed : CBench::kBlank;
                })},
       {"asc_brcb",
        [](CBench& bench) {
          auto* x = bench.blank<uint32_t>(136);
          asc_brcb(x, bench.ub<uint32_t>(counting(16, 100)), 1, 9, 2);
          return CBench::settled(x, 136);
        },
        numbers(136, [](int64_t i) {
          const int64_t value = 100 + i / 8 - i / 72;
          return i / 8 == 8 ? CBench::kBlank : value;
        })}});
}

TEST_CASE("the C API sorts and merges records") {
  Numbers scores = numbers(128, shuffled);
  std::ranges::sort(scores, std::greater());
  const auto sorted_lists = [](CBench& bench) {
    auto* records = bench.blank<float>(256);
    auto* src = bench.ub<float>(numbers(128, shuffled));
    asc_bitsort_sync(records, src, bench.ub<uint32_t>(counting(128)), 4);
    return std::array{records, records + 64, records + 128, records + 192};
  };
  check_c_cases({"a2", "950pr"}, {{"asc_bitsort and asc_mrgsort4",
                                   [&](CBench& bench) {
                                     auto* merged = bench.blank<float>(256);
                                     asc_mrgsort4(merged, sorted_lists(bench).data(), 1, 32, 32, 32, 32,
                                                  false, 15);
                                     const Numbers all = CBench::settled(merged, 256);
                                     return numbers(128, [&](int64_t i) { return all[2 * i]; });
                                   },
                                   scores}});
  // The list of 9 and 8 is the first to run out, before any other is taken from.
  check_c_cases({"a2"}, {{"asc_get_vms4_sr",
                          [](CBench& bench) {
                            float* lists[]{bench.ub<float>({5, 0, 4, 0, 3, 0}), bench.ub<float>({9, 0, 8, 0}),
                                           nullptr, nullptr};
                            asc_mrgsort4_sync(bench.blank<float>(16), lists, 1, 3, 2, 0, 0, true, 3);
                            uint16_t taken[ASC_C_API_MRGSORT_ELEMENT_LEN];
                            asc_get_vms4_sr(taken);
                            return Numbers(taken, taken + 2);
                          },
                          {0, 2}}});
}

// Makes each list of 16 blocks that follow each other.
template <class T, class Call>
Numbers through_registers(CBench& bench, Call call) {
  constexpr int64_t kPerBlock = kBlockBytes / sizeof(T);
  T* dst = bench.blank<T>(16 * kPerBlock);
  T* src = bench.ub<T>(numbers(16 * kPerBlock, [](int64_t i) { return i % 251; }));
  std::array<T*, 32> blocks{};
  for (int64_t i = 0; i < 16; ++i)
    blocks.at(i) = dst + kPerBlock * i, blocks.at(16 + i) = src + kPerBlock * i;
  for (const ub_addr8_t each : {VA0, VA1, VA2, VA3}) asc_set_va_reg(each, &blocks.at(size_t{8} * each));
  call();
  return CBench::settled(dst, 16 * kPerBlock);
}

TEST_CASE("the C API transposes") {
  const auto turned = [](int64_t columns) {
    return numbers(16 * columns, [=](int64_t i) { return (i % 16 * columns + i / 16) % 251; });
  };
  check_c_cases({"a2", "950pr"},
                {{"asc_transpose",
                  [](CBench& bench) {
                    auto* x = bench.blank<uint16_t>(256);
                    asc_transpose(x, bench.ub<uint16_t>(numbers(256, [](int64_t i) { return i % 251; })));
                    return CBench::settled(x, 256);
                  },
                  turned(16)},
                 {"asc_transto5hd_b16",
                  [](CBench& bench) {
                    return through_registers<half>(bench, [] { asc_transto5hd_b16(VA0, VA2, 1, 0, 0); });
                  },
                  turned(16)},
                 {"asc_transto5hd_b32",
                  [](CBench& bench) {
                    return through_registers<float>(bench, [] { asc_transto5hd_b32(VA0, VA2, 1, 0, 0); });
                  },
                  turned(8)},
                 {"asc_transto5hd_b8",
                  [](CBench& bench) {
                    return through_registers<uint8_t>(
                        bench, [] { asc_transto5hd_b8(VA0, VA2, 1, 0, 0, false, true); });
                  },
                  numbers(512, [](int64_t i) {
                    return i % 32 < 16 ? (i % 32 * 32 + 16 + i / 32) % 251 : CBench::kBlank;
                  })}});
}

}  // namespace
}  // namespace aicsim::test
