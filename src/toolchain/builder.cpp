#include "toolchain/builder.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <utility>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "io/log.h"
#include "io/tokens.h"
#include "toolchain/compile_options.h"
#include "toolchain/elf_file.h"
#include "toolchain/errors/diagnostics.h"
#include "toolchain/errors/missing_names.h"
#include "toolchain/errors/name_clashes.h"
#include "toolchain/host_symbols.h"
#include "toolchain/source/emitter.h"
#include "toolchain/source/host_guards.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptPreludes = 6;  // about 100 MB each
constexpr size_t kKeptObjects = 256;

// This assembly embeds the manifest (the build's inputs) and defines the symbol that marks a plugin.
constexpr std::string_view kGlue = R"(
.section {},"",%progbits
.incbin "manifest"
.data
.globl aicsim_plugin
aicsim_plugin: .byte 0
.section .note.GNU-stack,"",%progbits
)";

std::string own_header(std::string_view name) {
  return fmt::format("{}ascendc/aicsim/{}", own_headers_folder(), name);
}

// The prelude, our header that precedes every source, is read with -imacros. That drops its code but keeps
// its pragmas, and libstdc++ 15 has a `#pragma GCC unroll`, which cannot stand without its loop.
void blank_prelude_pragmas(std::string& text) {
  const size_t begin = text.find("prelude.h\" 1\n");
  const size_t end = text.find("\"<built-in>\" 2\n", begin);
  if (end == std::string::npos) return;
  for (size_t at = text.find("\n#pragma", begin); at < end; at = text.find("\n#pragma", at + 1)) {
    const size_t length = text.find('\n', at + 1) - (at + 1);
    text.replace(at + 1, length, length, ' ');
  }
}

// The prelude is the header that we put before every source. It may have caused the errors if they cite a
// header that the source does not include, if one of its macros changed the faulty line, or if a -D renamed
// something in the source but not in the precompiled prelude.
bool may_come_from_prelude(const CompileErrors& errors, const TokenList& with_prelude,
                           const TokenList& without) {
  const auto is_not_included = [&](const std::string& header) {
    return std::ranges::count(without.files(), header, &TokenizedText::File::name) == 0;
  };
  const auto is_spelt_otherwise = [&](const Finding& error) {
    return !error.sites.empty() &&
           with_prelude.spelling(error.sites[0].where) != without.spelling(error.sites[0].where);
  };
  return errors.blames_define() || std::ranges::any_of(errors.cited_headers(), is_not_included) ||
         std::ranges::any_of(errors.findings(), is_spelt_otherwise);
}

}  // namespace

Builder::Builder(Manifest& manifest, SourceOrigin origin, Compiler compiler)
    : manifest_(manifest), origin_(origin), compiler_(std::move(compiler)) {
  unfinished_.trim();
  for (const std::string& kernel : kernels_launched_by_name(manifest.files)) {
    launch_headers_.keep(fmt::format("aclrtlaunch_{}.h", kernel),
                         fmt::format("#pragma once\nAICSIM_DECLARE_LAUNCH({})\n", kernel));
  }
  if (origin == SourceOrigin::Manifest) tree_ = SourceTree(manifest.files, work_.path() / "sources");
}

// The vendor's compiler discards the branch of `if ASCEND_IS_AIC` that is for the other kind of core, so that
// branch need not compile or link. One image for both kinds is quicker to build, and is tried first.
fs::path Builder::build() {
  const std::vector<ImageModels> models = read_program();
  if (is_host()) return link(with_spare_sources(compile_program(models)));
  try {
    return link(compile_for_its_cores(models));
  } catch (const Fault& fault) {
    if (fault.finding().kind == FindingKind::Incomplete || models[0].image != CoreImage::Any ||
        std::ranges::none_of(models[0].sources, &SourceModel::branches_on_core_type))
      throw;
  }
  return link(compile_for_its_cores(read_images()));
}

