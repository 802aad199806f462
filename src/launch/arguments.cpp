#include "launch/arguments.h"

#include <algorithm>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "isolation/mirror/private_paths.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Runs `action`, which opens or checks a data file. If it fails, the error also names the launch file and the
// key that gave the data file's path.
template <class Action>
auto blaming(const JsonNode& node, Action action) {
  try {
    return action();
  } catch (const Fault& fault) {
    node.fail(fault.what());
  }
}

double parse_tolerance(const JsonNode& tensor, std::string_view key, double otherwise) {
  const std::optional<JsonNode> node = tensor.find(key);
  if (!node) return otherwise;
  if (!tensor.find("expect")) node->fail("has no effect without 'expect'");
  if (node->number() < 0) node->fail("must not be negative");
  return node->number();
}

// Returns a path that is the same for every spelling of one file, whether or not the file exists.
fs::path identity_of(const fs::path& path) {
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(fs::current_path() / private_path(path), error);
  return error ? path : canonical;
}

class ArgumentParser {
 public:
  ArgumentParser(fs::path launch_file, const std::vector<fs::path>& sources, const LaunchCaller* caller)
      : launch_file_(std::move(launch_file)), caller_(caller), files_in_use_{identity_of(launch_file_)} {
    for (const fs::path& source : sources) files_in_use_.push_back(identity_of(source));
  }

  std::vector<Argument> parse_all(const std::vector<JsonNode>& list) {
    std::vector<Argument> arguments;
    arguments.reserve(list.size());
    for (const JsonNode& node : list) arguments.push_back(parse(node));
    for (const JsonNode& alias : aliases_) {
      if (std::ranges::count(alias_targets_, alias.string()) == 0) {
        alias.fail(unknown_name("tensor", alias.string(), alias_targets_));
      }
    }
    for (const JsonNode& save : saves_) {
      const fs::path file = identity_of(parse_path(save, launch_file_));
      if (std::ranges::count(files_in_use_, file) != 0) {
        save.fail(fmt::format("would overwrite {}, which this launch also uses", save.string()));
      }
      files_in_use_.push_back(file);
    }
    return arguments;
  }

 private:
  Argument parse(const JsonNode& node) {
    if (node.is_null()) return {node, "", Argument::Null{}};
    if (node.is_list()) return {node, "", parse_tensor_list(node)};
    if (!node.is_object()) {
      node.fail(fmt::format(R"(expected an object, a list or null; a number is written {{"value": {:.40}}})",
                            node.is_number() ? node.text() : "1"));
    }
    std::vector<std::string> keys{"name", "file", "dtype", "shape",  "init", "pad_bytes", "expect", "rtol",
                                  "atol", "save", "value", "fields", "type", "workspace", "alias"};
    if (caller_ != nullptr) keys.emplace_back("array");
    node.allow_only(keys);
    Argument argument{node, "", parse_form(node)};
    if (const std::optional<JsonNode> name = node.find("name")) {
      argument.name = name->string();
      if (std::ranges::count(names_, argument.name) != 0) {
        name->fail(fmt::format("two arguments are named '{}'", argument.name));
      }
      names_.push_back(argument.name);
      const bool has_memory = std::holds_alternative<TensorArgument>(argument.form) ||
                              node.find("workspace") || node.find("type");
      if (has_memory) alias_targets_.push_back(argument.name);
    }
    return argument;
  }

  Argument::Form parse_form(const JsonNode& node) {
    const auto sole = [&](const std::string& key, const std::string& companion = "name") {
      std::optional<JsonNode> found = node.find(key);
      for (const auto& [other, value] : node.members()) {
        if (found && other != key && other != companion && other != "name") {
          node.fail(fmt::format("'{}' does not go with '{}'", other, key));
        }
      }
      return found;
    };
    if (const auto value = sole("value")) {
      return value->is_null() ? Argument::Form(Argument::Null{}) : Argument::Value{*value};
    }
    if (const auto fields = sole("fields", "type")) return Argument::Fields{*fields, node.find("type")};
    if (const auto size = sole("workspace")) return Argument::Workspace{{size->integer(0, kMostElements)}};
    if (const auto alias = sole("alias")) return Argument::Alias{aliases_.emplace_back(*alias).string()};
    if (node.find("type")) node.fail("'type' goes with 'fields'; a tensor has a 'dtype'");
    return parse_tensor(node);
  }

  Argument::TensorList parse_tensor_list(const JsonNode& node) {
    Argument::TensorList list;
    for (const JsonNode& item : node.list()) {
      if (!std::holds_alternative<TensorArgument>(list.tensors.emplace_back(parse(item)).form)) {
        item.fail("a tensor list holds only tensors");
      }
    }
    return list;
  }

