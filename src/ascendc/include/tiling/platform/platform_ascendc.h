// What host code can ask about the chip. The answers describe the product being simulated.
#pragma once

#include <cstdint>

namespace fe {
class PlatFormInfos;
}  // namespace fe

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3003 = 3003,
  DAV_3102 = 3102,
  DAV_3113 = 3113,
  DAV_3510 = 3510,
  DAV_5102 = 5102,
  DAV_RESV = 0xFFFF,
};

namespace platform_ascendc {

// Each value is an architecture's number. A3 shares the 910B's, so it reports ASCEND910B, as the manual says.
enum class SocVersion : uint32_t {
  ASCEND910 = 1001,
  ASCEND310P = 2002,
  ASCEND910B = 2201,
  ASCEND310B = 3002,
  KIRINX90 = 3003,
  KIRIN9030 = 3113,
  ASCEND950 = 3510,
  ASCEND910_95 = ASCEND950,
  // No product reports the values below, but host code compares with them.
  ASCEND910_55 = 99994,
  ASCEND310 = 99995,
  ASCEND610LITE = 99996,
  ASCEND910E = 99997,
  ASCEND910_93 = 99998,
  RESERVED_VERSION = 99999,
};

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* /*platformInfo*/) {}

  [[nodiscard]] SocVersion GetSocVersion() const;
  [[nodiscard]] NpuArch GetCurNpuArch() const;
  [[nodiscard]] uint32_t GetCoreNum() const;
  [[nodiscard]] uint32_t GetCoreNumAic() const;
  [[nodiscard]] uint32_t GetCoreNumAiv() const;
  [[nodiscard]] uint32_t GetCoreNumVector() const;
  [[nodiscard]] uint32_t GetVecRegLen() const;
  [[nodiscard]] uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
  [[nodiscard]] uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }
  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
  [[nodiscard]] uint32_t GetLibApiWorkSpaceSize() const;
  [[nodiscard]] uint32_t GetResGroupBarrierWorkSpaceSize() const;
  [[nodiscard]] uint32_t GetResCubeGroupWorkSpaceSize() const;
  void ReserveLocalMemory(ReservedSize size);

 private:
  uint64_t reserved_ub_ = 0;
};

class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance();
  // The vendor uses the name when no device is present. aicsim always has a device, so it ignores the name.
  static PlatformAscendC* GetInstance(const char* /*customSocVersion*/) { return GetInstance(); }
};

}  // namespace platform_ascendc
