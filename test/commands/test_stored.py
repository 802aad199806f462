"""The commands take the files in test/stored/, which were written by, or for, a released aicsim."""

import json
import shutil
import struct

from workspace import REPOSITORY, Workspace

SCALED = struct.pack("<8f", *(2.5 * x for x in range(1, 9)))


class Stored(Workspace):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(REPOSITORY / "test/stored/9038ac9", self.folder, dirs_exist_ok=True)

    def test_a_launch_file_runs_and_its_report_says_what_made_it(self) -> None:
        self.aicsim("run", "launch.json", "-DSPARE=0x10", "--set", "clock_mhz=900", "--report", "new.json")
        self.assertEqual((self.folder / "y.bin").read_bytes(), SCALED)
        report = json.loads(self.read("new.json"))
        self.assertIn(report["version"], self.aicsim("--version").stdout.split())
        self.assertEqual(report["defines"], {"DTYPE": "float", "COUNT": 8, "ORDERED": 1, "SPARE": "0x10"})
        overrides = {"clock_mhz": 900, "gm.gigabytes_per_second": 610, "api.Abs": "half", "cores.ai_cores": 2}
        self.assertEqual(report["product"]["overrides"], overrides)

    def test_a_plugin_is_built_again_from_its_manifest_alone(self) -> None:
        self.call("objcopy", "--add-section", ".aicsim.manifest=manifest.cbor", "/bin/sh", "old.so")
        launch = {key: json.loads(self.read("launch.json"))[key] for key in ["blocks", "args"]}
        launch |= {"source": "old.so", "kernel": "scale<float>", "defines": {"DTYPE": "float", "COUNT": 8}}
        self.write("launch.json", json.dumps(launch))
        (self.folder / "scale.asc").unlink()
        shutil.rmtree(self.folder / "include")
        self.aicsim("run", "launch.json")
        self.assertEqual((self.folder / "y.bin").read_bytes(), SCALED)

    def test_a_retired_figure_is_ignored_and_named(self) -> None:
        note = "gm.least_request_bytes is retired and ignored"
        self.assertIn(note, self.aicsim("run", "launch.json", "-p", "whole_product.json").stderr)
        self.assertEqual((self.folder / "y.bin").read_bytes(), SCALED)
        words = ["sweep", "launch.json", "--vary", "set.gm.least_request_bytes=0,99", "--out", "out.jsonl"]
        self.assertIn(note, self.aicsim(*words).stderr)
        low, high = (line["report"] for line in self.lines())
        self.assertEqual(low["launches"], high["launches"])
        self.assertIn(note, low["product"]["timing_note"])

    def test_a_report_is_ranked_with_its_warning(self) -> None:
        launch = json.loads(self.read("report.json"))["launches"][0]
        ranking = self.aicsim("compare", "report.json").stdout
        self.assertRegex(ranking, rf"1 +report.json +{launch['cycles']} .* invalid_argument\n")

    def test_a_sweep_replaces_the_lines_of_its_own_points_and_keeps_the_others(self) -> None:
        racing, ordered = self.read("sweep.jsonl").splitlines()
        self.aicsim("sweep", "launch.json", "--vary", "ORDERED=1", "--out", "sweep.jsonl")
        new, kept = self.read("sweep.jsonl").splitlines()
        self.assertEqual(kept, racing)
        for key in ["target", "product", "values", "id"]:
            self.assertEqual(json.loads(new)[key], json.loads(ordered)[key])
        self.assertEqual(json.loads(new)["report"]["status"], "ok")
        self.assertIsNotNone(json.loads(new)["report"]["version"])
