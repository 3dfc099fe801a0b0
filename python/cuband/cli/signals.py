# SPDX-License-Identifier: GPL-3.0-or-later
"""Detections as the program presents them: placed in their recording, and printed."""

from __future__ import annotations

import bisect
import heapq
import json
from typing import Any

from tqdm import tqdm

from . import sigmf
from .sigmf import Json


class Timeline:
    """Places the stream's samples in the recording that they came from."""

    def __init__(self, source: Any, name: str) -> None:
        self.name, self.info, self.first = name, source.info(), source.first_sample()
        self.rate: float = self.info["sample_rate"]
        self.starts = [capture["first_sample"] for capture in self.info["captures"]]

    def capture_at(self, sample: int) -> Json:
        capture: Json = self.info["captures"][bisect.bisect(self.starts, sample) - 1]
        return capture

    def signal(self, detection: Json) -> Json:
        start = self.first + detection["start_sample"]
        capture, tuned = self.capture_at(start), detection["tuned_frequency"]
        is_tuned = capture["center_frequency"] is not None
        return {
            "file": self.name,
            "id": detection["id"],
            "final": detection["final"],
            "start_s": start / self.rate,
            "end_s": (start + detection["length"]) / self.rate,
            "low_hz": round(detection["low_frequency"] - tuned, 3),
            "high_hz": round(detection["high_frequency"] - tuned, 3),
            "frequency_hz": round(detection["center_frequency"], 3) if is_tuned else None,
            "center_hz": capture["center_frequency"],
            "bandwidth_hz": round(detection["bandwidth"], 3),
            "snr_db": round(detection["snr_db"], 2),
            "power_db": round(detection["power_db"], 2),
            "start_sample": start,
            "samples": detection["length"],
            "time": sigmf.time_at(capture, start, self.rate),
        }


class Printer:
    """Prints signals by start. They arrive by end, so up to `backlog` are held back."""

    HEADER = (
        f"{'id':>6} {'start s':>12} {'length ms':>12} {'frequency MHz':>15} "
        f"{'offset kHz':>12} {'width kHz':>11} {'SNR dB':>7}"
    )

    def __init__(self, as_json: bool, backlog: int) -> None:
        self.as_json, self.backlog, self.count = as_json, backlog, 0
        self._needs_header = not as_json
        self._held: list[tuple[float, int, Json]] = []

    def add(self, signal: Json) -> None:
        heapq.heappush(self._held, (signal["start_s"], signal["id"], signal))
        if len(self._held) > self.backlog:
            self.flush(self.backlog)

    def flush(self, keep: int = 0) -> None:
        with tqdm.external_write_mode():
            while len(self._held) > keep:
                signal = heapq.heappop(self._held)[2]
                if self._needs_header:
                    print(self.HEADER)
                    self._needs_header = False
                print(
                    json.dumps(signal) if self.as_json else self._row(signal), flush=True
                )
                self.count += signal["final"]

    def finish(self, name: str, seconds: float) -> None:
        self.flush()
        if not self.as_json:
            tqdm.write(f"{name}: {self.count} signals in {seconds:.6g} s")

    @staticmethod
    def _row(signal: Json) -> str:
        absolute = signal["frequency_hz"]
        frequency = "-" if absolute is None else f"{absolute / 1e6:.6f}"
        return (
            f"{signal['id']:6} {signal['start_s']:12.6f} "
            f"{(signal['end_s'] - signal['start_s']) * 1e3:12.3f} {frequency:>15} "
            f"{(signal['low_hz'] + signal['high_hz']) / 2e3:12.3f} "
            f"{signal['bandwidth_hz'] / 1e3:11.3f} {signal['snr_db']:7.1f}"
            f"{'' if signal['final'] else '  lasting'}"
        )
