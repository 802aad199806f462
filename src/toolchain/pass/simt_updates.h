// Recognises two ways in which SIMT code updates a shared element. The race checker sees only loads and
// stores, so the pass has to tell it which of them belong to such an update.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace aicsim::pass {

// Whether the load only prepares an atomic on the same element, which copes with an old value. Examples are
// the first guess of a compare-and-swap loop, and `if (x > *most) asc_atomic_max(most, x)`.
bool prepares_atomic(const llvm::LoadInst& load, const llvm::DominatorTree& tree);

// Whether the store is the end of `*p += x`. Lanes that do this together may store equal values, and still
// lose all updates but one.
bool adds_to_old_value(const llvm::StoreInst& store);

}  // namespace aicsim::pass