// A launch file's kernel that states no kind is for cube cores if it calls a template with g_coreType that is
// defined for AIC but not for AIV, as CATLASS's cube kernels are.
std::vector<Builder::Unit> Builder::compile_for_its_cores(const std::vector<ImageModels>& models) {
  std::vector<Unit> units = compile_program(models);
  if (!manifest_.entry_kernel || manifest_.kernel_kind || models.size() < 2) return units;
  // These are the template argument lists <AIV> and <AIC>, as they appear in a mangled name.
  constexpr std::string_view kForVector = "ILi2EE";
  constexpr std::string_view kForCube = "ILi1EE";
  const auto lacks = [](const Unit& unit, std::string_view arguments) {
    return std::ranges::any_of(ElfFile(unit.object).undefined_symbols(), [&](const std::string& symbol) {
      return symbol.find(arguments) != std::string::npos && dlsym(RTLD_DEFAULT, symbol.c_str()) == nullptr;
    });
  };
  // There is a unit for each source and image. With several sources, another may define the template.
  if (units.size() != 2 || !lacks(units[0], kForVector) || lacks(units[1], kForCube)) return units;
  manifest_.kernel_kind = KernelKind::Cube;
  if (!enters_on_cube_cores(manifest_, models.back())) {
    manifest_.kernel_kind.reset();
    return units;
  }
  log_warning(fmt::format("{} is taken for a cube kernel instead, as it lacks code for vector cores",
                          *manifest_.entry_kernel));
  return compile_program(read_images());
}

std::vector<Builder::Unit> Builder::compile_program(const std::vector<ImageModels>& models) {
  const BuildPlan plan = plan_build(manifest_, models);
  announce_guesses(models.front(), plan);
  std::vector<Unit> units;
  for (size_t index = 0; index < plan.images.size(); ++index) {
    const auto& [image, sources] = models[index];
    std::vector<fs::path> objects;
    objects.reserve(sources.size());
    for (size_t source = 0; source < sources.size(); ++source)
      objects.push_back(compile({source, image}, sources[source], plan));
    if (index > 0) objects = with_cube_symbols(objects, work_.path());
    for (size_t source = 0; source < sources.size(); ++source)
      units.push_back({manifest_.sources[source], objects[source]});
  }
  require_entry_kernel(models.front(), plan);
  find_host_guards(models.front());
  return units;
}

// Spare sources come first in the link, so that what the operator's own sources register wins over theirs.
std::vector<Builder::Unit> Builder::with_spare_sources(std::vector<Unit> units) {
  HostObjects objects(work_.path());
  for (Unit& unit : units) unit.object = objects.add(unit.object);
  const auto take = [&](const Unit& unit) {
    units.insert(units.begin(), {unit.source, objects.add(unit.object)});
  };
  std::map<std::string, std::string> waiting;  // the texts of the sources that are not linked
  for (const auto& [source, use] : manifest_.spare_sources) {
    watched_.add_file(source);
    if (use != SpareUse::IfSupported) {
      waiting[source] = read_file(source);
    } else if (const std::optional<Unit> unit = compile_spare(source, use)) {
      take(*unit);
    }
  }
  std::set<std::string> sought;
  const auto next_symbol = [&]() -> std::optional<std::string> {
    for (const std::string& symbol : objects.undefined()) {
      if (sought.insert(symbol).second) return symbol;
    }
    return std::nullopt;
  };
  while (const std::optional<std::string> symbol = next_symbol()) {
    for (const auto& [source, use] : manifest_.spare_sources) {
      if (!waiting.contains(source) || unbuilt_.contains(source)) continue;
      if (use == SpareUse::ForVariables && !is_variable_symbol(*symbol)) continue;
      const std::optional<Unit> unit =
          may_define(waiting[source], *symbol) ? compile_spare(source, use) : std::nullopt;
      if (!unit) continue;
      if (std::ranges::count(ElfFile(unit->object).shared_symbols(), *symbol) == 0) {
        drop_last_source();
        continue;
      }
      take(*unit);
      waiting.erase(source);
      break;
    }
  }
  return units;
}

