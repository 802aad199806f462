"""The shipped product files: which entry gives a product its value of a figure, and how to rewrite that.

The layers are those of src/product/catalog.cpp.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from .rows import ROOT, CalibrationError, Row


class FigureName(NamedTuple):
    product: str  # a family or a SoC
    key: str

    def __str__(self) -> str:
        return f"{self.product} {self.key}"


Values = Mapping[FigureName, float]


@dataclass(frozen=True)
class Entry:
    """Where a value is written."""

    file: Path
    table: int  # 0 for the file's own figures, and from 1 for those of its SKUs
    key: str


class ProductFiles:
    def __init__(self, folder: Path = ROOT / "configs") -> None:
        self._files: dict[Path, dict[str, Any]] = {
            file: json.loads(file.read_bytes()) for file in sorted(folder.glob("*.json"))
        }

    def entry(self, name: FigureName) -> Entry:
        file, soc = self._find(name.product)
        document = self._files[file]
        tables = self._tables(file)
        for index in reversed(range(len(tables))):
            applies = index == 0 or soc in document["skus"][index - 1]["socs"]
            if applies and name.key in tables[index]:
                lender = tables[index][name.key].get("as_on")
                return self.entry(FigureName(lender, name.key)) if lender else Entry(file, index, name.key)
        if base := document.get("extends") or document.get("defaults_from"):
            return self.entry(FigureName(base, name.key))
        raise CalibrationError(f"{file.name} has no figure '{name.key}'")

    def governs(self, name: FigureName, row: Row) -> bool:
        """Whether the row runs with this figure, as its product's own or an inherited one."""
        is_overridden = any(override.startswith(f"{name.key}=") for override in row.overrides)
        return not is_overridden and self.entry(FigureName(row.product, name.key)) == self.entry(name)

    def with_values(self, row: Row, values: Values) -> Row:
        """The row as it would run if the files held these values."""
        overrides = [f"{name.key}={value:.9g}" for name, value in values.items() if self.governs(name, row)]
        return replace(row, overrides=(*row.overrides, *overrides))

    def value(self, name: FigureName) -> float:
        entry = self.entry(name)
        return float(self._tables(entry.file)[entry.table][entry.key]["value"])

    def write(self, name: FigureName, value: float, basis: str, source: str) -> None:
        """Replaces only the entry's own text, so that the file keeps its layout."""
        entry = self.entry(name)
        text = entry.file.read_text(encoding="utf-8")
        earlier = sum(entry.key in table for table in self._tables(entry.file)[: entry.table])
        start = list(re.finditer(rf'"{re.escape(entry.key)}": *', text))[earlier].end()
        _, end = json.JSONDecoder().raw_decode(text, start)
        fields = {"value": int(value) if value == int(value) else value, "basis": basis, "source": source}
        text = text[:start] + json.dumps(fields) + text[end:]
        entry.file.write_text(text, encoding="utf-8")
        self._files[entry.file] = json.loads(text)

    def _tables(self, file: Path) -> list[dict[str, dict[str, Any]]]:
        document = self._files[file]
        return [layer["figures"] for layer in (document, *document.get("skus", ()))]

    def _find(self, product: str) -> tuple[Path, str]:
        """The product's file and SoC."""
        for file, document in self._files.items():
            socs = dict.fromkeys((document["name"], *document.get("aliases", ())), document["soc"])
            socs |= {soc: soc for sku in document.get("skus", ()) for soc in sku["socs"]}
            socs[document["soc"]] = document["soc"]
            for name, soc in socs.items():
                if name.lower() == product.lower():
                    return file, soc
        raise CalibrationError(f"no product file describes '{product}'")
