#include "ascendc/reg/register_bench.h"

namespace aicsim::test {

std::vector<uint8_t> run_function(const void* input, const std::function<void(void*, void*)>& body,
                                  const std::function<void()>& before) {
  FullyCheckedRig rig("950pr");
  const auto* bytes = static_cast<const uint8_t*>(input);
  uint8_t* in = rig.upload(std::vector(bytes, bytes + kTileBytes));
  uint8_t* out = rig.upload(std::vector(kTileBytes, kUntouched));
  rig.run([&] {
    const auto source = in_ub<uint8_t>(0, kTileBytes);
    const auto result = in_ub<uint8_t>(kTileBytes, kTileBytes);
    AscendC::DataCopy(source, in_gm<uint8_t>(in), kTileBytes);
    AscendC::DataCopy(result, in_gm<uint8_t>(out), kTileBytes);
    AscendC::SetFlag<AscendC::HardEvent::MTE2_V>(0);
    AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0);
    before();
    __VEC_SCOPE__ { body(pointer_of(source), pointer_of(result)); }
    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(0);
    AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(0);
    AscendC::DataCopy(in_gm<uint8_t>(out), result, kTileBytes);
    AscendC::InitSocState();
    AscendC::ResetCtrlSpr<60, 60>();
  });
  CHECK_THAT(rig.errors(), Catch::Equals(""));
  return rig.download(out, kTileBytes);
}

}  // namespace aicsim::test
