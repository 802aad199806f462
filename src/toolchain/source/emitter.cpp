#include "toolchain/source/emitter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "toolchain/cache.h"
#include "toolchain/toolchain.h"

namespace aicsim {
namespace {

// This attribute replaces __global__. Host code and device code may both call a function that has it.
constexpr std::string_view kGlobalAttribute = R"(__attribute__((annotate("aicsim.global"))))";

// Device code may call constexpr functions. Our LLVM pass needs this mark to recognise them in the IR.
constexpr std::string_view kConstexprAttribute = R"( __attribute__((annotate("aicsim.constexpr"))) )";

constexpr std::string_view kSimtNames = "namespace aicsim::simt {} using namespace ::aicsim::simt; ";

constexpr std::string_view kLaunchArgument = "(::aicsim::api::LaunchArgument(), ";

// This is the variable itself, but in a template it is dependent, because the length of __func__ is.
constexpr std::string_view kDependentArgument = "(sizeof(__func__) ? {0} : {0})";

// A kernel's body becomes a lambda that is never inlined, so that no device code mixes with host code.
constexpr std::string_view kBodyStart =
    "{{ auto aicsim_body = []({}) __attribute__((noinline)) {} -> void {{";

// A kernel that another kernel calls just runs its body. That call is on line 0, so that no finding lists it.
constexpr std::string_view kBodyEnd = R"(}};
# 0
if (::aicsim::api::is_called_by_kernel()) return aicsim_body({forwarded});
# {first_line}
{mode}::aicsim::api::{run}<{types}>("{name}", {kind}, {is_guessed}, {arguments});
# {last_line}
}})";

constexpr std::string_view kLaunchThunk = R"(
# 1 "<the kernel named in aclrtlaunch_{0}.h>"
void aicsim_launch_{0}(::aicsim::api::ErasedArguments aicsim_arguments) {{
  ::aicsim::api::call_by_name("{0}", &{0}, aicsim_arguments);
}}
)";

constexpr std::string_view kEntryThunk = R"(
# 1 "<the kernel named in the launch file>"
extern "C" {{ auto* {0} = &{1}; }}
extern "C" const ::std::size_t* aicsim_entry_sizes() {{ return ::aicsim::api::parameter_sizes({0}); }}
extern "C" bool aicsim_call_entry(const void* const* aicsim_arguments, ::std::size_t aicsim_count) {{
  return ::aicsim::api::call_entry({0}, aicsim_arguments, aicsim_count);
}}
)";

// In the pattern, {0} is a parameter's name, and {1} the dots that expand it if it is a pack.
std::string list_of_parameters(const KernelDefinition& kernel, std::string_view pattern,
                               std::vector<std::string> items = {}) {
  for (const KernelParameter& parameter : kernel.parameters)
    items.push_back(fmt::format(fmt::runtime(pattern), parameter.name, parameter.is_pack ? "..." : ""));
  return fmt::format("{}", fmt::join(items, ", "));
}

class Emitter {
 public:
  Emitter(const SourceModel& model, const BuildPlan& plan, size_t source, CoreImage image)
      : model_(model), tokens_(model.tokens), plan_(plan), source_(plan.sources.at(source)), image_(image) {}

  std::string text() {
    emit_types();
    emit_qualifiers();
    for (const StaticArrays& arrays : model_.static_arrays) emit_static_arrays(arrays);
    for (const size_t keyword : model_.literal_branches) {
      if (plan_.folds_literal_branches) edits_[keyword] = "if constexpr";
    }
    for (const size_t name : model_.static_arguments)
      edits_[name] = fmt::format(kDependentArgument, tokens_.at(name));
    for (const LaunchExpression& launch : model_.launches) emit_launch(launch);
    for (const size_t brace : model_.vector_functions)
      edits_[brace] = "{ const ::aicsim::api::VectorScope aicsim_function_scope;";
    for (const KernelDefinition& kernel : model_.kernels) emit_kernel(kernel);
    if (model_.has_simt_code) edits_.try_emplace(0, tokens_.at(0)).first->second.insert(0, kSimtNames);
    return edited() + thunks();
  }

 private:
  void erase(TokenRange range) {
    for (size_t i = range.first; i <= range.last; ++i)  // a raw string may span lines
      edits_[i] = " " + std::string(std::ranges::count(tokens_.at(i), '\n'), '\n');
  }

