#include "toolchain/elf_file.h"

#include <fmt/format.h>
#include <gelf.h>

#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>

#include "diag/finding.h"
#include "io/files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr uint64_t kLargestBinary = uint64_t{1} << 30;

constexpr std::string_view kLauncherStart = "#!/bin/sh\n# aicsim launcher 1\n";
constexpr std::string_view kLauncherScript = R"({}aicsim='{}'
[ -x "$aicsim" ] || aicsim=aicsim
exec "$aicsim" cmake start "$0" "$@"
{}{})";

bool is_undefined(Elf* /*elf*/, const GElf_Sym& symbol) {
  return symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
}

bool is_strong(Elf* /*elf*/, const GElf_Sym& symbol) {
  return symbol.st_shndx != SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
}

// A local symbol counts if it names a group of sections, since the linker keeps one group of each name.
bool is_shared(Elf* elf, const GElf_Sym& symbol) {
  if (symbol.st_shndx == SHN_UNDEF) return false;
  GElf_Shdr home;
  return GELF_ST_BIND(symbol.st_info) != STB_LOCAL ||
         (gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home) != nullptr && home.sh_type == SHT_GROUP);
}

std::vector<std::string> symbols_in(Elf* elf, Elf_Scn* table, size_t names,
                                    bool (*is_wanted)(Elf*, const GElf_Sym&)) {
  std::vector<std::string> wanted;
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* name = elf_strptr(elf, names, symbol.st_name);
    if (name != nullptr && *name != 0 && is_wanted(elf, symbol)) wanted.emplace_back(name);
  }
  return wanted;
}

}  // namespace

bool starts_like_elf(const fs::path& file) {
  std::string magic(SELFMAG, '\0');
  std::ifstream in(file, std::ios::binary);
  if (!in || in.read(magic.data(), SELFMAG).bad()) {
    throw Fault(FindingKind::BadInput, "{}: cannot read: {}", file.string(), std::strerror(errno));
  }
  return magic == ELFMAG || is_launcher(file);
}

ElfFile::ElfFile(const fs::path& file) {
  const auto require = [&](bool intact) {
    if (!intact) throw Fault(FindingKind::BadInput, "{}: this binary is truncated or damaged", file.string());
  };
  std::string bytes = read_binary(file);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  GElf_Ehdr header;
  size_t section_names = 0;
  require(gelf_getehdr(elf.get(), &header) != nullptr && elf_getshdrstrndx(elf.get(), &section_names) == 0);
  require(header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize <= bytes.size());
  machine_ = header.e_machine;

  const GElf_Word symbol_table = header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr about;
    require(gelf_getshdr(section, &about) != nullptr);
    if (about.sh_type == SHT_NOBITS) continue;
    const char* name = elf_strptr(elf.get(), section_names, about.sh_name);
    require(name != nullptr && about.sh_offset <= bytes.size() &&
            about.sh_size <= bytes.size() - about.sh_offset);
    sections_[name] = bytes.substr(about.sh_offset, about.sh_size);
    if (about.sh_type != symbol_table) continue;
    undefined_symbols_ = symbols_in(elf.get(), section, about.sh_link, is_undefined);
    shared_symbols_ = symbols_in(elf.get(), section, about.sh_link, is_shared);
    strong_symbols_ = symbols_in(elf.get(), section, about.sh_link, is_strong);
  }
}

std::optional<std::string> read_section(const fs::path& file, std::string_view name) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (stream == nullptr) return std::nullopt;
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(fileno(stream.get()), ELF_C_READ, nullptr),
                                                elf_end);
  size_t section_names = 0;
  if (elf_getshdrstrndx(elf.get(), &section_names) != 0) return std::nullopt;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr about;
    if (gelf_getshdr(section, &about) == nullptr) break;
    const char* its_name = elf_strptr(elf.get(), section_names, about.sh_name);
    if (its_name == nullptr || its_name != name) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr)
      return std::string(static_cast<const char*>(data->d_buf), data->d_size);
  }
  return std::nullopt;
}

void write_launcher(const fs::path& file, std::string_view plugin) {
  const std::string aicsim =
      boost::replace_all_copy(fs::read_symlink("/proc/self/exe").string(), "'", R"('\'')");
  write_file(file, fmt::format(kLauncherScript, kLauncherStart, aicsim, '\0', plugin));
  fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

bool is_launcher(const fs::path& file) {
  std::string start(kLauncherStart.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == kLauncherStart;
}

std::string read_binary(const fs::path& file) {
  std::string bytes = read_file(file, kLargestBinary);
  if (bytes.starts_with(kLauncherStart)) bytes.erase(0, bytes.find('\0') + 1);
  return bytes;
}

}  // namespace aicsim
