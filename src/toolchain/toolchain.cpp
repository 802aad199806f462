#include "toolchain/toolchain.h"

#include <sys/utsname.h>

#include <algorithm>

#include "diag/finding.h"
#include "toolchain/builder.h"
#include "toolchain/compile_options.h"
#include "toolchain/elf_file.h"
#include "toolchain/library.h"
#include "toolchain/source/host_guards.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptPlugins = 1024;

// The binary interface between plugins and aicsim depends only on the version, our headers and the clang.
const std::string& abi_digest() {
  static const std::string abi = [] {
    std::vector<std::string> parts{std::string(aicsim_version()), needed_clang()};
    for (const fs::path& header : own_header_files()) {
      parts.insert(parts.end(), {header.lexically_relative(own_headers_folder()), read_file(header)});
    }
    return digest(parts);
  }();
  return abi;
}

// A library is linked otherwise than a plugin. With a digest of its own, it is rebuilt if it is given as one.
std::string library_abi_digest() { return digest({abi_digest(), "library"}); }

std::string host_processor() {
  utsname host{};
  uname(&host);
  return host.machine;
}

Manifest manifest_of_sources(const BuildRequest& request) {
  Manifest manifest{.source_options = request.source_options,
                    .part = request.part,
                    .preamble = request.preamble,
                    .spare_sources = request.spare_sources};
  for (const fs::path& source : request.inputs) {
    if (is_plugin(source)) {
      throw Fault(FindingKind::BadInput, "{}: a plugin cannot be linked with other files", source.string());
    }
    // With options of its own, a source may be compiled more than once.
    const bool is_new = manifest.files.emplace(source, read_source(source)).second;
    if (is_new || !request.source_options.empty()) manifest.sources.push_back(source);
  }
  return manifest;
}

// Copies the request's settings into the manifest. A setting that the request lacks stays as it is.
void apply(const BuildRequest& request, Manifest& manifest) {
  // The compiler that another aicsim release recorded may be a g++, or a clang that cannot load this
  // release's pass.
  if (manifest.abi != abi_digest()) manifest.compiler.clear();
  manifest.version = aicsim_version();
  manifest.abi = abi_digest();
  manifest.host = host_processor();
  manifest.architecture = request.architecture;
  manifest.coupled_cores = request.coupled_cores;
  for (const std::string& define : request.defines) set_define(manifest.defines, define);
  for (const std::string folder : request.include_folders) {
    if (std::ranges::count(manifest.include_folders, folder) == 0) manifest.include_folders.push_back(folder);
  }
  std::ranges::copy(request.switches, std::back_inserter(manifest.switches));
  if (request.compiler) manifest.compiler = *request.compiler;
  if (request.entry_kernel) manifest.entry_kernel = request.entry_kernel;
  if (request.auto_sync) manifest.auto_sync = *request.auto_sync;
  if (request.kernel_kind) manifest.kernel_kind = request.kernel_kind;
  if (request.product) manifest.product = request.product;
}

Compiler choose_compiler(const BuildRequest& request, const Manifest& manifest) {
  std::optional<Compiler> compiler = Compiler::find(manifest.compiler, request.optimises);
  if (!compiler && !request.compiler)
    compiler = Compiler::find("", request.optimises);  // The plugin's compiler may be gone.
  if (compiler) return *compiler;
  throw Fault(
      Finding{.kind = FindingKind::Incomplete,
              .message = "cannot find the C++ compiler " + request.compiler.value_or(needed_clang()),
              .fix = fmt::format("install {}, or give the path of its clang++ with --cxx", needed_clang())});
}

