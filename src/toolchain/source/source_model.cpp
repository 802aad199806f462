#include "toolchain/source/source_model.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "toolchain/source/core_type_uses.h"
#include "toolchain/source/declarations.h"
#include "toolchain/source/static_arguments.h"

namespace aicsim {
namespace {

// The arguments of __mix__ and of KERNEL_TASK_TYPE_DEFAULT.
struct KindSpelling {
  std::string_view text;
  KernelKind kind;
};
const std::vector<KindSpelling> kMixRatios{{"0,1", KernelKind::Vector},
                                           {"1,0", KernelKind::Cube},
                                           {"1,1", KernelKind::MixOneVector},
                                           {"1,2", KernelKind::Mix}};
const std::vector<KindSpelling> kTaskTypes{
    {"KERNEL_TYPE_AIV_ONLY", KernelKind::Vector},
    {"KERNEL_TYPE_MIX_AIV_1_0", KernelKind::Vector},
    {kVectorCoresTaskType, KernelKind::Vector},
    {"KERNEL_TYPE_AIC_ONLY", KernelKind::Cube},
    {"KERNEL_TYPE_MIX_AIC_1_0", KernelKind::Cube},
    {"KERNEL_TYPE_MIX_AIC_1_1", KernelKind::MixOneVector},
    {"KERNEL_TYPE_MIX_AIC_1_2", KernelKind::Mix},
    {"KERNEL_TYPE_AICORE", KernelKind::Vector}};  // for coupled cores, which have one kind only

const std::map<std::string_view, std::string_view> kNotModelled{
    {"__aicpu__", "AI CPU kernels"},
    {"__sk__", "super kernels"},
    {"KERNEL_TASK_TYPE", "kernel types per tiling key"}};

class SourceReader {
 public:
  SourceReader(SourceModel& model, std::string_view own_headers)
      : model_(model), tokens_(model.tokens), own_headers_(own_headers), core_type_uses_(model.tokens) {}

  void read() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (!skipped_ || !skipped_->holds(i)) visit(i);
    }
    model_.has_simt_kernels |=
        std::ranges::any_of(model_.launches, std::bind_front(&SourceReader::gives_threads, this));
    model_.has_simt_code |= model_.has_simt_kernels;
    resolve_kinds();
    model_.branches_on_core_type = core_type_uses_.decide_branch();
    model_.needs_images = core_type_uses_.need_constant();
    for (const TokenizedText::File& file : tokens_.files()) {
      if (is_users(file)) model_.user_files.push_back(file.name);
    }
  }

 private:
  // What the qualifiers of one declaration say. They may stand on either side of __global__.
  struct Qualifiers {
    std::optional<KernelKind> kind;
    bool is_batch_mode = false;
  };

  // KERNEL_TASK_TYPE_DEFAULT(TYPE), or the KERNEL_TASK_TYPE(KEY, TYPE) of the tiling key being compiled.
  struct TaskType {
    size_t keyword = 0;
    TokenRange type;
    bool is_keyed = false;
  };

  // The outermost function that is being read.
  struct Function {
    TokenRange body;
    bool is_device_code = false;
  };

  [[nodiscard]] std::string_view at(size_t i) const { return tokens_.at(i); }

  [[nodiscard]] bool is_users(const TokenizedText::File& file) const {
    return !file.is_system && !file.name.starts_with(own_headers_);
  }

  [[noreturn]] void fail(size_t i, FindingKind kind, std::string message) const {
    throw Fault(Finding{.kind = kind, .message = std::move(message), .sites = {{tokens_.line_of(i)}}});
  }

  // Returns the bracket that pairs with the one at `i`, angle brackets included. Fails if there is none.
  [[nodiscard]] size_t partner(size_t i) const {
    const size_t found = is_one_of(at(i), {"<", ">"}) ? tokens_.angle_partner(i) : tokens_.partner(i);
    if (found < tokens_.size()) return found;
    constexpr std::string_view kBrackets = "()[]{}<>";
    fail(i, FindingKind::BadInput,
         fmt::format("this '{}' has no matching '{}'", at(i), kBrackets[kBrackets.find(at(i)) ^ 1]));
  }

  void visit(size_t i) {
    const std::string_view text = at(i);
    if (tokens_.is_word(i)) return visit_word(i);
    if (text == "<<" && at(i + 1) == "<" && at(i - 1) != "operator") read_launch(i);
    if (text == "[") read_execution_space(i);
    if (text == "{" && !is_in_function(i) && is_users(tokens_.file_of(i))) enter_brace(i);
    if (is_one_of(text, {";", "{", "}"}) && i >= head_.last) end_declaration(i);
    if (is_one_of(text, {"(", "[", "{"})) brackets_.push_back(i);
    if (is_one_of(text, {")", "]", "}"}) && !brackets_.empty()) brackets_.pop_back();
  }

