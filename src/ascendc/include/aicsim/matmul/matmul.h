// The Matmul class, which computes C = A * B + bias tile by tile.
#pragma once

#include "aicsim/matmul/calls.h"
#include "numeric/numbers.h"

namespace AscendC {

class TPipe;

template <auto copyOut = nullptr, auto copyA = nullptr, auto copyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr aicsim::api::mm::Callbacks callbacks() {
    using aicsim::api::mm::Callbacks;
    if constexpr (std::is_convertible_v<decltype(copyOut), Callbacks::Store> &&
                  std::is_convertible_v<decltype(copyA), Callbacks::Load> &&
                  std::is_convertible_v<decltype(copyB), Callbacks::Load>) {
      return {copyOut, copyA, copyB};
    } else {
      return {nullptr, nullptr, nullptr, true};
    }
  }
};

namespace Impl::Detail {

#define AICSIM_POLICY(Name, Kind)                                  \
  template <const auto& config, class...>                          \
  struct Name {                                                    \
    static constexpr auto kPolicy = aicsim::api::mm::Policy::Kind; \
  }
AICSIM_POLICY(MatmulPolicy, Default);
AICSIM_POLICY(TrianUpperMatmulPolicy, UpperTriangle);
AICSIM_POLICY(TrianLowerMatmulPolicy, LowerTriangle);
AICSIM_POLICY(NBuffer33MatmulPolicy, NBuffer33);
AICSIM_POLICY(MatmulWithScalePolicy, WithScale);
AICSIM_POLICY(SplitMMatmulPolicy, SplitM);
AICSIM_POLICY(SplitNMatmulPolicy, SplitN);
#undef AICSIM_POLICY

}  // namespace Impl::Detail

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>,
          template <const auto&, class...> class MATMUL_POLICY = Impl::Detail::MatmulPolicy>
class Matmul : public aicsim::api::mm::Handle {
  using InputName = aicsim::api::mm::InputName;

 public:
  using SrcAT = typename A_TYPE::T;
  using SrcBT = typename B_TYPE::T;
  using ScaleT = aicsim::Float8E8M0;
  using DstT = typename C_TYPE::T;
  using BiasT = typename BIAS_TYPE::T;

  AICSIM_API Matmul() : Handle{&kDescription} {}
  AICSIM_API ~Matmul() { aicsim::api::mm::destroy(*this); }

  AICSIM_API void Init(const TCubeTiling* cubeTiling, TPipe* /*tpipe*/ = nullptr) {
    aicsim::api::mm::init(*this, cubeTiling);
  }
  AICSIM_API void End() { aicsim::api::mm::end(*this); }

  AICSIM_API void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
  AICSIM_API void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
    aicsim::api::mm::set_whole_shape(*this, orgM, orgN, orgKa, orgKb, orgKc);
  }
  AICSIM_API void SetSingleShape(int singleM, int singleN, int singleK) {
    aicsim::api::mm::set_single_shape(*this, "SetSingleShape", singleM, singleN, singleK);
  }
  AICSIM_API void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
    aicsim::api::mm::set_single_shape(*this, "SetTail", tailM, tailN, tailK);
  }

#define AICSIM_INPUTS(Tensor)                                                                     \
  AICSIM_API void SetTensorA(const Tensor<SrcAT>& tensor, bool isTransposeA = false) {            \
    aicsim::api::mm::set_input(*this, InputName::A, tensor.view(), isTransposeA);                 \
  }                                                                                               \
  AICSIM_API void SetTensorB(const Tensor<SrcBT>& tensor, bool isTransposeB = false) {            \
    aicsim::api::mm::set_input(*this, InputName::B, tensor.view(), isTransposeB);                 \
  }                                                                                               \
  AICSIM_API void SetTensorScaleA(const Tensor<ScaleT>& tensor, bool isTransposeScaleA = false) { \
    aicsim::api::mm::set_input(*this, InputName::ScaleA, tensor.view(), isTransposeScaleA);       \
  }                                                                                               \
  AICSIM_API void SetTensorScaleB(const Tensor<ScaleT>& tensor, bool isTransposeScaleB = true) {  \
    aicsim::api::mm::set_input(*this, InputName::ScaleB, tensor.view(), isTransposeScaleB);       \
  }                                                                                               \
  AICSIM_API void SetBias(const Tensor<BiasT>& tensor) {                                          \
    aicsim::api::mm::set_input(*this, InputName::Bias, tensor.view());                            \
  }                                                                                               \
  AICSIM_API void SetQuantVector(const Tensor<uint64_t>& tensor) {                                \
    aicsim::api::mm::set_input(*this, InputName::QuantVector, tensor.view());                     \
  }
  AICSIM_INPUTS(GlobalTensor)
  AICSIM_INPUTS(LocalTensor)
