# SPDX-License-Identifier: GPL-3.0-or-later
"""The search of one recording."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pmt
from gnuradio import cuband

from . import arguments, sigmf
from .outputs import Outputs
from .running import MISTAKES, Job, complain
from .sigmf import Json
from .signals import Timeline

SETTINGS = (
    "resolution",
    "integration",
    "noise_floor",
    "join_gap",
    "report_interval",
    "false_alarm_rate",
    "min_snr_db",
    "min_bandwidth",
    "min_duration",
    "ignored_ranges",
)


def add_search(
    job: Job,
    timeline: Timeline,
    options: argparse.Namespace,
    outputs: Outputs,
    on_signal: Callable[[Json], None],
    **settings: Any,
) -> Any:
    """Return the block. It calls `on_signal` as each signal ends.

    For a pipe it also does so while a signal lasts.
    """
    given = {k: value for k in SETTINGS if (value := vars(options)[k]) is not None}
    is_live = timeline.info["samples"] is None
    if not is_live and given.get("report_interval", 1) > 0:
        given["report_interval"] = math.inf
    search = cuband.wideband_search(
        timeline.rate,
        max_burst_samples=1 << 16,
        **given,
        **settings,
        **arguments.block_options(job.source, options),
    )

    def on_detection(message: Any) -> None:
        on_signal(timeline.signal(pmt.to_python(message)))

    job.on_message(job.add(search), "detections", on_detection)
    if options.extract:
        job.on_message(
            search, "bursts", Extractor(options.extract, timeline, outputs).add
        )
    return search


def succeeds(work: Callable[[], None]) -> bool:
    """Report a failure that need not stop the other files."""
    try:
        work()
    except BrokenPipeError:
        raise
    except MISTAKES as error:
        complain(error)
        return False
    return True


def check_overloads(name: str, overloads: int) -> None:
    if overloads:
        raise ValueError(f"{name}: too many signals at once; the weakest are not listed")


def extracted_files(folder: Path) -> dict[str, list[Path]]:
    """What Extractor has saved in `folder`, by the stem of the recording."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*.sigmf-*")):
        if match := re.fullmatch(r"(?s)(.*)_\d{6,}", path.stem):
            found.setdefault(match[1], []).append(path)
    return found


class Extractor:
    """Saves each signal as FOLDER/STEM_ID.sigmf-data and -meta."""

    def __init__(self, folder: Path, timeline: Timeline, outputs: Outputs) -> None:
        self.folder, self.timeline, self.outputs = folder, timeline, outputs
        self.stem = arguments.stem_of(timeline.name)
        self._unfinished: dict[int, Json] = {}
        folder.mkdir(parents=True, exist_ok=True)
        outputs.check_free(extracted_files(folder).get(self.stem, []))

    def add(self, pdu: Any) -> None:
        piece = pmt.to_python(pmt.car(pdu))
        name = self.folder / f"{self.stem}_{piece['id']:06}"
        samples = np.array(pmt.c32vector_elements(pmt.cdr(pdu)), np.complex64)
        self.outputs.append(sigmf.pair(name)[0], samples)
        if piece["piece"] == 0:
            self._unfinished[piece["id"]] = self._describe(piece)
        if piece["final"]:
            sigmf.publish(self.outputs, name, self._unfinished.pop(piece["id"]))

    def _describe(self, piece: Json) -> Json:
        timeline = self.timeline
        start = timeline.first + piece["start_sample"]
        capture = timeline.capture_at(start)
        is_tuned = capture["center_frequency"] is not None
        frequency = piece["center_frequency"] if is_tuned else None
        entry = sigmf.capture_entry(
            0, frequency, sigmf.time_at(capture, start, timeline.rate)
        )
        description = sigmf.metadata("cf32_le", piece["sample_rate"], [entry])
        description["global"] |= {
            "core:extensions": [sigmf.EXTENSION],
            "cuband:source": Path(timeline.name).name,
            "cuband:source_start": start,
            "cuband:offset_hz": piece["center_frequency"]
            - (capture["center_frequency"] or 0),
        }
        return description
