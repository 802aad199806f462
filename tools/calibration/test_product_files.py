"""Inheritance between product files, on made-up products."""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from .left_out import read_left_out, with_families_left_out, write_left_out
from .product_files import FigureName, ProductFiles
from .rows import CalibrationError
from .test_calibration import ROW

OLD = """{"name": "old", "soc": "Old1", "figures": {
  "rate": {"value": 1, "basis": "assumed", "source": "a } in the text"},
  "delay": {"value": 2, "basis": "assumed", "source": ""}
}, "skus": [{"socs": ["Old2"], "figures": {"rate": {"value": 3, "basis": "assumed", "source": ""}}}]}
"""
NEW = """{"name": "new", "soc": "New1", "defaults_from": "OLD", "figures": {"rate": {"as_on": "Old2"}}}"""


class Products(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "old.json").write_text(OLD)
        (self.folder / "new.json").write_text(NEW)
        self.files = ProductFiles(self.folder)

    def test_a_value_reaches_the_rows_that_inherit_it_and_do_not_set_it(self) -> None:
        values = {
            FigureName("old", "rate"): 10,
            FigureName("Old2", "rate"): 30,
            FigureName("old", "delay"): 0.5,
        }
        for product, own, expected in (
            ("Old1", (), ("rate=10", "delay=0.5")),
            ("Old2", (), ("rate=30", "delay=0.5")),
            ("new", (), ("rate=30", "delay=0.5")),
            ("old", ("rate=7",), ("rate=7", "delay=0.5")),
        ):
            row = replace(ROW, product=product, overrides=own)
            self.assertEqual(self.files.with_values(row, values).overrides, expected)

    def test_writing_changes_only_the_entry(self) -> None:
        self.files.write(FigureName("Old2", "rate"), 4.0, "fitted", "")
        self.files.write(FigureName("old", "rate"), 1.5, "assumed", "a } in the text")
        expected = OLD.replace('3, "basis": "assumed"', '4, "basis": "fitted"').replace(": 1,", ": 1.5,")
        self.assertEqual((self.folder / "old.json").read_text(), expected)
        self.assertEqual(self.files.value(FigureName("new", "rate")), 4)

    def test_an_unknown_product_or_key_is_named(self) -> None:
        self.assertRaisesRegex(CalibrationError, "'Old3'", self.files.value, FigureName("Old3", "rate"))
        self.assertRaisesRegex(CalibrationError, "'pace'", self.files.value, FigureName("new", "pace"))

    def test_a_row_gets_the_figures_that_were_fitted_without_its_family(self) -> None:
        file, delay = self.folder / "left_out.csv", FigureName("old", "delay")
        write_left_out({"add": {delay: 5}, "copy": {delay: 6}}, file)
        row = replace(ROW, product="old", family="copy")
        (left_out,) = with_families_left_out([row], read_left_out(file), self.files)
        self.assertEqual(left_out.overrides, ("delay=6",))
        with self.assertRaisesRegex(CalibrationError, "no column for relu"):
            with_families_left_out([replace(row, family="relu")], read_left_out(file), self.files)
