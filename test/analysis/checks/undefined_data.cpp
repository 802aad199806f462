// Each faulty kernel has a twin that differs in one thing, and must stay silent.
#include <functional>

#include "analysis/checks/undefined_picture.h"
#include "analysis/undefined/undefined_checker.h"
#include "support/faults.h"
#include "support/kernel_parts.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

constexpr uint32_t kFloats = 64;  // one repeat

struct UndefinedRig : KernelRig {
  UndefinedRig() {
    device().attach(checker);
    x = upload(counting<float>(kFloats));
  }

  // The kernel leaves its result in `c`. `a` is defined, `b` only in its first `kValid` elements.
  void run_on_tiles(const std::function<void()>& kernel) {
    run([&] {
      DataCopy(a(), in_gm<float>(x), kFloats);
      DataCopy(b(), in_gm<float>(x), kValid);
      PipeBarrier<PIPE_ALL>();
      kernel();
      PipeBarrier<PIPE_ALL>();
      DataCopy(in_gm<float>(y), c(), kFloats);
    });
  }

  std::string picture(size_t count) { return undefined_picture(*this, y, static_cast<int64_t>(count)); }

  static LocalTensor<float> a() { return in_ub<float>(0, kFloats); }
  static LocalTensor<float> b() { return in_ub<float>(1024, kFloats); }
  static LocalTensor<float> c() { return in_ub<float>(2048, kFloats); }
  template <class T>
  static LocalTensor<T> scratch() {
    return in_ub<T>(4096, 1024 / sizeof(T));
  }

  static constexpr uint32_t kValid = 8;

  CheckContext context{product(), device().data_path(), device().sites(), device().findings()};
  UndefinedChecker checker{context};
  float* x = nullptr;
  float* y = allocate<float>(kFloats);
};

