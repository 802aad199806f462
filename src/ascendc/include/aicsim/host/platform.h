// The classes through which an operator's host code asks the graph engine about the chip.
#pragma once

#include <string>

#include "tiling/platform/platform_ascendc.h"

namespace fe {

using LocalMemType = platform_ascendc::CoreMemType;

class PlatFormInfos {
 public:
  [[nodiscard]] uint32_t GetCoreNum() const { return chip_.GetCoreNum(); }
  [[nodiscard]] uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
  [[nodiscard]] uint32_t GetCoreNumByType(const std::string& type) const {
    return type == "VectorCore" ? chip_.GetCoreNumAiv() : chip_.GetCoreNumAic();
  }
  // Unlike GetCoreMemSize, this includes the bytes that Ascend C keeps for its messages.
  void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const;
  void GetLocalMemBw(const LocalMemType& type, uint64_t& rate) const { chip_.GetCoreMemBw(type, rate); }

  // Looks up an entry of the vendor's platform tables, if aicsim can derive it from its description of the
  // chip. For any other entry it returns false, and the run's report notes the request.
  bool GetPlatformRes(const std::string& table, const std::string& key, std::string& value) const;
  bool GetPlatformResWithLock(const std::string& table, const std::string& key, std::string& value) const {
    return GetPlatformRes(table, key, value);
  }

 private:
  platform_ascendc::PlatformAscendC chip_{nullptr};
};

struct PlatformInfo {
  struct {
    std::string short_soc_version;  // such as "Ascend910B"
  } str_info;
  struct {
    uint32_t ai_core_cnt = 0;
    uint32_t vector_core_cnt = 0;
    uint64_t l2_size = 0;
  } soc_info;
  struct {
    uint64_t l0_a_size = 0;
    uint64_t l0_b_size = 0;
    uint64_t l0_c_size = 0;
    uint64_t l1_size = 0;
    uint64_t ub_size = 0;
  } ai_core_spec;
};

struct OptionalInfo {
  std::string soc_version;  // such as "Ascend910B1"
};

// Shape and type inference, whose contexts lack GetPlatformInfo, ask this. The getter returns 0, for success.
struct PlatformInfoManager {
  static PlatformInfoManager& Instance();
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional) const;
};

}  // namespace fe

namespace aicsim::api {

inline fe::PlatFormInfos platform_infos;

}  // namespace aicsim::api