// Adds the source to the manifest and compiles it. Returns nothing if the program must do without it.
std::optional<Builder::Unit> Builder::compile_spare(const std::string& source, SpareUse use) {
  const Job job{manifest_.sources.size()};
  manifest_.sources.push_back(source);
  manifest_.files.try_emplace(source, read_source(source));
  try {
    const BuildPlan plan{.images = {job.image}, .sources = std::vector<SourcePlan>(job.source + 1)};
    return Unit{source, compile(job, read_job(job), plan)};
  } catch (const Fault& fault) {
    Finding cause = fault.finding();
    if (cause.kind == FindingKind::Incomplete) throw;
    const std::string place = cause.sites.empty() ? "" : to_string(cause.sites.front().where) + ": ";
    cause.message = fmt::format("{} does not compile: {}{}", source, place, cause.message);
    if (use == SpareUse::IfSupported) manifest_.left_out.push_back(cause.message);
    unbuilt_[source] = std::move(cause);
  }
  drop_last_source();
  return std::nullopt;
}

void Builder::drop_last_source() {
  manifest_.sources.pop_back();
  read_without_prelude_.erase({manifest_.sources.size()});
}

std::vector<ImageModels> Builder::read_program() {
  if (is_host() || !preprocessor_tests_core_type(manifest_.files)) {
    std::vector<ImageModels> models;
    models.push_back(read_image(CoreImage::Any));
    if (is_host() || std::ranges::none_of(models[0].sources, &SourceModel::needs_images)) return models;
  }
  return read_images();
}

// A launch file runs no host code, so if its kernel is for cube cores only, their image is the whole program.
std::vector<ImageModels> Builder::read_images() {
  std::vector<ImageModels> models;
  const bool is_declared_cube = manifest_.entry_kernel && manifest_.kernel_kind == KernelKind::Cube;
  if (is_declared_cube && !manifest_.coupled_cores) {
    models.push_back(read_image(CoreImage::Cube));
    if (enters_on_cube_cores(manifest_, models[0])) return models;
    models.clear();
  }
  models.push_back(read_image(manifest_.coupled_cores ? CoreImage::Coupled : CoreImage::Vector));
  const auto may_use_cube_cores = [](const SourceModel& model) {
    return std::ranges::any_of(
        model.kernels, [](const KernelDefinition& kernel) { return kernel.kind != KernelKind::Vector; });
  };
  if (manifest_.coupled_cores || std::ranges::none_of(models[0].sources, may_use_cube_cores)) return models;
  models.push_back(read_image(CoreImage::Cube));
  if (enters_on_cube_cores(manifest_, models[1])) models.erase(models.begin());
  return models;
}

ImageModels Builder::read_image(CoreImage image) {
  ImageModels models{image};
  for (size_t source = 0; source < manifest_.sources.size(); ++source)
    models.sources.push_back(read_job({source, image}));
  return models;
}

SourceModel Builder::read_job(Job job) {
  try {
    return read(job, /*has_prelude=*/true);
  } catch (const CompileErrors&) {
    std::optional<SourceModel> own = try_without_prelude(job);
    if (!own) throw;
    read_without_prelude_.insert(job);
    return std::move(*own);
  }
}

std::string Builder::prelude_header() const { return own_header(is_host() ? "host/prelude.h" : "prelude.h"); }

Arguments Builder::device_defines() const {
  return is_host() ? Arguments{} : architecture_macros(manifest_.architecture);
}

std::string Builder::dependency_rule(const std::string& target) {
  return preprocess(0, device_defines(), {"-M", "-MQ", target, "-include", prelude_header()});
}

std::string Builder::preprocessed_digest() {
  const std::vector<ImageModels> models = read_program();
  const BuildPlan plan = plan_build(manifest_, models);
  std::vector<std::string> texts{manifest_.entry_kernel.value_or("")};
  for (const auto& [image, sources] : models) {
    for (size_t source = 0; source < sources.size(); ++source)
      texts.push_back(emit(sources[source], plan, source, image));
  }
  return digest(texts);
}