TEST_CASE("a result is undefined in just the lanes that undefined data reaches") {
  const auto a = UndefinedRig::a;
  const auto b = UndefinedRig::b;
  const auto c = UndefinedRig::c;
  const auto words = UndefinedRig::scratch<uint32_t>;
  const auto bits = UndefinedRig::scratch<uint8_t>;
  const auto work = UndefinedRig::scratch<float>;
  const auto select = [&](uint32_t chosen_from_b) {
    Duplicate(words(), 0U, 8);
    words().SetValue(0, chosen_from_b);
    Select(c(), bits(), b(), a(), SELMODE::VSEL_TENSOR_TENSOR_MODE, kFloats);
  };
  struct Row {
    const char* name;
    std::function<void()> kernel;
    std::string picture;  // of the first elements
  };
  for (const Row& row : std::vector<Row>{
           {"defined operands", [&] { Add(c(), a(), a(), kFloats); }, "................"},
           {"a short count", [&] { Add(c(), a(), a(), 5); }, ".....???????????"},
           {"lane to lane", [&] { Add(c(), a(), b(), kFloats); }, "........????????"},
           {"in place", [&] { Abs(b(), b(), kFloats), Adds(c(), b(), 1.F, kFloats); }, "........????????"},
           {"padding overwritten", [&] { Abs(c(), b(), kFloats), Duplicate(c()[8], 0.F, 3); },
            "...........?????"},
           {"a mask of bits",
            [&] {
              uint64_t mask[] = {0b1'0000'0101, 0};
              Duplicate(c(), 0.F, kFloats);
              Abs(c(), b(), mask, 1, {1, 1, 8, 8});
            },
            "........?......."},
           {"a block stride of zero",
            [&] {
              Abs(c(), b(), uint64_t{kFloats}, 1, {1, 0, 8, 8});
            },
            "................"},
           {"accumulating onto junk", [&] { Duplicate(c(), 0.F, 4), MulAddDst(c(), a(), a(), kFloats); },
            "....????????????"},
           {"a cast and back",
            [&] {
              Cast(UndefinedRig::scratch<half>(), b(), RoundMode::CAST_NONE, kFloats);
              Cast(c(), UndefinedRig::scratch<half>(), RoundMode::CAST_NONE, kFloats);
            },
            "........????????"},
           {"selecting around it", [&] { select(0xFF); }, "................"},
           {"selecting it", [&] { select(0x4FF); }, "..........?....."},
           {"selecting by a comparison with it",
            [&] {
              Compare(bits(), a(), b(), CMPMODE::LT, kFloats);
              Select(c(), bits(), a(), a(), SELMODE::VSEL_TENSOR_TENSOR_MODE, kFloats);
            },
            "........????????"},
           {"a selection byte that is partly sound",
            [&] {
              Adds(c(), a(), 0.F, 3);
              Compare(bits(), a(), c(), CMPMODE::LT, kFloats);
              Select(c(), bits(), a(), a(), SELMODE::VSEL_TENSOR_TENSOR_MODE, kFloats);
            },
            "...?????"},
           {"selection bits that are combined",
            [&] {
              const auto halves = UndefinedRig::scratch<uint16_t>();
              Adds(c(), a(), 0.F, 3);
              Compare(bits(), a(), c(), CMPMODE::LT, kFloats);
              Compare(bits()[32], a(), b(), CMPMODE::LT, kFloats);
              Not(halves, halves, 4), Or(halves, halves, halves[16], 4);
              Select(c(), bits(), a(), a(), SELMODE::VSEL_TENSOR_TENSOR_MODE, kFloats);
            },
            "...?????????"},
           {"junk that defined bits mask off",
            [&] {
              const auto keep = UndefinedRig::scratch<uint16_t>();
              Duplicate(keep, uint16_t{0}, 128), Duplicate(keep, uint16_t{1}, 20);
              And(c().ReinterpretCast<uint16_t>(), b().ReinterpretCast<uint16_t>(), keep, 128);
            },
            "........??...."},
           {"a cast to four bits and back",
            [&] {
              const auto halves = in_ub<half>(8192, 128);
              const auto nibbles = UndefinedRig::scratch<uint8_t>().ReinterpretCast<int4b_t>();
              Duplicate(halves, half(1), 5);
              Cast(nibbles, halves, RoundMode::CAST_RINT, 128);
              Cast(halves, nibbles, RoundMode::CAST_NONE, 128);
              Cast(c(), halves, RoundMode::CAST_NONE, kFloats);
            },
            ".....???????"},
           {"compacting",
            [&] {
              Duplicate(words(), 0U, 8);
              words().SetValue(0, 0b10'1000'0011);
              uint64_t kept = 0;
              Duplicate(c(), 0.F, kFloats);
              GatherMask(c(), b(), words(), true, kFloats, {1, 1, 8, 0}, kept);
            },
            "...?...."},
           {"gathering",
            [&] {
              Duplicate(words(), 4U, kFloats);
              words().SetValue(2, 40);
              Gather(c(), b(), words(), 0, kFloats);
            },
            "..?....."},
           {"transposing",
            [&] {
              const auto square = in_ub<half>(8192, 256);
              const auto turned = UndefinedRig::scratch<half>();
              Duplicate(square, half(1), 4 * 16), Transpose(turned, square);
              Cast(c(), turned, RoundMode::CAST_NONE, kFloats);
            },
            "....????????????...."},
           {"transposing in place",
            [&] {
              const auto square = in_ub<half>(8192, 256);
              Duplicate(square, half(1), 4 * 16), Transpose(square, square);
              Cast(c(), square, RoundMode::CAST_NONE, kFloats);
            },
            "....????????????...."},
           {"sorting with too few scores", [&] { Duplicate(words(), 0U, 32), Sort32(c(), b(), words(), 1); },
            "????"},
           {"merging a list whose fifth record is undefined",
            [&] {
              // The scores are 7, 5, 3, 1 and then junk, and 4, 2.
              for (const uint32_t i : {0, 1, 2, 3}) b().SetValue(2 * i, 7.F - 2.F * static_cast<float>(i));
              a().SetValue(0, 4.F), a().SetValue(2, 2.F);
              const std::array<uint16_t, 4> lengths{6, 2, 0, 0};
              MrgSort(c(), MrgSortSrcList<float>(b(), a(), a(), a()),
                      MrgSort4Info(lengths.data(), false, 0b11, 1));
            },
            "............????"},
           {"sorting with too few indices", [&] { Duplicate(words(), 0U, 30), Sort32(c(), a(), words(), 1); },
            ".?.?...."},
           {"spreading",
            [&] {
              Adds(work(), a(), 0.F, 1), Brcb(c(), work(), 1, {1, 8});
            },
            "........????????"},
           {"reducing by blocks", [&] { BlockReduceSum(c(), b(), 1, kFloats, 1, 1, 8); }, ".???????"},
           {"a sum of the valid lanes", [&] { ReduceSum(c(), b(), work(), 8); }, ".?"},
           {"a sum of one more", [&] { ReduceSum(c(), b(), work(), 9); }, "??"},
           {"a maximum of the valid lanes", [&] { ReduceMax(c(), b(), work(), 8, true); }, "..?"},
           {"a maximum of one more", [&] { ReduceMax(c(), b(), work(), 9); }, "?"},
           {"scalar stores", [&] { c().SetValue(1, 2.F); }, "?.?"},
           {"a reference that is not assigned to", [&] { std::ignore = c()(0); }, "?"},
       }) {
    INFO(row.name);
    UndefinedRig rig;
    rig.run_on_tiles(row.kernel);
    CHECK(rig.findings().empty());
    CHECK(rig.picture(row.picture.size()) == row.picture);
  }
}

