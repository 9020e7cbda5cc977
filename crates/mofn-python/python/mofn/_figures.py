"""The result of an evaluation or a cross-validation."""

from __future__ import annotations

import json
from typing import Any


class Figures(dict[str, Any]):
    """The object that the command line prints with `--json`. `print` shows its usual tables."""

    def __init__(self, data: str, text: str) -> None:
        super().__init__(json.loads(data))
        self._text = text

    def __str__(self) -> str:
        return self._text

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._text)
