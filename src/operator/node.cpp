#include "operator/node.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "ascendc/host/registry.h"
#include "isolation/mirror/private_paths.h"
#include "launch/launch_file.h"
#include "operator/binary_config.h"
#include "runtime/host_thread.h"

namespace aicsim {
namespace {

void set_shape(gert::Tensor& tensor, const Shape& shape) {
  gert::Shape dims;
  for (const int64_t length : shape) dims.AppendDim(length);
  tensor.shape_.MutableOriginShape() = tensor.shape_.MutableStorageShape() = dims;
}

Shape lengths_in(const gert::Shape& dims) { return {&dims[0], &dims[0] + dims.GetDimNum()}; }

// Returns the type in the entry's .npy file, if any. A bad file is reported later, when it is read.
std::optional<TensorType> type_in_file(const JsonNode& entry, const std::filesystem::path& launch_file,
                                       std::optional<ElementType> dtype) {
  for (const char* key : {"file", "expect"}) {
    const std::optional<JsonNode> name = entry.is_object() ? entry.find(key) : std::nullopt;
    try {
      if (name) return TensorFile(parse_path(*name, private_path(launch_file)), dtype, std::nullopt).type();
    } catch (const Fault&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return std::nullopt;
}

}  // namespace

struct OperatorNode::Output {
  JsonNode entry;
  size_t parameter = 0;
  std::optional<Shape> shape;
};

void call_host_function(const std::string& what, const std::function<ge::graphStatus()>& function) {
  std::optional<ge::graphStatus> status;
  run_host_code([&] {
    status = function();
    api::release_all_tilings();
    return 0;
  });
  if (status == ge::GRAPH_SUCCESS) return;
  Finding finding{.kind = FindingKind::BadInput,
                  .message = what + (status ? " refused these inputs" : " called exit")};
  for (const api::LoggedError& error : api::operator_registry().errors) {
    finding.message += (finding.sites.empty() ? ": " : "; ") + error.message;
    finding.sites.push_back({error.where});
  }
  throw Fault(std::move(finding));
}

OperatorNode::OperatorNode(JsonNode document, std::filesystem::path launch_file, LaunchCaller* caller,
                           const std::string& type, const ops::OpDef& definition,
                           api::OperatorFunctions functions, const std::string& soc)
    : document_(std::move(document)),
      launch_file_(std::move(launch_file)),
      functions_(std::move(functions)),
      parameters_(parameters_in_order(definition)),
      attributes_(document_, definition, functions_.private_attributes),
      entries_(std::make_unique<Json>()),
      info_{.type_ = type, .attributes_ = attributes_.view()} {
  const JsonNode project = document_.at("project");
  name_entries("inputs", 0, definition.inputs_.size());
  name_entries("outputs", definition.inputs_.size(), definition.outputs_.size());
  document_ = JsonNode::parse(entries_->dump(), launch_file_);
  add_inputs(caller);
  size_t parameter = input_count();
  for (const JsonNode& entry : document_.at("outputs").list()) add_output(parameter++, entry);
  choose_dtypes(parse_paths(project, launch_file_, /*folders=*/true).front() / "op_host/config" / soc);
  apply_layouts();  // InferShape reads the inputs' origin shapes.
  choose_shapes();
  apply_layouts();
}

OperatorNode::~OperatorNode() = default;

int64_t OperatorNode::tensor_count(size_t parameter) const {
  const bool is_input = parameter < input_count();
  return (is_input ? info_.inputs_.anchor(parameter) : info_.outputs_.anchor(parameter - input_count()))
      ->count_;
}

gert::Tensor* OperatorNode::tensor_of(size_t parameter, size_t item) {
  return parameter < input_count() ? info_.inputs_.tensor(parameter, item)
                                   : info_.outputs_.tensor(parameter - input_count(), item);
}

std::optional<size_t> OperatorNode::input_named(const std::string& name) const {
  const size_t found = std::ranges::find(parameters_, name, &ops::OpParamDef::name_) - parameters_.begin();
  return found < input_count() ? std::optional(found) : std::nullopt;
}

std::optional<size_t> OperatorNode::input_followed(size_t parameter, ops::FollowType what) const {
  for (const auto& [how, name] : parameters_[parameter].follows_) {
    if (how == what || how == ops::FollowType::ALL) return input_named(name);
  }
  return std::nullopt;
}

void OperatorNode::name_entries(const char* key, size_t first, size_t count) {
  const std::optional<JsonNode> list = document_.find(key);
  const std::vector<JsonNode> given = list ? list->list() : std::vector<JsonNode>{};
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) names.push_back(parameters_[first + i].name_);
  const std::string declared = fmt::format("the {} of {} are ({})", key, info_.type_, fmt::join(names, ", "));
  if (given.size() > count) list->fail(fmt::format("{} given, but {}", given.size(), declared));

  Json& entries = (*entries_)[key] = Json::array();
  for (size_t i = 0; i < count; ++i) {
    const ops::Option option = parameters_[first + i].option_;
    const bool is_inferred = std::string_view(key) == "outputs" && option != ops::DYNAMIC;
    Json entry = i < given.size() ? given[i].raw() : is_inferred ? Json::object() : Json();
    const auto refuse = [&](std::string_view cause) {
      (i < given.size() ? given[i] : list.value_or(document_))
          .fail(fmt::format("'{}' {}; {}", names[i], cause, declared));
    };
    if (entry.is_null() && option != ops::OPTIONAL) refuse("is not optional");
    if (!entry.is_null() && (option == ops::DYNAMIC ? !entry.is_array() : !entry.is_object())) {
      refuse(option == ops::DYNAMIC ? "takes a list of tensors" : "takes one tensor");
    }
    if (entry.is_object()) {
      if (entry.value("name", Json(names[i])) != names[i]) refuse("belongs here");
      for (const char* other : {"value", "fields", "workspace"}) {
        if (entry.contains(other)) refuse(fmt::format("takes a tensor, not '{}'", other));
      }
      const bool is_in_place =
          first > 0 && std::ranges::count(parameters_, names[i], &ops::OpParamDef::name_) > 1;
      entry["name"] = names[i] + (is_in_place ? "_ref" : "");
    }
    if (i < given.size()) {
      const bool is_list = given[i].is_list();
      size_t item = 0;
      for (const JsonNode& tensor : is_list ? given[i].list() : std::vector{given[i]}) {
        layouts_[{first + i, item}] = StatedLayout::take(tensor, is_list ? entry[item] : entry);
        ++item;
      }
    }
    entries.push_back(std::move(entry));
  }
}

void OperatorNode::add_inputs(LaunchCaller* caller) {
  const std::vector<Argument> inputs =
      parse_arguments(document_.at("inputs").list(), launch_file_, {}, caller);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Argument* input = &inputs[i];
    if (const auto* alias = std::get_if<Argument::Alias>(&input->form)) {
      const auto target = std::ranges::find(inputs, alias->target, &Argument::name);
      if (target == inputs.end()) input->node.fail("an alias cannot name a tensor of a list");
      input = &*target;
    }
    std::span<const Argument> items(input, input->node.is_null() ? 0 : 1);
    if (const auto* list = std::get_if<Argument::TensorList>(&input->form)) items = list->tensors;
    info_.inputs_.anchors.push_back({info_.inputs_.tensors.size(), items.size()});
    const bool is_read =
        parameters_[i].values_are_read_ || std::ranges::count(functions_.value_inputs, i) != 0;
    for (const Argument& item : items) {
      const auto& given = std::get<TensorArgument>(item.form);
      if (given.type.shape.size() > gert::Shape::kMaxDimNum)
        item.node.fail("has more dimensions than an operator takes");
      gert::Tensor& tensor = info_.inputs_.tensors.emplace_back();
      tensor.dtype_ = to_ge_type(given.type.element());
      set_shape(tensor, given.type.shape);
      if (!is_read) continue;
      if (!given.initializer && !given.array)
        item.node.fail("the operator's host code reads it, so it needs 'file' or 'init'");
      const std::span<std::byte> values = values_.emplace_back(given.type.size().count);
      given.array ? caller->read(*given.array, values) : given.initializer(values);
      tensor.data_ = values.data();
    }
  }
}

// An optional output that the launch file omits still gets a tensor, since host code expects to find one.
void OperatorNode::add_output(size_t parameter, const JsonNode& entry) {
  const std::vector<JsonNode> items = entry.is_list() ? entry.list() : std::vector{entry};
  info_.outputs_.anchors.push_back({info_.outputs_.tensors.size(), items.size()});
  for (size_t i = 0; i < items.size(); ++i) {
    const JsonNode& item = items[i];
    gert::Tensor& tensor = info_.outputs_.tensors.emplace_back();
    Output& output = outputs_.emplace_back(Output{item, parameter});
    if (entry.is_null()) continue;
    const std::optional<JsonNode> alias = item.find("alias");
    if (const auto shared = input_named(alias ? alias->string() : parameters_[parameter].name_)) {
      if (tensor_of(*shared, i) == nullptr) item.fail("shares the memory of an input that is not given");
      tensor = *tensor_of(*shared, i);
      output.shape = lengths_in(tensor.GetStorageShape());
    } else if (alias) {
      alias->fail(fmt::format("{} has no input of that name", info_.type_));
    }
    if (const auto shape = item.find("shape")) output.shape = parse_shape(*shape);
    if (const auto dtype = item.find("dtype")) {
      tensor.dtype_ = to_ge_type(parse_element_type(*dtype));
    } else if (const auto type = type_in_file(item, launch_file_, std::nullopt)) {
      tensor.dtype_ = to_ge_type(type->element());
    }
  }
}

std::vector<ge::DataType> OperatorNode::known_dtypes() {
  std::vector<ge::DataType> dtypes;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    dtypes.push_back(api::dtype_of(tensor_of(i)));
    const std::optional<size_t> leader = input_followed(i, ops::FollowType::DTYPE);
    if (leader && dtypes[i] == ge::DT_UNDEFINED) dtypes[i] = api::dtype_of(tensor_of(*leader));
  }
  return dtypes;
}