#undef AICSIM_INPUTS

  AICSIM_API void SetTensorA(SrcAT aScalar, bool /*isTransposeA*/ = false) {
    aicsim::api::mm::set_scalar_input(*this, InputName::A, aicsim::raw_bits(aScalar));
  }
  AICSIM_API void SetTensorB(SrcBT bScalar, bool /*isTransposeB*/ = false) {
    aicsim::api::mm::set_scalar_input(*this, InputName::B, aicsim::raw_bits(bScalar));
  }

  AICSIM_API void SetSparseIndex(const GlobalTensor<uint8_t>& indexGlobal) {
    aicsim::api::mm::set_sparse_indices(*this, indexGlobal.view());
  }

  AICSIM_API void DisableBias() { aicsim::api::mm::disable_bias(*this); }
  AICSIM_API void ClearBias() { DisableBias(); }
  AICSIM_API void SetQuantScalar(uint64_t quantScalar) {
    aicsim::api::mm::set_quant_scalar(*this, quantScalar);
  }
  AICSIM_API void SetHF32(bool enableHF32 = false, int32_t transMode = 0) {
    aicsim::api::mm::set_hf32(*this, enableHF32, transMode);
  }

  template <class T>
  AICSIM_API void SetWorkspace(const GlobalTensor<T>& addr) {
    aicsim::api::mm::set_workspace(*this, addr.view());
  }
  template <class T>
  AICSIM_API void SetWorkspace(const T* addr, int size) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(const_cast<T*>(addr), size);
    SetWorkspace(tensor);
  }
  AICSIM_API void SetLocalWorkspace(const LocalTensor<uint8_t>& tmpBuffer) {
    aicsim::api::mm::set_local_workspace(*this, tmpBuffer.view());
  }

  AICSIM_API void SetSubBlockIdx(uint8_t subBlockIdx) {
    aicsim::api::mm::sub_block_of(*this, "SetSubBlockIdx") = subBlockIdx;
  }
  AICSIM_API uint8_t GetSubBlockIdx() { return aicsim::api::mm::sub_block_of(*this, "GetSubBlockIdx"); }

  template <bool sync = true>
  AICSIM_API bool Iterate(bool enPartialSum = false) {
    return aicsim::api::mm::iterate(*this, sync, enPartialSum);
  }
  template <bool sync = true, class T>
  AICSIM_API bool Iterate(bool enPartialSum, const LocalTensor<T>& localCmatrix) {
    return aicsim::api::mm::iterate(*this, sync, enPartialSum, &localCmatrix.view());
  }

  template <bool sync = true>
  AICSIM_API void IterateAll(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                             bool enSequentialWrite = false, bool waitIterateAll = false,
                             bool fakeMsg = false) {
    aicsim::api::mm::iterate_all(*this, {&gm.view(), nullptr, sync, enAtomic, enSequentialWrite},
                                 waitIterateAll, fakeMsg);
  }
  template <bool sync = true>
  AICSIM_API void IterateAll(const LocalTensor<DstT>& ubCmatrix, uint8_t enAtomic = 0) {
    aicsim::api::mm::iterate_all(*this, {nullptr, &ubCmatrix.view(), sync, enAtomic}, false, false);
  }
  AICSIM_API void WaitIterateAll() { aicsim::api::mm::wait_iterate_all(*this); }

  // doPad and the last four arguments are deprecated, and are to be left at their defaults.
  template <bool sync = true, bool doPad = false>
  AICSIM_API void GetTensorC(const LocalTensor<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                             uint32_t height = 0, uint32_t width = 0, uint32_t srcGap = 0,
                             uint32_t dstGap = 0) {
    if (doPad && (height | width | srcGap | dstGap) != 0) {
      aicsim::api::mm::refuse_unmodelled("the deprecated height, width, srcGap and dstGap of GetTensorC");
    }
    aicsim::api::mm::get_tensor_c(*this, {nullptr, &c.view(), sync, enAtomic, enSequentialWrite});
  }
  template <bool sync = true>
  AICSIM_API void GetTensorC(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                             bool enSequentialWrite = false) {
    aicsim::api::mm::get_tensor_c(*this, {&gm.view(), nullptr, sync, enAtomic, enSequentialWrite});
  }
  template <bool sync = true>
  AICSIM_API void GetTensorC(const GlobalTensor<DstT>& gm, const LocalTensor<DstT>& co2Local,
                             uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    aicsim::api::mm::get_tensor_c(*this, {&gm.view(), &co2Local.view(), sync, enAtomic, enSequentialWrite});
  }
  template <bool sync = true>
  AICSIM_API GlobalTensor<DstT> GetTensorC(uint8_t enAtomic = 0, bool enSequentialWrite = false) {
    return GlobalTensor<DstT>(
        aicsim::api::mm::get_workspace_tile(*this, {nullptr, nullptr, sync, enAtomic, enSequentialWrite}));
  }
  AICSIM_API void AsyncGetTensorC(const LocalTensor<DstT>& c) { GetTensorC<false>(c); }
  AICSIM_API void WaitGetTensorC() { aicsim::api::mm::wait_get_tensor_c(*this); }

  // This covers two overloads. In mix mode, `first` and `second` count the matrices of A and B. In cube-only
  // mode they are enPartialSum and enAtomic, which is recognised by `first` being a bool or zero.
  template <bool sync = true, bool waitIterateBatch = false, class Tensor, class First>
  AICSIM_API void IterateBatch(const Tensor& c, First first, uint32_t second, bool enSequentialWrite,
                               uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                               uint32_t /*matrixStrideC*/ = 0, bool enPartialSum = false,
                               uint8_t enAtomic = 0) {
    aicsim::api::mm::BatchCall call{
        static_cast<uint32_t>(first), second, matrixStrideA, matrixStrideB, enPartialSum, waitIterateBatch};
    if (std::is_same_v<First, bool> || call.a == 0) {
      call = {0, 0, matrixStrideA, matrixStrideB, call.a != 0};
      enAtomic = static_cast<uint8_t>(second);
    }
    const aicsim::api::CopyOperand to(c.view());
    aicsim::api::mm::iterate_batch(*this, {to.global, to.local, sync, enAtomic, enSequentialWrite}, call);
  }
  template <bool sync = true, bool waitIterateBatch = false>
  AICSIM_API void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                                uint32_t /*matrixStrideC*/ = 0) {
    aicsim::api::mm::iterate_batches(*this, batchLoop, {nullptr, nullptr, sync, 0, enSequentialWrite},
                                     {batchA, batchB, matrixStrideA, matrixStrideB, false, waitIterateBatch});
  }
  AICSIM_API void WaitIterateBatch() { aicsim::api::mm::wait_iterate_batch(*this); }
  AICSIM_API void SetBatchNum(int32_t batchA, int32_t batchB) {
    aicsim::api::mm::set_batch_counts(*this, batchA, batchB);
  }

