"""The commands in the `sh` blocks of the manual.

Each call of aicsim has its command and options checked. A line is also run, and must succeed, unless it
needs a file of the reader's own or is listed in NOT_RUN. AICSIM_SLOW_MANUAL=1 runs the slow ones too.

A line that starts with `$ ` is run too, and must print what follows it, where `...` stands for any lines.
"""

import os
import re
import shlex
import shutil

from workspace import REPOSITORY, Workspace

NOT_RUN = {r"--slurm": "test_slurm.py has a cluster", r"--gdb": "it waits for a person"}
SLOW = r"^aicsim (compare|sweep) (?!kernels/launch/)|kernels/(calibration|matmul|operator)/|-p \w*(950|310)"


def shown_lines(page: str) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return [line for block in blocks for line in block.replace("\\\n", "").splitlines()]


class Manual(Workspace):
    def has_its_files(self, words: list[str]) -> bool:
        """Whether the first operand is there, for a command that takes a file."""
        return words[1] in ("products", "schema", "--version") or any(self.folder.glob(words[2]))

    def test_the_commands_work(self) -> None:
        shutil.copytree(REPOSITORY / "kernels", self.folder / "kernels")
        skipped = [*NOT_RUN] if os.environ.get("AICSIM_SLOW_MANUAL") else [*NOT_RUN, SLOW]
        ran = 0
        for pattern in ["README.md", "docs/*.md", "kernels/*/README.md"]:
            for page in sorted(REPOSITORY.glob(pattern)):
                for line in shown_lines(page.read_text()):
                    words = shlex.split(line, comments=True)
                    if words[:1] != ["aicsim"]:
                        continue
                    with self.subTest(page=page.name, line=line):
                        for call in re.split(r"\s(?:&&|\|)\s", line):
                            if call.startswith("aicsim "):
                                command, *rest = shlex.split(call, comments=True)[1:]
                                self.aicsim(command, "--help", *rest)
                        if (
                            len(words) > 2
                            and not re.search("|".join(skipped), line)
                            and self.has_its_files(words)
                        ):
                            self.call("bash", "-c", line)
                            ran += 1
        self.assertGreaterEqual(ran, 3)

    def test_the_sample_output_is_current(self) -> None:
        shutil.copytree(REPOSITORY / "kernels", self.folder / "kernels")
        shutil.copytree(REPOSITORY / "kernels/unaligned", self.folder, dirs_exist_ok=True)
        samples = [
            sample
            for page in sorted(REPOSITORY.glob("docs/*.md"))
            for sample in re.findall(
                r"^\$ (aicsim .*?)\n(.*?)(?=^\$ |^```)", page.read_text(), re.MULTILINE | re.DOTALL
            )
        ]
        self.assertGreaterEqual(len(samples), 3)
        for command, shown in samples:
            with self.subTest(command):
                pattern = "".join(
                    r"(.*\n)*" if line == "..." else re.escape(line) + r"\n" for line in shown.splitlines()
                )
                self.assertRegex(self.call("bash", "-c", f"{command} 2>&1").stdout, rf"\A{pattern}\Z")
