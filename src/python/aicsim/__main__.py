"""`python -m aicsim COMMAND...` runs a command in an environment that has the stand-in for torch_npu."""

import argparse
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

from ._environment import stand_in_environment
from ._installation import executable

_BAD_INPUT = 2
_INCOMPLETE = 4


def _seconds(text: str) -> str:
    try:
        if 0 <= float(text) < math.inf:
            return text
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds, found '{text}'")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m aicsim",
        usage="%(prog)s [OPTION...] COMMAND...",
        description="Runs a command, such as pytest or a build, with aicsim's stand-ins for torch_npu and "
        "for the vendor's toolkit. They are not Huawei's, and they simulate the npu device.",
        allow_abbrev=False,
    )
    parser.add_argument("-p", "--product", help="the chip to simulate; by default the extension's, or a2")
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="the time limit of each launch; 600 by default, 0 for none",
    )
    parser.add_argument(
        "--report", metavar="FILE", help="write a JSON report at exit; %%p is the process's id"
    )
    parser.add_argument(
        "--no-check", action="store_const", const="1", help="do not look for races or undefined data"
    )
    parser.add_argument(
        "-q", "--quiet", action="store_const", const="1", help="do not print each launch's cycles"
    )
    parser.add_argument(
        "command", nargs=argparse.REMAINDER, help="a program or a .py file, and its arguments"
    )
    return parser


def main() -> int:
    parser = _parser()
    options = vars(parser.parse_args())
    command = options.pop("command")
    if command[:1] == ["--"]:
        del command[0]
    if not command:
        parser.error("a command is needed, such as pytest")
    if command[0].endswith(".py"):
        command.insert(0, sys.executable)
    if product := options["product"]:
        described = subprocess.run(
            [executable(), "products", product], stdout=subprocess.DEVNULL, check=False
        )
        if described.returncode != 0:
            return described.returncode
    # The command may change its folder.
    for name in ("product", "report"):
        if options[name] and (name == "report" or Path(options[name]).is_file()):
            options[name] = str(Path(options[name]).absolute())

    try:
        environment = stand_in_environment()
    except OSError as error:
        print(f"error: cannot lay out the stand-ins in aicsim's cache: {error}", file=sys.stderr)
        return _INCOMPLETE
    environment |= {f"AICSIM_{name.upper()}": value for name, value in options.items() if value is not None}
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except OSError as error:
        print(f"error: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return _BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())
