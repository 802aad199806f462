#include "launch/packing.h"

#include <algorithm>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "launch/values.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

class Packer {
 public:
  explicit Packer(Packed& packed) : packed_(packed) {}

  void pack(const JsonNode& node, const CType& type, int64_t offset, const std::string& name) {
    switch (type.kind) {
      case CType::Kind::Number: return pack_number(node, type, offset, name);
      case CType::Kind::Array: return pack_array(node, type, offset, name);
      case CType::Kind::Struct: return pack_struct(node, type, offset, name);
      case CType::Kind::Pointer:
        if (node.is_null()) return;
        [[fallthrough]];
      case CType::Kind::Other:
        node.fail(fmt::format("aicsim cannot yet give a value to '{}' ({})", name, type.name),
                  FindingKind::Unsupported);
    }
  }

 private:
  void pack_number(const JsonNode& node, const CType& type, int64_t offset, const std::string& name) {
    try {
      write_bits(type.dtype, &packed_.bytes.at(offset), 0, parse_element(node, type.dtype));
    } catch (Fault& fault) {
      fault.finding().message += fmt::format(" ('{}' is {})", name, type.name);
      throw;
    }
  }

  // As in C, a short list leaves the rest zero.
  void pack_array(const JsonNode& node, const CType& type, int64_t offset, const std::string& name) {
    const std::vector<JsonNode> items = node.list();
    if (std::ssize(items) > type.length) {
      node.fail(fmt::format("has {} values, but '{}' holds {}", items.size(), name, type.length));
    }
    for (int64_t index = 0; index < std::ssize(items); ++index) {
      pack(items[index], *type.element, offset + index * type.element->size,
           fmt::format("{}[{}]", name, index));
    }
  }

  void pack_struct(const JsonNode& node, const CType& type, int64_t offset, const std::string& name) {
    if (node.is_list() && type.fields.size() == 1 && type.fields[0].type->kind == CType::Kind::Array) {
      return pack_array(node, *type.fields[0].type, offset + type.fields[0].offset, name);  // std::array
    }
    std::vector<std::string> names;
    names.reserve(type.fields.size());
    for (const CType::Field& field : type.fields) names.push_back(field.name);
    for (const auto& [key, value] : node.members()) {
      if (std::ranges::count(names, key) == 0) node.fail(unknown_name(type.name + " field", key, names));
    }
    for (const CType::Field& field : type.fields) {
      const std::string path = name + "." + field.name;
      if (const std::optional<JsonNode> value = node.find(field.name)) {
        pack(*value, *field.type, offset + field.offset, path);
      } else if (!field.in_union) {
        packed_.omitted.push_back(path);
      }
    }
  }

  Packed& packed_;
};

}  // namespace

Packed pack(const JsonNode& node, const CType& type, const std::string& name) {
  Packed packed{.bytes = std::vector<std::byte>(type.size)};
  Packer(packed).pack(node, type, 0, name);
  return packed;
}

}  // namespace aicsim
