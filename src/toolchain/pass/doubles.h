// Finds where a kernel computes with doubles at run time, which a core cannot do. Copying a double and
// narrowing it to float are allowed, as shipped kernels do both. So is an implicit double, as in `x * 0.5`.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <optional>
#include <vector>

namespace aicsim::pass {

class Doubles {
 public:
  explicit Doubles(const llvm::Module& module) : module_(module) {}

  bool computes_at_run_time(const llvm::Instruction& instruction);

 private:
  // A local or static variable, or one field of all the objects of a class.
  using Variable = std::pair<const void*, const llvm::Value*>;

  struct Origins {
    bool is_run_time = false;
    bool has_built_in = false;  // The value passed through sqrt or abs, which give a float on the chip.
  };

  static std::optional<Variable> variable_at(const llvm::Value* pointer);
  const std::vector<const llvm::Value*>& values_stored_in(const Variable& variable);
  Origins origins_of(const llvm::Value* start);

  const llvm::Module& module_;
  std::map<Variable, std::vector<const llvm::Value*>> stored_;  // filled at the first use
};

}  // namespace aicsim::pass