TEST_CASE("a padded copy's filler is undefined, unless it is a pad value or the row's first element") {
  struct Row {
    DataCopyPadExtParams<float> pad;
    std::string picture;
  };
  for (const Row& row : std::vector<Row>{{{true, 0, 3, 0}, "................"},
                                         {{false, 0, 0, 0}, "................"},
                                         {{false, 1, 0, 0}, "?.....???.....??"}}) {
    UndefinedRig rig;
    rig.run_on_tiles([&] {
      DataCopyPad(UndefinedRig::c(), in_gm<float>(rig.x), DataCopyExtParams{2, 5 * sizeof(float), 0, 0, 0},
                  row.pad);
    });
    CHECK(rig.picture(16) == row.picture);
    if (row.pad.leftPadding > 0) CHECK_THAT(rig.findings().at(0).message, contains("no value"));
  }
}

TEST_CASE("a pad value that is dropped for want of side padding is a warning, if the filler is used") {
  UndefinedRig rig;
  rig.run_on_tiles([&] {
    DataCopyPad(UndefinedRig::c(), in_gm<float>(rig.x), DataCopyExtParams{1, 5 * sizeof(float), 0, 0, 0},
                {true, 0, 0, 0});
  });
  rig.device().result_view(rig.y, {5 * sizeof(float)}, "expect");
  CHECK(rig.findings().empty());
  rig.device().result_view(rig.y, {8 * sizeof(float)}, "expect");
  REQUIRE(rig.findings().size() == 1);
  CHECK(rig.findings()[0].severity == Severity::Warning);
  CHECK_THAT(rig.findings()[0].message, contains("paddingValue has no effect"));
  // It does not hide the junk after it.
  rig.device().result_view(rig.y, {9 * sizeof(float)}, "expect");
  CHECK(rig.findings().back().severity == Severity::Error);
}

TEST_CASE("saving an output is an error if nothing wrote any of it, and a warning if some is undefined") {
  for (const uint32_t stored : {0U, 8U, kFloats}) {
    UndefinedRig rig;
    rig.run([&] {
      Duplicate(UndefinedRig::c(), 1.F, kFloats);
      PipeBarrier<PIPE_ALL>();
      DataCopy(in_gm<float>(rig.y), UndefinedRig::c(), stored);
    });
    rig.device().result_view(rig.y, {kFloats * sizeof(float)}, "the launch file", HostUse::Save);
    REQUIRE(rig.findings().size() == (stored == kFloats ? 0 : 1));
    if (stored == kFloats) continue;
    CHECK(rig.findings()[0].severity == (stored == 0 ? Severity::Error : Severity::Warning));
    CHECK_THAT(rig.findings()[0].message, contains("saves undefined data"));
  }
}

TEST_CASE("a filler that repeats an undefined first element is undefined") {
  UndefinedRig rig;
  auto* row = rig.allocate<float>(2);
  rig.device().host_view(row + 1, {sizeof(float)}, AccessKind::Write, "the second");
  rig.run_on_tiles([&] {
    DataCopyPad(UndefinedRig::c(), in_gm<float>(row), DataCopyExtParams{1, 2 * sizeof(float), 0, 0, 0}, {});
  });
  CHECK(rig.picture(4) == "?.??");
}