  void append(size_t i, std::string_view text) { edits_.try_emplace(i, tokens_.at(i)).first->second += text; }

  void emit_qualifiers() {
    for (const TokenRange qualifier : model_.other_qualifiers) erase(qualifier);
    for (const size_t keyword : model_.global_qualifiers) edits_[keyword] = kGlobalAttribute;
    for (const size_t keyword : model_.constexpr_specifiers) append(keyword, kConstexprAttribute);
    for (const AicoreQualifier& qualifier : model_.aicore_qualifiers) {
      erase(qualifier.spelling);
      append(qualifier.place,
             fmt::format("{} {} ", qualifier.needs_parameters ? "()" : "", kAicoreAttribute));
    }
  }

  // The variables become thread-local, which makes clang work out their address at each use, and never in a
  // constant. Our pass knows them by their section, and turns those uses into calls of the runtime.
  void emit_static_arrays(const StaticArrays& arrays) {
    edits_[arrays.qualifier] =
        fmt::format(R"({} __thread __attribute__((section("aicsim.{}"))))",
                    arrays.has_storage_class ? "" : "static", tokens_.at(arrays.qualifier));
    if (!arrays.is_in_function) return;
    // This first use stands at the declaration, so that findings lead there.
    for (const size_t name : arrays.names)
      append(arrays.end, fmt::format(R"( __asm__ volatile("" : : "r"(&{}));)", tokens_.at(name)));
  }

  void emit_launch(const LaunchExpression& launch) {
    const auto [open, close] = launch.configuration;
    erase({launch.callee.first, open + 1});
    erase({close - 2, close});
    edits_[open] = fmt::format("(::aicsim::api::{}Launch(", model_.has_simt_kernels ? "Grid"
                                                            : model_.has_simt_code  ? "Hybrid"
                                                                                    : "");
    edits_[close] = "),";
    for (size_t i = launch.callee.first; i <= launch.callee.last; ++i) {
      if (!is_memory_qualifier(tokens_.at(i))) append(close, fmt::format(" {}", tokens_.at(i)));
    }
    append(launch.last, ")");
    const auto deduces_types = [&](const KernelDefinition& kernel) {
      return kernel.is_template && kernel.name == tokens_.at(launch.callee.last);
    };
    if (std::ranges::none_of(model_.kernels, deduces_types)) mark_arguments(close + 1, launch.last);
  }

  // Wraps each of a launch's arguments that could be a void*, so that it converts to any pointer.
  // After a `<` that is not a cast's, a comma may belong to a template, so the rest are left as they are.
  void mark_arguments(size_t open, size_t close) {
    for (size_t first = open + 1, i = first; i <= close; ++i) {
      if (tokens_.is_any(i, {"(", "[", "{"})) {
        i = tokens_.partner(i);
      } else if (tokens_.at(i) == "<") {
        if (!tokens_.at(i - 1).ends_with("_cast")) return;
        i = tokens_.angle_partner(i);
      } else if (i == close || tokens_.at(i) == ",") {
        const size_t last = tokens_.at(i - 1) == "." ? i - 4 : i - 1;  // before the dots of a pack
        const bool is_expression =
            tokens_.is_word(first) ? tokens_.at(first) != "__null" : tokens_.is_any(first, {"(", "*", "::"});
        if (is_expression && first <= last) {
          append(first - 1, kLaunchArgument);
          append(last, ")");
        }
        first = i + 1;
      }
    }
  }

