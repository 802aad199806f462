// Which files of a repository an operator project is built from. Nothing is compiled here.
#include "operator/project_files.h"

#include "operator/host_sources.h"
#include "operator/kernel_entry.h"
#include "product/catalog.h"
#include "support/catch.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim::test {
namespace {

namespace fs = std::filesystem;

// A repository whose operator Scale is in math/scale.
class RepositoryBench : public Scratch {
 public:
  RepositoryBench() {
    put({"LICENSE", "math/CMakeLists.txt"});
    write("math/scale/op_host/scale_def.cpp", "OP_ADD(Scale);");
  }

  void put(const std::vector<std::string>& names) {
    for (const std::string& name : names) write(name, "");
  }
  [[nodiscard]] fs::path project() const { return fs::canonical(*this / "math/scale"); }
  [[nodiscard]] std::string name_of(const fs::path& file) const { return fs::relative(file, path()); }

  // Returns the file that an #include in the project leads to, or "".
  std::string header_for(const std::string& name, bool is_host) {
    const fs::path source = write(is_host ? "math/scale/op_host/a.cpp" : "math/scale/op_kernel/a.cpp",
                                  fmt::format("#include \"{}\"\n", name));
    Repository repository(project(), project(), {});
    HeaderSearch search(repository,
                        {.dependencies = repository.projects_named("needed"), .is_host = is_host});
    const Paths met = search.follow(source);
    return met.size() > 1 ? name_of(met[1]) : "";
  }

