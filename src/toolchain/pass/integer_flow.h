// A graph of where a kernel's integers can flow, through operations, calls and memory. A store to a field
// is taken to reach every load of that field, in any object. The graph only chooses which integers are
// checked for overflow at run time, so an extra edge costs speed and never causes a false report.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace aicsim::pass {

class IntegerFlow {
 public:
  // A node is an integer, or a pointer that stands for a place in memory.
  using Node = const llvm::Value*;
  using Nodes = llvm::DenseSet<Node>;
  // A filter tells whether a value that flows into a node flows on out of it.
  using Filter = llvm::function_ref<bool(Node)>;
  static bool any_node(Node /*node*/) { return true; }

  explicit IntegerFlow(llvm::ArrayRef<llvm::Instruction*> code);

  [[nodiscard]] Node place_of(const llvm::Value* pointer) const;

  // These search the graph forwards and backwards. Both results include the given nodes.
  [[nodiscard]] Nodes reached_from(const Nodes& starts, Filter passes) const;
  [[nodiscard]] Nodes leading_to(const Nodes& ends, Filter passes) const;

 private:
  using Edges = llvm::DenseMap<Node, llvm::SmallVector<Node, 2>>;

  static Nodes search(const Edges& edges, Nodes reached, Filter enters, Filter leaves);
  void name_places(llvm::ArrayRef<llvm::Instruction*> code);
  bool join_places(const llvm::Value* one, const llvm::Value* other);
  void connect(const llvm::Value* from, const llvm::Value* to);

  llvm::DenseMap<Node, Node> same_place_;  // a union-find forest of the pointers to one place
  Edges successors_;
  Edges predecessors_;
};

// Returns the struct and the index of the field that the pointer selects. Otherwise the struct is null.
std::pair<llvm::StructType*, unsigned> field_at(const llvm::Value* pointer);

// If a phi or select takes the smaller or larger of two integers, returns their comparison, or else null.
llvm::ICmpInst* comparison_behind(const llvm::Instruction& choice);

// Tells whether the value is an integer of at most 64 bits.
bool is_integer(const llvm::Value* value);

}  // namespace aicsim::pass