  void visit_word(size_t i) {
    const std::string_view text = at(i);
    if (text.starts_with("__")) visit_reserved_word(i);
    if (text == "KERNEL_TASK_TYPE_DEFAULT") task_types_.push_back({i, read_qualifier(i)});
    if (text == "aicsim_task_type") read_keyed_task_type(i);
    if (text == "if" && at(i + 1) == "(" && compares_literals(i + 1)) model_.literal_branches.push_back(i);
    if (text == "constexpr" && at(i - 1) != "if" && !is_lambda_specifier(i))
      model_.constexpr_specifiers.push_back(i);
    if (!is_users(tokens_.file_of(i))) return;
    refuse_if_not_modelled(i);
    core_type_uses_.visit(i, brackets_);
    model_.multiplies_matrices |= is_one_of(text, {"Matmul", "MatmulImpl", "Mmad"});
    if (!is_in_function(i) || !is_one_of(at(i + 1), {"(", "<"})) return;
    if (function_->is_device_code && declared_.contains(text)) read_kernel_call(i);
    if (text.starts_with("aclrt") || text == "aclInit") note_host_function();
  }

  void visit_reserved_word(size_t i) {
    const std::string_view text = at(i);
    if (text == "__global__") read_kernel(i);
    if (text == "__simt_global__") {
      model_.other_qualifiers.push_back({i, i});
      model_.has_simt_kernels = model_.has_simt_code = true;
    }
    if (text == "__attribute__" && at(i + 5) == R"("aicsim.simt")") model_.has_simt_code = true;
    if (text == "__simd_vf__" || text == "__simd_callee__") read_vector_function(i);
    if (text == "__vector__" || text == "__cube__") {
      model_.other_qualifiers.push_back({i, i});
      qualifiers_.kind = text == "__cube__" ? KernelKind::Cube : KernelKind::Vector;
    }
    if (is_memory_qualifier(text)) read_memory_qualifier(i);
    if (text == "__mix__") qualifiers_.kind = kind_in(i, read_qualifier(i), kMixRatios);
    if (text == "__schedmode__")
      qualifiers_.is_batch_mode =
          tokens_.spelling(read_qualifier(i)).find_first_not_of("(0)") != std::string::npos;
    if (text == "__attribute__" && tokens_.spelling({i, i + 8}) == kAicoreAttribute) read_aicore({i, i + 8});
    if (KernelDefinition* kernel = kernel_at(i);
        kernel != nullptr && is_one_of(text, {"__func__", "__FUNCTION__"}))
      kernel->name_queries.push_back(i);
  }

  void read_memory_qualifier(size_t i) {
    model_.other_qualifiers.push_back({i, i});
    const std::optional<size_t> bracket = brackets_.empty() ? std::nullopt : std::optional(brackets_.back());
    if (auto arrays = static_arrays_at(tokens_, i, bracket))
      model_.static_arrays.push_back(*std::move(arrays));
  }

  void refuse_if_not_modelled(size_t i) const {
    if (const auto feature = kNotModelled.find(at(i)); feature != kNotModelled.end()) {
      fail(i, FindingKind::Unsupported, fmt::format("{}: aicsim does not model {}", at(i), feature->second));
    }
  }

  [[nodiscard]] bool compares_literals(size_t open) const {
    bool compares = false;
    for (size_t i = open + 1; at(i).find_first_of("0123456789()=!|&") == 0; ++i) {
      compares |= at(i) == "=";
      if (at(i) == ")" && tokens_.partner(i) == open) return compares;
    }
    return false;
  }

  // Functions.

  [[nodiscard]] bool is_in_function(size_t i) const { return function_ && function_->body.holds(i); }

  void enter_brace(size_t open) {
    if (kind_of_brace(tokens_, open) != BraceKind::Code) return;
    function_ = Function{{open, tokens_.partner(open)}, declares_device_code_};
    std::ranges::copy(static_template_arguments(tokens_, function_->body),
                      std::back_inserter(model_.static_arguments));
    if (at(open - 1) == ")" && at(tokens_.partner(open - 1) - 1) == "main") note_host_function();
  }

  void note_host_function() {
    std::vector<TokenRange>& bodies = model_.host_functions;
    if (bodies.empty() || bodies.back().first != function_->body.first) bodies.push_back(function_->body);
  }

