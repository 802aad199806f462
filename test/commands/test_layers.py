"""The build step that holds each folder of src/ to the folders that it may use."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from workspace import REPOSITORY


def check_middle_layer(include: str) -> subprocess.CompletedProcess[str]:
    """Checks a tree of three layers, whose middle one has this include."""
    with tempfile.TemporaryDirectory() as root:
        for folder in ("low", "middle/part", "high"):
            Path(root, folder).mkdir(parents=True)
        Path(root, "middle/part/file.h").write_text(f"#pragma once\n#include <vector>\n#include {include}\n")
        options = [f"-DROOT={root}", "-DFOLDER=middle", "-DALLOWED=middle,low"]
        command = ["cmake", *options, "-P", str(REPOSITORY / "cmake/CheckLayer.cmake")]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_lower_folders_and_libraries_may_be_included(self) -> None:
        for include in ('"low/a.h"', '"middle/part/b.h"', "<fmt/format.h>"):
            with self.subTest(include):
                self.assertEqual(check_middle_layer(include).returncode, 0)

    def test_a_higher_folder_is_refused_by_name(self) -> None:
        for include in ('"high/a.h"', "<high/a.h>", '"../../high/a.h"'):
            with self.subTest(include):
                result = check_middle_layer(include)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn("high/a.h", result.stderr)
