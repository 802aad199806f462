// The host's size and tiling functions for the softmax and normalisation calls. A call reads only the shape
// from its tiling, and decides for itself how many rows to take at a time.
#include "lib/row_tiling.h"

#include <bit>

#include "ascendc/highlevel/rows/rowwise.h"
#include "ascendc/highlevel/size_functions.h"

namespace aicsim::api::library {
namespace {

// Describes a call whose tensors all have one type, on a shape whose last axis is the row. `function` is the
// name that the host program called.
RowCall typed_call(const char* api, std::string_view function, const ge::Shape& shape, uint32_t type_size) {
  const LocalView view{.type = type_of_size(function, type_size)};
  const int64_t elements = elements_of(function, shape);
  const auto columns = static_cast<uint32_t>(shape.GetDims().back());
  const auto rows = static_cast<uint32_t>(elements / columns);
  const auto pitch = static_cast<uint32_t>(round_up(columns, kBlockBytes / type_size));
  RowCall call;
  call.api = api;
  call.dst = call.second_dst = call.src = call.second_src = call.factor = call.offset = call.decay = view;
  call.sum = call.max = call.mean = call.spread = call.old_sum = call.old_max = call.old_mean = view;
  call.shape = {rows, pitch, rows, columns};
  return call;
}

// The scratch that a call needs, measured by building the computation that the kernel's call will run.
class RowScratch : public SizeRange {
 public:
  // A kernel may choose NZ without telling the host, so with `may_be_nz` the least size holds an NZ row too.
  RowScratch(std::string_view function, RowCall call, bool may_be_nz = false)
      : function_(function), shape_(call.shape), program_(program_to_measure(call)) {
    call.is_nz = true;
    const Bytes for_nz = may_be_nz ? program_to_measure(call).scratch(1) : Bytes{};
    size_range(program_.scratch(rows()), std::max(program_.scratch(1), for_nz)).report(most, least);
  }
  RowScratch(const char* api, std::string_view function, const ge::Shape& shape, uint32_t type_size)
      : RowScratch(function, typed_call(api, function, shape, type_size)) {}

  [[nodiscard]] uint32_t rows() const { return shape_.srcM; }
  [[nodiscard]] uint32_t rows_within(uint32_t room) const { return program_.rows_within({room}, rows()); }
  void require_room(uint32_t room) const {
    require_argument(rows_within(room) > 0, "{} is offered {} bytes, but this shape needs at least {}",
                     function_, room, least);
  }
  [[nodiscard]] SoftMaxTiling split(uint32_t statistic_size, uint32_t room) const {
    require_room(room);
    return split_softmax(rows(), shape_.srcK, bytes_of(type_of_size(function_, statistic_size)),
                         rows_within(room));
  }

