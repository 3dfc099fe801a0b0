# SPDX-License-Identifier: GPL-3.0-or-later
"""What the blocks compute, in float64. Samples before the stream are zero."""

from fractions import Fraction

import numpy as np


def convolve(x, h):
    """The first len(x) values of the full convolution."""
    if len(x) == 0:
        return np.zeros(0)
    size = 1 << (len(x) + len(h)).bit_length()
    product = np.fft.fft(np.asarray(x, complex), size) * np.fft.fft(h, size)
    y = np.fft.ifft(product)[: len(x)]
    return y if np.iscomplexobj(x) or np.iscomplexobj(h) else y.real


def fir(x, h, decimation=1):
    return convolve(x, h)[::decimation][: len(x) // decimation]


def channel(x, h, channels, hop, k):
    """Mix channel k down, filter, and keep the last sample of every hop."""
    turns = k * (np.arange(len(x)) + hop + 1) % channels / channels
    return convolve(x * np.exp(-2j * np.pi * turns), h)[hop - 1 :: hop]


def channelize(x, h, channels, hop, select=None):
    chosen = range(channels) if select is None else select
    return np.stack([channel(x, h, channels, hop, k) for k in chosen], axis=1)


def power_spectra(x, size, average, overlap=0, window=None, reduce=np.mean):
    if window is None:
        angle = 2 * np.pi * np.arange(size) / size
        terms = (0.35875, -0.48829, 0.14128, -0.01168)
        window = sum(term * np.cos(k * angle) for k, term in enumerate(terms))
    starts = np.arange(0, len(x) - size + 1, size - overlap)
    starts = starts[: len(starts) // average * average]
    frames = np.asarray(x, complex)[starts[:, None] + np.arange(size)]
    powers = np.abs(np.fft.fft(frames * window) / np.sum(window)) ** 2
    return np.fft.fftshift(reduce(powers.reshape(-1, average, size), axis=1), axes=1)


def tune(x, h, decimation, frequency, first=0):
    """freq_xlating_fir_filter for x[0] being sample `first`; frequency is a Fraction."""
    start = float(frequency * (first + Fraction(len(h) - 1, 2)) % 1)
    turns = start + float(frequency) * np.arange(len(x))
    return fir(x * np.exp(-2j * np.pi * turns), h, decimation)


def upsample(x, factor):
    spread = np.zeros(len(x) * factor, np.result_type(x, float))
    spread[::factor] = x
    return spread


def resample(x, h, interpolation, decimation):
    """It begins when all taps lie on the stream."""
    skipped = (-(-len(h) // interpolation) - 1) * interpolation
    return convolve(upsample(x, interpolation), h)[skipped::decimation]


def synthesize(columns, h, channels, hop, select=None):
    n = np.arange(len(columns) * hop) + hop
    return sum(
        convolve(upsample(x, hop), h) * np.exp(2j * np.pi * (k * n % channels) / channels)
        for x, k in zip(columns.T, select or range(channels))
    )


def one_pole(drive, pole):
    return convolve(drive, pole ** np.arange(len(drive)))
