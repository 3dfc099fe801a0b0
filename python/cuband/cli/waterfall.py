# SPDX-License-Identifier: GPL-3.0-or-later
"""The picture of a scan: spectrum rows, with a box around each signal."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sigmf import Json
from .signals import Timeline

ROWS = 1200
LABELS = 40


class Waterfall:
    """Gathers rows. Whenever there are too many, it merges them in pairs."""

    def __init__(self, timeline: Timeline, samples: int | None, real: bool) -> None:
        if find_spec("matplotlib") is None:
            raise ValueError("--plot needs matplotlib (Debian: python3-matplotlib)")
        self.timeline, self.real = timeline, real
        expected = samples or 1 << 22
        self.size = 1 << int(np.clip(np.log2(expected) / 2 + real, 6, 10 + real))
        self.row_samples = self.size * max(1, expected // self.size // ROWS)
        self._rows: list[NDArray[np.float32]] = []
        self._merged = 1
        self._seen = 0

    def search_settings(self) -> dict[str, Any]:
        rate = self.timeline.rate / self.row_samples
        return {"spectrum_size": self.size, "spectrum_rate": rate}

    def add(self, ports: Sequence[NDArray[np.float32]]) -> None:
        for row in ports[0]:
            if len(self._rows) == 2 * ROWS and self._seen % self._merged == 0:
                self._rows = list(map(np.fmax, self._rows[::2], self._rows[1::2]))
                self._merged *= 2
            if self._seen % self._merged == 0:
                self._rows.append(row.copy())
            else:
                self._rows[-1] = np.fmax(self._rows[-1], row)
            self._seen += 1

    def save(self, path: Path, signals: Sequence[Json]) -> None:
        from matplotlib.figure import Figure
        from matplotlib.ticker import EngFormatter

        figure = Figure(figsize=(14, 8), dpi=110, layout="constrained")
        axes = figure.subplots()
        image = self._draw_rows(axes)
        figure.colorbar(image, label="Power in a bin (dBFS)", pad=0.01)
        self._draw_boxes(axes, signals)

        centres = {c["center_frequency"] for c in self.timeline.info["captures"]}
        centre = centres.pop() if len(centres) == 1 else None
        origin = EngFormatter("Hz", places=None)(centre) if centre else "the centre"
        axes.set_ylabel(f"Offset from {origin}")
        axes.set_xlabel("Time (s)")
        axes.yaxis.set_major_formatter(EngFormatter("Hz"))
        name = Path(self.timeline.name).name.encode(errors="replace").decode()
        axes.set_title(f"{name}: {len(signals)} signals".replace("$", r"\$"))
        figure.savefig(path, format="png")

    def _draw_rows(self, axes: Any) -> Any:
        rows: NDArray[np.float32] = np.array(self._rows or [np.zeros(self.size, "f")])
        rate, start = self.timeline.rate, self.timeline.first / self.timeline.rate
        end = start + len(rows) * self._merged * self.row_samples / rate
        half_bin = rate / self.size / 2
        sounding = rows[rows > -300]
        low, high = np.percentile(sounding, [20, 99.99]) if sounding.size else (-1, 0)
        image = axes.imshow(
            rows.T,
            origin="lower",
            aspect="auto",
            extent=(start, end, -rate / 2 - half_bin, rate / 2 - half_bin),
            vmin=max(low, high - 70),
            vmax=max(high, low + 20),
            cmap="viridis",
        )
        axes.set(xlim=(start, end), ylim=(0 if self.real else -rate / 2, rate / 2))
        return image

    @staticmethod
    def _draw_boxes(axes: Any, signals: Sequence[Json]) -> None:
        from matplotlib.collections import PolyCollection

        corners = (
            ("start_s", "low_hz"),
            ("end_s", "low_hz"),
            ("end_s", "high_hz"),
            ("start_s", "high_hz"),
        )
        boxes = [[(s[time], s[edge]) for time, edge in corners] for s in signals]
        axes.add_collection(
            PolyCollection(boxes, facecolor="none", edgecolor="#ff5c5c", linewidth=0.8)
        )
        for signal in sorted(signals, key=lambda s: -s["power_db"])[:LABELS]:
            axes.annotate(
                f"{signal['id']}: {signal['snr_db']:.0f} dB",
                (signal["start_s"], signal["high_hz"]),
                xytext=(2, 2),
                textcoords="offset points",
                color="white",
                fontsize=8,
                annotation_clip=False,
            )