// The cache key covers the sources, and the headers that can be found without running a compiler. Any other
// file that the build read is checked for changes by its date.
fs::path cached_plugin(Manifest& manifest, SourceOrigin origin, const Compiler& compiler) {
  const CacheFolder plugins("plugins", kKeptPlugins);
  const std::string key =
      digest({encode(manifest), compiler.identity(), origin == SourceOrigin::Disk ? "disk" : "carried"});
  const SourceFiles keyed = origin == SourceOrigin::Disk ? manifest.files : SourceFiles{};
  if (const auto memo = WatchedFiles::recall(key, keyed); memo && plugins.has(memo->result)) {
    manifest = read_manifest(plugins / memo->result);
    return plugins / memo->result;
  }

  Builder builder(manifest, origin, compiler);
  const fs::path plugin = builder.build();
  for (const auto& [name, text] : manifest.files) {
    if (origin == SourceOrigin::Disk && read_file(name) != text) {
      throw Fault(FindingKind::Incomplete, "{}: changed while it was being compiled; run again", name);
    }
  }
  const std::string entry = digest({read_binary(plugin)}) + ".so";
  plugins.put(entry, plugin);
  builder.watched().remember(key, entry, keyed);
  return plugins / entry;
}

// Adds the headers that the sources and their options could lead to.
void add_headers(Manifest& manifest) {
  std::vector<std::string> all_folders = manifest.include_folders;
  for (size_t source = 0; source < manifest.sources.size(); ++source) {
    const SourceOptions options = manifest.options_of(source);
    SortedSwitches switches = sort_switches(options.switches);
    std::vector<std::string> folders = switches.quote_folders;
    std::ranges::copy(options.include_folders, std::back_inserter(folders));
    for (const std::string& folder : folders) {
      if (std::ranges::count(all_folders, folder) == 0) all_folders.push_back(folder);
    }
    folders.emplace_back();  // A header of -include may also lie in the current folder.
    std::ranges::copy(switches.macro_headers, std::back_inserter(switches.forced_headers));
    for (const std::string& header : switches.forced_headers) {
      for (const fs::path folder : folders) {
        const std::string name = header_name(folder / header);
        std::error_code unreachable;
        if (fs::is_regular_file(name, unreachable)) manifest.files.try_emplace(name, read_file(name));
      }
    }
  }
  add_included_files(manifest.files, all_folders);
}

// A CMake build's executable is a script with the plugin appended, but the loader needs the plugin alone.
fs::path loadable(const fs::path& plugin) {
  if (!is_launcher(plugin)) return fs::absolute(plugin);
  const CacheFolder plugins("plugins", kKeptPlugins);
  const std::string bytes = read_binary(plugin);
  const std::string entry = digest({bytes}) + ".so";
  plugins.keep(entry, bytes);
  return plugins / entry;
}

BuiltPlugin describe(fs::path file, const Manifest& manifest) {
  BuiltPlugin built{.file = std::move(file),
                    .auto_sync = manifest.auto_sync,
                    .kernel_kind = manifest.kernel_kind,
                    .texts = manifest.files};
  for (const auto& [name, text] : manifest.files) built.user_files.push_back(name);
  for (const HostGuard& guard : manifest.host_guards) built.warnings.push_back(warning_of(guard));
  for (const std::string& cause : manifest.left_out) {
    built.warnings.push_back({.severity = Severity::Warning,
                              .kind = FindingKind::Unsupported,
                              .message = "the host code runs without one of its sources: " + cause});
  }
  for (size_t source = 0; source < manifest.sources.size(); ++source) {
    const SortedSwitches switches = sort_switches(manifest.options_of(source).switches);
    built.vf_fusion = built.vf_fusion && switches.vf_fusion;
    for (const std::string& option : switches.dropped) {
      if (std::ranges::count(built.dropped_options, option) == 0) built.dropped_options.push_back(option);
    }
  }
  return built;
}

}  // namespace

BuiltPlugin build_plugin(const BuildRequest& request) {
  if (request.inputs.empty()) throw Fault(FindingKind::BadInput, "no source to build");
  const fs::path& first = request.inputs.front();
  const bool from_plugin = request.inputs.size() == 1 && starts_like_elf(first);
  Manifest manifest = from_plugin ? read_manifest(first) : manifest_of_sources(request);
  const std::string as_built = from_plugin ? encode(manifest) : "";
  const size_t known_folders = manifest.include_folders.size();
  apply(request, manifest);
  if (from_plugin && request.optimises && encode(manifest) == as_built)
    return describe(loadable(first), manifest);

  if (!from_plugin || manifest.include_folders.size() > known_folders) add_headers(manifest);
  const fs::path plugin = cached_plugin(manifest, from_plugin ? SourceOrigin::Manifest : SourceOrigin::Disk,
                                        choose_compiler(request, manifest));
  return describe(plugin, manifest);
}

