#include "analysis/names/buffer_names.h"

#include <algorithm>
#include <cctype>
#include <functional>

namespace aicsim {
namespace {

using CodeRange = SourceCode::Range;

// A variable, or a part of one: `queues` and `[1].in`.
struct NamedObject {
  int variable = 0;  // the index of the variable's token
  std::string parts;
};

// Returns the bracket that opens the arguments, if the token at `name` is called or constructed.
std::optional<int> arguments_after(const SourceCode& code, int name) {
  const int open = code.is_any(name + 1, {"<"}) ? code.partner(name + 1) + 1 : name + 1;
  return code.is_any(open, {"(", "{"}) && code.partner(open) > name ? std::optional(open) : std::nullopt;
}

// Returns where an expression such as `a.b[i]->c<T>` starts, given its last token.
int postfix_start(const SourceCode& code, int last) {
  while (true) {
    while (code.is_any(last, {"]", ">", ")"}) && code.partner(last) > 0) last = code.partner(last) - 1;
    if (!code.is_name(last)) return last + 1;
    const int joint = code.is_any(last - 1, {"template"}) ? last - 2 : last - 1;
    if (!code.is_any(joint, {".", "->", "::"})) return last;
    last = joint - 1;
  }
}

bool is_pointer_cast(const SourceCode& code, int name) {
  return code.is_any(name, {"static_cast", "reinterpret_cast", "const_cast", "move"});
}

// Returns the object in an argument such as `(void**)&this->x[0]`.
std::optional<NamedObject> object_in(const SourceCode& code, CodeRange range) {
  auto& [at, end] = range;
  while (at < end) {
    if (code.is_any(at, {"&", "*", "."})) {
      ++at;
    } else if (code.is_any(at, {"this"}) || code.is_any(at + 1, {"::"})) {
      at += 2;
    } else if (code.is_any(at, {"("}) && code.partner(at) > at) {
      range = code.partner(at) == end - 1 ? CodeRange{at + 1, end - 1} : CodeRange{code.partner(at) + 1, end};
    } else if (const auto open = arguments_after(code, at); open && is_pointer_cast(code, at)) {
      at = *open;
    } else {
      break;
    }
  }
  if (at >= end || !code.is_name(at)) return std::nullopt;
  NamedObject object{at};
  for (++at; at < end;) {
    if (code.is_any(at, {".", "->"}) && code.is_name(at + 1)) {
      object.parts.append(".").append(code[at + 1]);
      at += 2;
    } else if (code.is_any(at, {"["}) && code.partner(at) > at) {
      // An index that may vary says nothing, so the array's name stands for its element.
      const unsigned char first = code[at + 1][0];
      if (code.partner(at) == at + 2 && std::isdigit(first) != 0)
        object.parts.append("[").append(code[at + 1]).append("]");
      at = code.partner(at) + 1;
    } else {
      return std::nullopt;
    }
  }
  return object;
}

// Widens an expression over what still gives the same buffer: casts, brackets and a TBuf's Get.
CodeRange with_casts(const SourceCode& code, CodeRange value) {
  while (true) {
    const int before = value.begin - 1;
    const int member = code.is_any(value.end + 1, {"template"}) ? value.end + 2 : value.end + 1;
    const bool is_bracketed = code.is_any(before, {"("}) && code.partner(before) == value.end;
    const int callee = code.is_any(before - 1, {">"}) ? code.partner(before - 1) - 1 : before - 1;
    if (const auto open = arguments_after(code, member);
        open && code.is_any(member, {"ReinterpretCast", "Get"})) {
      value.end = code.partner(*open) + 1;
    } else if (code.is_any(before, {")"}) && code.partner(before) > 0 &&
               code.is_any(code.partner(before) - 1, {"=", "return", "(", ")"})) {
      value.begin = code.partner(before);
    } else if (is_bracketed && is_pointer_cast(code, callee)) {
      value = {postfix_start(code, callee), value.end + 1};
    } else if (is_bracketed && code.is_any(callee, {"=", "return", "(", ")"})) {
      value = {before, value.end + 1};
    } else {
      return value;
    }
  }
}

// Returns whether a type stands before the token at `name`.
bool is_declared_at(const SourceCode& code, int name) {
  int before = name - 1;
  while (code.is_any(before, {"*", "&"})) --before;
  if (code.is_any(before, {","})) return code.is_any(code.parent(before), {"{"});
  return code.is_name(before) || (code.is_any(before, {">"}) && code.partner(before) > 0);
}

// Returns the `x` that is given `value` in `x = value`, `T x(value)` or `x.push_back(value)`.
std::optional<NamedObject> receiver_of(const SourceCode& code, CodeRange value) {
  const int before = value.begin - 1;
  if (code.is_any(before, {"="}) && code.is_any(value.end, {";", ",", ")", "}"}))
    return object_in(code, {postfix_start(code, before - 1), before});
  if (code.partner(before) != value.end || !code.is_any(before, {"(", "{"})) return std::nullopt;
  if (code.is_any(before - 1, {"push_back", "emplace_back"}))
    return object_in(code, {postfix_start(code, before - 3), before - 2});
  if (code.is_name(before - 1) && is_declared_at(code, before - 1)) return NamedObject{before - 1};
  return std::nullopt;
}

bool is_returned(const SourceCode& code, CodeRange value) {
  return code.is_any(value.begin - 1, {"return"}) && code.is_any(value.end, {";"});
}

// Follows one buffer outwards through the calls that led to its creation. Each of_...() function reads the
// line `level` frames above the creating call, and returns the name, or "". `parts` is the suffix found so
// far, such as ".queues[1]".
class OwnerSearch {
 public:
  using Files = std::function<const SourceCode&(const std::string&)>;

