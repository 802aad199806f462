"""Holds the manual to what aicsim does.

Each call of aicsim in an `sh` block has its command and options checked. A line is also run, and must
succeed, unless it needs a file of the reader's own or is listed in NOT_RUN. AICSIM_SLOW_MANUAL=1 runs the
slow ones too.
"""

import json
import os
import re
import shlex
import shutil

from workspace import BUILD, REPOSITORY, Workspace

GUIDE = REPOSITORY / "docs/guide"
REFERENCE = REPOSITORY / "docs/reference"
FIGURE = r"\d+(?:\.\d+)?%?"
NOT_RUN = {r"--slurm": "test_slurm.py has a cluster", r"--gdb": "it waits for a person"}
SLOW = (
    r"^aicsim (compare|sweep) (?!kernels/launch/)|-p \w*(950|310)"
    r"|kernels/(add_rms_norm_quant|calibration|flash_attention|matmul|operator)/"
)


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
        for pattern in ["README.md", "docs/**/*.md", "kernels/*/README.md"]:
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

    def refresh(self, *words: str, status: int = 0) -> str:
        return self.call(REPOSITORY / "tools/refresh-docs", "--build", BUILD, *words, status=status).stdout

    def test_the_tables_and_samples_are_current(self) -> None:
        """If not, run tools/refresh-docs."""
        self.refresh("--check")

    def test_a_stale_page_is_found_and_mended(self) -> None:
        page = "```\n$ seq -f 'line %g: {0}' 9\nline 1: {1}\n...\nline 5: {1}\n...\nline 9: {1}\n```\n"
        self.write("page.md", page.format("new", "old"))
        self.assertIn("+line 5: new", self.refresh("--check", "page.md", status=1))
        self.refresh("page.md")
        self.assertEqual(self.read("page.md"), page.format("new", "new"))

    def test_the_guide_quotes_only_figures_that_its_samples_show(self) -> None:
        quoted = 0
        for page in GUIDE.glob("*.md"):
            parts = page.read_text().split("```")
            shown = re.findall(FIGURE, "".join(parts[1::2]))
            for figure in re.findall(rf"`({FIGURE})`", "".join(parts[::2])):
                self.assertIn(figure, shown, page.name)
                quoted += 1
        self.assertGreater(quoted, 0)

    def test_the_tutorial_keeps_its_promises(self) -> None:
        """Each edit is the one advised, each is faster, and the three together are eight times as fast."""
        page = (GUIDE / "tutorial.md").read_text()
        advised = re.findall(r": saves .*\[(\w+)\]$", page, re.MULTILINE)
        self.assertEqual(advised, ["redundant_sync", "small_bursts", "single_buffer"])
        cycles = [int(count) for count in re.findall(r"^abs_rows: (\d+) cycles", page, re.MULTILINE)]
        self.assertEqual(cycles, sorted(set(cycles), reverse=True))
        self.assertGreaterEqual(cycles[0], 8 * cycles[3])

    def test_the_reference_has_each_key_of_a_launch_file(self) -> None:
        schema = json.loads(self.aicsim("schema", "launch").stdout)
        keys = {*schema["properties"], *schema["definitions"]["tensor"]["properties"]} - {"$schema"}
        pages = "".join(
            (REFERENCE / name).read_text() for name in ["launch-files.md", "operator-projects.md"]
        )
        self.assertEqual([key for key in keys if f"`{key}`" not in pages], [])

    def test_the_reference_has_each_kind_of_finding(self) -> None:
        header = (REPOSITORY / "src/diag/finding.h").read_text()
        enumerators = header.split("enum class FindingKind")[1].split("};")[0]
        table = (REFERENCE / "findings.md").read_text().split("\n## ")[0]
        self.assertCountEqual(
            [kind.title().replace("_", "") for kind in re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE)],
            re.findall(r"^  (\w+),", enumerators, re.MULTILINE),
        )