  // Reads [aicore], [host] or [host, aicore], unless the brackets are a subscript or a lambda's captures.
  void read_execution_space(size_t open) {
    const auto is_space = [&](size_t i) { return is_one_of(at(i), {"aicore", "host"}); };
    const size_t close = at(open + 2) == "," ? open + 4 : open + 2;
    if (!is_space(open + 1) || !is_space(close - 1) || at(close) != "]") return;
    const bool declares = (tokens_.is_word(close + 1) || is_one_of(at(close + 1), {"::", "~"})) &&
                          !is_one_of(at(close + 1), {"and", "or", "mutable"});
    const bool follows_parameters = at(open - 1) == ")" && at(close + 1) == "{" &&
                                    !is_one_of(at(tokens_.partner(open - 1) - 1), {"if", "while", "for"});
    if (!declares && !follows_parameters && !lambda_head_before(open)) return;
    if (at(open + 1) == "aicore" || at(close - 1) == "aicore") return read_aicore({open, close});
    model_.other_qualifiers.push_back({open, close});
  }

  // If `i` follows the head of a lambda, such as `[&]` or `[&]<class T>(T x) mutable`, returns the last
  // bracket of that head.
  [[nodiscard]] std::optional<size_t> lambda_head_before(size_t i) const {
    size_t last = i - 1;
    while (is_one_of(at(last), {"mutable", "constexpr", "noexcept"})) --last;
    size_t captures = at(last) == ")" ? tokens_.partner(last) - 1 : last;
    if (at(captures) == ">") captures = tokens_.angle_partner(captures) - 1;
    if (at(captures) != "]") return std::nullopt;
    const size_t open = tokens_.partner(captures);
    const bool follows_operand =
        (tokens_.is_word(open - 1) && at(open - 1) != "return") || is_one_of(at(open - 1), {")", "]"});
    if (follows_operand || at(open + 1) == "[" || is_one_of(at(open + 1), {"aicore", "host"}))
      return std::nullopt;
    return last;
  }

  [[nodiscard]] bool is_lambda_specifier(size_t i) const {
    return is_one_of(at(i + 1), {"{", "->", "mutable", "noexcept"}) || lambda_head_before(i);
  }

  void read_aicore(TokenRange spelling) {
    declares_device_code_ = true;
    AicoreQualifier qualifier{spelling, spelling.last};
    if (const std::optional<size_t> head = lambda_head_before(spelling.first)) {
      size_t next = spelling.last + 1;
      if (at(next) == "<") next = partner(next) + 1;
      const bool precedes_parameters = at(*head) != ")" && at(next) == "(";
      qualifier.place = precedes_parameters ? partner(next) : *head;
      qualifier.needs_parameters = at(qualifier.place) != ")";
    }
    model_.aicore_qualifiers.push_back(qualifier);
  }

  void read_vector_function(size_t keyword) {
    read_aicore({keyword, keyword});
    size_t open = keyword;
    for (; !is_one_of(at(open), {"{", ";", ""}); ++open) {
      if (at(open) == "(") open = partner(open);
    }
    if (at(open) == "{" && at(keyword) == "__simd_vf__") model_.vector_functions.push_back(open);
  }

  // Kernels.

  KernelDefinition* kernel_at(size_t i) {
    const auto found = std::ranges::find_if(
        model_.kernels, [&](const KernelDefinition& kernel) { return kernel.body.holds(i); });
    return found == model_.kernels.end() ? nullptr : &*found;
  }

  void read_kernel(size_t global) {
    model_.global_qualifiers.push_back(global);
    declares_device_code_ = true;
    KernelDefinition kernel;
    head_.first = global;
    for (const size_t i : tokens_leading_to(tokens_, global)) {
      head_.first = i;
      kernel.is_template |= at(i) == "template";
    }
    size_t i = global;
    for (; !is_one_of(at(i), {"{", ";"}); ++i) {
      if (i == tokens_.size()) fail(global, FindingKind::BadInput, "expected a function after __global__");
      if (at(i) == "<" && tokens_.angle_partner(i) < tokens_.size()) i = tokens_.angle_partner(i);
      if (at(i) == "[") i = partner(i);
      if (at(i) != "(") continue;
      const size_t close = partner(i);
      // The name is that of k(...), k<T>(...) or (k)(...).
      const size_t name = at(i - 1) == ">" ? partner(i - 1) - 1 : at(i - 1) == ")" ? i - 2 : i - 1;
      if (kernel.name.empty() && tokens_.is_word(name) && !takes_operand(at(name)) && at(close + 1) != "(") {
        kernel.name = at(name);
        kernel.is_at_file_scope = at(name - 1) != "::" && std::ranges::all_of(brackets_, [&](size_t brace) {
                                    return at(brace - 2) == "extern";
                                  });
        kernel.parameters = named_parameters(tokens_, {i, close});
      }
      i = close;
    }
    head_.last = i;
    head_name_ = kernel.name;
    if (at(i) != "{") return;
    kernel.body = {i, partner(i)};
    kernel.earlier_namesakes =
        static_cast<int>(std::ranges::count(model_.kernels, kernel.name, &KernelDefinition::name));
    model_.kernels.push_back(std::move(kernel));
  }

