import re
import shutil

from workspace import BUILD, Workspace


class Packages(Workspace):
    def test_both_packages_hold_a_working_installation(self) -> None:
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("dpkg-dev is not installed")
        packages = self.scratch / "软件 包"
        self.call("env", "LC_ALL=C", "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", packages)
        (deb,) = packages.glob("*.deb")
        depends = self.call("dpkg-deb", "--field", deb, "Depends").stdout
        for package in ["cmake", "libc6", "libdw1", "libspdlog"]:
            self.assertIn(package, depends)
        # The pass loads only in the clang of the LLVM that it was built with.
        (config,) = re.findall(r"AICSIM_LLVM_CONFIG:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
        major = self.call(config, "--version").stdout.split(".")[0]
        self.assertIn(f"clang-{major}", depends.strip().split(", "))
        self.call("dpkg-deb", "--extract", deb, "deb")
        (tarball,) = packages.glob("*.tar.gz")
        self.call("tar", "-xf", tarball)

        version = self.aicsim("--version").stdout
        for prefix in [self.folder / "deb/usr", self.folder / tarball.name.removesuffix(".tar.gz")]:
            self.assertEqual(self.call(prefix / "bin/aicsim", "--version").stdout, version)
            self.assertTrue((prefix / "lib/aicsim/pass.so").is_file())
            self.assertTrue((prefix / "lib/libaicsim.so").is_file())
            self.call(prefix / "bin/aicsim", "schema", "launch")
            self.call(prefix / "bin/aicsim", "run", prefix / "share/aicsim/kernels/launch/scale_rows.json")
            self.assertIn(version.strip(), (prefix / "share/man/man1/aicsim.1").read_text())
            self.call("bash", prefix / "share/bash-completion/completions/aicsim")
        self.assertTrue((self.folder / "deb/usr/lib/python3/dist-packages/aicsim/_kernel.py").is_file())

    def options_by_command(self) -> dict[str, set[str]]:
        options = {}
        for command in re.findall(r"^  aicsim (\w+)", self.aicsim("--help").stdout, re.MULTILINE):
            rows = re.findall(
                r"^  (-[\w-]+(?:, -[\w-]+)*)", self.aicsim(command, "--help").stdout, re.MULTILINE
            )
            options[command] = {spelling for row in rows for spelling in row.split(", ")} - {"-h"}
        self.assertIn("--slurm", options["sweep"])
        return options

    def test_the_man_page_has_every_option_under_its_command(self) -> None:
        page = self.aicsim("manual").stdout.replace("\\-", "-")
        sections = {section.split()[0]: section for section in page.split(".SS aicsim ")[1:]}
        for command, options in self.options_by_command().items():
            shown = set(re.findall(r"\\fB(-.*?)\\fR", sections[command]))
            self.assertEqual(shown, options - {"--help", "--version"})

    def complete(self, *words: str) -> set[str]:
        script = """source <(aicsim completion); COMP_WORDS=(aicsim "$@") COMP_CWORD=$#
                    _aicsim; echo "${COMPREPLY[@]}" """
        return set(self.call("bash", "-c", script, "bash", *words).stdout.split())

    def test_bash_completes_commands_options_and_values(self) -> None:
        for command, options in self.options_by_command().items():
            self.assertIn(command, self.complete(command[:2]))
            self.assertEqual(self.complete(command, "-"), options)
        self.assertEqual(self.complete("sweep", "-p", "a2,950"), {"a2,950pr", "a2,950dt"})
        self.assertEqual(self.complete("run", "--cce-auto-sync", "=", "o"), {"on", "off"})
        self.assertEqual(self.complete("run", "--set", "clock"), {"clock_mhz="})
        self.assertEqual(self.complete("schema", ""), {"launch", "product", "report"})
        self.assertEqual(self.complete("run", "k"), set())  # left to bash, as a file
        self.assertEqual(self.complete("run", "--", "-"), set())
