#include "toolchain/compile_commands.h"

#include <ar.h>
#include <elf.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "diag/finding.h"
#include "io/files.h"
#include "toolchain/elf_file.h"
#include "toolchain/library.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kCommandsHeading = "aicsim commands 1";

void add_commands(std::istream&& in, std::vector<CompileCommand>& commands) {
  std::string word(kCommandsHeading.size() + 1, '\0');
  if (!in.read(word.data(), std::ssize(word)) || word != std::string(kCommandsHeading) + '\0') return;
  while (std::getline(in, word, '\0')) {
    CompileCommand& command = commands.emplace_back(CompileCommand{word});
    while (std::getline(in, word, '\0') && !word.empty()) command.words.push_back(word);
  }
}

// A build that calls the compiler by name archives our objects with the system's `ar`.
LinkInput read_archive(std::string_view members) {
  LinkInput archive{.has_machine_code = false};
  while (members.size() >= sizeof(ar_hdr)) {
    const std::string digits(members.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size)));
    const size_t size = std::strtoull(digits.c_str(), nullptr, 10);
    const std::string_view member = members.substr(sizeof(ar_hdr), size);
    archive.has_machine_code |= member.starts_with(ELFMAG);
    if (member.starts_with(kCommandsHeading))
      add_commands(std::istringstream(std::string(member)), archive.commands);
    members.remove_prefix(std::min(members.size(), sizeof(ar_hdr) + size + size % 2));
  }
  return archive;
}

}  // namespace

CompileFlags flags_of(const CompileCommand& command) {
  CompileFlags flags = read_flags(command.words, command.folder);
  if (flags.source.empty() || flags.object.empty()) {
    throw Fault(FindingKind::BadInput, "a compile command needs -o OBJECT and -c SOURCE");
  }
  return flags;
}

std::string commands_text(std::span<const CompileCommand> commands) {
  std::string text = std::string(kCommandsHeading) + '\0';
  for (const CompileCommand& command : commands) {
    text += command.folder.string() + '\0';
    for (const std::string& word : command.words) {
      if (!word.empty()) text += word + '\0';
    }
    text += '\0';
  }
  return text;
}

LinkInput read_link_input(const fs::path& file) {
  LinkInput input;
  if (std::error_code unreachable; !fs::is_regular_file(file, unreachable)) return input;
  std::string start(SARMAG, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), SARMAG);
  if (start == ARMAG) return read_archive(std::string_view(read_binary(file)).substr(SARMAG));
  if (const std::optional<std::string> stored = read_section(file, kCommandsSection)) {
    add_commands(std::istringstream(*stored), input.commands);
    input.is_shared = true;
  } else {
    add_commands(std::ifstream(file, std::ios::binary), input.commands);
    input.has_machine_code = input.commands.empty();
  }
  return input;
}

}  // namespace aicsim
