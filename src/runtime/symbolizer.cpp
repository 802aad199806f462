#include "runtime/symbolizer.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <boost/core/demangle.hpp>
#include <cstring>
#include <map>
#include <unordered_map>

namespace aicsim {
namespace fs = std::filesystem;
namespace {

bool covers(Dwarf_Die& die, Dwarf_Addr address) { return dwarf_haspc(&die, address) > 0; }

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

// Collects the functions that have code. DWARF nests a function's entry at any depth, as inside a namespace.
void collect_functions(Dwarf_Die& parent, std::vector<Dwarf_Die>& functions) {
  for_each_child(parent, [&](Dwarf_Die& die) {
    const bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) != 0 || dwarf_hasattr(&die, DW_AT_ranges) != 0;
    if (has_code && dwarf_tag(&die) == DW_TAG_subprogram) functions.push_back(die);
    collect_functions(die, functions);
  });
}

// Collects the inlined calls that the address lies in, innermost first.
void collect_inlined_calls(Dwarf_Die& scope, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  for_each_child(scope, [&](Dwarf_Die& die) {
    const bool is_call = dwarf_tag(&die) == DW_TAG_inlined_subroutine;
    if (dwarf_tag(&die) != DW_TAG_lexical_block && !(is_call && covers(die, address))) return;
    collect_inlined_calls(die, address, calls);
    if (is_call) calls.push_back(die);
  });
}

Dwarf_Word number(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

// The debug information of one compiled source.
class Unit {
 public:
  Unit(Dwarf_Die die, const std::vector<std::string>& user_files) : die_(die) {
    Dwarf_Attribute attribute;
    if (const char* folder = dwarf_formstring(dwarf_attr(&die_, DW_AT_comp_dir, &attribute)))
      folder_ = folder;
    for (const std::string& file : user_files) user_files_.emplace(full_path(file), file);
  }

  // Adds the address's own line and those of the inlined calls around it, innermost first, if they are the
  // user's.
  void add_user_lines(Dwarf_Addr address, std::vector<SourceLine>& lines) {
    if (!covers(die_, address)) return;
    if (Dwarf_Line* row = dwarf_getsrc_die(&die_, address)) {
      int line = 0;
      dwarf_lineno(row, &line);
      if (auto found = user_line(dwarf_linesrc(row, nullptr, nullptr), line)) lines.push_back(*found);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&die_, &files, nullptr);
    for (Dwarf_Die& call : inlined_calls(address)) {
      const char* file = dwarf_filesrc(files, number(call, DW_AT_call_file), nullptr, nullptr);
      if (auto found = user_line(file, static_cast<int>(number(call, DW_AT_call_line))))
        lines.push_back(*found);
    }
  }

  std::optional<SourceLine> user_line(const char* file, int line) const {
    if (file == nullptr || line <= 0) return std::nullopt;
    const auto found = user_files_.find(full_path(file));
    return found == user_files_.end() ? std::nullopt : std::optional(SourceLine{found->second, line});
  }

 private:
  [[nodiscard]] std::string full_path(const fs::path& file) const {
    return (folder_ / file).lexically_normal();
  }

  std::vector<Dwarf_Die> inlined_calls(Dwarf_Addr address) {
    if (functions_.empty()) collect_functions(die_, functions_);
    std::vector<Dwarf_Die> calls;
    for (Dwarf_Die& function : functions_) {
      if (covers(function, address)) collect_inlined_calls(function, address, calls);
    }
    return calls;
  }

  Dwarf_Die die_;
  fs::path folder_;
  std::map<std::string, std::string> user_files_;  // The user's spelling of each full path.
  std::vector<Dwarf_Die> functions_;
};

}  // namespace

struct Symbolizer::State {
  int descriptor = -1;
  Dwarf* dwarf = nullptr;  // Null for a stripped plugin, whose lines are then unknown.
  std::vector<Unit> units;
  std::unordered_map<uintptr_t, std::vector<SourceLine>> lines;  // The answers so far, by offset.
};

Symbolizer::Symbolizer(const fs::path& plugin, const std::vector<std::string>& user_files)
    : state_(std::make_unique<State>()) {
  state_->descriptor = open(plugin.c_str(), O_RDONLY | O_CLOEXEC);
  state_->dwarf = dwarf_begin(state_->descriptor, DWARF_C_READ);
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(state_->dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    state_->units.emplace_back(die, user_files);
  }
}

Symbolizer::~Symbolizer() {
  dwarf_end(state_->dwarf);
  close(state_->descriptor);
}

std::vector<SourceLine> Symbolizer::user_lines(std::span<const uintptr_t> return_addresses,
                                               const CodePlacement& placement) const {
  std::vector<SourceLine> all;
  for (const uintptr_t address : return_addresses) {
    if (!placement.code.contains(address)) continue;
    const uintptr_t offset = address - placement.load_address;
    const auto [entry, is_new] = state_->lines.try_emplace(offset);
    std::vector<SourceLine>& lines = entry->second;
    for (Unit& unit : state_->units) {
      if (is_new) unit.add_user_lines(offset - 1, lines);  // A return address lies just past its call.
    }
    all.insert(all.end(), lines.begin(), lines.end());
  }
  return all;
}

std::string Symbolizer::user_file(const fs::path& path) const {
  for (const Unit& unit : state_->units) {
    if (const auto found = unit.user_line(path.c_str(), 1)) return found->file;
  }
  return {};
}

std::optional<Symbolizer::Variable> Symbolizer::variable_at(uintptr_t offset) const {
  Elf* const elf = dwarf_getelf(state_->dwarf);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || offset - symbol.st_value >= symbol.st_size) continue;
      const char* const spelling = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (spelling == nullptr) return {};
      // The compiler may add a suffix after a dot, as in `count.1`. Only a mangled name is demangled, because
      // the demangler would take a plain name such as `i` for the type int.
      std::string name(spelling, std::strcspn(spelling, "."));
      if (name.starts_with("_Z")) name = boost::core::demangle(name.c_str());
      return Variable{name.substr(name.rfind(':') + 1), symbol.st_value, symbol.st_size};
    }
  }
  return {};
}

}  // namespace aicsim
