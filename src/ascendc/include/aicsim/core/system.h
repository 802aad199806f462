// What a kernel can ask about its core and its launch.
#pragma once

#include "aicsim/memory/tensor_view.h"

namespace AscendC {

// The values of g_coreType. A core that has both a cube and a vector unit is MIX.
inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

int64_t GetBlockIdx();
int64_t GetBlockNum();
int64_t GetSubBlockIdx();
int64_t GetSubBlockNum();
int64_t GetTaskRatio();
AICSIM_API inline int64_t GetTaskRation() { return GetTaskRatio(); }  // This is the earlier spelling.
int64_t GetSystemCycle();
void GetArchVersion(uint32_t& coreVersion);
uint32_t GetRuntimeUBSize();

// A workspace starts with the part that library calls use, and the kernel's own part follows.
void SetSysWorkspace(uint8_t* workspace);
uint8_t* GetUserWorkspace(uint8_t* workspace);

constexpr int16_t GetDataBlockSizeInBytes() { return 32; }
constexpr uint32_t GetVecLen() { return 256; }

}  // namespace AscendC

namespace aicsim::api {

inline constexpr uint32_t kSystemWorkspaceBytes = 16 << 20;

int32_t core_type();

// Records the workspace argument of an operator's kernel. That argument already points at the kernel's own
// part, so GetUserWorkspace then returns it unchanged.
void set_operator_workspace(uint8_t* workspace);

// Outside an operator project, TILING_KEY_IS compares with the key that ICPU_SET_TILING_KEY set.
void set_tiling_key(uint64_t key);
uint64_t tiling_key();

}  // namespace aicsim::api

// Kernels call GetSysWorkSpacePtr both with and without the namespace.
uint8_t* GetSysWorkSpacePtr();
namespace AscendC {
using ::GetSysWorkSpacePtr;
}

#define g_coreType (::aicsim::api::core_type())
#define ASCEND_IS_AIC (g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV (g_coreType == ::AscendC::AIV)
#define TILING_KEY_IS(key) (::aicsim::api::tiling_key() == (key))

// The running core's block, and the number of blocks. In a mix kernel both vector cores of a block have the
// same block_idx, whereas GetBlockIdx gives each its own number.
// They are thread-local because each thread may simulate a device of its own.
extern __thread int64_t block_idx __attribute__((tls_model("initial-exec")));
extern __thread int64_t block_num __attribute__((tls_model("initial-exec")));

AICSIM_API inline int64_t get_block_idx() { return block_idx; }
AICSIM_API inline int64_t get_block_num() { return block_num; }
AICSIM_API inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
AICSIM_API inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }
