#include "operator/tiling_plan.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "ascendc/host/registry.h"
#include "diag/spelling.h"
#include "launch/signature.h"
#include "numeric/element.h"
#include "operator/node.h"
#include "operator/project_layout.h"
#include "toolchain/compiler.h"

namespace aicsim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TilingSummary, operator_type, blocks, key, workspace_bytes, data_hex,
                                   data_type, data_json)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TilingPlan, summary, kernel_file, kernel_function, template_arguments,
                                   template_error, template_choice, defines, preamble, parameters, entries,
                                   computed_shapes, largest_struct, launches)

namespace {

// The TILING_DATA_FIELD_DEF macros keep a number or an array `x` in the member `x_`.
std::string field_name(const CType::Field& field) {
  const bool has_suffix = field.type->kind != CType::Kind::Struct && field.name.ends_with('_');
  return field.name.substr(0, field.name.size() - (has_suffix ? 1 : 0));
}

void add_struct(const CType& type, std::set<std::string>& declared, std::string& text) {
  // Structs of our own headers, such as TCubeTiling, are already defined for kernels.
  if (type.file.starts_with(own_headers_folder()) || !declared.insert(type.name).second) return;
  std::string members;
  for (const CType::Field& field : type.fields) {
    const CType* element = field.type;
    std::string bounds;
    for (; element->kind == CType::Kind::Array; element = element->element)
      bounds += fmt::format("[{}]", element->length);
    if (element->kind == CType::Kind::Struct) add_struct(*element, declared, text);
    // The leading "::" lets a member have the same name as its type.
    members += fmt::format("  {}{} {}{}{{}};\n", element->kind == CType::Kind::Struct ? "::" : "",
                           element->name, field_name(field), bounds);
  }
  text += fmt::format("struct {} {{\n{}}};\n", type.name, members);
}

Json number_json(DType dtype, const std::byte* bytes) {
  if (dtype == DType::Bool) return read_bits(dtype, bytes) != 0;
  if (dtype == DType::UInt64) return read_bits(dtype, bytes);
  if (!is_floating(dtype)) return read_integer(dtype, bytes);
  // A float is printed with its own shortest digits: 0.1, and not the 0.10000000149 of its double.
  const double value = read_double(dtype, bytes);
  const std::string text =
      dtype == DType::Double ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
  return std::isfinite(value) ? Json(std::strtod(text.c_str(), nullptr)) : Json(text);
}

// Finds a struct by its demangled name. Returns null unless the host code has exactly one of that name.
const CType* find_tiling_struct(DebugInfo& debug_info, std::string name) {
  boost::erase_all(name, "(anonymous namespace)::");
  const std::vector<const CType*> found = debug_info.find_structs(name);
  return found.size() == 1 ? found.front() : nullptr;
}

// Generates a plain struct for the kernel from each class that BEGIN_TILING_DATA_DEF defined on the host.
std::string kernel_structs(const std::vector<const CType*>& classes) {
  std::set<std::string> declared;
  std::string text = fmt::format("#line 1 \"{}\"\n", kTilingStructsFile);
  for (const CType* type : classes) add_struct(*type, declared, text);
  return text;
}

// Decodes tiling data into JSON. Fields that lie past the end of `bytes` are null.
Json tiling_fields(const CType& type, std::span<const std::byte> bytes) {
  const auto from = [&](int64_t offset) { return bytes.subspan(std::min<size_t>(offset, bytes.size())); };
  Json json;
  if (type.kind == CType::Kind::Number && type.size <= std::ssize(bytes))
    json = number_json(type.dtype, bytes.data());
  for (int64_t i = 0; i < type.length; ++i)
    json.push_back(tiling_fields(*type.element, from(i * type.element->size)));
  for (const CType::Field& field : type.fields)
    json[field_name(field)] = tiling_fields(*field.type, from(field.offset));
  return json;
}

using api::operator_registry;

std::string operator_type(const JsonNode& document) {
  std::vector<std::string> defined;
  for (const auto& [type, registered] : operator_registry().operators) {
    if (registered.define != nullptr) defined.push_back(type);
  }
  if (defined.empty()) document.at("project").fail("its host sources register no operator with OP_ADD");
  const std::optional<JsonNode> given = document.find("operator");
  if (!given && defined.size() == 1) return defined.front();
  if (!given) document.fail(fmt::format("'operator' must choose one of {}", fmt::join(defined, ", ")));
  if (std::ranges::count(defined, given->string()) == 0)
    given->fail(unknown_name("operator", given->string(), defined));
  return given->string();
}

void override_parameters(std::deque<ops::OpParamDef>& general,
                         const std::deque<ops::OpParamDef>& particular) {
  for (const ops::OpParamDef& parameter : particular)
    api::entry_named(general, parameter.name_.c_str()) = parameter;
}

// Defines macros such as DT_FLOAT and FORMAT_ND, which kernels test with #if.
std::string type_and_format_macros() {
  std::string text;
#define AICSIM_MACRO(name, number, bits) text += "#define DT_" #name " " #number "\n";
  AICSIM_GE_DATA_TYPES(AICSIM_MACRO)
#undef AICSIM_MACRO
  for (int format = 0; format < ge::FORMAT_END; ++format) {
    text += fmt::format("#define FORMAT_{} {}\n",
                        ge::TypeUtils::FormatToSerialString(static_cast<ge::Format>(format)), format);
  }
  return text;
}

class Planner {
 public:
  Planner(const JsonNode& document, const std::filesystem::path& host_plugin, Device& device)
      : device_(device),
        debug_info_(host_plugin),
        type_(operator_type(document)),
        definition_(operator_registry().operators[type_].define()),
        functions_(operator_registry().operators[type_].functions) {
    if (definition_.core_.tiling_ != nullptr) functions_.tiling = definition_.core_.tiling_;
    if (definition_.infer_shape_ != nullptr) functions_.infer_shape = definition_.infer_shape_;
    if (definition_.infer_dtype_ != nullptr) functions_.infer_dtype = definition_.infer_dtype_;
    if (functions_.tiling == nullptr) {
      document.at("project").fail(fmt::format(
          "no host source gives {} a tiling function for {}; 'host_sources' can name the one that does",
          type_, device.product().name));
    }
    configure();
  }

