#include "launch/signature.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>

#include "diag/finding.h"

namespace aicsim {
namespace {

using Kind = CType::Kind;

// clang records a file that lies under the working folder by its relative path.
std::string declaring_file(Dwarf_Die die) {
  const char* file = dwarf_decl_file(&die);
  if (file == nullptr) return "";
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  const char* folder =
      dwarf_formstring(dwarf_attr(dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_comp_dir, &attribute));
  return std::filesystem::path(folder != nullptr ? folder : "") / file;
}

// aicsim implements these number types as structs, which DWARF knows by these names.
constexpr std::array<std::pair<std::string_view, DType>, 6> kSmallFloats{{
    {"Half", DType::Half},
    {"BFloat16", DType::BFloat16},
    {"Float8E4M3", DType::Float8E4M3},
    {"Float8E5M2", DType::Float8E5M2},
    {"Float8E8M0", DType::Float8E8M0},
    {"HiFloat8", DType::HiFloat8},
}};

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::string name_of(Dwarf_Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

std::optional<int64_t> number_at(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute storage;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr(&die, attribute, &storage), &value) != 0) return std::nullopt;
  return value;
}

std::optional<Dwarf_Die> entry_at(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute storage;
  Dwarf_Die entry;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &storage), &entry) == nullptr)
    return std::nullopt;
  return entry;
}

// Strips typedefs, qualifiers and references from a type. Returns nothing for void.
std::optional<Dwarf_Die> see_through(std::optional<Dwarf_Die> type) {
  constexpr std::array kTransparent{DW_TAG_typedef,        DW_TAG_const_type,
                                    DW_TAG_volatile_type,  DW_TAG_restrict_type,
                                    DW_TAG_reference_type, DW_TAG_rvalue_reference_type};
  while (type && std::ranges::count(kTransparent, dwarf_tag(&*type)) != 0) type = entry_at(*type, DW_AT_type);
  return type;
}

bool is_defined_struct(Dwarf_Die die) {
  const int tag = dwarf_tag(&die);
  return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type) &&
         dwarf_hasattr(&die, DW_AT_declaration) == 0;
}

// Returns DType::None for a type that no tensor element has, such as long double.
DType dtype_of_base_type(Dwarf_Die die) {
  const std::string bits = std::to_string(dwarf_bytesize(&die) * 8);
  switch (number_at(die, DW_AT_encoding).value_or(0)) {
    case DW_ATE_boolean: return DType::Bool;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return parse_dtype("int" + bits).value_or(DType::None);
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char: return parse_dtype("uint" + bits).value_or(DType::None);
    case DW_ATE_float: return parse_dtype("float" + bits).value_or(DType::None);
    default: return DType::None;
  }
}

DType dtype_of_number(Dwarf_Die die) {
  if (dwarf_tag(&die) == DW_TAG_base_type) return dtype_of_base_type(die);
  if (dwarf_tag(&die) == DW_TAG_enumeration_type) {
    const std::optional<Dwarf_Die> underlying = see_through(entry_at(die, DW_AT_type));
    return underlying ? dtype_of_base_type(*underlying) : DType::None;
  }
  const auto* small =
      std::ranges::find(kSmallFloats, name_of(die), [](const auto& row) { return row.first; });
  return small != kSmallFloats.end() ? small->second : DType::None;
}

// Converts each DWARF type once, which lets a type point to itself.
class TypeTable {
 public:
  const CType* type_of(Dwarf_Die entity) { return convert(entry_at(entity, DW_AT_type)); }

  const CType* convert(std::optional<Dwarf_Die> spelt) {
    std::optional<Dwarf_Die> die = see_through(spelt);
    if (!die) return &void_;
    const auto [entry, is_new] = types_.try_emplace(dwarf_dieoffset(&*die));
    CType& type = entry->second;
    if (!is_new) return &type;

    type.name = name_of(*die).empty() ? name_of(*spelt) : name_of(*die);
    if (const DType dtype = dtype_of_number(*die); dtype != DType::None) {
      type = {
          .kind = Kind::Number, .name = std::string(name_of(dtype)), .size = bytes_of(dtype), .dtype = dtype};
    } else if (dwarf_tag(&*die) == DW_TAG_pointer_type) {
      type = {.kind = Kind::Pointer, .size = sizeof(void*)};
      type.element = type_of(*die);
      type.name = type.element->name + "*";
    } else if (dwarf_tag(&*die) == DW_TAG_array_type) {
      type = *array_of(*die);
    } else if (is_defined_struct(*die)) {
      type.kind = Kind::Struct;
      type.size = dwarf_bytesize(&*die);
      type.file = declaring_file(*die);
      add_fields(type, *die);
    }
    return &type;
  }

 private:
  const CType* array_of(Dwarf_Die die) {
    const CType* type = type_of(die);
    std::vector<Dwarf_Die> dimensions = children_of(die);
    std::ranges::reverse(dimensions);
    for (const Dwarf_Die& dimension : dimensions) {
      const int64_t length = number_at(dimension, DW_AT_count).value_or(0);
      type = &arrays_.emplace_back(CType{.kind = Kind::Array,
                                         .name = fmt::format("array of {} {}", length, type->name),
                                         .size = length * type->size,
                                         .element = type,
                                         .length = length});
    }
    return type;
  }

