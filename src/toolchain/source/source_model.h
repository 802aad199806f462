// Finds the parts of a source that are Ascend C and not C++, such as kernels, launches and qualifiers. It
// reads preprocessed text, so it sees what macros expand to. A position is an index into `tokens`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/tokens.h"
#include "isa/core_role.h"
#include "toolchain/source/static_arrays.h"

namespace aicsim {

// __aicore__ expands to this attribute, which the compiler pass reads.
inline constexpr std::string_view kAicoreAttribute = R"(__attribute__((annotate("aicsim.aicore"))))";

// This task type adds an inference product's separate Vector Cores to its AI Cores.
inline constexpr std::string_view kVectorCoresTaskType = "KERNEL_TYPE_MIX_VECTOR_CORE";

struct KernelParameter {
  std::string_view name;
  bool is_pack = false;
  TokenRange declaration;  // without a default value
};

struct KernelDefinition {
  std::string_view name;           // without namespace or template arguments
  std::optional<KernelKind> kind;  // empty if the source states none
  bool is_template = false;
  bool is_batch_mode = false;
  bool is_at_file_scope = false;            // It lies in no namespace.
  bool is_simt = false;                     // Each block runs the body as SIMT threads.
  std::vector<KernelParameter> parameters;  // those that have a name
  TokenRange body;                          // with its braces
  std::vector<size_t> name_queries;         // each __func__ in the body
  int earlier_namesakes = 0;                // how many earlier kernels in the source have this name
};

// A launch has the form callee<<<configuration>>>(arguments).
struct LaunchExpression {
  TokenRange callee;
  TokenRange configuration;  // with its angle brackets
  size_t last = 0;           // the parenthesis that closes the arguments
};

// An __aicore__ or [aicore] on a function or a lambda.
struct AicoreQualifier {
  TokenRange spelling;
  size_t place = 0;               // the token after which clang takes an attribute for that function
  bool needs_parameters = false;  // It qualifies a lambda that has no parameter list.
};

struct SourceModel {
  TokenList tokens;
  std::vector<std::string> user_files;

  std::vector<KernelDefinition> kernels;
  std::set<std::string_view> called_kernels;  // kernels that device code calls as functions
  std::vector<LaunchExpression> launches;
  std::vector<size_t> vector_functions;    // the opening brace of each __simd_vf__ function
  std::vector<TokenRange> host_functions;  // the bodies of main, and of those that launch or call ACL

  std::vector<size_t> global_qualifiers;
  std::vector<AicoreQualifier> aicore_qualifiers;
  std::vector<TokenRange> other_qualifiers;  // those that are just erased, such as __mix__(1, 2)
  std::vector<size_t> constexpr_specifiers;  // each `constexpr` on a function or a variable
  std::vector<size_t> static_arguments;      // see static_arguments.h
  std::vector<size_t> literal_branches;      // the `if` of each test such as `if (1 == 2)`

  std::vector<StaticArrays> static_arrays;

  // the line that asks for an inference product's separate Vector Cores
  std::optional<SourceLine> asks_for_vector_cores;

  bool has_prelude = true;  // It was preprocessed with the macros of all our headers.
  bool multiplies_matrices = false;
  bool has_simt_code = false;
  bool has_simt_kernels = false;  // It has --enable-simt, or launches a kernel as only that option allows.
  bool branches_on_core_type = false;  // It has a test such as `if ASCEND_IS_AIC`.
  bool needs_images = false;  // g_coreType must be a constant, so each kind of core gets its own compile.
};

// Files under `own_headers`, and system headers, are not the user's. Throws a Fault at the user's line.
SourceModel read_model(std::string preprocessed, std::string_view own_headers);

// Strips a kernel's name of its scope and template arguments: "ops::scale<half, 4>" gives "scale".
std::string plain_kernel_name(std::string_view kernel);

}  // namespace aicsim
