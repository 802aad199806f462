// The functions in the simulator that Matmul's methods call. The simulator keeps the state of each Matmul
// object, and finds it by the object's address.
#pragma once

#include "aicsim/copy/data_copy.h"
#include "aicsim/matmul/config.h"

namespace AscendC {

// Tells a kernel's DataCopyOut callback how Matmul itself would have stored the tile.
struct DataCopyOutParams {
  uint16_t cBurstNum = 0;  // The number of columns of fractals in the tile.
  uint16_t burstLen = 0;   // The length of one such column in L0C, in blocks.
  uint16_t srcStride = 0;  // The gap between two such columns in L0C, in blocks.
  uint32_t dstStride = 0;  // The elements in a row of C or, in NZ, the gap between two columns in blocks.
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

}  // namespace AscendC

namespace aicsim::api::mm {

struct MatrixType {
  AscendC::TPosition position = AscendC::TPosition::GM;
  CubeFormat format = CubeFormat::ND;
  DType type = DType::None;
  bool may_transpose = false;
  LayoutMode layout = LayoutMode::NONE;
  bool is_shared = false;  // IBSHARE: both vector cores of a block use the same matrix.
  bool is_sparse = false;
  const ScaleType* mx = nullptr;  // This is null unless the matrix has MX scales.
};

template <class Type>
inline constexpr MatrixType kMatrixTypeOf{Type::pos,       Type::format,   kDTypeOf<typename Type::T>,
                                          Type::isTrans,   Type::layout,   Type::ibShare,
                                          Type::kIsSparse, Type::kMxScales};

enum class Policy : uint8_t { Default, UpperTriangle, LowerTriangle, NBuffer33, WithScale, SplitM, SplitN };

// The kernel's own functions for copying a tile of A or B into L1, or a tile of C out of L0C. Where a
// function is null, Matmul makes the copy itself.
struct Callbacks {
  using Store = void (*)(const void* gm, const AscendC::LocalTensor<int8_t>& l0c, const void* params,
                         uint64_t info, uint64_t data);
  using Load = void (*)(const AscendC::LocalTensor<int8_t>& l1, const void* gm, int row, int column, int rows,
                        int columns, uint64_t info, uint64_t data);

  Store store = nullptr;
  Load load_a = nullptr;
  Load load_b = nullptr;
  bool has_other_signature = false;
};

// A Matmul's template arguments.
struct Description {
  MatrixType a;
  MatrixType b;
  MatrixType c;
  MatrixType bias;
  MatmulApiStaticTiling constants;
  Callbacks callbacks;
  Policy policy = Policy::Default;
};

constexpr MatmulApiStaticTiling constants_of(const MatmulConfig& config) { return {{}, config}; }
constexpr MatmulApiStaticTiling constants_of(const MatmulApiStaticTiling& tiling) { return tiling; }

// The base class of every Matmul. This pointer is all that a Matmul object holds in the kernel's memory.
struct Handle {
  const Description* description = nullptr;
};

enum class InputName : uint8_t { A, B, Bias, QuantVector, ScaleA, ScaleB };

// Says where and how a call such as GetTensorC or IterateAll writes C.
struct Output {
  const GlobalView* gm = nullptr;
  const LocalView* local = nullptr;
  bool is_sync = true;
  uint8_t atomic = 0;
  bool is_sequential = false;
};

// The arguments of a batch call. `a` and `b` count the matrices of A and B. A stride is the number of
// elements from one matrix to the next; if it is zero, the layout decides.
struct BatchCall {
  uint32_t a = 0;  // If this is zero, both counts come from SetBatchNum.
  uint32_t b = 0;
  uint32_t a_stride = 0;
  uint32_t b_stride = 0;
  bool accumulates = false;
  bool will_be_awaited = false;
};

void begin_registration(bool cube_only);
// `tiling` may be null, if the kernel passes it to Init later.
void register_object(const Handle& handle, const TCubeTiling* tiling);
// On the cube core of a mix kernel, this serves the vector cores until they finish, and then returns false.
bool finish_registration();
void end_registration();

void init(const Handle& handle, const TCubeTiling* tiling);
void destroy(const Handle& handle);

void set_whole_shape(const Handle& handle, int m, int n, int ka, int kb, int c_columns);
// Sets singleCoreM, singleCoreN and singleCoreK. An argument of -1 leaves its length unchanged.
void set_single_shape(const Handle& handle, const char* api, int m, int n, int k);
void set_input(const Handle& handle, InputName name, CopyOperand tensor, bool transposed = false);
void set_scalar_input(const Handle& handle, InputName name, uint64_t bits);
void set_sparse_indices(const Handle& handle, const GlobalView& indices);
void disable_bias(const Handle& handle);
void set_quant_scalar(const Handle& handle, uint64_t parameter);
void set_hf32(const Handle& handle, bool enable, int32_t rounding);
void set_workspace(const Handle& handle, const GlobalView& workspace);
void set_local_workspace(const Handle& handle, const LocalView& workspace);
uint8_t& sub_block_of(const Handle& handle, const char* api);

void set_callback_info(const Handle& handle, uint64_t info);
void set_callback_data(const Handle& handle, uint64_t data);
void set_batch_counts(const Handle& handle, int32_t a, int32_t b);

// `l0c` is the tensor that the kernel provides for the sums, or null.
bool iterate(const Handle& handle, bool is_sync, bool accumulates, const LocalView* l0c = nullptr);
void iterate_all(const Handle& handle, const Output& output, bool will_be_awaited, bool is_fake);
void wait_iterate_all(const Handle& handle);
void get_tensor_c(const Handle& handle, const Output& output);
GlobalView get_workspace_tile(const Handle& handle, const Output& output);
void wait_get_tensor_c(const Handle& handle);
void iterate_batch(const Handle& handle, const Output& output, const BatchCall& call);
// Runs IterateNBatch. `output` names no tensor, since C goes to the GM that SetWorkspace gave.
void iterate_batches(const Handle& handle, uint32_t batches, Output output, const BatchCall& call);
void wait_iterate_batch(const Handle& handle);
// Returns the next batch in the workspace, and also copies it to `output.local` if that is not null.
GlobalView get_batch(const Handle& handle, const Output& output, const BatchCall& call);
void end(const Handle& handle);

[[noreturn]] void refuse_unmodelled(const char* what);

// REGIST_MATMUL_OBJ declares one of these. When it goes out of scope, a vector core tells its cube core that
// it has finished.
class Registration {
 public:
  AICSIM_API Registration(const void* /*pipe*/, const void* /*workspace*/, bool cube_only) {
    begin_registration(cube_only);
  }
  AICSIM_API ~Registration() { end_registration(); }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

  template <class... Rest>
  AICSIM_API bool add(const Handle& handle, const TCubeTiling* tiling = nullptr, const Rest&... rest) {
    register_object(handle, tiling);
    if constexpr (sizeof...(Rest) > 0)
      return add(rest...);
    else
      return finish_registration();
  }
};

}  // namespace aicsim::api::mm