  void add_fields(CType& owner, Dwarf_Die die) {
    const bool is_union = dwarf_tag(&die) == DW_TAG_union_type;
    for (Dwarf_Die child : children_of(die)) {
      const bool is_static = dwarf_hasattr(&child, DW_AT_declaration) != 0;
      if (dwarf_tag(&child) != DW_TAG_inheritance && (dwarf_tag(&child) != DW_TAG_member || is_static))
        continue;
      const CType* type = dwarf_hasattr(&child, DW_AT_bit_size) != 0 ? &bit_field_ : type_of(child);
      const int64_t offset = number_at(child, DW_AT_data_member_location).value_or(0);
      if (!name_of(child).empty()) {
        owner.fields.push_back({name_of(child), type, offset, is_union});
        continue;
      }
      for (const CType::Field& inner : type->fields) {
        owner.fields.push_back({inner.name, inner.type, offset + inner.offset, is_union || inner.in_union});
      }
    }
  }

  CType void_{.name = "void"};
  CType bit_field_{.name = "bit-field"};
  std::map<Dwarf_Off, CType> types_;
  std::deque<CType> arrays_;
};

using StructIndex = std::map<std::string, Dwarf_Die>;

void index_structs(Dwarf_Die scope, const std::string& prefix, StructIndex& index) {
  for (Dwarf_Die child : children_of(scope)) {
    const std::string name = name_of(child);
    std::optional<Dwarf_Die> type = see_through(child);
    if (!name.empty() && type && is_defined_struct(*type)) index.try_emplace(prefix + name, child);
    if ((dwarf_tag(&child) == DW_TAG_namespace && name != "std") || is_defined_struct(child)) {
      index_structs(child, name.empty() ? prefix : prefix + name + "::", index);
    }
  }
}

std::string without_spaces(std::string_view name) {
  std::string text(name);
  std::erase(text, ' ');
  return text;
}

std::vector<Parameter> declared_parameters(Dwarf_Die function, TypeTable& types) {
  std::vector<Parameter> parameters;
  for (Dwarf_Die child : children_of(function)) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    const std::string name = name_of(child);
    parameters.push_back(
        {name.empty() ? fmt::format("args[{}]", parameters.size()) : name, types.type_of(child)});
  }
  return parameters;
}

}  // namespace

struct DebugInfo::State {
  ~State() {
    dwarf_end(dwarf);
    close(descriptor);
  }

  [[nodiscard]] std::vector<Dwarf_Die> units() const {
    std::vector<Dwarf_Die> roots;
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) roots.push_back(root);
    return roots;
  }

  const StructIndex& structs() {
    if (struct_index.empty()) {
      for (const Dwarf_Die& unit : units()) index_structs(unit, "", struct_index);
    }
    return struct_index;
  }

  std::string file;
  int descriptor = -1;
  Dwarf* dwarf = nullptr;
  TypeTable types;
  StructIndex struct_index;
};

DebugInfo::DebugInfo(const std::filesystem::path& plugin) : state_(std::make_unique<State>()) {
  state_->file = plugin;
  state_->descriptor = open(plugin.c_str(), O_RDONLY | O_CLOEXEC);
  state_->dwarf = dwarf_begin(state_->descriptor, DWARF_C_READ);
  if (state_->dwarf == nullptr) {
    throw Fault(FindingKind::BadInput, "{}: cannot read the kernel's signature: {}", state_->file,
                dwarf_errmsg(-1));
  }
}

DebugInfo::~DebugInfo() = default;

std::vector<Parameter> DebugInfo::parameters_of(uintptr_t function_offset) {
  struct Search {
    uintptr_t offset;
    std::optional<Dwarf_Die> found;
  } search{function_offset, std::nullopt};
  const auto visit = [](Dwarf_Die* function, void* context) -> int {
    Search& wanted = *static_cast<Search*>(context);
    if (dwarf_haspc(function, wanted.offset) <= 0) return DWARF_CB_OK;
    wanted.found = *function;
    return DWARF_CB_ABORT;
  };
  for (Dwarf_Die unit : state_->units()) {
    if (!search.found) dwarf_getfuncs(&unit, visit, &search, 0);
  }
  if (!search.found) {
    throw Fault(FindingKind::Incomplete, "{}: the debug information does not describe the kernel",
                state_->file);
  }
  // A function that was also inlined declares its parameters once, for all of its copies.
  return declared_parameters(entry_at(*search.found, DW_AT_abstract_origin).value_or(*search.found),
                             state_->types);
}

std::vector<std::string> DebugInfo::struct_names() const {
  std::vector<std::string> names;
  for (const auto& [name, die] : state_->structs()) names.push_back(name);
  return names;
}

std::vector<const CType*> DebugInfo::find_structs(std::string_view name) {
  const std::string wanted = without_spaces(name.starts_with("::") ? name.substr(2) : name);
  std::vector<const CType*> found;
  for (const auto& [qualified, die] : state_->structs()) {
    const std::string candidate = without_spaces(qualified);
    if (candidate == wanted) return {state_->types.convert(die)};
    if (!candidate.ends_with("::" + wanted)) continue;
    const CType* type = state_->types.convert(die);
    if (std::ranges::count(found, type) == 0) found.push_back(type);
  }
  return found;
}

}  // namespace aicsim