 private:
  std::string_view function_;
  AscendC::SoftMaxShapeInfo shape_;
  FormulaProgram program_;
};

RowScratch for_softmax(const char* api, std::string_view function, const ge::Shape& shape,
                       uint32_t type_size) {
  return {function, typed_call(api, function, shape, type_size), /*may_be_nz=*/true};
}

struct FlashForm {
  uint32_t data_size = 0;
  uint32_t statistic_size = 0;
  bool updates = false;
  bool is_packed = false;
};

RowScratch for_flash(const char* api, std::string_view function, const ge::Shape& shape, FlashForm form) {
  RowCall call = typed_call(api, function, shape, form.data_size);
  const LocalView statistic{.type = type_of_size(function, form.statistic_size)};
  call.sum = call.max = call.mean = call.old_sum = call.old_max = call.old_mean = call.second_dst = statistic;
  call.updates = form.updates;
  call.is_packed = form.is_packed;
  return {function, call, std::string_view(api) == "SoftmaxFlashV2"};
}

const char* gradient_call(bool is_front) { return is_front ? "SoftmaxGradFront" : "SoftmaxGrad"; }

void require_dimensions(std::string_view function, const ge::Shape& shape, size_t dimensions) {
  require_argument(shape.GetDimNum() == dimensions,
                   "srcShape of {} has {} dimensions, but this form takes {}", function, shape.GetDimNum(),
                   dimensions);
}

// Returns a LayerNorm's shape with the row as its last axis. The host gives {B, S, H, H without its padding},
// or {rows, columns} for the form that outputs rstd, the reciprocal of the standard deviation.
ge::Shape layer_norm_matrix(std::string_view function, const ge::Shape& shape, size_t dimensions) {
  require_dimensions(function, shape, dimensions);
  return dimensions == 2 ? shape : ge::Shape({shape.GetDim(0), shape.GetDim(1), shape.GetDim(2)});
}

RowScratch for_layer_norm(const char* api, std::string_view function, const ge::Shape& shape,
                          uint32_t type_size, size_t dimensions = 4) {
  return {api, function, layer_norm_matrix(function, shape, dimensions), type_size};
}

// Returns whether both shapes are {B, S, H}, and no axis of `original` is longer than that of `padded`.
bool is_padding_of(const ge::Shape& original, const ge::Shape& padded) {
  return padded.GetDimNum() == 3 && std::ranges::equal(original.GetDims(), padded.GetDims(),
                                                       [](int64_t a, int64_t b) { return a > 0 && a <= b; });
}

template <class Tiling>
Tiling tiling_of_shape(const ge::Shape& shape, int64_t columns) {
  Tiling sizes;
  sizes.bLength = shape.GetDim(0);
  sizes.sLength = shape.GetDim(1);
  sizes.hLength = shape.GetDim(2);
  sizes.originalHLength = columns;
  return sizes;
}

// For LayerNorm's gradients, the vendor's manual counts the scratch (`room`) in floats and not in bytes.
template <class Tiling>
Tiling gradient_tiling(const char* api, std::string_view function, const ge::Shape& shape, uint32_t room,
                       uint32_t type_size) {
  for_layer_norm(api, function, shape, type_size)
      .require_room(std::min<uint64_t>(uint64_t{room} * sizeof(float), UINT32_MAX));
  auto sizes = tiling_of_shape<Tiling>(shape, shape.GetDim(3));
  sizes.stackBufferSize = room;
  return sizes;
}

RowScratch for_batch_norm(std::string_view function, const ge::Shape& shape, uint32_t type_size) {
  const ge::Shape matrix({shape.GetDim(0), elements_of(function, shape) / shape.GetDim(0)});
  return {"BatchNorm", function, matrix, type_size};
}

// Describes GroupNorm on one sample of a shape {N, C, H, W}.
RowCall group_norm_call(std::string_view function, const ge::Shape& shape, uint32_t type_size,
                        uint32_t groups) {
  require_dimensions(function, shape, 4);
  const int64_t elements = elements_of(function, shape);
  const int64_t channels = shape.GetDim(1);
  require_argument(groups != 0 && channels % groups == 0, "{} cannot share {} channels among {} groups",
                   function, channels, groups);
  RowCall call = typed_call("GroupNorm", function,
                            ge::Shape({channels, elements / shape.GetDim(0) / channels}), type_size);
  call.count = groups;
  return call;
}

}  // namespace
}  // namespace aicsim::api::library

namespace AscendC {

using namespace aicsim::api;
using namespace aicsim::api::library;

uint32_t GetSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
  return for_softmax("SoftMax", __func__, srcShape, dataTypeSize).most;
}
uint32_t GetSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
  return for_softmax("SoftMax", __func__, srcShape, dataTypeSize).least;
}
uint32_t GetLogSoftMaxMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
  return for_softmax("LogSoftMax", __func__, srcShape, dataTypeSize).most;
}
uint32_t GetLogSoftMaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool /*isReuseSource*/) {
  return for_softmax("LogSoftMax", __func__, srcShape, dataTypeSize).least;
}
uint32_t GetSoftMaxGradMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront,
                                  bool /*isReuseSource*/) {
  return for_softmax(gradient_call(isFront), __func__, srcShape, dataTypeSize).most;
}
uint32_t GetSoftMaxGradMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isFront,
                                  bool /*isReuseSource*/) {
  return for_softmax(gradient_call(isFront), __func__, srcShape, dataTypeSize).least;
}
uint32_t GetSoftMaxFlashV2MaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, bool isUpdate, bool /*isBasicBlock*/,
                                     bool isFlashOutputBrc) {
  return for_flash("SoftmaxFlashV2", __func__, srcShape,
                   {dataTypeSize1, dataTypeSize2, isUpdate, isFlashOutputBrc})
      .most;
}
uint32_t GetSoftMaxFlashV2MinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                     uint32_t dataTypeSize2, bool isUpdate, bool /*isBasicBlock*/,
                                     bool isFlashOutputBrc) {
  return for_flash("SoftmaxFlashV2", __func__, srcShape,
                   {dataTypeSize1, dataTypeSize2, isUpdate, isFlashOutputBrc})
      .least;
}

void SoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                       AnySoftMaxTiling softmaxTiling) {
  softmaxTiling.set(
      for_softmax("SoftMax", __func__, srcShape, dataTypeSize).split(dataTypeSize, localWorkSpaceSize));
}

void LogSoftMaxTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                          AnyLogSoftMaxTiling softmaxTiling) {
  softmaxTiling.set(std::bit_cast<tiling::LogSoftMaxTiling>(
      for_softmax("LogSoftMax", __func__, srcShape, dataTypeSize).split(dataTypeSize, localWorkSpaceSize)));
}

void SoftMaxGradTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                           AnySoftMaxTiling softmaxGradTiling, bool isFront) {
  softmaxGradTiling.set(for_softmax(gradient_call(isFront), __func__, srcShape, dataTypeSize)
                            .split(dataTypeSize, localWorkSpaceSize));
}

void SoftMaxFlashV2TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, AnySoftMaxTiling softmaxFlashTiling, bool isUpdate,
                              bool /*isBasicBlock*/, bool isFlashOutputBrc) {
  softmaxFlashTiling.set(for_flash("SoftmaxFlashV2", __func__, srcShape,
                                   {dataTypeSize1, dataTypeSize2, isUpdate, isFlashOutputBrc})
                             .split(dataTypeSize2, localWorkSpaceSize));
}

bool IsBasicBlockInSoftMax(AnySoftMaxTiling softmaxTiling, uint32_t dataTypeSize) {
  const tiling::SoftMaxTiling split = softmaxTiling.get();
  return split.srcM % 8 == 0 && split.srcK % 64 == 0 && split.srcK < 2048 &&
         int64_t{split.srcK} * dataTypeSize >= aicsim::kRepeatBytes;
}

uint32_t GetSoftMaxFlashMaxTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool /*isReuseSource*/) {
  return for_flash("SoftmaxFlash", __func__, srcShape, {dataTypeSize, dataTypeSize, isUpdate}).most;
}
uint32_t GetSoftMaxFlashMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize, bool isUpdate,
                                   bool /*isReuseSource*/) {
  return for_flash("SoftmaxFlash", __func__, srcShape, {dataTypeSize, dataTypeSize, isUpdate}).least;
}
void SoftMaxFlashTilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                            AnySoftMaxTiling softmaxFlashTiling, bool isUpdate) {
  softmaxFlashTiling.set(for_flash("SoftmaxFlash", __func__, srcShape, {dataTypeSize, dataTypeSize, isUpdate})
                             .split(dataTypeSize, localWorkSpaceSize));
}

void GetSoftMaxFlashV3MaxMinTmpSize(const TensorShape& srcShape, uint32_t dataTypeSize1,
                                    uint32_t dataTypeSize2, uint32_t& maxValue, uint32_t& minValue,
                                    bool isUpdate, bool /*isBasicBlock*/) {
  for_flash("SoftmaxFlashV3", __func__, srcShape, {dataTypeSize1, dataTypeSize2, isUpdate})
      .report(maxValue, minValue);
}
void SoftMaxFlashV3TilingFunc(const TensorShape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2,
                              uint32_t localWorkSpaceSize, AnySoftMaxTiling softmaxFlashV3Tiling,
                              bool isUpdate, bool /*isBasicBlock*/) {
  softmaxFlashV3Tiling.set(
      for_flash("SoftmaxFlashV3", __func__, srcShape, {dataTypeSize1, dataTypeSize2, isUpdate})
          .split(dataTypeSize2, localWorkSpaceSize));
}