TEST_CASE("an atomic add onto memory that was never cleared is undefined") {
  UndefinedRig rig;
  rig.device().host_view(rig.y, {3 * sizeof(float)}, AccessKind::Write, "clearing");
  rig.run_on_tiles([] {
    Abs(UndefinedRig::c(), UndefinedRig::a(), kFloats);
    SetAtomicAdd<float>();
  });
  CHECK(rig.picture(6) == "...???");
  CHECK_THAT(rig.findings().back().message, contains("bytes of GM that nothing had written"));
}

TEST_CASE("on-chip memory is undefined again in the next launch") {
  UndefinedRig rig;
  rig.run_on_tiles([] { Duplicate(UndefinedRig::c(), 1.F, kFloats); });
  CHECK(rig.picture(2) == "..");
  rig.run_on_tiles([] {});
  CHECK(rig.picture(2) == "??");
}

TEST_CASE("undefined data is an error when compared, and a warning when copied out") {
  UndefinedRig rig;
  rig.run_on_tiles([] { Abs(UndefinedRig::c(), UndefinedRig::b(), kFloats); });
  float* copy = rig.allocate<float>(kFloats);
  rig.device().copy_within(copy, rig.y, {kFloats * sizeof(float)}, "a copy");
  rig.device().result_view(copy, {8 * sizeof(float)}, "expect");
  CHECK(rig.findings().empty());

  rig.download(copy, kFloats);
  rig.device().result_view(copy, {9 * sizeof(float)}, "expect");
  REQUIRE(rig.findings().size() == 2);
  CHECK(rig.findings()[0].severity == Severity::Warning);
  const Finding& error = rig.findings()[1];
  CHECK(error.severity == Severity::Error);
  CHECK(error.kind == FindingKind::Uninitialized);
  CHECK_THAT(error.message, contains("expect compares undefined data: 4 bytes") && contains("bytes of UB"));
  CHECK(error.sites.at(0).pipe == "MTE3");
}

TEST_CASE("an undefined offset is an error, unless its lane is off") {
  for (const uint32_t count : {8, 9}) {
    UndefinedRig rig;
    const auto kernel = [&] {
      const auto offsets = UndefinedRig::scratch<uint32_t>();
      ShiftRight(offsets, UndefinedRig::b().ReinterpretCast<uint32_t>(), 31U, kFloats);
      ShiftLeft(offsets, offsets, 2U, kFloats);
      Gather(UndefinedRig::c(), UndefinedRig::a(), offsets, 0, count);
    };
    rig.run_on_tiles(kernel);
    REQUIRE(rig.findings().size() == count - 8);
    if (count == 8) continue;
    CHECK(rig.findings()[0].severity == Severity::Error);
    CHECK_THAT(rig.findings()[0].message, contains("VGATHER takes an offset from undefined data"));
  }
}

TEST_CASE("scalar code is warned of a value that is wholly undefined") {
  UndefinedRig rig;
  int32_t* slots = rig.upload(std::vector<int32_t>(8));
  rig.run_on_tiles([&] {
    const auto padded = UndefinedRig::scratch<uint64_t>();
    padded.ReinterpretCast<uint8_t>().SetValue(0, 1);
    std::ignore = padded.GetValue(0);
    std::ignore = UndefinedRig::b().GetValue(7);
    std::ignore = in_gm<float>(rig.y)(0);
    UndefinedRig::c().ReinterpretCast<int4b_t>().SetValue(0, 1);
    SyncAll(in_gm<int32_t>(slots), in_ub<int32_t>(8192, 8));
  });
  rig.download(slots, 8);
  CHECK(rig.findings().empty());

  rig.run_on_tiles([] { std::ignore = UndefinedRig::b().GetValue(8); });
  REQUIRE(rig.findings().size() == 1);
  CHECK(rig.findings()[0].severity == Severity::Warning);
  CHECK_THAT(rig.findings()[0].message, contains("scalar code reads undefined data"));
}

TEST_CASE("a read past the data cache may not take fresh GM for zeros") {
  UndefinedRig rig;
  auto* words = rig.allocate<int32_t>(2);
  rig.run([&] {
    WriteGmByPassDCache(words, 1);
    ReadGmByPassDCache(words);
  });
  CHECK(rig.findings().empty());
  rig.run([&] { ReadGmByPassDCache(words + 1); });
  REQUIRE(rig.findings().size() == 1);
  CHECK_THAT(rig.findings()[0].fix, contains("aclrtMalloc does not give zeros"));
}

}  // namespace
}  // namespace aicsim::test
