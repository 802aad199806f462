#include "toolchain/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "diag/finding.h"
#include "toolchain/elf_file.h"

namespace aicsim {
namespace {

using Cbor = nlohmann::json;

constexpr int kFormat = 1;
constexpr int kAscendMachine = 0x1029;  // e_machine of AI Core code

// The user's text is stored as byte strings, since neither sources nor their names need be UTF-8.
Cbor stored(const std::string& text) { return Cbor::binary({text.begin(), text.end()}); }
Cbor stored(const std::optional<std::string>& text) { return text ? stored(*text) : Cbor(); }

Cbor stored(const std::vector<std::string>& texts) {
  Cbor list = Cbor::array();
  for (const std::string& text : texts) list.push_back(stored(text));
  return list;
}

Cbor stored(const std::map<std::string, std::string>& texts) {
  Cbor pairs = Cbor::array();
  for (const auto& [name, text] : texts) pairs.push_back(stored(std::vector{name, text}));
  return pairs;
}

std::string text_of(const Cbor& value) { return {value.get_binary().begin(), value.get_binary().end()}; }

std::optional<std::string> optional_text_of(const Cbor& value) {
  return value.is_null() ? std::nullopt : std::optional(text_of(value));
}

std::vector<std::string> list_of(const Cbor& list) {
  std::vector<std::string> texts;
  for (const Cbor& value : list) texts.push_back(text_of(value));
  return texts;
}

std::map<std::string, std::string> map_of(const Cbor& pairs) {
  std::map<std::string, std::string> texts;
  for (const Cbor& pair : pairs) texts[text_of(pair.at(0))] = text_of(pair.at(1));
  return texts;
}

std::vector<SourceOptions> source_options_of(const Cbor& list) {
  std::vector<SourceOptions> all;
  for (const Cbor& own : list) {
    all.push_back(
        {map_of(own.at(0)), list_of(own.at(1)), list_of(own.size() > 2 ? own.at(2) : Cbor::array())});
  }
  return all;
}

std::vector<HostGuard> host_guards_of(const Cbor& list) {
  std::vector<HostGuard> guards;
  for (const Cbor& guard : list) guards.push_back({{text_of(guard.at(0)), guard.at(1)}, guard.at(2)});
  return guards;
}

SpareSources spare_sources_of(const Cbor& pairs) {
  SpareSources sources;
  for (const Cbor& pair : pairs) sources[text_of(pair.at(0))] = pair.at(1);
  return sources;
}

Manifest decode(const Cbor& root) {
  return {.version = root.at("version"),
          .abi = root.at("abi"),
          .host = root.at("host"),
          .architecture = {root.at("npu_arch"), root.at("cce_aicore"), root.at("dav")},
          .compiler = text_of(root.at("compiler")),
          .defines = map_of(root.at("defines")),
          .include_folders = list_of(root.at("include_folders")),
          .sources = list_of(root.at("sources")),
          .source_options = source_options_of(root.value("source_options", Cbor::array())),
          .files = map_of(root.at("files")),
          .entry_kernel = optional_text_of(root.at("entry_kernel")),
          .auto_sync = root.at("auto_sync"),
          .kernel_kind = kKernelKindNames.parse(root.at("kernel_kind").get<std::string>()),
          .product = optional_text_of(root.at("product")),
          .coupled_cores = root.value("coupled_cores", false),
          .part = root.value("part", ProgramPart::Whole),
          .preamble = text_of(root.value("preamble", stored(std::string()))),
          .switches = list_of(root.value("switches", Cbor::array())),
          .host_guards = host_guards_of(root.value("host_guards", Cbor::array())),
          .spare_sources = spare_sources_of(root.value("spare_sources", Cbor::array())),
          .left_out = list_of(root.value("left_out", Cbor::array()))};
}

bool holds_device_code(const ElfFile& elf) {
  return elf.machine() == kAscendMachine || std::ranges::any_of(elf.sections(), [](const auto& section) {
           return section.first.starts_with(".aicore_binary") || section.first.starts_with(".ascend.");
         });
}

}  // namespace

void set_define(DefineMap& defines, const std::string& define) {
  const size_t equals = define.find('=');
  defines[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
}

SourceOptions Manifest::options_of(size_t source) const {
  SourceOptions options = source < source_options.size() ? source_options[source] : SourceOptions{};
  for (const auto& [name, value] : defines) options.defines[name] = value;
  options.include_folders.insert(options.include_folders.end(), include_folders.begin(),
                                 include_folders.end());
  options.switches.insert(options.switches.end(), switches.begin(), switches.end());
  return options;
}

std::string encode(const Manifest& manifest) {
  Cbor root;
  root["format"] = kFormat;
  root["version"] = manifest.version;
  root["abi"] = manifest.abi;
  root["host"] = manifest.host;
  root["npu_arch"] = manifest.architecture.npu_arch;
  root["cce_aicore"] = manifest.architecture.cce_aicore;
  root["dav"] = manifest.architecture.dav;
  root["compiler"] = stored(manifest.compiler);
  root["defines"] = stored(manifest.defines);
  root["include_folders"] = stored(manifest.include_folders);
  root["sources"] = stored(manifest.sources);
  for (const SourceOptions& options : manifest.source_options) {
    root["source_options"].push_back(
        Cbor::array({stored(options.defines), stored(options.include_folders), stored(options.switches)}));
  }
  root["files"] = stored(manifest.files);
  root["entry_kernel"] = stored(manifest.entry_kernel);
  root["auto_sync"] = manifest.auto_sync;
  root["kernel_kind"] = manifest.kernel_kind ? kKernelKindNames[*manifest.kernel_kind] : "";
  root["product"] = stored(manifest.product);
  root["coupled_cores"] = manifest.coupled_cores;
  root["part"] = manifest.part;
  root["preamble"] = stored(manifest.preamble);
  root["switches"] = stored(manifest.switches);
  for (const HostGuard& guard : manifest.host_guards)
    root["host_guards"].push_back(Cbor::array({stored(guard.line.file), guard.line.line, guard.is_compiled}));
  for (const auto& [name, use] : manifest.spare_sources)
    root["spare_sources"].push_back(Cbor::array({stored(name), use}));
  if (!manifest.left_out.empty()) root["left_out"] = stored(manifest.left_out);
  std::string bytes;
  Cbor::to_cbor(root, bytes);
  return bytes;
}

Manifest read_manifest(const std::filesystem::path& plugin) {
  const ElfFile elf(plugin);
  const auto section = elf.sections().find(std::string(kManifestSection));
  if (section == elf.sections().end()) {
    if (!holds_device_code(elf)) {
      throw Fault(FindingKind::BadInput, "{}: a binary, but not a plugin made by 'aicsim build'",
                  plugin.string());
    }
    throw Fault(
        Finding{.kind = FindingKind::Unsupported,
                .message = plugin.string() + ": aicsim cannot run device code from the vendor's compiler",
                .fix = "pass the Ascend C source instead"});
  }
  try {
    const Cbor root = Cbor::from_cbor(section->second);
    if (const int format = root.at("format"); format > kFormat) {
      throw Fault(FindingKind::BadInput, "{}: plugin format {} needs a newer aicsim; this one reads up to {}",
                  plugin.string(), format, kFormat);
    }
    Manifest manifest = decode(root);
    const auto is_carried = [&](const std::string& source) { return manifest.files.contains(source); };
    if (!manifest.sources.empty() && std::ranges::all_of(manifest.sources, is_carried)) return manifest;
  } catch (const Cbor::exception&) {  // NOLINT(bugprone-empty-catch): reported below
  }
  throw Fault(FindingKind::BadInput, "{}: the plugin's manifest is damaged", plugin.string());
}

}  // namespace aicsim
