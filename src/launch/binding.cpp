#include "launch/binding.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "diag/spelling.h"
#include "launch/packing.h"

namespace aicsim {
namespace {

using Kind = CType::Kind;

constexpr std::string_view kActor = "the launch file";
constexpr std::string_view kCaller = "the caller";

// How each author of a launch is told what a parameter takes.
struct KindHints {
  std::string_view pointer;
  std::string_view structure;
  std::string_view number;
  std::string_view untyped_pointer;
};
constexpr KindHints kForFile{"so it takes a tensor, a workspace or null, not a 'value'",
                             "a struct, so it takes 'fields'", "so it takes a 'value'",
                             "so 'fields' needs a 'type' that names the struct"};
constexpr KindHints kForCaller{"so it takes an array or None", "a struct, so it takes a dict",
                               "so it takes a number",
                               "so a dict must name its struct, as in aicsim.Struct(\"Tiling\", fields)"};

template <class T>
void append(std::vector<std::byte>& bytes, T value) {
  const auto* start = reinterpret_cast<const std::byte*>(&value);
  bytes.insert(bytes.end(), start, start + sizeof value);
}

std::vector<std::byte> bytes_of_pointer(const std::byte* pointer) {
  std::vector<std::byte> bytes;
  append(bytes, reinterpret_cast<uintptr_t>(pointer));
  return bytes;
}

[[noreturn]] void refuse(const Argument& argument, const Parameter& parameter, std::string_view cause) {
  argument.node.fail(
      fmt::format("the parameter '{}' is {}, {}", parameter.name, parameter.type->name, cause));
}

// GM_ADDR and void* may point to anything.
bool states_dtype(const CType& pointee) {
  return pointee.kind == Kind::Number && pointee.dtype != DType::UInt8;
}

// An integer pointer may point to any elements of the same width. A caller's array has a dtype by accident
// more often than a file has, so there those must be integers too.
bool can_point_to(const CType& pointee, ElementType element, bool is_callers) {
  if (!states_dtype(pointee) || pointee.dtype == element.dtype) return true;
  if (is_callers && is_floating(element.dtype)) return false;
  return !is_floating(pointee.dtype) && bytes_of(pointee.dtype) == element.bytes();
}

void check_kind(const Argument& argument, const Parameter& parameter, bool is_callers) {
  const KindHints& hints = is_callers ? kForCaller : kForFile;
  const bool is_value = std::holds_alternative<Argument::Value>(argument.form);
  const bool is_fields = std::holds_alternative<Argument::Fields>(argument.form);
  const auto* tensor = std::get_if<TensorArgument>(&argument.form);
  switch (parameter.type->kind) {
    case Kind::Pointer:
      if (is_value) refuse(argument, parameter, hints.pointer);
      if (tensor != nullptr && !can_point_to(*parameter.type->element, tensor->type.element(), is_callers)) {
        refuse(argument, parameter, "but the tensor is " + to_string(tensor->type));
      }
      return;
    case Kind::Struct:
      if (!is_fields) refuse(argument, parameter, hints.structure);
      return;
    default:
      if (!is_value) refuse(argument, parameter, hints.number);
  }
}

// An argument may have any name, but the name of another parameter means that the order is wrong.
void check_position(const Argument& argument, const Parameter& own,
                    const std::vector<Parameter>& parameters) {
  const auto named = std::ranges::find(parameters, argument.name, &Parameter::name);
  if (argument.name == own.name || named == parameters.end()) return;
  argument.node.fail(fmt::format("is named '{}', but the kernel takes '{}' here; '{}' belongs at args[{}]",
                                 argument.name, own.name, argument.name, named - parameters.begin()));
}

const CType& find_struct(const JsonNode& name, DebugInfo& debug_info) {
  const std::vector<const CType*> found = debug_info.find_structs(name.string());
  if (found.empty()) {
    name.fail(unknown_name("struct", name.string(), debug_info.struct_names()) +
              " (only those that the source uses are known)");
  }
  if (found.size() > 1)
    name.fail(fmt::format("several structs are named '{}'; add its namespace", name.string()));
  return *found.front();
}

const std::string& name_or(const Argument& argument, const std::string& default_name) {
  return argument.name.empty() ? default_name : argument.name;
}

}  // namespace

BoundArguments::BoundArguments(const std::vector<Argument>& arguments,
                               const std::vector<Parameter>& parameters, DebugInfo& debug_info,
                               Device& device, LaunchCaller* caller)
    : debug_info_(debug_info), device_(device), caller_(caller) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    check_position(arguments[i], parameters.at(i), parameters);
    check_kind(arguments[i], parameters[i], caller != nullptr);
    values_.push_back(bind(arguments[i], parameters[i]));
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* alias = std::get_if<Argument::Alias>(&arguments[i].form);
    if (alias == nullptr) continue;
    if (!named_.contains(alias->target)) {
      arguments[i].node.fail(fmt::format("'{}' is passed by value, so it has no address", alias->target));
    }
    values_[i] = bytes_of_pointer(named_.at(alias->target));
  }
  fill();
  const auto is_expected = [](const Region& region) {
    return region.tensor != nullptr && region.tensor->expected;
  };
  if (std::ranges::none_of(regions_, is_expected)) return;
  device_.attach(stores_.emplace());
  device_.attach(non_finite_.emplace(device.data_path()));
}

