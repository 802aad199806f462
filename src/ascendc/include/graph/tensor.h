// The graph engine's shape, which host-side tiling functions take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  [[nodiscard]] size_t GetDimNum() const { return dims_.size(); }
  [[nodiscard]] int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
  [[nodiscard]] std::vector<int64_t> GetDims() const { return dims_; }

  graphStatus SetDim(size_t idx, int64_t value) {
    if (idx >= dims_.size()) return GRAPH_FAILED;
    dims_[idx] = value;
    return GRAPH_SUCCESS;
  }

  // Returns the number of elements, which is 0 with no dimensions, and -1 if a dimension is unknown.
  [[nodiscard]] int64_t GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) {
      if (dim < 0) return -1;
      size *= dim;
    }
    return size;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {

using TensorShape = ge::Shape;

}  // namespace AscendC
