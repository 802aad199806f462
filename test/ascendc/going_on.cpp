// Mistakes that a chip does not stop at: each is reported, and the kernel goes on as it would there.
#include "support/faults.h"
#include "support/kernel_parts.h"

namespace {

using namespace AscendC;
using namespace aicsim::test;
using aicsim::FindingKind, aicsim::Severity;
using enum TPosition;
using Numbers = std::vector<int32_t>;

// A rig whose GM holds 1, 2, 3... in `x` and zeros in `y`.
struct Onward : KernelRig {
  int32_t* x = upload(counting<int32_t>(64));
  int32_t* y = upload(Numbers(64));

  void check_only(Severity severity, FindingKind kind, const std::string& says) const {
    REQUIRE(findings().size() == 1);
    CHECK(findings()[0].severity == severity);
    CHECK(name_of(findings()[0].kind) == name_of(kind));
    CHECK_THAT(findings()[0].message, contains(says));
  }
  void load(const LocalTensor<int32_t>& to, uint32_t count) const {
    DataCopy(to, in_gm<int32_t>(x), count);
    PipeBarrier<PIPE_ALL>();
  }
  void store(const LocalTensor<int32_t>& from, uint32_t count) const {
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<int32_t>(y), from, count);
  }
};

constexpr uint32_t kUbBytes = 192 * 1024;

}  // namespace

TEST_CASE_METHOD(Onward, "a write past its buffer reaches the next one, even if data picks its length") {
  const bool has_pattern_in_memory = GENERATE(false, true);
  run([&] {
    const auto small = in_ub<int32_t>(0, 8);
    const auto source = in_ub<int32_t>(1024, 64);
    const auto odd_places = in_ub<int32_t>(2048, 8);
    Duplicate(odd_places, 0x55555555, 8);
    load(source, 64);
    uint64_t kept = 0;
    has_pattern_in_memory
        ? GatherMask(small, source, odd_places.ReinterpretCast<uint32_t>(), false, 0, {1, 1, 8, 0}, kept)
        : GatherMask(small, source, uint8_t{1}, false, 0, {1, 1, 8, 0}, kept);
    store(in_ub<int32_t>(32, 8), 8);
  });
  check_only(Severity::Error, FindingKind::OutOfBounds, "writes bytes 0 to 127 of a buffer of 32 bytes");
  CHECK(download(y, 8) == Numbers{17, 19, 21, 23, 25, 27, 29, 31});
}

TEST_CASE_METHOD(Onward, "a copy that strays a little from its allocation moves the bytes that lie inside") {
  const int64_t first = GENERATE(-56, 56);
  run([&] {
    const auto tile = in_ub<int32_t>(0, 64);
    DataCopy(tile, in_gm<int32_t>(x + first), 64);
    store(tile[first < 0 ? 56 : 0], 8);
  });
  check_only(Severity::Error, FindingKind::OutOfBounds, "of 256 bytes in GM");
  CHECK(download(y, 2) == (first < 0 ? Numbers{1, 2} : Numbers{57, 58}));
}

TEST_CASE_METHOD(Onward, "buffers past the end of UB are a warning, and a fault only where they are used") {
  const auto use_bytes = [&](uint32_t bytes) {
    run([&] {
      TPipe pipe;
      TBuf<> buffers[3];
      pipe.InitBuffer(buffers[0], kUbBytes - 32);
      pipe.InitBuffer(buffers[1], 64);
      pipe.InitBuffer(buffers[2], 64);
      load(buffers[1].Get<int32_t>(), bytes / 4);
      const auto offsets = buffers[0].Get<int32_t>();
      Duplicate(offsets, 4, 8);
      Gather(offsets[8], buffers[1].Get<int32_t>(), offsets.ReinterpretCast<uint32_t>(), 0, 8);
      store(offsets[8], 8);
    });
  };
  use_bytes(32);
  check_only(Severity::Warning, FindingKind::Capacity, "32 too far");
  CHECK(download(y, 8) == Numbers(8, 2));
  CHECK(fault_of([&] { use_bytes(64); }).kind == FindingKind::Capacity);
}