BoundArguments::~BoundArguments() {
  if (stores_) device_.detach(*stores_);
  if (non_finite_) device_.detach(*non_finite_);
}

std::vector<const void*> BoundArguments::values() const {
  std::vector<const void*> pointers;
  pointers.reserve(values_.size());
  for (const std::vector<std::byte>& value : values_) pointers.push_back(value.data());
  return pointers;
}

void BoundArguments::launch(Module& module, int64_t blocks, bool is_warm, const SimtLaunch& simt) const {
  module.launch_entry(blocks, values(), is_warm ? [this] { fill(); } : std::function<void()>(), simt);
}

void BoundArguments::collect_results() const {
  for (const Region& region : regions_) {
    const TensorArgument* tensor = region.tensor;
    if (tensor == nullptr || (!tensor->expected && !tensor->save)) continue;
    const std::span<const std::byte> actual = device_.result_view(
        region.start, region.size, kActor, tensor->expected ? HostUse::Compare : HostUse::Save);
    if (tensor->expected) compare(region, actual);
    if (tensor->save) save_tensor(*tensor->save, tensor->type, actual);
  }
  if (caller_ != nullptr) write_back();
}

// A launch with an error, such as a race, leaves the caller's arrays as they were.
void BoundArguments::write_back() const {
  if (status_of(device_.findings().all()) != Status::Ok) return;
  for (const Region& region : regions_) {
    if (region.buffer == nullptr) continue;
    // Asking for the view has the checkers warn of undefined bytes.
    if (!region.is_scratch) device_.host_view(region.start, region.size, AccessKind::Read, kCaller);
    caller_->write(*region.buffer, {region.start, static_cast<size_t>(region.size.count)});
  }
}

void BoundArguments::compare(const Region& region, std::span<const std::byte> actual) const {
  const TensorArgument& tensor = *region.tensor;
  std::vector<std::byte> expected(actual.size());
  tensor.expected.value().read(expected);
  const std::optional<Mismatch> mismatch =
      describe_mismatch(tensor.type.as_real(), actual, expected, tensor.tolerance);
  if (!mismatch) return;
  Finding finding{.kind = FindingKind::Mismatch,
                  .message = fmt::format("'{}' differs from {} in {}", region.name,
                                         tensor.expected.value().path().string(), mismatch->text)};
  const std::byte* first_wrong = region.start + mismatch->first * bits_of(tensor.type.dtype) / 8;
  const auto add_site = [&](const InstrRef& ref, std::string note) {
    finding.sites.push_back(
        place_of(ref, Topology(device_.product().cores), device_.sites(), std::move(note)));
  };
  if (const auto store = stores_.value().last_store(device_.memory().global().address_of(first_wrong))) {
    add_site(store->ref, fmt::format("{} last wrote the first wrong element", store->actor));
  } else {
    finding.message += "; the kernel never wrote the first";
  }
  if (const auto& birth = non_finite_.value().first()) add_site(birth->ref, birth->description());
  device_.findings().add(std::move(finding));
}