  OwnerSearch(const BufferNames::Origin& origin, Files files) : origin_(origin), files_(std::move(files)) {}

  [[nodiscard]] std::string name() const {
    const SourceCode& code = code_at(0);
    const auto sets_argument = [&](int at) {
      return code.is_any(at, {"InitBuffer", "InitBufPool"}) || code[at].starts_with("aclrtMalloc");
    };
    const auto is_tensor = [&](int at) { return code.is_any(at, {"LocalTensor"}); };
    const std::optional<int> call = only_call(0, [&](int at, int open) {
      const int position = code.is_any(open + 1, {"AscendC"}) ? open + 3 : open + 1;
      return sets_argument(at) || code.is_any(at, {"Alloc", "GmAlloc"}) || is_tensor(at) ||
             is_tensor(type_before(code, at)) ||
             (code.is_any(position, {"TPosition"}) && code.is_any(position + 1, {"::"}));
    });
    if (!call) return "";
    return sets_argument(*call) ? of_argument(0, *call, 0, "") : of_construction(0, *call, "");
  }

 private:
  [[nodiscard]] const SourceCode& code_at(size_t level) const { return files_(origin_.chain[level].file); }

  static int type_before(const SourceCode& code, int name) {
    return code.is_any(name - 1, {">"}) ? code.partner(name - 1) - 1 : name - 1;
  }

  // Returns the callee's token if the line has exactly one wanted call. Debug information puts a call in a
  // macro's arguments on the macro's first line, so if the line has no such call, its statement is searched.
  [[nodiscard]] std::optional<int> only_call(size_t level,
                                             const std::function<bool(int name, int open)>& is_wanted) const {
    if (level >= origin_.chain.size()) return std::nullopt;
    const SourceCode& code = code_at(level);
    const CodeRange line = code.on_line(origin_.chain[level].line);
    if (line.begin == line.end) return std::nullopt;
    for (const CodeRange& range : {line, code.statements_around(line)}) {
      std::vector<int> calls;
      for (int at = range.begin; at < range.end; ++at) {
        const std::optional<int> open = code.is_name(at) ? arguments_after(code, at) : std::nullopt;
        if (open && !is_definition(code, at, *open) && is_wanted(at, *open)) calls.push_back(at);
      }
      if (!calls.empty()) return calls.size() == 1 ? std::optional(calls.front()) : std::nullopt;
    }
    return std::nullopt;
  }