  // Returns how each host source is built, by its file's name.
  [[nodiscard]] std::map<std::string, std::string> host_uses(const std::vector<std::string>& needed) const {
    ProjectFiles files(project(), load_product("a2").architecture,
                       {.root = project(), .dependencies = needed});
    BuildRequest request;
    files.complete_host_build(request, host_sources_of(project()), /*is_complete=*/false, "");
    std::map<std::string, std::string> uses;
    for (const fs::path& source : request.inputs) uses[source.stem()] = "required";
    for (const auto& [source, use] : request.spare_sources)
      uses[fs::path(source).stem()] =
          std::array{"if supported", "on demand", "for variables"}[static_cast<int>(use)];
    return uses;
  }
};

TEST_CASE("a header is found where the repository's build would have put it") {
  RepositoryBench bench;
  bench.put({"norm/rms/op_kernel/base.h", "norm/rms/op_kernel/private.h", "norm/rms/op_host/leaked.h",
             "common/inc/op_kernel/chip.h", "common/inc/op_kernel/kernel_operator.h",
             "math/common/op_kernel/both.h", "norm/common/op_kernel/both.h", "math/common/op_host/either.h",
             "math/needed/op_host/either.h", "third_party/tiles/include/tiles/gemm.hpp",
             "math/scale/op_kernel/deep/own.h", "math/scale/tests/mock.h", "tools/loose.h"});
  const std::vector<std::pair<std::string, std::string>> for_kernels{
      {"../rms/base.h", "norm/rms/op_kernel/base.h"},
      {"../../rms/base.h", "norm/rms/op_kernel/base.h"},
      {"../inc/chip.h", "common/inc/op_kernel/chip.h"},
      {"op_kernel/chip.h", "common/inc/op_kernel/chip.h"},
      {"../common/both.h", "math/common/op_kernel/both.h"},
      {"both.h", "math/common/op_kernel/both.h"},
      {"tiles/gemm.hpp", "third_party/tiles/include/tiles/gemm.hpp"},
      {"own.h", "math/scale/op_kernel/deep/own.h"},
      {"kernel_operator.h", ""},
      {"private.h", ""},
      {"mock.h", ""},
      {"loose.h", ""}};
  for (const auto& [name, file] : for_kernels) {
    INFO(name);
    CHECK(bench.header_for(name, /*is_host=*/false) == file);
  }
  CHECK(bench.header_for("either.h", true) == "math/needed/op_host/either.h");
  CHECK(bench.header_for("rms/op_host/leaked.h", true) == "norm/rms/op_host/leaked.h");
  CHECK(bench.header_for("leaked.h", true) == "norm/rms/op_host/leaked.h");
}

TEST_CASE("a tag in a path reserves a file for one architecture") {
  const ArchitectureFiles a2(load_product("a2").architecture, {.other_chip_folders = {"new", "."}});
  for (const char* file : {"/arch35/p/op_host/a.cpp", "p/op_host/arch22/a.cpp", "p/op_host/arch32/a.cpp",
                           "p/op_host/search35.cpp", "p/op_host/a_arch22_arch35.cpp"})
    CHECK(a2.fit(file) == ArchitectureFit::Ours);
  CHECK(a2.fit("p/op_host/a_arch38.cpp") == ArchitectureFit::NamedForOther);
  CHECK(a2.fit("p/op_host/op_tiling/arch35/a.cpp") == ArchitectureFit::InFolderOfOther);
  CHECK(a2.fit("p/op_host/new/a.cpp") == ArchitectureFit::InFolderOfOther);
  const ArchitectureFiles older(load_product("310p").architecture, {.chip_folders = {"arch22"}});
  CHECK(older.fit("p/op_host/arch22/a.cpp") == ArchitectureFit::Ours);
}

TEST_CASE("host sources come from the project, its neighbours and shared folders") {
  RepositoryBench bench;
  bench.write("math/scale/op_host/tile.cpp",
              "#include \"opdev/op_log.h\"\n#include \"hash.h\"\n#include "
              "\"rms/op_host/rms.h\"\nIMPL_OP_OPTILING(Scale);");
  bench.write("math/scale/op_host/scale_l0.cpp", "#include \"opdev/op_log.h\"");
  bench.write("math/needed/op_host/more.cpp", "REGISTER_TILING_TEMPLATE(\"Scale\", More, 1);");
  bench.write("math/needed/op_host/shapes.cpp", "IMPL_OP_INFERSHAPE(Scale);");
  bench.write("math/needed/op_host/theirs.cpp", "IMPL_OP_OPTILING(ScaleV2);");
  bench.write("math/scale/op_host/proto.cpp", "IMPL_OP(Scale).InferShape(Infer);");
  bench.write("math/scale/op_host/both.cpp", "IMPL_OP(Scale).InferShape(Infer).Tiling(Tile);");
  bench.put({"math/scale/op_host/infer.cpp", "math/scale/op_host/x_arch35.cpp",
             "math/scale/op_host/arch35/y.cpp", "common/inc/hash.h", "common/src/hash.cpp",
             "common/src/unused.cpp", "norm/rms/op_host/rms.h", "norm/rms/op_host/plan.cpp",
             "norm/unrelated/op_host/z.cpp"});
  CHECK(bench.host_uses({"needed"}) == std::map<std::string, std::string>{{"scale_def", "required"},
                                                                          {"tile", "required"},
                                                                          {"more", "required"},
                                                                          {"both", "required"},
                                                                          {"proto", "if supported"},
                                                                          {"infer", "if supported"},
                                                                          {"shapes", "if supported"},
                                                                          {"theirs", "on demand"},
                                                                          {"x_arch35", "on demand"},
                                                                          {"hash", "on demand"},
                                                                          {"plan", "on demand"},
                                                                          {"y", "for variables"}});
}

TEST_CASE("an operator without a tiling source of its own gets the one that registers it") {
  RepositoryBench bench;
  bench.write("math/group/op_host/all.cpp", "IMPL_OP_OPTILING(Scale);");
  CHECK(bench.host_uses({}).at("all") == "required");
  bench.write("math/scale/op_host/scale_arch35.cpp", "IMPL_OP_OPTILING(Scale);");
  CHECK(bench.host_uses({}) ==
        std::map<std::string, std::string>{{"scale_def", "required"}, {"scale_arch35", "required"}});
}

TEST_CASE("the kernel is the __global__ function of the operator's name") {
  Scratch scratch;
  const auto entry_in = [&](std::string_view text, const std::string& file = "scale_v2.cpp") {
    return find_kernel({scratch.write(file, text)}, "ScaleV2", "", "");
  };
  const KernelEntry plain = entry_in("template <class T> void ScaleV2() {}\n__global__ void scale_v2() {}");
  CHECK(plain.function == "scale_v2");
  CHECK_FALSE(plain.may_be_template);
  CHECK_FALSE(entry_in("template <int N> __global__ __aicore__ void scale_v2() {}").may_be_plain);
  CHECK(entry_in("#if NEW\ntemplate <int N>\n#endif\n__global__ void scale_v2() {}").may_be_plain);
  CHECK(entry_in("ENTRY void scaleV2() {}", "other.cpp").function == "scaleV2");
  CHECK(entry_in("DEFINE_KERNEL()").function == "scale_v2");
  CHECK(fault_of([&] { entry_in("DEFINE_KERNEL()", "other.cpp"); }).kind == FindingKind::BadInput);
}

}  // namespace
}  // namespace aicsim::test