std::vector<std::byte> BoundArguments::bind(const Argument& argument, const Parameter& parameter) {
  const Argument::Form& form = argument.form;
  if (const auto* value = std::get_if<Argument::Value>(&form)) {
    return pack(value->value, *parameter.type, parameter.name).bytes;
  }
  if (std::holds_alternative<Argument::Fields>(form)) return bind_fields(argument, parameter);
  if (std::holds_alternative<TensorArgument>(form))
    return bytes_of_pointer(place_tensor(argument, parameter, parameter.name));
  if (std::holds_alternative<Argument::TensorList>(form)) {
    return bytes_of_pointer(place_list(argument, parameter));
  }
  if (const auto* workspace = std::get_if<Argument::Workspace>(&form)) {
    return bytes_of_pointer(
        place(argument, {.name = name_or(argument, parameter.name), .size = workspace->size}));
  }
  return bytes_of_pointer(nullptr);  // an alias is filled in once everything is placed
}

std::vector<std::byte> BoundArguments::bind_fields(const Argument& argument, const Parameter& parameter) {
  const auto& [fields, type_name] = std::get<Argument::Fields>(argument.form);
  const bool by_value = parameter.type->kind == Kind::Struct;
  const CType& declared = by_value ? *parameter.type : *parameter.type->element;
  const CType& type = type_name ? find_struct(*type_name, debug_info_) : declared;
  if (type.kind != Kind::Struct) {
    const KindHints& hints = caller_ != nullptr ? kForCaller : kForFile;
    refuse(argument, parameter,
           caller_ != nullptr && fields.is_list() ? hints.pointer : hints.untyped_pointer);
  }
  if (by_value && (type.name != declared.name || type.size != declared.size)) {
    refuse(argument, parameter, "not " + type.name);
  }

  Packed packed = pack(fields, type, parameter.name);
  if (!packed.omitted.empty()) {
    if (caller_ != nullptr)
      fields.fail(fmt::format("these fields have no value: {}", fmt::join(packed.omitted, ", ")));
    device_.findings().add({.severity = Severity::Warning,
                            .kind = FindingKind::InvalidArgument,
                            .message = fmt::format("{} omits these fields, which are zero: {}", kActor,
                                                   fmt::join(packed.omitted, ", ")),
                            .fix = "give each a value"});
  }
  if (by_value) return std::move(packed.bytes);
  return bytes_of_pointer(place_bytes(argument, parameter.name, std::move(packed.bytes)));
}

std::byte* BoundArguments::place_tensor(const Argument& argument, const Parameter& parameter,
                                        const std::string& default_name) {
  const auto& tensor = std::get<TensorArgument>(argument.form);
  if (tensor.array) return place_array(argument, parameter, name_or(argument, default_name));
  return place(argument, {.name = name_or(argument, default_name),
                          .size = tensor.type.size(),
                          .padding = tensor.padding,
                          .initializer = tensor.initializer,
                          .tensor = &tensor});
}

// The first array in a buffer gives the allocation its name.
std::byte* BoundArguments::place_array(const Argument& argument, const Parameter& parameter,
                                       const std::string& name) {
  const auto& tensor = std::get<TensorArgument>(argument.form);
  const auto [buffer, offset] = tensor.array.value();
  const auto placed = std::ranges::find(regions_, buffer, &Region::buffer);
  std::byte* start = placed != regions_.end() ? placed->start
                                              : place(argument, {.name = name,
                                                                 .size = buffer->size,
                                                                 .buffer = buffer,
                                                                 .is_scratch = is_workspace(parameter)});
  start += offset.count;
  const bool takes_any = is_workspace(parameter) || states_dtype(*parameter.type->element);
  typed_arrays_.push_back({name,
                           {start, static_cast<size_t>(tensor.type.size().count)},
                           takes_any ? DType::None : tensor.type.dtype});
  if (!argument.name.empty()) named_[argument.name] = start;
  if (tensor.initializer)  // An operator may declare what an output starts with.
    regions_.push_back({.start = start, .size = tensor.type.size(), .initializer = tensor.initializer});
  return start;
}

