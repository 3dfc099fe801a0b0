# SPDX-License-Identifier: GPL-3.0-or-later
"""Files that appear whole or not at all, and replace nothing unasked."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any


class Outputs:
    """Hands out files that stay hidden until published. The rest are removed on exit."""

    def __init__(self, force: bool) -> None:
        self.force = force
        self._drafts: dict[Path, Path] = {}

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, *_: object) -> None:
        for draft in self._drafts.values():
            draft.unlink(missing_ok=True)

    def check_free(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder; name a file")
            if path.exists() and not self.force:
                raise FileExistsError(f"{path} exists; --force replaces it")

    def draft(self, path: Path) -> Path:
        """Return the file that will become `path`."""
        if path not in self._drafts:
            self.check_free([path])
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".cuband-{secrets.token_hex(8)}.part")
            draft.touch()
            self._drafts[path] = draft
        return self._drafts[path]

    def append(self, path: Path, samples: Any) -> None:
        with self.draft(path).open("ab") as file:
            file.write(samples)

    def publish(self, path: Path) -> None:
        self.check_free([path])
        self.draft(path).replace(path)
        del self._drafts[path]

    def publish_json(self, path: Path, value: Any) -> None:
        self.draft(path).write_text(json.dumps(value, indent=2) + "\n")
        self.publish(path)