  static bool is_definition(const SourceCode& code, int name, int open) {
    const int brace = code.partner(open) + (code.is_any(code.partner(open) + 1, {"const"}) ? 2 : 1);
    const auto function = code.is_any(brace, {"{"}) ? code.function_around(brace + 1) : std::nullopt;
    return function && function->name == code[name];
  }

  [[nodiscard]] std::optional<int> call_of(size_t level, const std::string& function) const {
    return only_call(level, [&](int at, int /*open*/) { return code_at(level)[at] == function; });
  }

  [[nodiscard]] std::string of_argument(size_t level, int call, size_t index,
                                        const std::string& parts) const {
    const SourceCode& code = code_at(level);
    const std::vector<CodeRange> arguments = code.items_in(*arguments_after(code, call));
    return index < arguments.size() ? of_object(level, object_in(code, arguments[index]), parts) : "";
  }

  [[nodiscard]] std::string of_result(size_t level, int call, const std::string& parts) const {
    const SourceCode& code = code_at(level);
    const CodeRange value =
        with_casts(code, {postfix_start(code, call), code.partner(*arguments_after(code, call)) + 1});
    if (!is_returned(code, value)) return of_object(level, receiver_of(code, value), parts);
    const auto function = code.function_around(call);
    return function ? of_return(level, *function, parts) : "";
  }

  [[nodiscard]] std::string of_return(size_t level, const SourceCode::Function& function,
                                      const std::string& parts) const {
    const std::optional<int> call = call_of(level + 1, function.name);
    return call ? of_result(level + 1, *call, parts) : "";
  }

  // Names a buffer made by `T x(...)`, by a member's initialiser `x(...)`, or as a value `T(...)`.
  [[nodiscard]] std::string of_construction(size_t level, int name, const std::string& parts) const {
    const SourceCode& code = code_at(level);
    const bool is_initialiser = code.is_any(name - 1, {":", ","}) && !code.function_around(name);
    if (!is_initialiser && (!is_declared_at(code, name) || code.is_any(name - 1, {"template"})))
      return of_result(level, name, parts);
    // In `T a(...), b(...);` the line cannot tell which is meant.
    const int next = code.partner(*arguments_after(code, name)) + 1;
    const bool shares_line =
        !is_initialiser && code.is_any(next, {","}) && code.line_of(next + 1) == code.line_of(name);
    return shares_line ? "" : of_object(level, NamedObject{name}, parts);
  }

  [[nodiscard]] std::string of_object(size_t level, const std::optional<NamedObject>& object,
                                      const std::string& inner_parts) const {
    if (!object) return "";
    const SourceCode& code = code_at(level);
    const std::string parts = object->parts + inner_parts;
    const auto function = code.function_around(object->variable);
    if (!function) return std::string(code[object->variable]) + parts;
    if (!code.is_any(object->variable - 2, {"this"})) {
      if (const auto declared = declaration_of(code, object->variable, *function))
        return of_local(level, *declared, *function, parts);
      if (const auto index = parameter_index(code, object->variable, *function)) {
        const std::optional<int> call = call_of(level + 1, function->name);
        return call ? of_argument(level + 1, *call, *index, parts) : "";
      }
    }
    return of_member(level, std::string(code[object->variable]) + parts, *function);
  }

  static std::optional<int> declaration_of(const SourceCode& code, int use,
                                           const SourceCode::Function& function) {
    for (int at = use; at >= function.body.begin; --at) {
      if (code[at] == code[use] && is_declared_at(code, at)) return at;
    }
    return std::nullopt;
  }

