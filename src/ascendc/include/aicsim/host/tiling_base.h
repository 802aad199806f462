// The toolkit's base class of tiling strategies. It has a header of its own, because some repositories define
// a class of the same name and still use the other helpers of Ops::Base.
#pragma once

#include <memory>

#include "aicsim/host/utilities.h"
#include "tiling/tiling_api.h"

namespace Ops::Base {

// Figures of the chip, which a strategy's GetPlatformInfo may store.
struct AiCoreParams {
  uint64_t ubSize = 0;
  uint64_t blockDim = 0;
  uint64_t numBlocks = 0;
  uint64_t aicNum = 0;
  uint64_t l1Size = 0;
  uint64_t l0aSize = 0;
  uint64_t l0bSize = 0;
  uint64_t l0cSize = 0;
};

// Operators fall back on this if their context's GetPlatformInfo returns null, which aicsim's never does.
struct CompileInfoCommon {
  int32_t socVersion = 0;
};

// The base of one tiling strategy. An operator tries its strategies in turn, until one's IsCapable holds.
class TilingBaseClass {
 public:
  explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
  virtual ~TilingBaseClass() = default;

  // Runs the steps below. It returns GRAPH_PARAM_INVALID if the next strategy should be tried instead.
  ge::graphStatus DoTiling();
  virtual void Reset(gert::TilingContext* context) { context_ = context; }

 protected:
  // DoTiling calls these in this order, down to GetTilingKey.
  virtual ge::graphStatus GetShapeAttrsInfo() = 0;
  virtual ge::graphStatus GetPlatformInfo() = 0;
  virtual bool IsCapable() = 0;
  virtual ge::graphStatus DoOpTiling() = 0;
  virtual ge::graphStatus DoLibApiTiling() = 0;
  virtual ge::graphStatus GetWorkspaceSize() = 0;
  virtual ge::graphStatus PostTiling() = 0;
  [[nodiscard]] virtual uint64_t GetTilingKey() const = 0;
  virtual void DumpTilingInfo() {}

  gert::TilingContext* context_;
  uint32_t blockDim_ = 0;
  uint64_t workspaceSize_ = 0;
  uint64_t tilingKey_ = 0;
  AiCoreParams aicoreParams_;
};

}  // namespace Ops::Base