Arguments Builder::language_options(size_t source) const {
  Arguments options = lenient_options();
  std::ranges::copy(sort_switches(manifest_.options_of(source).switches).language,
                    std::back_inserter(options));
  return options;
}

// The prelude is preprocessed first, so that it holds no macros to expand a source's text a second time.
fs::path Builder::precompiled_prelude(const Arguments& language) {
  Arguments arguments = device_defines();
  arguments.insert(arguments.end(), language.begin(), language.end());
  arguments.insert(arguments.end(), {"-include", prelude_header(), "/dev/null"});
  const CacheFolder preludes("preludes", kKeptPreludes);
  const auto is_ready = [&](const std::string& entry) {
    return preludes.has(entry) && fs::exists(preludes / entry / "ready");
  };
  const std::string key = digest({manifest_.abi, compiler_.identity(), digest(arguments)});
  if (const auto memo = WatchedFiles::recall(key, {}); memo && is_ready(memo->result)) {
    watched_.add(memo->watched);
    return preludes / memo->result / "prelude.h";
  }

  const auto require_success = [](const CommandResult& result) {
    if (result.status == 0) return;
    throw Fault(FindingKind::Incomplete, "the compiler cannot build aicsim's headers:\n{}", result.errors);
  };
  WatchedFiles watched;
  const CommandResult text = compiler_.preprocess(arguments, {});
  require_success(text);
  watch_files_read(text.output, watched);
  watched_.add(watched);
  const std::string entry = digest({compiler_.installation().identity, digest(language), text.output});
  fs::path header = preludes / entry / "prelude.h";
  watched.remember(key, entry, {});
  if (is_ready(entry)) return header;
  const FolderLock lock(preludes.folder());
  if (is_ready(entry)) return header;

  log_info("precompiling the Ascend C headers, once for this compiler and architecture");
  fs::create_directories(header.parent_path());  // built in place, as clang records the header's path
  write_file(header, text.output);
  require_success(compiler_.precompile(header, language));
  write_file(preludes / entry / "ready", "");
  preludes.trim();
  return header;
}

// Sources that come from a plugin, our own headers and generated headers are in the cache key already.
void Builder::watch_files_read(std::string_view preprocessed, WatchedFiles& watched) {
  const Compiler::Installation& installation = compiler_.installation();
  watched.add_file(installation.back_end);
  for (const std::string& folder : installation.system_folders) watched.add_folder(folder);
  const Arguments generated{cache_root().string() + '/', fs::canonical(cache_root()).string() + '/'};
  const std::string own_headers = own_headers_folder();
  for (const TokenizedText::File& file : files_marked_in(preprocessed)) {
    if (file.name.starts_with('<')) continue;  // <built-in> and <command-line>
    const auto holds_it = [&](const std::string& folder) { return file.name.starts_with(folder); };
    if (holds_it(own_headers) || (file.is_system && std::ranges::any_of(generated, holds_it))) {
      watched.add_names_in(file.name);
    } else if (origin_ == SourceOrigin::Disk || file.name.starts_with('/')) {
      watched.add_source(file.name);
    }
  }
}

void Builder::watch_search(const SourceOptions& options) {
  if (origin_ != SourceOrigin::Disk) return;
  for (const std::string& folder : options.include_folders) watched_.add_folder(folder);
  for (const std::string& folder : sort_switches(options.switches).quote_folders) watched_.add_folder(folder);
  const auto uses_macro = [](const auto& file) { return includes_by_macro(file.second); };
  if (std::ranges::none_of(manifest_.files, uses_macro)) return;
  // The macro may be defined in any file, or on the command line.
  for (const auto& [name, text] : manifest_.files) watched_.add_names_in_macros(text);
  for (const auto& [name, value] : options.defines) watched_.add_names_in_macros("#define " + value);
}