  // The host's clang has a __bf16 of its own, which system headers use.
  void emit_types() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_.at(i) == "__bf16" && !tokens_.file_of(i).is_system) edits_[i] = "bfloat16_t";
    }
  }

  // The lambda's parameters are spelt as the user wrote them, since compile errors show their types. decltype
  // is used where a parameter hides a type's name, as in `k(Tiling Tiling)`.
  [[nodiscard]] std::string body_parameters(const KernelDefinition& kernel) const {
    std::string text;
    for (const KernelParameter& parameter : kernel.parameters) {
      if (!text.empty()) text += ", ";
      for (size_t i = parameter.declaration.first; i <= parameter.declaration.last; ++i) {
        const std::string_view token = tokens_.at(i);
        const bool is_hidden = token.data() != parameter.name.data() &&
                               std::ranges::count(kernel.parameters, token, &KernelParameter::name) != 0;
        if (is_hidden || is_memory_qualifier(token) || token.find('\n') != std::string_view::npos)
          return list_of_parameters(kernel, "decltype({0}){1} {0}");
        text.append(token).append(token.data() + token.size() == tokens_.at(i + 1).data() ? "" : " ");
      }
    }
    return text;
  }

  void emit_kernel(const KernelDefinition& kernel) {
    // In the lambda that the body becomes, __func__ would be "operator()".
    for (const size_t query : kernel.name_queries) edits_[query] = fmt::format("\"{}\"", kernel.name);

    const bool is_for_one_kind = image_ == CoreImage::Cube || image_ == CoreImage::Vector;
    const KernelKind foreign = image_ == CoreImage::Cube ? KernelKind::Vector : KernelKind::Cube;
    // The source is being compiled for one kind of core, so a body that runs only on the other is dropped.
    if (is_for_one_kind && (kernel.kind ? kernel.kind : plan_.given_kind) == foreign &&
        !plan_.called_kernels.contains(kernel.name))
      erase(kernel.body);
    // An image is the program as compiled for one kind of core. Normally the vector image launches a kernel
    // for both kinds, but a cube image that is the only image launches its kernels itself.
    const bool has_two_images = is_for_one_kind && !kernel.is_simt && plan_.images.front() != CoreImage::Cube;

    const SourceLine start = tokens_.line_of(kernel.body.first);
    // The two images pair their bodies of a kernel by the name of a type that the kernel declares. The name
    // has a digest of the file's path, since two files may have static kernels of the same name.
    std::vector<std::string> own_type;
    if (has_two_images) own_type.push_back("struct aicsim_" + digest({start.file}).substr(0, 8));
    edits_[kernel.body.first] = fmt::format(kBodyStart, body_parameters(kernel), kAicoreAttribute);
    edits_[kernel.body.last] = fmt::format(
        kBodyEnd, fmt::arg("forwarded", list_of_parameters(kernel, "static_cast<decltype({0})&&>({0}){1}")),
        fmt::arg("first_line", start.line), fmt::arg("last_line", tokens_.line_of(kernel.body.last).line),
        fmt::arg("mode", kernel.is_batch_mode ? "::aicsim::api::BatchMode aicsim_mode; " : ""),
        fmt::arg("run", has_two_images   ? "run_imaged_kernel"
                        : kernel.is_simt ? "run_simt_kernel"
                                         : "run_kernel"),
        fmt::arg("types", list_of_parameters(kernel, "decltype({0}){1}", own_type)),
        fmt::arg("name", kernel.name), fmt::arg("kind", static_cast<int>(source_.kind_of(kernel))),
        fmt::arg("is_guessed", !kernel.kind),
        fmt::arg("arguments", list_of_parameters(kernel, "{0}{1}", {"aicsim_body"})));
  }

  [[nodiscard]] std::string edited() const {
    std::string text;
    const char* copied = tokens_.text().data();
    for (const auto& [i, replacement] : edits_) {
      text.append(copied, tokens_.at(i).data()).append(replacement);
      copied = tokens_.at(i).data() + tokens_.at(i).size();
    }
    return text.append(copied, tokens_.text().data() + tokens_.text().size());
  }

  [[nodiscard]] std::string thunks() const {
    std::string text;
    bool defines_entry = false;  // as compiled for cube cores, the source may lack the kernel
    for (const KernelDefinition& kernel : model_.kernels) {
      if (plan_.launched_by_name.contains(kernel.name)) text += fmt::format(kLaunchThunk, kernel.name);
      defines_entry |= source_.entry_kernel && plain_kernel_name(*source_.entry_kernel) == kernel.name;
    }
    return defines_entry ? text + fmt::format(kEntryThunk, kEntryKernelVariable, *source_.entry_kernel)
                         : text;
  }

  const SourceModel& model_;
  const TokenList& tokens_;
  const BuildPlan& plan_;
  const SourcePlan& source_;
  CoreImage image_;
  std::map<size_t, std::string> edits_;  // what to print in place of a token
};

}  // namespace

std::string emit(const SourceModel& model, const BuildPlan& plan, size_t source, CoreImage image) {
  return Emitter(model, plan, source, image).text();
}

}  // namespace aicsim