bool GetRmsNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool /*isBasicBlock*/) {
  RowScratch("RmsNorm", __func__, srcShape, typeSize).report(maxValue, minValue);
  return true;
}

bool GetRmsNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                          uint32_t stackBufferByteSize, uint32_t typeSize, AnyRmsNormTiling rmsNormTiling,
                          bool /*isBasicBlock*/) {
  if (!is_padding_of(originSrcShape, srcShape)) return false;
  const RowScratch scratch("RmsNorm", __func__, srcShape, typeSize);
  const uint32_t step = scratch.rows_within(stackBufferByteSize);
  const int64_t columns = originSrcShape.GetDim(2);
  if (step == 0) return false;
  auto split = tiling_of_shape<RmsNormTiling>(srcShape, columns);
  split.reciprocalOfHLength = 1.0F / static_cast<float>(columns);
  split.mainBsLength = step;
  split.mainBshLength = step * split.hLength;
  split.mainBsLengthAlign = aicsim::round_up(step, aicsim::kBlockBytes / sizeof(float));
  split.loopRound = scratch.rows() / step;
  split.inputTailPos = split.loopRound * split.mainBshLength;
  split.tailBsLength = scratch.rows() % step;
  split.tailBshLength = split.tailBsLength * split.hLength;
  rmsNormTiling.set(split);
  return true;
}

void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                               uint32_t& maxValue, uint32_t& minValue) {
  for_layer_norm("LayerNorm", __func__, srcShape, typeSize).report(maxValue, minValue);
}

void GetLayerNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                               bool /*isComputeRstd*/, bool /*isOnlyOutput*/, uint32_t& maxValue,
                               uint32_t& minValue) {
  for_layer_norm("LayerNorm", __func__, srcShape, typeSize, 2).report(maxValue, minValue);
}

void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool /*isReuseSource*/, AnyLayerNormTiling layerNormTiling) {
  const RowScratch scratch = for_layer_norm("LayerNorm", __func__, srcShape, typeSize);
  scratch.require_room(stackBufferSize);
  auto sizes = tiling_of_shape<LayerNormTiling>(srcShape, srcShape.GetDim(3));
  sizes.inputXSize = scratch.rows() * sizes.hLength;
  sizes.meanVarSize = scratch.rows();
  layerNormTiling.set(sizes);
}

void GetLayerNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool /*isReuseSource*/, bool /*isComputeRstd*/,
                              AnyLayerNormSeparateTiling layerNormTiling) {
  for_layer_norm("LayerNorm", __func__, srcShape, typeSize, 2).require_room(stackBufferSize);
  tiling::LayerNormSeparateTiling sizes;
  sizes.aLength = sizes.meanVarSize = srcShape.GetDim(0);
  sizes.rLength = srcShape.GetDim(1);
  sizes.inputXSize = sizes.aLength * sizes.rLength;
  layerNormTiling.set(sizes);
}

void GetLayerNormGradMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                   uint32_t& maxValue, uint32_t& minValue) {
  for_layer_norm("LayerNormGrad", __func__, srcShape, typeSize).report(maxValue, minValue);
}

void GetLayerNormGradNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                  bool /*isReuseSource*/, AnyLayerNormGradTiling gradTiling) {
  gradTiling.set(
      gradient_tiling<LayerNormGradTiling>("LayerNormGrad", __func__, srcShape, stackBufferSize, typeSize));
}

void GetLayerNormGradBetaMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                                       uint32_t& maxValue, uint32_t& minValue) {
  for_layer_norm("LayerNormGradBeta", __func__, srcShape, typeSize).report(maxValue, minValue);
}

void GetLayerNormGradBetaNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize,
                                      uint32_t typeSize, bool /*isReuseSource*/,
                                      AnyLayerNormGradBetaTiling gradTiling) {
  auto sizes = gradient_tiling<LayerNormGradBetaTiling>("LayerNormGradBeta", __func__, srcShape,
                                                        stackBufferSize, typeSize);
  sizes.bsLength = sizes.bLength * sizes.sLength;
  sizes.bshLength = sizes.bsLength * sizes.hLength;
  gradTiling.set(sizes);
}

