#include "ascendc/matmul/gemm.h"

#include "ascendc/core/core_context.h"

namespace aicsim::api::mm {

GlobalView part_of(const GlobalView& view, Bytes offset, DType type) {
  return {static_cast<std::byte*>(view.pointer) + offset.count, 0, type, view.bypasses_l2, bytes_of(type)};
}

LocalView part_of(const LocalView& view, Bytes offset, DType type) {
  LocalView part = view;
  part.offset += offset.count;
  part.bytes = std::max<int64_t>(view.bytes - offset.count, 0);
  part.type = type;
  part.element_bytes = bytes_of(type);
  return part;
}

DType Gemm::sum_type() const {
  if (!is_floating(spec->a.type)) return DType::Int32;
  if (is_mx()) return DType::Float;
  const bool sums_in_float = core().product.features.mmad_sum_types.contains({spec->a.type, DType::Float});
  return sums_in_float ? DType::Float : DType::Half;
}

TileOrder::TileOrder(const Gemm& gemm, int64_t band_on_m, int64_t band_on_n)
    : share_{.rows = gemm.tiling.singleCoreM, .columns = gemm.tiling.singleCoreN},
      base_{.rows = gemm.tiling.baseM, .columns = gemm.tiling.baseN},
      m_first_(gemm.pairs_tiles() ? gemm.config().iterateOrder == IterateOrder::ORDER_M
                                  : gemm.tiling.iterateOrder == 0 || gemm.spec->policy == Policy::NBuffer33),
      along_(divide_up(share_.rows, base_.rows)),
      across_(divide_up(share_.columns, base_.columns)),
      band_(m_first_ ? band_on_n : band_on_m),
      matrices_(gemm.batch.results()),
      k_parts_(gemm.config().isPartialOutput ? gemm.k_steps() : 1) {
  if (!m_first_) std::swap(along_, across_);
  const Policy policy = gemm.spec->policy;
  if (policy != Policy::UpperTriangle && policy != Policy::LowerTriangle) return;
  for (int64_t place = 0; place < along_ * across_; ++place) {
    const Tile tile = tile_at(place);
    const int64_t above_diagonal = tile.column / base_.columns - tile.row / base_.rows;
    if (policy == Policy::UpperTriangle ? above_diagonal >= 0 : above_diagonal <= 0)
      triangle_.push_back(place);
  }
}

TileOrder TileOrder::for_iterate(const Gemm& gemm) {
  const int64_t band = gemm.pairs_tiles() ? 2 : 1;
  return {gemm, band, band};
}

TileOrder TileOrder::for_reuse(const Gemm& gemm) {
  return gemm.pairs_tiles() ? for_iterate(gemm) : TileOrder(gemm, gemm.tiling.stepM, gemm.tiling.stepN);
}

int64_t TileOrder::band_at(int64_t index) const {
  return std::min(band_, across_ - index % (along_ * across_) / (along_ * band_) * band_);
}

Tile TileOrder::operator[](int64_t index) const {
  const int64_t place = index / k_parts_ % places();
  Tile tile = tile_at(triangle_.empty() ? place : triangle_[place]);
  tile.matrix = index / k_parts_ / places();
  tile.k_step = index % k_parts_;
  return tile;
}

Tile TileOrder::tile_at(int64_t place) const {
  const int64_t within = place % (along_ * band_);
  const int64_t along = within / band_at(place);
  const int64_t across = place / (along_ * band_) * band_ + within % band_at(place);
  const int64_t row = (m_first_ ? along : across) * base_.rows;
  const int64_t column = (m_first_ ? across : along) * base_.columns;
  return {row, column, std::min(base_.rows, share_.rows - row),
          std::min(base_.columns, share_.columns - column)};
}

}  // namespace aicsim::api::mm