void OperatorNode::choose_dtypes(const std::filesystem::path& binary_configs) {
  std::vector<ge::DataType> dtypes = known_dtypes();
  std::vector<TypeCombination> matches = matching_combinations(parameters_, dtypes);
  const auto is_open = [&](size_t i) {
    return std::ranges::any_of(matches, [&](const TypeCombination& match) {
      return match.types[i].dtype == ge::DT_UNDEFINED || match.types[i].dtype != matches[0].types[i].dtype;
    });
  };
  for (const Output& output : outputs_) {
    const size_t i = output.parameter;
    if (output.entry.is_null() || !is_open(i)) continue;
    if (functions_.infer_dtype != nullptr) {
      gert::ComputeNodeInfo copy = info_;
      gert::InferDataTypeContext context(copy);
      call_host_function("InferDataType of " + info_.type_, [&] { return functions_.infer_dtype(&context); });
      dtypes[i] = api::dtype_of(copy.outputs_.tensor(i - input_count(), 0));
    }
    if (dtypes[i] == ge::DT_UNDEFINED)
      output.entry.fail("needs a 'dtype', since the operator leaves it open");
    matches = matching_combinations(parameters_, dtypes);
  }
  if (matches.empty()) matches = matching_binaries(binary_configs, dtypes);
  if (matches.empty()) {
    std::set<std::string> declared;
    for (const TypeCombination& match :
         matching_combinations(parameters_, std::vector(dtypes.size(), ge::DT_UNDEFINED))) {
      std::vector<ge::DataType> column(dtypes.size());
      std::ranges::transform(match.types, column.begin(), &ParameterType::dtype);
      declared.insert(dtypes_text(column));
    }
    document_.fail(fmt::format("{} does not take the dtypes {}; its OpDef has {}", info_.type_,
                               dtypes_text(dtypes), fmt::join(declared, ", ")));
  }
  choose_formats(std::move(matches));
  for (size_t i = 0; i < parameters_.size(); ++i) {
    ParameterType& type = combination_.types[i];
    if (type.dtype == ge::DT_UNDEFINED && !parameters_[i].dtypes_.empty())
      type.dtype = parameters_[i].dtypes_[0];
    for (size_t item = 0; gert::Tensor* tensor = tensor_of(i, item); ++item) {
      if (tensor->dtype_ == ge::DT_UNDEFINED) tensor->dtype_ = type.dtype;
      tensor->format_ = {type.format};
    }
  }
  choose_binary(binary_configs);
}