bool GetDeepNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                              bool /*isBasicBlock*/, uint32_t& maxValue, uint32_t& minValue) {
  if (srcShape.GetDimNum() != 3) return false;
  RowScratch("DeepNorm", __func__, srcShape, typeSize).report(maxValue, minValue);
  return true;
}

bool GetDeepNormTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                           uint32_t stackBufferSize, uint32_t typeSize, bool /*isReuseSource*/,
                           bool /*isBasicBlock*/, AnyDeepNormTiling deepNormTiling) {
  if (!is_padding_of(originSrcShape, srcShape)) return false;
  const RowScratch scratch("DeepNorm", __func__, srcShape, typeSize);
  if (scratch.rows_within(stackBufferSize) == 0) return false;
  auto sizes = tiling_of_shape<DeepNormTiling>(srcShape, originSrcShape.GetDim(2));
  sizes.meanVarSize = scratch.rows();
  sizes.inputXSize = scratch.rows() * sizes.hLength;
  deepNormTiling.set(sizes);
  return true;
}

bool GetBatchNormMaxMinTmpSize(const TensorShape& srcShape, const TensorShape& originSrcShape,
                               uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                               uint32_t& minValue, bool /*isBasicBlock*/) {
  if (!is_padding_of(originSrcShape, srcShape)) return false;
  for_batch_norm(__func__, srcShape, typeSize).report(maxValue, minValue);
  return true;
}

bool GetBatchNormNDTilingInfo(const TensorShape& srcShape, const TensorShape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool /*isReuseSource*/,
                              AnyBatchNormTiling batchNormTiling, bool /*isBasicBlock*/) {
  if (!is_padding_of(originSrcShape, srcShape)) return false;
  if (for_batch_norm(__func__, srcShape, typeSize).rows_within(stackBufferByteSize) == 0) return false;
  BatchNormTiling sizes;
  sizes.originalBLength = originSrcShape.GetDim(0);
  sizes.meanVarSize = srcShape.GetDim(1) * srcShape.GetDim(2);
  batchNormTiling.set(sizes);
  return true;
}

void GetGroupNormMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                               uint32_t groupNum, uint32_t& maxValue, uint32_t& minValue) {
  RowScratch(__func__, group_norm_call(__func__, srcShape, typeSize, groupNum)).report(maxValue, minValue);
}

void GetGroupNormNDTilingInfo(const TensorShape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                              bool /*isReuseSource*/, uint32_t groupNum, AnyGroupNormTiling groupNormTiling) {
  const RowCall call = group_norm_call(__func__, srcShape, typeSize, groupNum);
  RowScratch(__func__, call).require_room(stackBufferSize);
  GroupNormTiling sizes;
  sizes.n = srcShape.GetDim(0);
  sizes.c = call.shape.srcM;
  sizes.hw = call.shape.oriSrcK;
  sizes.g = groupNum;
  sizes.d = sizes.c / groupNum;
  sizes.hwAlignSize = call.shape.srcK;
  sizes.dhwAlignSize = sizes.d * sizes.hwAlignSize;
  sizes.inputXSize = sizes.n * sizes.c * sizes.hwAlignSize;
  sizes.meanVarSize = sizes.n * groupNum;
  groupNormTiling.set(sizes);
}

void GetNormalizeMaxMinTmpSize(const TensorShape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT,
                               bool /*isReuseSource*/, bool /*isComputeRstd*/, bool /*isOnlyOutput*/,
                               uint32_t& maxValue, uint32_t& minValue) {
  RowCall call = typed_call("Normalize", __func__, layer_norm_matrix(__func__, srcShape, 2), typeSizeT);
  call.factor.type = call.offset.type = type_of_size(__func__, typeSizeU);
  call.mean.type = call.spread.type = call.second_dst.type = aicsim::DType::Float;
  RowScratch(__func__, call).report(maxValue, minValue);
}

}  // namespace AscendC