  TilingPlan plan(const JsonNode& document, const std::filesystem::path& launch_file, LaunchCaller* caller) {
    OperatorNode node(document, launch_file, caller, type_, definition_, functions_, soc_);
    gert::TilingContext context(node.info());
    run_tiling(node.info(), context);
    summarize(context);
    plan_.entries = node.completed_entries(context.needs_atomic_).dump();
    plan_.launches = definition_.core_.launches_when_empty_ || !has_only_empty(node.info().outputs_.tensors);
    if (plan_.launches && (context.blocks_ < 1 || context.blocks_ > kMostBlocks)) {
      throw Fault(FindingKind::BadInput,
                  "the tiling function of {} sets {} blocks, outside the range of 1 to {}", type_,
                  context.blocks_, kMostBlocks);
    }
    plan_.preamble = "#include \"aicsim/operator_kernel.h\"\n" + type_and_format_macros();
    add_defines(node);
    add_structs();
    choose_template();
    return std::move(plan_);
  }

 private:
  static bool has_only_empty(const std::vector<gert::Tensor>& tensors) {
    return !tensors.empty() && std::ranges::all_of(tensors, [](const gert::Tensor& tensor) {
      return tensor.GetShapeSize() == 0;
    });
  }

  void warn(Finding finding) {
    finding.severity = Severity::Warning;
    finding.kind = FindingKind::InvalidArgument;
    device_.findings().add(std::move(finding));
  }

  void configure() {
    for (const auto& [soc, define] : operator_registry().operators[type_].configs) {
      definition_.core_.configs_.try_emplace(soc, define());
    }
    std::vector<std::string> socs;
    socs.reserve(definition_.core_.configs_.size());
    for (const auto& [soc, config] : definition_.core_.configs_) socs.push_back(soc);
    const std::optional<std::string> soc = soc_for_product(socs, device_.product());
    if (!soc) {
      return warn({.message = fmt::format(
                       "{} has no AddConfig for {}, so the vendor's build would not offer it there", type_,
                       device_.product().soc)});
    }
    soc_ = *soc;
    ops::OpAICoreConfig& config = definition_.core_.configs_[*soc];
    override_parameters(definition_.inputs_, config.inputs_);
    override_parameters(definition_.outputs_, config.outputs_);
    plan_.kernel_file = config.settings_["opFile.value"];
    plan_.kernel_function = config.settings_["opInterface.value"];
  }

  void run_tiling(gert::ComputeNodeInfo& node, gert::TilingContext& context) {
    if (functions_.parse != nullptr) {
      compile_info_ = functions_.make_compile_info();
      gert::TilingParseContext parse_context(node);
      context.compile_info_ = parse_context.compile_info_ = compile_info_.get();
      call_host_function("TilingParse of " + type_, [&] { return functions_.parse(&parse_context); });
    }
    const api::BindableTilingData bindable(context.data_);
    call_host_function("the tiling function of " + type_, [&] { return functions_.tiling(&context); });
    for (const api::LoggedError& error : operator_registry().errors) {
      warn({.message = "the operator's host code logged an error, and went on: " + error.message,
            .sites = {{error.where}}});
    }
    for (const std::string& note : operator_registry().notes) {
      device_.findings().add({.severity = Severity::Note, .kind = FindingKind::Unsupported, .message = note});
    }
  }