  TensorArgument parse_tensor(const JsonNode& node) {
    if (node.find("file") && node.find("init")) node.fail("'init' does not go with 'file'");
    std::optional<ElementType> dtype;
    std::optional<Shape> shape;
    if (node.find("dtype")) dtype = parse_element_type(node.at("dtype"));
    if (node.find("shape")) shape = parse_shape(node.at("shape"));
    // A file's header supplies what the keys leave out, and "expect" must agree with "file".
    const auto open = [&](std::string_view key) -> std::optional<TensorFile> {
      const std::optional<JsonNode> name = node.find(key);
      if (!name) return std::nullopt;
      const fs::path path = parse_path(*name, private_path(launch_file_));
      TensorFile file = blaming(*name, [&] { return TensorFile(path, dtype, shape); });
      dtype = file.type().element();
      shape = file.type().shape;
      files_in_use_.push_back(identity_of(path));
      return file;
    };
    const std::optional<TensorFile> file = open("file");
    TensorArgument tensor{.expected = open("expect")};
    if (!dtype || !shape) node.fail("a tensor needs 'dtype' and 'shape', or a .npy file to take them from");
    tensor.type = TensorType::of(*dtype, *shape);

    ++tensors_;
    if (file) tensor.initializer = [source = *file](std::span<std::byte> out) { source.read(out); };
    if (const auto init = node.find("init"))
      tensor.initializer = parse_initializer(*init, tensor.type, tensors_);
    if (const auto array = node.find("array")) tensor.array = parse_array(*array, tensor.type);
    if (const auto padding = node.find("pad_bytes")) tensor.padding = {padding->integer(0, kMostElements)};
    const Tolerance usual = default_tolerance(dtype->dtype);
    tensor.tolerance = {parse_tolerance(node, "rtol", usual.relative),
                        parse_tolerance(node, "atol", usual.absolute)};
    if (const auto save = node.find("save")) {
      tensor.save = private_save_path(parse_path(saves_.emplace_back(*save), launch_file_));
      blaming(*save, [&] { check_can_save(*tensor.save, dtype->dtype); });
    }
    return tensor;
  }

  [[nodiscard]] CallerArray parse_array(const JsonNode& node, const TensorType& type) const {
    if (const int64_t size = node.at("bytes").integer(); size != type.size().count)
      node.fail(fmt::format("has {} bytes, but {} takes {}", size, to_string(type), type.size().count));
    const CallerBuffer& buffer = caller_->buffer(node.at("buffer").integer());
    return {&buffer, {node.at("offset").integer(0, (buffer.size - type.size()).count)}};
  }

  fs::path launch_file_;
  const LaunchCaller* caller_;
  std::vector<fs::path> files_in_use_;
  std::vector<JsonNode> saves_;
  std::vector<JsonNode> aliases_;
  std::vector<std::string> names_;
  std::vector<std::string> alias_targets_;
  uint64_t tensors_ = 0;  // the tensors parsed so far; a tensor's number is its default random seed
};

}  // namespace

ElementType parse_element_type(const JsonNode& node) {
  if (const std::optional<ElementType> dtype = element_type_named(node.string())) return *dtype;
  node.fail(unknown_name(
      "dtype", node.string(),
      {"bool",        "int4",      "int8",      "uint8",         "int16",       "uint16",      "int32",
       "uint32",      "int64",     "uint64",    "float8_e4m3fn", "float8_e5m2", "float8_e8m0", "float4_e2m1",
       "float4_e1m2", "hifloat8",  "half",      "float16",       "bfloat16",    "float",       "float32",
       "float64",     "complex32", "complex64", "complex128"}));
}

Shape parse_shape(const JsonNode& node) {
  Shape shape;
  for (const JsonNode& length : node.list()) shape.push_back(length.integer(0, kMostElements));
  if (shape.size() > kMostDimensions) node.fail(fmt::format("has over {} dimensions", kMostDimensions));
  if (!is_within_limit(shape)) {
    node.fail(fmt::format("{} is over the limit of {} elements", to_string(shape), kMostElements));
  }
  return shape;
}

std::vector<Argument> parse_arguments(const std::vector<JsonNode>& list, const fs::path& launch_file,
                                      const std::vector<fs::path>& sources, const LaunchCaller* caller) {
  return ArgumentParser(launch_file, sources, caller).parse_all(list);
}

fs::path parse_path(const JsonNode& node, const fs::path& launch_file) {
  const std::string path = node.string();
  if (path.empty() || path.find('\0') != std::string::npos)
    node.fail("expected a path, found " + node.text());
  return launch_file.parent_path() / path;
}

}  // namespace aicsim