void build_library(const BuildRequest& request, const LibraryLink& link, const fs::path& output) {
  Manifest manifest = manifest_of_sources(request);
  apply(request, manifest);
  add_headers(manifest);
  manifest.abi = library_abi_digest();
  Builder builder(manifest, SourceOrigin::Disk, choose_compiler(request, manifest));
  write_file(output, read_binary(builder.build_library(link)));
  fs::permissions(output, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

BuiltLibrary read_library(const fs::path& file) {
  std::optional<std::string> unstripped = read_section(file, kUnstrippedSection);
  if (!unstripped)
    throw Fault(FindingKind::BadInput, "{}: not a shared library that aicsim built", file.string());
  const Manifest manifest = read_manifest(file);
  return {describe(file, manifest), *std::move(unstripped), manifest.architecture, manifest.product,
          manifest.abi == library_abi_digest()};
}

void write_launch_headers(const fs::path& library, const fs::path& folder) {
  const ElfFile elf(library);
  fs::create_directories(folder);
  for (const std::string& symbol : elf.strong_symbols()) {
    if (symbol.starts_with(kLauncherPrefix))
      write_file(folder / (symbol + ".h"), launch_header(symbol.substr(kLauncherPrefix.size())));
  }
}

PreprocessedProgram preprocess_program(const BuildRequest& request) {
  const bool from_plugin = request.inputs.size() == 1 && starts_like_elf(request.inputs.front());
  Manifest manifest = from_plugin ? read_manifest(request.inputs.front()) : manifest_of_sources(request);
  apply(request, manifest);
  if (!from_plugin || !request.include_folders.empty()) add_headers(manifest);
  Builder builder(manifest, from_plugin ? SourceOrigin::Manifest : SourceOrigin::Disk,
                  choose_compiler(request, manifest));
  std::vector<std::string> texts = builder.preprocessed_texts();
  return {digest({manifest.entry_kernel.value_or(""), digest(texts)}), manifest.files, std::move(texts)};
}

std::string dependency_rule(const BuildRequest& request, const std::string& target) {
  Manifest manifest = manifest_of_sources(request);
  apply(request, manifest);
  add_headers(manifest);
  return Builder(manifest, SourceOrigin::Disk, choose_compiler(request, manifest)).dependency_rule(target);
}

// An editor shows the source for one kind of core, so the core's type is a constant there.
std::vector<std::string> editor_flags(const BuildRequest& request) {
  Manifest manifest;
  apply(request, manifest);
  const CoreImage image = request.coupled_cores                     ? CoreImage::Coupled
                          : request.kernel_kind == KernelKind::Cube ? CoreImage::Cube
                                                                    : CoreImage::Vector;
  Arguments flags = choose_compiler(request, manifest).editor_options();
  for (const Arguments& more :
       {architecture_macros(request.architecture), lenient_options(),
        image_options(image, request.architecture), sort_switches(manifest.switches).language})
    flags.insert(flags.end(), more.begin(), more.end());
  for (const auto& [name, value] : manifest.defines) flags.push_back(fmt::format("-D{}={}", name, value));
  for (const std::string& folder : manifest.include_folders)
    flags.push_back("-I" + fs::absolute(folder).string());
  return flags;
}

bool is_plugin(const fs::path& file) {
  if (!starts_like_elf(file)) return false;
  read_manifest(file);  // refuses other binaries
  return true;
}

std::optional<std::string> plugin_product(const fs::path& file) { return read_manifest(file).product; }

std::string_view aicsim_version() { return AICSIM_VERSION; }

}  // namespace aicsim
