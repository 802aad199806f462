"""A Session can be embedded: the libraries that it is made of keep no state and leave the process alone."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from workspace import REPOSITORY

# Each of these variables may change after start-up, for the reason given. A name stands for its last parts.
ALLOWED_VARIABLES = {
    # Functions that plugins call take no handle, so each thread has a pointer to what it is running.
    "HostThread::current",
    "HostScope::current_",
    "TypedArrays::current_",
    "running_core",
    "Lane::running",
    "kStartedThreadKey",
    # Only libaicsim.so sets these, once, for a process that calls the user's libraries on threads of its own.
    "Embedding::of_process",
    "HostScope::adopt_thread",
    # Code in plugins reads or writes these thread-local variables itself.
    "block_idx",
    "block_num",
    "__aicsim_labels",
    "__aicsim_runs_cores",
    "__aicsim_scalar_ops",
    "__aicsim_thread_ops",
    "__aicsim_simt_enter::unused",
    "simt::threadIdx",
    "simt::blockIdx",
    "simt::blockDim",
    "simt::gridDim",
    # Static constructors count the kinds of per-core state before main.
    "CoreContext::slots",
    # These objects have no state: every answer comes from the calling thread's product.
    "platform_infos",
    "PlatformInfoManager::Instance()::manager",
    # These are constants, but the toolkit makes them vectors, which are built before main.
    "UNKNOWN_RANK",
    "UNKNOWN_SHAPE",
    # The locks that keep this process's files in the compile cache from being evicted.
    "by_cache",
    "by_cache_mutex",
}
# These layers may keep caches and scratch buffers that are thread-local, since they see no session.
THREAD_CACHE_LAYERS = {"compute", "product"}

FORBIDDEN_CALLS = re.compile(
    r"v?fork|daemon|signal|sigaction|sigaltstack|raise|alarm|f?chdir|_?exit|_Exit|quick_exit"
    r"|(un)?setenv|putenv|std::set_terminate\(.*|std::filesystem::current_path\(std::filesystem.*"
)
VARIABLE = re.compile(r"\s\.(?P<thread>t?)(?:bss|data)(?!\.rel\.ro)\S*\t\w+\s+(?:\.hidden )?(?P<name>.*)")
NOT_OURS = re.compile(
    r"guard variable |reference temporary |DW\.ref\.|\.|__tls_guard|(std|boost|fmt|nlohmann|spdlog|hwy)::"
)
SOURCE_FILES = [*REPOSITORY.glob("src/**/*.h"), *REPOSITORY.glob("src/**/*.cpp")]


def layers_of_a_session() -> set[str]:
    modules = re.findall(
        r"aicsim_module\((\w+)(?: USES ([a-z ]+))?", (REPOSITORY / "src/CMakeLists.txt").read_text()
    )
    layers = {"session"}
    for name, uses in reversed(modules):
        if name in layers:
            layers.update(uses.split())
    return layers


def list_symbols(command: list[str], layer: str) -> list[str]:
    library = Path(os.environ["AICSIM_BUILD"], f"src/libaicsim_{layer}.a")
    return subprocess.run([*command, library], capture_output=True, text=True, check=True).stdout.splitlines()


def mutable_variables(layer: str) -> set[str]:
    """Leaves out constants, which lie in writable sections too if a constructor computes them."""
    sources = "\n".join(path.read_text() for path in SOURCE_FILES)
    found = set()
    for line in list_symbols(["objdump", "--syms", "--demangle"], layer):
        symbol = VARIABLE.search(line)
        if not symbol or NOT_OURS.match(symbol["name"]):
            continue
        name = re.sub(r"\[abi:\w+\]", "", symbol["name"])
        last = name.rpartition("::")[2]
        is_constant = re.search(r"\bk[A-Z]|HighwayDispatchTable$", name) or re.search(
            rf"static const(expr)? [^;={{]*\b{re.escape(last)}\b", sources
        )
        if not is_constant and not (symbol["thread"] and layer in THREAD_CACHE_LAYERS):
            found.add(name)
    return found


def forbidden_calls(layer: str) -> set[str]:
    lines = list_symbols(["nm", "--undefined-only", "--demangle"], layer)
    return set(filter(FORBIDDEN_CALLS.fullmatch, (line.strip().removeprefix("U ") for line in lines)))


def is_allowed(name: str) -> bool:
    return any(name == allowed or name.endswith("::" + allowed) for allowed in ALLOWED_VARIABLES)


class Embeddable(unittest.TestCase):
    def test_no_layer_of_a_session_has_global_state(self) -> None:
        self.assertLessEqual({"runtime", "machine", "ascendc", "analysis", "io"}, layers_of_a_session())
        for layer in layers_of_a_session():
            with self.subTest(layer):
                self.assertEqual([name for name in mutable_variables(layer) if not is_allowed(name)], [])

    def test_no_layer_of_a_session_acts_on_the_process(self) -> None:
        for layer in layers_of_a_session():
            with self.subTest(layer):
                self.assertEqual(forbidden_calls(layer), set())

    def test_both_checks_find_what_the_isolation_layer_does(self) -> None:
        self.assertIn("aicsim::(anonymous namespace)::watched", mutable_variables("isolation"))
        self.assertLessEqual({"fork", "sigaction", "_exit"}, forbidden_calls("isolation"))