TEST_CASE_METHOD(Onward, "DeQue of an empty queue gives the queue's latest tensor") {
  run([&] {
    TPipe pipe;
    TQue<VECIN, 1> queue;
    pipe.InitBuffer(queue, 2, 32);
    queue.FreeTensor(queue.AllocTensor<int32_t>());
    load(queue.AllocTensor<int32_t>(), 8);
    store(queue.DeQue<int32_t>(), 8);
  });
  check_only(Severity::Error, FindingKind::SyncMisuse, "empty VECIN queue");
  CHECK(download(y, 8) == counting<int32_t>(8));
}

TEST_CASE_METHOD(Onward,
                 "a tensor that was never placed lies at the start of the memory that its call uses") {
  run(
      [&] {
        const LocalTensor<int8_t> a(A2, 0, 512);
        const LocalTensor<int8_t> b(B2, 0, 512);
        Fill(a.ReinterpretCast<int16_t>(), {1, 1, 0, int16_t{0x0202}});
        Fill(b.ReinterpretCast<int16_t>(), {1, 1, 0, int16_t{0x0303}});
        PipeBarrier<PIPE_ALL>();
        Mmad(LocalTensor<int32_t>(), a, b, MmadParams(16, 16, 32, 0, false, true));
        PipeBarrier<PIPE_ALL>();
        Fixpipe(in_gm<int32_t>(y), LocalTensor<int32_t>(CO1, 0, 256),
                FixpipeParamsV220(16, 2, 16, 16, false));
      },
      1, aicsim::KernelKind::Cube);
  check_only(Severity::Error, FindingKind::InvalidArgument, "dst of Mmad is a LocalTensor that was never");
  CHECK(download(y, 32) == Numbers(32, 2 * 3 * 32));
}

TEST_CASE_METHOD(Onward, "an instruction keeps the low bits of a value that its field cannot hold") {
  SECTION("an event id") {
    run([&] {
      SetFlag<HardEvent::V_MTE2>(8 + 3);
      WaitFlag<HardEvent::V_MTE2>(3);
    });
    check_only(Severity::Error, FindingKind::InvalidArgument, "eventID of SetFlag is 11");
  }
  SECTION("a number of bursts") {
    run([&] {
      const auto tile = in_ub<int32_t>(0, 64);
      load(tile, 64);
      DataCopy(in_gm<int32_t>(y), tile, {4096 + 1, 1, 0, 0});
    });
    check_only(Severity::Error, FindingKind::InvalidArgument, "blockCount of DataCopy is 4097");
    CHECK(download(y + 7, 2) == Numbers{8, 0});
  }
}

TEST_CASE_METHOD(Onward, "a second TPipe hands out the same bytes as the first") {
  run([&] {
    TPipe first;
    TBuf<> buffers[2];
    first.InitBuffer(buffers[0], kUbBytes);
    load(buffers[0].Get<int32_t>(), 8);
    TPipe second;
    second.InitBuffer(buffers[1], kUbBytes);
    store(buffers[1].Get<int32_t>(), 8);
  });
  check_only(Severity::Error, FindingKind::SyncMisuse, "second TPipe");
  CHECK(download(y, 8) == counting<int32_t>(8));
}

TEST_CASE_METHOD(Onward, "resetting a second TPipe frees the events, and is no further error") {
  run([&] {
    const TPipe first;
    TPipe second;
    for (int round = 0; round < 2; ++round) {
      for (int id = 0; id < 5; ++id) second.AllocEventID<HardEvent::V_MTE2>();
      second.Reset();
    }
  });
  check_only(Severity::Error, FindingKind::SyncMisuse, "second TPipe");
}

TEST_CASE_METHOD(Onward, "a stride so long that the access's end would overflow ends the run") {
  const Nd2NzParams layout(1, 5, 8, 0, uint64_t{1} << 60, 16, 1, 0);
  CHECK_THROWS_WITH(run([&] { DataCopy(in_ub<int32_t>(0, 256), in_gm<int32_t>(x), layout); }),
                    contains("srcDValue"));
}
