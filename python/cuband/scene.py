# SPDX-License-Identifier: GPL-3.0-or-later
"""Generated wideband scenes with known signals, and the scoring of a search on them.

Times are in samples and frequencies in cycles per sample. The noise has power 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.complex64]


@dataclass(frozen=True)
class Box:
    """A signal's extent in time and frequency."""

    start: float
    end: float
    low: float
    high: float

    @classmethod
    def of_detection(cls, message: Mapping[str, Any]) -> Box:
        """Take the box from a message of wideband_search."""
        rate, tuned = message["sample_rate"], message["tuned_frequency"]
        return cls(
            message["start_sample"],
            message["start_sample"] + message["length"],
            (message["low_frequency"] - tuned) / rate,
            (message["high_frequency"] - tuned) / rate,
        )

    def overlaps(self, other: Box) -> tuple[float, float]:
        """Return intersection over union in time and in frequency."""
        return (
            _overlap(self.start, self.end, other.start, other.end),
            _overlap(self.low, self.high, other.low, other.high),
        )

    def finds(self, other: Box) -> bool:
        """Say whether the two overlap by half in time and a quarter in frequency."""
        in_time, in_frequency = self.overlaps(other)
        return in_time >= 0.5 and in_frequency >= 0.25


def _overlap(low: float, high: float, other_low: float, other_high: float) -> float:
    shared = min(high, other_high) - max(low, other_low)
    return max(shared, 0) / (max(high, other_high) - min(low, other_low))


@dataclass(frozen=True)
class Signal:
    """A signal to plant. `snr_db` is its power over that of the noise in `bandwidth`."""

    start: int
    length: int
    frequency: float
    bandwidth: float
    snr_db: float
    kind: str = "flat"

    @property
    def box(self) -> Box:
        half = self.bandwidth / 2
        end = self.start + self.length
        return Box(self.start, end, self.frequency - half, self.frequency + half)


def noise(count: int, rng: np.random.Generator) -> Samples:
    """Return white Gaussian noise of power 1."""
    parts = rng.standard_normal(2 * count, dtype=np.float32) * np.float32(0.5**0.5)
    return parts.view(np.complex64)


def _symbols(signal: Signal, rate: float, values: Sequence[complex], rng: Any) -> Any:
    index = (np.arange(signal.length) * rate).astype(int)
    return rng.choice(values, index[-1] + 1)[index]


def baseband(signal: Signal, rng: np.random.Generator) -> Samples:
    """Return the signal at 0 Hz with power 1.

    The kinds are "flat" (band-limited noise, as OFDM), "qpsk" (unshaped; the bandwidth is
    the main lobe), "fsk" (two separate lobes), "ook" (Manchester), "chirp" (as LoRa),
    "sweep" (one slow drift), "fm" (by noise) and "carrier".
    """
    width, n = signal.bandwidth, np.arange(signal.length)
    wave: Any
    if signal.kind == "flat":
        inside = np.abs(np.fft.fftfreq(signal.length)) <= width / 2
        wave = np.fft.ifft(noise(signal.length, rng) * inside)
    elif signal.kind == "qpsk":
        wave = _symbols(signal, width / 2, [1, 1j, -1, -1j], rng)
    elif signal.kind == "fsk":
        steps = _symbols(signal, width / 8, [-3 * width / 8, 3 * width / 8], rng)
        wave = np.exp(2j * np.pi * np.cumsum(steps))
    elif signal.kind == "ook":
        second_half = (n * width / 2).astype(int) % 2
        wave = _symbols(signal, width / 4, [0, 1], rng) ^ second_half
    elif signal.kind == "chirp":
        period = round(128 / width)
        shifts = _symbols(signal, 1 / period, range(period), rng)
        wave = np.exp(
            2j * np.pi * width * np.cumsum((n + shifts) % period / period - 0.5)
        )
    elif signal.kind == "sweep":
        wave = np.exp(1j * np.pi * width * (n * (n / signal.length - 1)))
    elif signal.kind == "fm":
        audio = np.fft.rfft(rng.standard_normal(signal.length))
        audio[0] = audio[np.fft.rfftfreq(signal.length) > width / 6] = 0
        swing = np.fft.irfft(audio, signal.length)
        wave = np.exp(2j * np.pi * np.cumsum(swing) * width / 5.5 / swing.std())
    elif signal.kind == "carrier":
        wave = np.ones(signal.length)
    else:
        raise ValueError(f"kind is {signal.kind!r}; see baseband() for those there are")
    return np.asarray(wave / np.sqrt(np.mean(np.abs(wave) ** 2)), np.complex64)


def add(samples: Samples, signal: Signal, wave: Samples) -> None:
    """Add `wave`, of power 1, to `samples` at the place and level of `signal`."""
    amplitude = np.sqrt(10 ** (signal.snr_db / 10) * signal.bandwidth)
    carrier = np.exp(2j * np.pi * signal.frequency * np.arange(signal.length))
    samples[signal.start : signal.start + signal.length] += amplitude * wave * carrier


def generate(count: int, signals: Iterable[Signal], rng: np.random.Generator) -> Samples:
    """Return `count` samples of noise with the signals in it."""
    samples = noise(count, rng)
    for signal in signals:
        add(samples, signal, baseband(signal, rng))
    return samples


def stations(count: int, signals: Iterable[Signal], rng: np.random.Generator) -> Samples:
    """Return noise with signals that never stop, also when it is played in a loop.

    Each is made at a rate of its own, so hundreds take little longer than one.
    """
    spectrum = np.zeros(count, np.complex64)
    for signal in signals:
        length = min(count, max(64, round(4 * signal.bandwidth * count)))
        width = signal.bandwidth * count / length
        wave = baseband(Signal(0, length, 0, width, 0, signal.kind), rng)
        bins = np.fft.fftfreq(length, 1 / length).round().astype(int)
        amplitude = np.sqrt(10 ** (signal.snr_db / 10) * signal.bandwidth)
        # In phase, their sum would start with a peak.
        amplitude *= np.exp(2j * np.pi * rng.random())
        spectrum[(bins + round(signal.frequency * count)) % count] += (
            amplitude * count / length * np.fft.fft(wave)
        )
    return np.asarray(noise(count, rng) + np.fft.ifft(spectrum), np.complex64)


def found_once(signals: Iterable[Signal], boxes: Iterable[Box]) -> tuple[int, int]:
    """Return how many signals a box of their own finds, and how many boxes are left."""
    left, found = list(boxes), 0
    for signal in signals:
        wanted = signal.box
        if hit := next((box for box in left if box.finds(wanted)), None):
            left.remove(hit)
            found += 1
    return found, len(left)


def scatter(
    count: int, area: float, snr_db: float, rng: np.random.Generator
) -> list[Signal]:
    """Draw flat signals of one time-bandwidth product, one after another.

    Their bandwidths are log-uniform from 1/4096 to 0.8 of the sample rate.
    """
    signals: list[Signal] = []
    start = 0
    while True:
        width = float(np.exp(rng.uniform(np.log(1 / 4096), np.log(0.8))))
        start += int(rng.integers(20_000, 60_000))
        length = round(area / width)
        if start + length > count:
            return signals
        frequency = rng.uniform(-1, 1) * (0.49 - width / 2)
        signals.append(Signal(start, length, frequency, width, snr_db))
        start += length