  // A declaration's qualifiers hold for the kernel's later definition too.
  void end_declaration(size_t end) {
    if (end == head_.last && !model_.global_qualifiers.empty()) {
      Qualifiers& declared = declared_[head_name_];
      if (qualifiers_.kind) declared.kind = qualifiers_.kind;
      declared.is_batch_mode |= qualifiers_.is_batch_mode;
      if (at(end) == "{") {
        model_.kernels.back().kind = declared.kind;
        model_.kernels.back().is_batch_mode = declared.is_batch_mode;
        // A later kernel of that name is another one, unless it specialises this template.
        if (!model_.kernels.back().is_template) declared = {};
      }
      // aicsim rewrites a kernel as a host function that launches the original body as a lambda. Only that
      // lambda runs on a core, so __aicore__ is erased from the kernel's declaration.
      std::vector<AicoreQualifier>& marks = model_.aicore_qualifiers;
      for (; !marks.empty() && head_.holds(marks.back().spelling.first); marks.pop_back())
        model_.other_qualifiers.push_back(marks.back().spelling);
    }
    qualifiers_ = {};
    declares_device_code_ = false;
  }

  void read_kernel_call(size_t name) {
    // A member or a variable may have the kernel's name.
    const bool follows_type = tokens_.is_word(name - 1) && !is_one_of(at(name - 1), {"else", "do", "return"});
    if (follows_type || is_one_of(at(name - 1), {".", "->"})) return;
    model_.called_kernels.insert(at(name));
    calls_.push_back(name);
  }

  // Records `keyword(arguments)` as a qualifier to erase, and returns its arguments.
  TokenRange read_qualifier(size_t keyword) {
    if (at(keyword + 1) != "(")
      fail(keyword, FindingKind::BadInput, fmt::format("{} needs arguments", at(keyword)));
    const size_t close = partner(keyword + 1);
    model_.other_qualifiers.push_back({keyword, close});
    skipped_ = TokenRange{keyword, close};
    return {keyword + 2, close - 1};
  }

  [[nodiscard]] KernelKind kind_in(size_t keyword, TokenRange arguments,
                                   const std::vector<KindSpelling>& spellings) const {
    const std::string argument = tokens_.spelling(arguments);
    std::vector<std::string> valid;
    for (const KindSpelling& spelling : spellings) {
      if (spelling.text == argument) return spelling.kind;
      valid.emplace_back(spelling.text);
    }
    const std::string_view name = at(keyword) == "aicsim_task_type" ? "KERNEL_TASK_TYPE" : at(keyword);
    fail(keyword, FindingKind::BadInput, unknown_name(fmt::format("{} argument", name), argument, valid));
  }

  // In an operator's kernel, KERNEL_TASK_TYPE expands to aicsim_task_type(COMPILED_KEY, KEY, TYPE).
  void read_keyed_task_type(size_t keyword) {
    const TokenRange arguments = read_qualifier(keyword);
    const size_t first = arguments.first + 2;
    const size_t key = (first + arguments.last - 2) / 2;  // within any parentheses
    if (tokens_.is_word(key) || (key != first && at(key - 1) != "("))
      fail(keyword, FindingKind::BadInput,
           "the key of KERNEL_TASK_TYPE must be a number, or a macro for one");
    const auto number_at = [&](size_t i) { return std::strtoull(std::string(at(i)).c_str(), nullptr, 0); };
    if (number_at(key) == number_at(arguments.first))
      task_types_.push_back({keyword, {arguments.last, arguments.last}, /*is_keyed=*/true});
  }

  // Only a kernel of SIMT threads is launched with four settings.
  [[nodiscard]] bool gives_threads(const LaunchExpression& launch) const {
    int commas = 0;
    for (size_t i = launch.configuration.first + 2; i + 3 <= launch.configuration.last; ++i) {
      if (is_one_of(at(i), {"(", "[", "{"})) i = tokens_.partner(i);
      if (at(i) == "<" && tokens_.angle_partner(i) + 3 <= launch.configuration.last)
        i = tokens_.angle_partner(i);
      if (at(i) == ",") ++commas;
    }
    return commas == 3;
  }