// The prelude declares more than a source may have included. If that could be why the source fails, it is
// compiled again with only its own includes. The second compile's errors are reported, unless they outnumber
// the first's or a -D is at fault.
fs::path Builder::compile(Job job, const SourceModel& model, const BuildPlan& plan) {
  const std::string text = emit(model, plan, job.source, job.image);
  if (read_without_prelude_.contains(job)) return object_despite_clashes(text, std::nullopt, job.source);
  const fs::path prelude = precompiled_prelude(language_options(job.source));
  try {
    return object_despite_clashes(text, prelude, job.source);
  } catch (const CompileErrors& errors) {
    const std::optional<SourceModel> own = try_without_prelude(job);
    if (!own || !may_come_from_prelude(errors, model.tokens, own->tokens)) throw;
    try {
      return object_despite_clashes(emit(*own, plan, job.source, job.image), std::nullopt, job.source);
    } catch (const CompileErrors& own_errors) {
      if (!errors.blames_define() && own_errors.findings().size() <= errors.findings().size()) throw;
    }
    throw;
  }
}

// Our headers have the names of every product and release, so they may have one that the user's toolkit
// lacked and that the source declares itself. The source is then compiled again, with ours renamed.
fs::path Builder::object_despite_clashes(const std::string& text, const std::optional<fs::path>& prelude,
                                         size_t source) {
  try {
    return object_of(text, prelude, source);
  } catch (const CompileErrors& errors) {
    std::set<std::string> names = errors.clashing_names();
    // clang stops after 19 errors, so each compile may find more clashes.
    for (size_t known = 0; names.size() > std::exchange(known, names.size());) {
      try {
        return object_of(with_own_names_hidden((prelude ? read_file(*prelude) : "") + text, names),
                         std::nullopt, source);
      } catch (const CompileErrors& later) {
        const auto needs_ours = [&](const std::string& name) {
          return later.finding().message.find(name) != std::string::npos;
        };
        if (std::ranges::any_of(names, needs_ours)) break;
        names.insert(later.clashing_names().begin(), later.clashing_names().end());
        if (names.size() == known) throw;
      }
    }
    throw;
  }
}

// Returns nothing if the source has errors when it is read without the prelude.
std::optional<SourceModel> Builder::try_without_prelude(Job job) {
  try {
    return read(job, /*has_prelude=*/false);
  } catch (const Fault& fault) {
    if (fault.finding().kind == FindingKind::Incomplete) throw;
    return std::nullopt;
  }
}

SourceModel Builder::read(Job job, bool has_prelude) {
  // -imacros keeps the prelude's macros and include guards, and drops its text.
  Arguments first = image_options(job.image, manifest_.architecture);
  // Shipped operators ask for an inference product's separate Vector Cores on every product.
  if (!manifest_.coupled_cores) first.emplace_back("-DKERNEL_TYPE_MIX_VECTOR_CORE=KERNEL_TYPE_AIV_ONLY");
  if (has_prelude || is_host()) {
    first.insert(first.begin(), {has_prelude ? "-imacros" : "-include", prelude_header()});
  } else {
    first.insert(first.begin(), {"-include", own_header("dialect.h")});
  }
  if (manifest_.part == ProgramPart::OperatorKernel) {
    const std::string preamble = digest({manifest_.preamble}) + ".h";
    launch_headers_.keep(preamble, manifest_.preamble);
    first.insert(first.end(), {"-include", preamble});
  }
  std::string text = preprocess(job.source, device_defines(), first);
  if (has_prelude) blank_prelude_pragmas(text);
  SourceModel model = read_model(std::move(text), own_headers_folder());
  carry_headers(model);
  return model;
}

void Builder::carry_headers(const SourceModel& model) {
  if (origin_ != SourceOrigin::Disk) return;
  for (const std::string& file : model.user_files) {
    const std::string name = header_name(file);
    // #line can name a file that is not there.
    if (!manifest_.files.contains(file) && fs::is_regular_file(name))
      manifest_.files.try_emplace(name, read_file(name));
  }
}