// Lays out a tensor list as Ascend C's ListTensorDesc reads it: the offset of the pointers, then each
// tensor's rank and index (32 bits each) and its shape, then the pointers.
std::byte* BoundArguments::place_list(const Argument& argument, const Parameter& parameter) {
  const std::string& name = parameter.name;
  std::vector<std::byte> descriptions;
  std::vector<std::byte> pointers;
  uint32_t index = 0;
  for (const Argument& item : std::get<Argument::TensorList>(argument.form).tensors) {
    Shape shape = std::get<TensorArgument>(item.form).type.shape;
    if (shape.empty()) shape = {1};  // the layout is not documented for rank 0
    append(descriptions, static_cast<uint32_t>(shape.size()));
    append(descriptions, index);
    for (const int64_t length : shape) append(descriptions, length);
    const std::byte* start = place_tensor(item, parameter, fmt::format("{}[{}]", name, index++));
    append(pointers, reinterpret_cast<uintptr_t>(start));
  }
  std::vector<std::byte> list;
  append(list, uint64_t{sizeof(uint64_t) + descriptions.size()});
  list.insert(list.end(), descriptions.begin(), descriptions.end());
  list.insert(list.end(), pointers.begin(), pointers.end());
  return place_bytes(argument, name, std::move(list));
}

std::byte* BoundArguments::place_bytes(const Argument& argument, const std::string& default_name,
                                       std::vector<std::byte> bytes) {
  const Bytes size{std::ssize(bytes)};
  const auto copy = [bytes = std::move(bytes)](std::span<std::byte> out) {
    std::ranges::copy(bytes, out.begin());
  };
  return place(argument, {.name = name_or(argument, default_name), .size = size, .initializer = copy});
}

std::byte* BoundArguments::place(const Argument& argument, Region region) {
  GlobalMemory& memory = device_.memory().global();
  const Bytes size = region.size + region.padding;
  const std::optional<Address> start = memory.allocate(size, region.name, {});
  if (!start) {
    argument.node.fail(fmt::format("'{}' takes {} bytes, but the product's GM has only {} left", region.name,
                                   size.count, memory.available().count));
  }
  region.start = memory.pointer_to(*start);
  if (!argument.name.empty()) named_[argument.name] = region.start;
  return regions_.emplace_back(std::move(region)).start;
}

void BoundArguments::fill() const {
  Bytes total;
  for (const Region& region : regions_) total += region.initializer ? region.size + region.padding : Bytes{};
  const Bytes host_memory{sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
  if (total > host_memory) {
    throw Fault(FindingKind::Incomplete,
                "out of memory: the arguments take {} bytes, and this computer has {}", total.count,
                host_memory.count);
  }
  for (const Region& region : regions_) {
    if (region.buffer != nullptr) {
      for (const auto& [from, size] : region.buffer->defined) {
        caller_->read({region.buffer, from},
                      device_.host_view(region.start + from.count, size, AccessKind::Write, kCaller));
      }
    }
    if (!region.initializer) continue;
    const std::span<std::byte> bytes =
        device_.host_view(region.start, region.size + region.padding, AccessKind::Write, kActor);
    region.initializer(bytes.first(region.size.count));
    std::ranges::fill(bytes.last(region.padding.count), std::byte{0});
  }
}

bool is_workspace(const Parameter& parameter) { return boost::icontains(parameter.name, "workspace"); }

std::string signature_text(std::string_view kernel, const std::vector<Parameter>& parameters) {
  std::vector<std::string> declarations;
  declarations.reserve(parameters.size());
  for (const Parameter& parameter : parameters)
    declarations.push_back(parameter.type->name + " " + parameter.name);
  return fmt::format("{}({})", kernel, fmt::join(declarations, ", "));
}

}  // namespace aicsim