// Of the binaries that take the given tensors, the one that lacks the most absent inputs is run.
void OperatorNode::choose_binary(const std::filesystem::path& binary_configs) {
  const std::vector<ge::DataType> dtypes = known_dtypes();
  if (std::ranges::count(dtypes, ge::DT_UNDEFINED) == 0) return;
  for (const TypeCombination& binary : matching_binaries(binary_configs, dtypes)) {
    std::set<size_t> lacked;
    for (size_t i = 0; i < input_count(); ++i) {
      if (binary.types[i].dtype == ge::DT_UNDEFINED) lacked.insert(i);
    }
    if (lacked.size() > compiled_out_.size()) compiled_out_ = std::move(lacked);
  }
}

void OperatorNode::choose_formats(std::vector<TypeCombination> matches) {
  for (const auto& stated : layouts_) {
    const size_t i = stated.first.first;
    const StatedLayout& layout = stated.second;
    std::erase_if(matches, [&](const TypeCombination& match) {
      return !layout.fits(parameters_[i], match.types[i].format);
    });
    if (matches.empty()) {
      document_.fail(fmt::format("{} does not take '{}' in the format {} with these dtypes and other formats",
                                 info_.type_, parameters_[i].name_, ge::GetFormatName(*layout.format)));
    }
    for (TypeCombination& match : matches)
      match.types[i].format = layout.format.value_or(match.types[i].format);
  }
  combination_ = matches.front();
}