  // Returns which parameter the token at `use` names. A pack has no one argument, so it gives SIZE_MAX.
  static std::optional<size_t> parameter_index(const SourceCode& code, int use,
                                               const SourceCode::Function& function) {
    for (size_t index = 0; index < function.parameters.size(); ++index) {
      const auto [begin, end] = function.parameters[index];
      for (int at = begin; at < end && !code.is_any(at, {"="}); ++at) {
        if (code[at] == code[use]) return code.is_any(at - 1, {"."}) ? SIZE_MAX : index;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string of_local(size_t level, int declared, const SourceCode::Function& function,
                                     const std::string& parts) const {
    const SourceCode& code = code_at(level);
    if (code.is_any(declared - 1, {"&"}) && code.is_any(declared + 1, {"=", ":"})) {
      const int end = code.is_any(declared + 1, {":"})
                          ? code.partner(code.parent(declared))
                          : code.statements_around({declared, declared + 1}).end - 1;
      const std::optional<NamedObject> referent = object_in(code, {declared + 2, end});
      return referent && code[referent->variable] != code[declared] ? of_object(level, referent, parts) : "";
    }
    std::string name = std::string(code[declared]) + parts;
    if (level + 1 == origin_.chain.size()) return name;

    // The function may return its local variable, or else assign it to something that outlives the call.
    std::vector<std::string_view> aliases{code[declared]};
    std::optional<NamedObject> keeper;
    bool is_in_result = false;
    for (int at = declared + 1; at < function.body.end; ++at) {
      if (std::ranges::count(aliases, code[at]) == 0 || code.is_any(at - 1, {".", "->"})) continue;
      const CodeRange value = with_casts(code, {at, at + 1});
      if (is_returned(code, value)) return of_return(level, function, parts);
      int start = at;
      while (start > function.body.begin && !code.is_any(start, {";", "return"})) --start;
      is_in_result |= code.is_any(start, {"return"}) && !code.is_any(at + 1, {".", "->", "["});
      const std::optional<NamedObject> receiver = receiver_of(code, value);
      if (!receiver) continue;
      if (declaration_of(code, receiver->variable, function)) {
        aliases.push_back(code[receiver->variable]);
      } else if (!keeper) {
        keeper = receiver;
      }
    }
    if (is_in_result) return "";
    if (keeper) return of_object(level, keeper, parts);
    return origin_.is_host_code && is_shared(level) ? "" : name;
  }

  // A member of a kernel's class goes by its own name, unless several objects have it. A member of a host
  // class, such as a DeviceBuffer, gets its object's name in front.
  [[nodiscard]] std::string of_member(size_t level, const std::string& name,
                                      const SourceCode::Function& function) const {
    if (!is_shared(level) && !origin_.is_host_code) return name;
    std::string whole = of_this(level + 1, function.name, "." + name);
    if (!whole.empty()) return whole;
    return origin_.is_host_code && is_shared(level) ? "" : name;
  }

  // Names the object for which a member function or a constructor is called.
  [[nodiscard]] std::string of_this(size_t level, const std::string& function,
                                    const std::string& parts) const {
    const std::optional<int> call = only_call(level, [&](int at, int /*open*/) {
      const SourceCode& code = code_at(level);
      return code[at] == function || code[type_before(code, at)] == function;
    });
    if (!call) return "";
    const SourceCode& code = code_at(level);
    if (code[*call] != function) return of_construction(level, *call, parts);
    if (!code.is_any(*call - 1, {".", "->"})) return "";
    return of_object(level, object_in(code, {postfix_start(code, *call - 2), *call - 1}), parts);
  }

  // Returns whether the function at `level` has made another live buffer in the same way, for another caller.
  [[nodiscard]] bool is_shared(size_t level) const {
    const CallChain& own = origin_.chain;
    return std::ranges::any_of(origin_.others, [&](const CallChain& other) {
      const auto differs = std::ranges::mismatch(own, other).in1;
      return differs != own.end() && differs > own.begin() + static_cast<ptrdiff_t>(level);
    });
  }

  const BufferNames::Origin& origin_;
  Files files_;
};

}  // namespace

std::string BufferNames::name_of(const Origin& origin, SourceLines& source) {
  const auto code_of = [&](const std::string& file) -> const SourceCode& {
    return files_.try_emplace(file, source.lines(file)).first->second;
  };
  return OwnerSearch(origin, code_of).name();
}

}  // namespace aicsim
