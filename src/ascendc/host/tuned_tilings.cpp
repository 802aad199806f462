// The toolkit keeps tilings that were tuned for particular shapes, and matrix operators look there before
// they compute one. aicsim's store is always empty. Operators declare these functions themselves, so no
// header does.
#include <memory>

#include "ascendc/host/registry.h"

namespace {

void note_untuned(const std::string& type) {
  aicsim::api::operator_registry().notes.insert("the tiling function asked for a tuned tiling of " + type +
                                                ", and was told that there is none");
}

}  // namespace

namespace tuningtiling {

class TuningTilingDef;

// An operator registers the class into which a stored tiling would be read. An empty store never needs it.
struct TuningTilingClassFactory {
  static void RegisterTilingData(const ge::AscendString& type, std::shared_ptr<TuningTilingDef> (*make)());
};
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString& /*type*/,
                                                  std::shared_ptr<TuningTilingDef> (* /*make*/)()) {}

}  // namespace tuningtiling

namespace RuntimeKb {

// Returns 0 if it finds a tiling.
uint32_t QueryBank(const void* /*key*/, size_t /*key_size*/, const std::string& type,
                   const std::string& /*soc*/, uint32_t /*cores*/,
                   std::shared_ptr<tuningtiling::TuningTilingDef>& /*tiling*/) {
  note_untuned(type);
  return ge::GRAPH_FAILED;
}

}  // namespace RuntimeKb

namespace optiling {

struct WeightQuantBatchMatmulCacheTilingParas;
struct WeightQuantBatchMatmulCacheTilingData;

bool TilingPrepareForOpCache(gert::TilingContext* /*context*/) { return true; }
bool TilingPrepareForOpCache(gert::TilingParseContext* /*context*/) { return true; }

bool GenWqbmmTiling(const std::string& type, const WeightQuantBatchMatmulCacheTilingParas& /*request*/,
                    WeightQuantBatchMatmulCacheTilingData& /*tiling*/) {
  note_untuned(type);
  return false;
}

}  // namespace optiling