void OperatorNode::apply_layouts() {
  for (const auto& [place, layout] : layouts_) {
    if (gert::Tensor* tensor = tensor_of(place.first, place.second)) layout.apply_to(*tensor);
  }
}

void OperatorNode::choose_shapes() {
  std::optional<gert::ComputeNodeInfo> inferred;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    auto& [entry, parameter, shape] = outputs_[i];
    gert::Tensor& tensor = info_.outputs_.tensors[i];
    if (entry.is_null()) shape = {0};
    if (const auto type = type_in_file(entry, launch_file_, from_ge_type(tensor.dtype_)); type && !shape)
      shape = type->shape;
    if (!shape && functions_.infer_shape != nullptr) {
      if (!inferred) {
        gert::InferShapeContext context(inferred.emplace(info_));
        call_host_function("InferShape of " + info_.type_, [&] { return functions_.infer_shape(&context); });
      }
      shape = lengths_in(inferred->outputs_.tensors[i].GetOriginShape());
    }
    const std::optional<size_t> leader = input_followed(parameter, ops::FollowType::SHAPE);
    const size_t item = i - info_.outputs_.anchors[parameter - input_count()].start_;
    if (!shape && leader && tensor_of(*leader, item) != nullptr)
      shape = lengths_in(tensor_of(*leader, item)->GetStorageShape());
    if (!shape) entry.fail("needs a 'shape', since the operator has no InferShape");
    if (std::ranges::any_of(*shape, [](int64_t length) { return length < 0; })) {
      entry.fail("needs a 'shape', since InferShape gives " + to_string(*shape));
    }
    set_shape(tensor, *shape);
  }
}

Json OperatorNode::completed_entries(bool initialises) const {
  Json entries = *entries_;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const size_t place = outputs_[i].parameter - input_count();
    Json& whole = entries["outputs"][place];
    Json& entry = whole.is_array() ? whole[i - info_.outputs_.anchors[place].start_] : whole;
    if (entry.is_null() || entry.contains("alias")) continue;
    const ge::DataType type = info_.outputs_.tensors[i].dtype_;
    if (!from_ge_type(type)) {
      outputs_[i].entry.fail("aicsim has no tensors of " + ge::TypeUtils::DataTypeToSerialString(type),
                             FindingKind::Unsupported);
    }
    entry["dtype"] = name_of(*from_ge_type(type));
    entry["shape"] = *outputs_[i].shape;
    const std::vector<ops::ScalarVar>& initial = parameters_[outputs_[i].parameter].initial_;
    if (!initialises || initial.empty()) continue;
    const double value = initial[std::min(combination_.column, initial.size() - 1)].value_;
    entry.erase("file");
    entry["init"] = std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
  }
  return entries;
}

}  // namespace aicsim
