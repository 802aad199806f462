"""Stands in for the vendor's compiler in builds that call it by name.

Ascend C goes to aicsim as it does in a CMake project. Plain C and C++ go to aicsim's clang, unless the same
command also has Ascend C.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SOURCE_LANGUAGES = {".asc": "asc", ".cce": "asc", ".cpp": "c++", ".cc": "c++", ".cxx": "c++", ".c": "c"}
OPTIONS_WITH_VALUE = {"-D", "-U", "-I", "-L", "-l", "-MF", "-MT", "-MQ", "-mllvm", "-z"}
OPTIONS_WITH_VALUE |= {"-include", "-imacros", "-isystem", "-iquote", "-idirafter"}
OPTIONS_WITH_VALUE |= {"-Xclang", "-Xlinker", "--npu-arch", "--npu-soc"}
LINK_OPTIONS = ("-l", "-L", "-Wl,", "-Xlinker", "-z")
DEVICE_OPTIONS = ("--npu-", "--cce-")
# This text opens the objects that aicsim writes, which hold a compile command and no machine code.
OBJECT_MARK = b"aicsim commands"

# The compiler's older options name an architecture, and perhaps the one kind of core to compile for.
ARCHITECTURES = {"c100": 1001, "m200": 2002, "c220": 2201, "m300": 3002, "c310": 3510}
KINDS = {"vec": "__vector__", "cube": "__cube__", "VecCore": "__vector__", "CubeCore": "__cube__"}


@dataclass
class CommandLine:
    options: list[list[str]] = field(default_factory=list)  # each with its value
    sources: list[tuple[str, str]] = field(default_factory=list)  # each with its language
    linked: list[str] = field(default_factory=list)  # files and link options, in order
    output: str | None = None

    def has(self, option: str) -> bool:
        return [option] in self.options


def parse(words: Iterator[str]) -> CommandLine:
    line = CommandLine()
    language = "none"
    for word in words:
        if word == "-o":
            line.output = next(words, None)
        elif word.startswith("-x"):
            language = (word[2:] or next(words, "")).replace("cce", "asc")
        elif word.startswith(("-", "@")):
            option = [word, next(words, "")] if word in OPTIONS_WITH_VALUE else [word]
            if word.startswith(LINK_OPTIONS):
                line.linked += option
            else:
                line.options.append(option)
        elif own := SOURCE_LANGUAGES.get(Path(word).suffix):
            line.sources.append((word, own if language == "none" else language))
        else:
            line.linked.append(word)
    return line


def in_present_options(word: str) -> list[str]:
    """Returns any word but those older options as it is."""
    option, _, value = word.partition("=")
    if option == "--cce-soc-version":
        return [f"--npu-soc={value}"]
    if option == "--cce-soc-core-type" and value in KINDS:
        return [f"-D__global__=__global__ {KINDS[value]}"]
    name, _, kind = value.removeprefix("dav-").partition("-")
    if option == "--cce-aicore-arch" and name in ARCHITECTURES:
        kinds = in_present_options(f"--cce-soc-core-type={kind}") if kind else []
        return [f"--npu-arch=dav-{ARCHITECTURES[name]}", *kinds]
    return [word]


def holds_commands(word: str) -> bool:
    return word.endswith((".o", ".a")) and Path(word).is_file() and OBJECT_MARK in Path(word).read_bytes()


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


def compile_natively(aicsim: str, toolkit: Path, words: list[str], line: CommandLine) -> None:
    command = ["--driver-mode=gcc", *(word for word in words if not word.startswith(DEVICE_OPTIONS))]
    # Bitcode could not be linked with aicsim's objects later.
    command += ["-idirafter", str(toolkit / "include"), "-fno-lto", "-Qunused-arguments"]
    if line.sources or line.linked:
        command += ["-L", str(toolkit / "lib64"), "-lstdc++", "-lm"]
    run(aicsim, "cmake", "clang", *command)


def compile_for_simulation(aicsim: str, line: CommandLine, scratch: Path) -> None:
    words = [word for option in line.options if option != ["-c"] for word in option]
    options = [present for word in words for present in in_present_options(word)]
    objects = []
    for number, (source, language) in enumerate(line.sources):
        own_name = line.output or Path(source).with_suffix(".o").name
        objects.append(own_name if line.has("-c") else str(scratch / f"{number}.o"))
        run(aicsim, "cmake", "compile", "-x", language, *options, "-o", objects[-1], "-c", source)
    if line.has("-c"):
        return
    output = line.output or "a.out"
    if line.has("-shared") or line.has("--shared"):
        run(aicsim, "cmake", "shared", output, *objects, *line.linked)
    else:
        objects += [word for word in line.linked if word.endswith(".o")]
        run(aicsim, "cmake", "link", output, *objects, "--", *line.linked)


def main(aicsim: str, toolkit: str, *words: str) -> None:
    line = parse(iter(words))
    languages = {language for _, language in line.sources}
    if "aicpu" in languages:
        sys.exit("error: aicsim does not model the AI CPU [unsupported]")
    if "asc" not in languages and not any(map(holds_commands, line.linked)):
        compile_natively(aicsim, Path(toolkit), list(words), line)
        return
    with tempfile.TemporaryDirectory() as scratch:
        compile_for_simulation(aicsim, line, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
