# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure the search on bands that are on the GPU, and check what it finds in them."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from dataclasses import replace

import cuband_resident
import cupy
import numpy as np
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Signal
from resident import LAPS, LONGEST_HISTORY, SAMPLES, noise, rate
from tables import Record, markdown

PERIOD = 1 << 24
"""The signals repeat after so many samples."""
Band = tuple[float, list[Signal], list[Signal]]
"""The sample rate, the stations and the bursts."""


def quiet(_: np.random.Generator) -> Band:
    return 100e6, [], []


def talkers(rng: np.random.Generator) -> Band:
    """400 FM talkers on channels of 12.5 kHz."""
    channels = rng.choice(7000, 400, replace=False) - 3499.5
    levels = rng.uniform(12, 45, 400)
    signals = [
        Signal(0, 1, k * 125e-6, 8e-5, db, "fm") for k, db in zip(channels, levels)
    ]
    return 100e6, signals, []


def carriers(rng: np.random.Generator) -> Band:
    """Nine carriers of 9 MHz, side by side."""
    levels = enumerate(rng.uniform(10, 35, 9))
    return 125e6, [Signal(0, 1, 0.08 * k - 0.33, 0.072, db) for k, db in levels], []


def broadcasts(rng: np.random.Generator) -> Band:
    """50 FM stations of 180 kHz."""
    levels = enumerate(rng.uniform(10, 50, 50))
    signals = [Signal(0, 1, 0.016 * k - 0.395, 0.0072, db, "fm") for k, db in levels]
    return 25e6, signals, []


def packets(rng: np.random.Generator) -> Band:
    """8,000 packets a second, of 16 MHz and of 1 MHz."""
    wide = [
        Signal(start, int(rng.integers(10_000, 130_000)), centre, 0.16, 15)
        for centre in (-0.3, -0.1)
        for start in range(int(rng.integers(1, 20_000)), PERIOD - 150_000, 150_000)
    ]
    narrow = [
        Signal(start, 30_000, 0.05 + 0.1 * k + 0.02 * rng.integers(4), 0.01, 25, "fm")
        for k in range(4)
        for start in range(13_000 * k + 1000, PERIOD - 60_000, 60_000)
    ]
    return 100e6, [], wide + narrow


def record(make: Callable[[np.random.Generator], Band]) -> Record:
    rng = np.random.default_rng(1)
    sample_rate, stations, bursts = make(rng)
    x = noise()
    if stations or bursts:
        period = scene.stations(PERIOD, stations, rng)
        for burst in bursts:
            scene.add(period, burst, scene.baseband(burst, rng))
        x = cupy.tile(cupy.asarray(period), SAMPLES // PERIOD + 1)[PERIOD:]
    stage = cuband_resident.resident_stage(
        cuband_resident.search_stage(sample_rate),
        SAMPLES,
        cupy.cuda.get_current_stream().ptr,
    )
    assert stage.history() <= LONGEST_HISTORY
    played = 0

    def run_laps() -> None:
        nonlocal played
        stage.run(x.data.ptr, LAPS)
        played += LAPS * SAMPLES

    speed = rate(SAMPLES, run_laps)
    # The stations are checked over the whole run, and the bursts in its last period.
    last = played - PERIOD
    wanted = [replace(each, length=played) for each in stations]
    wanted += [replace(each, start=each.start + last) for each in bursts]
    boxes = [scene.Box(*each) for each in stage.boxes(x.data.ptr) if each[1] > last]
    found, others = scene.found_once(wanted, boxes)
    is_right = found >= 0.95 * len(wanted) and others <= 0.1 * len(wanted)
    return {
        "band": make.__name__,
        "MS/s of the band": sample_rate / 1e6,
        "signals": len(wanted),
        "found": found,
        "others": others,
        "GS/s": speed if is_right else "wrong",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the rows to run")
    only = parser.parse_args().only
    bands = quiet, talkers, carriers, broadcasts, packets
    print(markdown([record(each) for each in bands if re.search(only, each.__name__)]))


if __name__ == "__main__":
    main()
