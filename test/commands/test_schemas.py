"""The schemas must take what aicsim takes, and refuse the mistakes of form that it refuses."""

import json
import re
from pathlib import Path
from typing import Any

import jsonschema
from workspace import REPOSITORY, Workspace

TENSOR = {"dtype": "half", "shape": [2]}

GOOD_ARGUMENTS: list[Any] = [
    None,
    {"name": "n", "value": "$N"},
    {"fields": {"a": [1]}, "type": "T"},
    {"workspace": 64},
    [TENSOR, TENSOR],
    {"dtype": "FP16", "shape": ["$N", 1], "init": [[1], ["nan"]], "pad_bytes": 32, "save": "y.npy"},
    TENSOR | {"init": {"random": [0, 1], "seed": 7}},
    TENSOR | {"file": "x.bin", "expect": "x.bin", "rtol": 0.1, "atol": 0},
]
BAD_ARGUMENTS: list[Any] = [
    1,
    {"value": 1, "shape": [1]},
    {"workspace": -1},
    {"type": "T"},
    [{"value": 1}],
    TENSOR | {"shape": [1] * 33},
    TENSOR | {"shape": [1.5]},
    TENSOR | {"init": "ones"},
    TENSOR | {"init": {"random": [1]}},
    TENSOR | {"init": 0, "file": "x.bin"},
    TENSOR | {"rtol": 0.1},
    TENSOR | {"dtpye": "half"},
]
GOOD_LAUNCH_KEYS: list[Any] = [
    {"warm": True},
    {"$schema": "launch.schema.json", "format": 1, "blocks": 65535, "source": ["k.asc"], "include": "."},
    {"auto_sync": False, "kind": "mix_1_1", "product": "a3", "blocks": "$N"},
    {"args": [TENSOR | {"name": "x"}, {"alias": "x"}]},
    *({"args": [argument]} for argument in GOOD_ARGUMENTS),
]
BAD_LAUNCH_KEYS: list[Any] = [
    {"format": 2},
    {"blocks": 0},
    {"blocks": [2, 2]},
    {"blocks": 65536},
    {"kind": "scalar"},
    {"defines": {"A B": 1}},
    {"defines": {"A": []}},
    {"warm": "yes"},
    {"attrs": {}},
    {"project": "."},
    *({"args": [argument]} for argument in BAD_ARGUMENTS),
]
GOOD_PRODUCT_KEYS: list[Any] = [
    {"$schema": "product.schema.json", "name": "n", "title": "t", "timing": "estimated", "timing_note": "n"},
    {"figures": {"clock_mhz": {"value": 1, "basis": "measured", "source": "s"}, "api.Abs": "half"}},
    {"figures": {"clock_mhz": {"as_on": "310p"}}},
    {"soc": "S", "skus": [{"socs": ["S"], "figures": {"vector.interlocked": True}}]},
]
BAD_PRODUCT_KEYS: list[Any] = [
    {"clock_mhz": 1},
    {"timing": "exact"},
    {"figures": {"clock_mz": 1}},
    {"figures": {"clock_mhz": "fast"}},
    {"figures": {"clock_mhz": -1}},
    {"figures": {"clock_mhz": {"value": 1}}},
    {"figures": {"clock_mhz": {"value": 1, "basis": "guessed", "source": "s"}}},
    {"figures": {"clock_mhz": {"as_on": "310p", "value": 1}}},
    {"skus": [{"soc": "S"}]},
]


def without_comments(text: str) -> Any:
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda found: found[1] or "", text))


def keys_in(schema: Any) -> set[str]:
    """The keys that it gives a meaning, at any depth."""
    if isinstance(schema, list):
        return {key for item in schema for key in keys_in(item)}
    if isinstance(schema, dict):
        return set(schema.get("properties", ())) | keys_in(list(schema.values()))
    return set()


class Schemas(Workspace):
    def validator(self, kind: str) -> Any:
        schema = json.loads(self.aicsim("schema", kind).stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        return jsonschema.Draft7Validator(schema)

    def check_agreement(self, kind: str, documents: list[Any], words: list[str], status: int) -> None:
        validator = self.validator(kind)
        for document in documents:
            with self.subTest(document):
                self.write("f.json", json.dumps(document))
                self.aicsim(*words, status=status)
                self.assertEqual(validator.is_valid(document), status != 2)

    def test_launch_files_get_the_same_verdict(self) -> None:
        self.write("k.asc", "")
        self.write("x.bin", "1234")
        base = {"source": "k.asc", "kernel": "k", "blocks": 1, "defines": {"N": 2}}
        words = ["run", "f.json", "--cxx", "no-compiler"]  # so a file that is accepted ends as incomplete
        self.check_agreement("launch", [base | keys for keys in GOOD_LAUNCH_KEYS], words, 4)
        self.check_agreement("launch", [{}, *(base | keys for keys in BAD_LAUNCH_KEYS)], words, 2)

    def test_products_get_the_same_verdict(self) -> None:
        base, words = {"extends": "a2"}, ["products", "f.json"]
        self.check_agreement("product", [base | keys for keys in GOOD_PRODUCT_KEYS], words, 0)
        self.check_agreement("product", [{}, *(base | keys for keys in BAD_PRODUCT_KEYS)], words, 2)

    def test_reports_are_valid_and_every_key_is_described(self) -> None:
        validator = self.validator("report")
        launch_file = str(REPOSITORY / "kernels/launch/scale_rows.json")
        new = json.loads(self.aicsim("run", launch_file, "-DROWS=16", "--advise", "--report", "-").stdout)
        refused = json.loads(self.aicsim("run", "--report", "-", status=2).stdout)
        stored = [json.loads(file.read_text()) for file in REPOSITORY.glob("test/stored/*/*report.json")]
        for report in [new, refused, *stored]:
            validator.validate(report)
        self.assertFalse(validator.is_valid(new | {"status": "fine"}))
        self.assertFalse(validator.is_valid(new | {"launches": [new["launches"][0] | {"cycles": -1}]}))

        code = "".join(file.read_text() for file in Path(REPOSITORY, "src/report/json").iterdir())
        written = set(re.findall(r'\.(?:required|optional|unless_empty|derived|nested)\(\s*"(\w+)"', code))
        self.assertEqual(keys_in(validator.schema), written)

    def test_shipped_files_are_valid(self) -> None:
        for kind, pattern in [("product", "configs/*.json"), ("launch", "kernels/*/*.json")]:
            validator, files = self.validator(kind), list(REPOSITORY.glob(pattern))
            self.assertTrue(files)
            for file in files:
                with self.subTest(file.name):
                    validator.validate(without_comments(file.read_text()))

    def test_every_key_that_the_parsers_allow_is_described(self) -> None:
        for kind, folders in [
            ("product", ["product"]),
            ("launch", ["launch", "operator"]),
        ]:
            sources = [path for name in folders for path in Path(REPOSITORY, "src", name).glob("*.cpp")]
            lists = re.findall(
                r"(?:allow_only\(\s*| keys)\{(.*?)\}", "".join(map(Path.read_text, sources)), re.S
            )
            allowed = set(re.findall(r'"(\w+)"', "".join(lists)))
            self.assertEqual(keys_in(self.validator(kind).schema) - {"$schema"}, allowed)