  void summarize(const gert::TilingContext& context) {
    const gert::TilingData& data = context.data_;
    const uint64_t workspace = context.workspaces_.front();
    if (data.GetDataSize() > data.GetCapacity() || workspace > static_cast<uint64_t>(kMostElements)) {
      throw Fault(
          FindingKind::BadInput,
          "the tiling function of {} sets {} bytes of data and {} of workspace, but the limits are {} and {}",
          type_, data.GetDataSize(), workspace, data.GetCapacity(), kMostElements);
    }
    const std::span bytes(static_cast<const uint8_t*>(data.GetData()), data.GetDataSize());
    plan_.summary = {type_, context.blocks_, context.key_, static_cast<int64_t>(workspace),
                     fmt::format("{:02x}", fmt::join(bytes, ""))};
    const auto written = operator_registry().tiling_types.find(data.GetData());
    if (written == operator_registry().tiling_types.end()) return;
    if (bytes.empty()) {
      warn({.message = fmt::format("the tiling function saves a {}, but the kernel gets none of it",
                                   written->second),
            .fix = "call SetDataSize on GetRawTilingData()"});
    } else if (const CType* type = find_tiling_struct(debug_info_, written->second)) {
      plan_.summary.data_type = type->name;
      plan_.summary.data_json = tiling_fields(*type, std::as_bytes(bytes)).dump();
    }
  }

  void add_defines(const OperatorNode& node) {
    plan_.defines.push_back(fmt::format("TILING_KEY_VAR={}UL", plan_.summary.key));
    for (size_t i = 0; i < node.parameters().size(); ++i) {
      const ops::OpParamDef& parameter = node.parameters()[i];
      const bool is_in_place = std::ranges::count(plan_.parameters, parameter.name_) != 0;
      const std::string name = boost::to_upper_copy(parameter.name_) + (is_in_place ? "_REF" : "");
      plan_.parameters.push_back(parameter.name_);
      if (parameter.shape_is_computed_) plan_.computed_shapes += std::max<int64_t>(node.tensor_count(i), 1);
      if (node.is_compiled_out(i)) continue;
      const auto [type, format] = node.types()[i];
      if (const std::optional<ElementType> dtype = from_ge_type(type)) {
        plan_.defines.push_back(fmt::format("DTYPE_{}={}", name, name_of(*dtype)));
      }
      plan_.defines.push_back(
          fmt::format("ORIG_DTYPE_{}={}", name, ge::TypeUtils::DataTypeToSerialString(type)));
      plan_.defines.push_back(
          fmt::format("FORMAT_{}=FORMAT_{}", name, ge::TypeUtils::FormatToSerialString(format)));
    }
  }

  // Declares the operator's tiling structs. For the operator Add, the default one is registered as "Add", and
  // the one for tiling key 1 as "Add_1".
  void add_structs() {
    std::vector<const CType*> classes;
    std::string default_name;
    for (const auto& [owner, name] : operator_registry().tiling_classes) {
      const CType* type =
          owner == type_ || owner.starts_with(type_ + '_') ? find_tiling_struct(debug_info_, name) : nullptr;
      if (type == nullptr) continue;
      classes.push_back(type);
      plan_.largest_struct = std::max(plan_.largest_struct, type->size);
      if (owner == type_) default_name = type->name;
    }
    plan_.preamble += kernel_structs(classes);
    if (!default_name.empty()) plan_.preamble += fmt::format("using AicsimTilingData = {};\n", default_name);
  }

  [[nodiscard]] const api::KernelTemplate* kernel_template() const {
    const api::OperatorRegistry& registry = operator_registry();
    if (registry.latest_encoded != nullptr) return registry.latest_encoded;
    const auto own = std::ranges::find(registry.templates, type_, &api::KernelTemplate::type);
    return own != registry.templates.end() ? &*own : nullptr;
  }

  void choose_template() {
    const api::KernelTemplate* kernel = kernel_template();
    if (kernel == nullptr) return;
    api::TemplateChoice& choice = plan_.template_choice;
    try {
      choice = api::decode_tiling_key(*kernel, plan_.summary.key);
    } catch (const Fault& fault) {
      plan_.template_error = fault.what();
      return;
    }
    std::vector<std::string> arguments;
    for (size_t i = 0; i < choice.size(); ++i) {
      const auto type = static_cast<ge::DataType>(choice[i].second);
      if (kernel->parameters[i].kind != api::TemplateParameter::Kind::Type) {
        arguments.push_back(std::to_string(choice[i].second));
      } else if (const std::optional<ElementType> dtype = from_ge_type(type)) {
        arguments.emplace_back(name_of(*dtype));
      } else {
        throw Fault(FindingKind::Unsupported, "aicsim has no type for {}",
                    ge::TypeUtils::DataTypeToSerialString(type));
      }
    }
    plan_.template_arguments = fmt::format("<{}>", fmt::join(arguments, ", "));
  }

  Device& device_;
  DebugInfo debug_info_;
  std::string type_;
  std::string soc_;  // as the OpDef's AddConfig names the product, if it does
  ops::OpDef definition_;
  api::OperatorFunctions functions_;
  std::shared_ptr<void> compile_info_;
  TilingPlan plan_;
};

}  // namespace

TilingPlan plan_tiling(const JsonNode& document, const std::filesystem::path& launch_file,
                       LaunchCaller* caller, const std::filesystem::path& host_plugin, Device& device) {
  return Planner(document, host_plugin, device).plan(document, launch_file, caller);
}

std::string encode_plan(const TilingPlan& plan) {
  return nlohmann::json(plan).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

TilingPlan decode_plan(const std::string& text) { return nlohmann::json::parse(text); }

}  // namespace aicsim