#define AICSIM_GET_BATCH(Name)                                                                               \
  template <bool sync = true>                                                                                \
  AICSIM_API GlobalTensor<DstT> Name(uint32_t batchA, uint32_t batchB, bool /*enSequentialWrite*/ = false) { \
    return GlobalTensor<DstT>(                                                                               \
        aicsim::api::mm::get_batch(*this, {nullptr, nullptr, sync}, {batchA, batchB}));                      \
  }                                                                                                          \
  template <bool sync = true>                                                                                \
  AICSIM_API void Name(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB,                         \
                       bool /*enSequentialWrite*/ = false) {                                                 \
    aicsim::api::mm::get_batch(*this, {nullptr, &c.view(), sync}, {batchA, batchB});                         \
  }
  AICSIM_GET_BATCH(GetBatchTensorC)
  AICSIM_GET_BATCH(GetBatchC)
#undef AICSIM_GET_BATCH

  AICSIM_API void SetUserDefInfo(uint64_t tilingPtr) { aicsim::api::mm::set_callback_info(*this, tilingPtr); }
  template <class T>
  AICSIM_API void SetSelfDefineData(T dataPtr) {
    if constexpr (std::is_class_v<T>)
      aicsim::api::mm::refuse_unmodelled("SetSelfDefineData of a struct");
    else
      aicsim::api::mm::set_callback_data(*this, dataPtr);
  }

#define AICSIM_UNMODELLED(Result, Name)                     \
  template <bool... options, class... Args>                 \
  AICSIM_API Result Name(const Args&...) {                  \
    aicsim::api::mm::refuse_unmodelled(#Name " of Matmul"); \
  }

  AICSIM_UNMODELLED(void, SetAntiQuantScalar)
  AICSIM_UNMODELLED(void, SetAntiQuantVector)
#undef AICSIM_UNMODELLED

 private:
  static constexpr aicsim::api::mm::Description kDescription{
      aicsim::api::mm::kMatrixTypeOf<A_TYPE>, aicsim::api::mm::kMatrixTypeOf<B_TYPE>,
      aicsim::api::mm::kMatrixTypeOf<C_TYPE>, aicsim::api::mm::kMatrixTypeOf<BIAS_TYPE>,
      aicsim::api::mm::constants_of(MM_CFG),  MM_CB::callbacks(),
      MATMUL_POLICY<MM_CFG>::kPolicy};
};

// Operators use this name for a Matmul that they start with Init on the cube core, without REGIST_MATMUL_OBJ.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>,
          template <const auto&, class...> class MATMUL_POLICY = Impl::Detail::MatmulPolicy>
using MatmulImpl = Matmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;

}  // namespace AscendC
