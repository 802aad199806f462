#include "execution/data_path.h"

#include "compute/execute.h"

namespace aicsim {
namespace {

class ImmediateDataPath final : public DataPath {
 public:
  explicit ImmediateDataPath(DeviceMemory& memory) : DataPath(memory) {}

  void submit(CoreId core, const Instr& instr, const Accesses& /*accesses*/) override {
    execute_now(core, instr);
  }
};

}  // namespace

void DataPath::execute_now(CoreId core, const Instr& instr) {
  std::visit(
      [&]<class T>(const T& each) {
        if constexpr (TouchesMemory<T>) execute(each, memory_.core(core));
      },
      instr);
}

std::unique_ptr<DataPath> make_data_path(const DataPathOptions& options, DeviceMemory& memory,
                                         Findings& findings) {
  switch (options.form) {
    case DataPathOptions::Form::Batched: return make_batched_data_path(memory, options.threads);
    case DataPathOptions::Form::Skipping: return make_skipping_data_path(memory, findings);
    case DataPathOptions::Form::Immediate: break;
  }
  return std::make_unique<ImmediateDataPath>(memory);
}

}  // namespace aicsim
