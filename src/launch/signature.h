// Reads a kernel's parameters and the layouts of their types from the DWARF debug information of a plugin,
// the shared library that the user's sources are compiled into.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "numeric/dtype.h"

namespace aicsim {

// A C++ type, with qualifiers, references and aliases seen through.
struct CType {
  enum class Kind : uint8_t { Number, Pointer, Array, Struct, Other };

  struct Field {
    std::string name;
    const CType* type = nullptr;
    int64_t offset = 0;
    bool in_union = false;
  };

  Kind kind = Kind::Other;
  std::string name;  // for messages
  int64_t size = 0;
  DType dtype = DType::None;       // a number's type; enumerations and structs such as Half are numbers too
  const CType* element = nullptr;  // what a pointer points to, or an array's element
  int64_t length = 0;              // the number of an array's elements
  std::string file;                // the file that defines a struct
  std::vector<Field> fields;       // a struct's fields, with those of its bases and anonymous members
};

struct Parameter {
  std::string name;  // "args[2]" where the source gives none
  const CType* type = nullptr;
};

// The types that a DebugInfo returns live as long as it does.
class DebugInfo {
 public:
  explicit DebugInfo(const std::filesystem::path& plugin);
  ~DebugInfo();

  // Returns the parameters of the function whose code starts this far past the plugin's load address.
  std::vector<Parameter> parameters_of(uintptr_t function_offset);

  // The qualified names of all structs, and of their aliases.
  [[nodiscard]] std::vector<std::string> struct_names() const;
  // Returns the structs of this name, which may leave out enclosing scopes.
  std::vector<const CType*> find_structs(std::string_view name);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aicsim