// A source with host code under an #if on a device macro, such as __NPU_ARCH__, is preprocessed once more, as
// the vendor's host pass would see it. This is skipped with a launch file, since no host code runs then.
void Builder::find_host_guards(const ImageModels& host) {
  std::vector<HostGuard>& guards = manifest_.host_guards;
  guards.clear();
  if (manifest_.part != ProgramPart::Whole || manifest_.entry_kernel) return;
  const std::vector<Conditional> conditionals = device_conditionals(manifest_.files);
  for (size_t source = 0; source < host.sources.size(); ++source) {
    const SourceModel& ours = host.sources[source];
    const auto may_guard = [&](const Conditional& conditional) {
      return may_guard_host_code(conditional, ours);
    };
    if (std::ranges::none_of(conditionals, may_guard)) continue;
    // The vendor's host pass sees g_coreType, but not a macro for one kind of core, such as __DAV_VEC__.
    Arguments first = image_options(host.image, manifest_.architecture);
    std::erase_if(first, [](const std::string& option) { return option.starts_with("-D__DAV_"); });
    first.insert(first.begin(), {"-imacros", prelude_header()});
    try {
      const SourceModel theirs = read_model(preprocess(source, {"-D__CCE__"}, first), own_headers_folder());
      for (const HostGuard& guard : host_guards_in(conditionals, ours, theirs)) {
        if (std::ranges::count(guards, guard.line, &HostGuard::line) == 0) guards.push_back(guard);
      }
    } catch (const Fault& fault) {
      // The host pass may fail, as at an #error for an unknown architecture. Nothing is compared then.
      if (fault.finding().kind == FindingKind::Incomplete) throw;
    }
  }
}

void Builder::announce_guesses(const ImageModels& host, const BuildPlan& plan) const {
  if (manifest_.kernel_kind) return;
  for (size_t source = 0; source < host.sources.size(); ++source) {
    for (const KernelDefinition& kernel : host.sources[source].kernels) {
      if (kernel.kind) continue;
      const KernelKind kind = plan.sources[source].kind_of(kernel);
      const auto tell = kind == KernelKind::Vector ? log_info : log_warning;
      tell(fmt::format("{} states no kind and is taken for a {} kernel; --kernel-kind overrides that",
                       kernel.name, kKernelKindNames[kind]));
    }
  }
}

fs::path Builder::object_of(const std::string& text, const std::optional<fs::path>& prelude, size_t source) {
  const Arguments language = language_options(source);
  const CacheFolder objects("objects", kKeptObjects);
  const std::string key =
      digest({compiler_.installation().identity, digest(language), prelude.value_or(""), text}) + ".o";
  if (!objects.has(key)) {
    write_file(work_.path() / "unit.cpp", text);
    const CommandResult result =
        compiler_.compile(work_.path() / "unit.cpp", prelude, work_.path() / "unit.o", language);
    if (result.status != 0)
      throw CompileErrors(
          {result.errors, manifest_.files, manifest_.options_of(source).defines, text, prelude});
    objects.put(key, work_.path() / "unit.o");
  }
  return objects / key;
}