  // A kernel's kind is the first of: a task type in its body, its qualifier, the kind of a kernel that it
  // calls, and a task type outside every kernel.
  void resolve_kinds() {
    const bool key_has_own = std::ranges::any_of(task_types_, &TaskType::is_keyed);
    std::optional<KernelKind> default_kind;
    for (const TaskType& task : task_types_) {
      if (key_has_own && !task.is_keyed) continue;
      if (at(task.type.first) == kVectorCoresTaskType)
        model_.asks_for_vector_cores = tokens_.line_of(task.type.first);
      KernelDefinition* kernel = kernel_at(task.keyword);
      (kernel != nullptr ? kernel->kind : default_kind) = kind_in(task.keyword, task.type, kTaskTypes);
    }
    for (const size_t call : calls_) {
      KernelDefinition* caller = kernel_at(call);
      const auto callee = std::ranges::find(model_.kernels, at(call), &KernelDefinition::name);
      if (caller != nullptr && !caller->kind && callee != model_.kernels.end()) caller->kind = callee->kind;
    }
    for (KernelDefinition& kernel : model_.kernels) {
      kernel.is_simt = model_.has_simt_kernels && !kernel.kind;
      if (!kernel.kind) kernel.kind = kernel.is_simt ? KernelKind::Vector : default_kind;
    }
  }

  // Launches.

  // Where the expression that ends at `last` starts: ns::kernel<T>, table[i] or (*pointer).
  [[nodiscard]] size_t callee_start(size_t last) const {
    const auto is_name = [&](size_t i) {
      return tokens_.is_word(i) && !is_one_of(at(i), {"else", "do", "return"});
    };
    while (true) {
      while (at(last) == ">" || at(last) == "]") last = partner(last) - 1;
      if (at(last) == ")") return partner(last);
      if (!is_name(last)) fail(last + 1, FindingKind::BadInput, "expected a kernel's name before <<<");
      const size_t joint = at(last - 1) == "template" ? last - 2 : last - 1;
      if (at(joint) == "::" && !is_name(joint - 1) && at(joint - 1) != ">") return joint;
      if (!is_one_of(at(joint), {"::", ".", "->"})) return last;
      last = joint - 1;
    }
  }

  void read_launch(size_t open) {
    size_t close = open + 2;
    for (; at(close) != ">" || at(close + 1) != ">" || at(close + 2) != ">" || at(close + 3) != "(";
         ++close) {
      if (is_one_of(at(close), {";", ""}))
        fail(open, FindingKind::BadInput, "expected >>>(arguments) after <<<");
      if (is_one_of(at(close), {"(", "[", "{"})) close = partner(close);
    }
    const TokenRange callee{callee_start(open - 1), open - 1};
    if (tokens_.spelling(callee).find('\n') != std::string::npos) {  // The callee is moved in rewriting.
      fail(open, FindingKind::BadInput, "a string before <<< must end on the line that it starts on");
    }
    model_.launches.push_back({callee, {open, close + 2}, partner(close + 3)});
    if (is_in_function(open)) note_host_function();
  }

  SourceModel& model_;
  const TokenList& tokens_;
  std::string_view own_headers_;
  CoreTypeUses core_type_uses_;

  std::vector<size_t> brackets_;       // the open brackets, outermost first
  std::optional<TokenRange> skipped_;  // the latest tokens that need no visit
  std::optional<Function> function_;
  Qualifiers qualifiers_;  // the qualifiers of the declaration being read
  bool declares_device_code_ = false;
  TokenRange head_;  // the latest kernel's declaration, up to its brace or semicolon
  std::string_view head_name_;

  std::map<std::string_view, Qualifiers> declared_;  // the qualifiers so far, by kernel name
  std::vector<TaskType> task_types_;
  std::vector<size_t> calls_;  // the calls of kernels by device code
};

}  // namespace

SourceModel read_model(std::string preprocessed, std::string_view own_headers) {
  SourceModel model{TokenList(std::move(preprocessed))};
  SourceReader(model, own_headers).read();
  return model;
}

std::string plain_kernel_name(std::string_view kernel) {
  const TokenizedText name = tokenize(kernel.substr(0, kernel.find('<')));
  return std::string(name.tokens.empty() ? kernel : name.tokens.back().text);
}

}  // namespace aicsim