std::string Builder::preprocess(size_t source, const Arguments& macros, const Arguments& first) {
  const SourceOptions options = manifest_.options_of(source);
  const SortedSwitches switches = sort_switches(options.switches);
  Arguments arguments = macros;
  const Arguments language = language_options(source);
  for (const Arguments* more : {&language, &switches.undefines})
    arguments.insert(arguments.end(), more->begin(), more->end());
  for (const auto& [name, value] : options.defines) arguments.push_back(fmt::format("-D{}={}", name, value));
  for (const std::string& folder : options.include_folders)
    arguments.insert(arguments.end(), {"-I", tree_.locate(folder)});
  for (const std::string& folder : switches.quote_folders)
    arguments.insert(arguments.end(), {"-iquote", tree_.locate(folder)});
  arguments.insert(arguments.end(), {"-idirafter", launch_headers_.folder()});
  arguments.insert(arguments.end(), first.begin(), first.end());
  for (const std::string& header : switches.macro_headers)
    arguments.insert(arguments.end(), {"-imacros", tree_.locate(header)});
  for (const std::string& header : switches.forced_headers)
    arguments.insert(arguments.end(), {"-include", tree_.locate(header)});
  arguments.push_back(tree_.locate(manifest_.sources[source]));
  CommandResult result = compiler_.preprocess(arguments, tree_.folder());
  if (result.status != 0)
    throw CompileErrors({tree_.with_users_names(result.errors), manifest_.files, options.defines});
  watch_search(options);
  watch_files_read(result.output, watched_);
  return tree_.with_users_names(std::move(result.output));
}

void Builder::require_entry_kernel(const ImageModels& host, const BuildPlan& plan) const {
  const auto defines_it = [](const SourcePlan& source) { return source.entry_kernel.has_value(); };
  if (!manifest_.entry_kernel || std::ranges::any_of(plan.sources, defines_it)) return;
  std::vector<std::string> kernels;
  for (const SourceModel& model : host.sources) {
    for (const KernelDefinition& kernel : model.kernels) kernels.emplace_back(kernel.name);
  }
  const std::string name = plain_kernel_name(*manifest_.entry_kernel);
  throw Fault(FindingKind::BadInput, "{}: {}", fmt::join(manifest_.sources, ", "),
              kernels.empty() ? fmt::format("unknown kernel '{}'; no __global__ function is defined", name)
                              : unknown_name("kernel", name, kernels));
}

fs::path Builder::link(std::vector<Unit> units) {
  write_file(work_.path() / "manifest", encode(manifest_));
  write_file(work_.path() / "glue.s", fmt::format(kGlue, kManifestSection));
  Arguments inputs{"glue.s"};
  for (const Unit& unit : units) inputs.push_back(unit.object);
  fs::path plugin = work_.path() / "plugin.so";
  if (const CommandResult result = compiler_.link(inputs, plugin); result.status != 0) {
    throw Fault(FindingKind::BadInput, "{}: cannot link:\n{}", fmt::join(manifest_.sources, ", "),
                result.errors);
  }

  // The linker allows undefined symbols, so check here that this executable supplies each of them.
  const ElfFile linked(plugin);
  std::string stubs;
  for (const std::string& symbol : linked.undefined_symbols()) {
    if (dlsym(RTLD_DEFAULT, symbol.c_str()) != nullptr) continue;
    // An operator's host code often refers to functions of its repository that this run never calls.
    const auto unbuilt = std::ranges::find_if(
        unbuilt_, [&](const auto& source) { return may_define(manifest_.files.at(source.first), symbol); });
    const Finding* cause = unbuilt == unbuilt_.end() ? nullptr : &unbuilt->second;
    if (const std::optional<std::string> stub = is_host() ? stand_in_for(symbol, cause) : std::nullopt) {
      stubs += *stub;
      continue;
    }
    if (const std::optional<std::string> gap = explain_missing_symbol(symbol))
      throw Fault(FindingKind::Unsupported, "{}", *gap);
    if (cause != nullptr) throw Fault(*cause);
    const auto user = std::ranges::find_if(units, [&](const Unit& unit) {
      return std::ranges::count(ElfFile(unit.object).undefined_symbols(), symbol) != 0;
    });
    throw Fault(Finding{.kind = FindingKind::BadInput,
                        .message = fmt::format(
                            "{}: undefined symbol {}", (user == units.end() ? units.front() : *user).source,
                            symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol),
                        .fix = "pass the source that defines it too"});
  }
  if (stubs.empty()) return plugin;
  units.push_back({.object = object_of(stubs, std::nullopt, 0)});
  return link(std::move(units));
}

}  // namespace aicsim
