# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraphs that are measured, and their stock equivalents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gnuradio import blocks, cuband, fft
from gnuradio import filter as stock

Row = Sequence[Any]
"""Blocks to be connected in order; a tuple stands for blocks side by side."""

RATE = 100e6


@dataclass(frozen=True)
class Case:
    """One row of the table."""

    name: str
    ours: Callable[..., Any]
    duplex: bool
    stock: Sequence[Callable[[], Row]] = ()
    """Alternatives, of which the fastest counts."""
    input_format: str = "cf32"
    bursts_per_second: float = 0
    stations: int = 0
    """Signals that are always on."""

    def row(self) -> Row:
        made = self.ours(input_format=self.input_format)
        return made if isinstance(made, list) else [made]


def taps(count: int) -> list[float]:
    return list(np.random.default_rng(count).standard_normal(count) / count)


def stock_fft_filter(decimation: int, length: int, padded: int, threads: int) -> Row:
    return [stock.fft_filter_ccf(decimation, taps(length) + [0] * padded, threads)]


def filter_case(length: int, decimation: int = 1) -> Case:
    # One zero past a power of two doubles the stock block's FFT, which can pay.
    paddings = (0, (1 << (length - 1).bit_length()) + 1 - length)
    alternatives: list[Callable[[], Row]] = [
        partial(stock_fft_filter, decimation, length, padded, 1) for padded in paddings
    ]
    if length > 4096:
        alternatives.append(partial(stock_fft_filter, decimation, length, 0, 4))
    if length / decimation < 200:
        alternatives.append(lambda: [stock.fir_filter_ccf(decimation, taps(length))])
    name = f"filter {length} taps" + (f" / {decimation}" if decimation > 1 else "")
    ours = partial(cuband.fft_filter, decimation, taps(length))
    return Case(name, ours, decimation == 1, alternatives)


def channelizer_case(channels: int, vector_output: bool = True) -> Case:
    prototype = taps(16 * channels)
    ours = partial(cuband.channelizer, channels, prototype, vector_output=vector_output)
    # The stock block runs out of shared memory segments at 1,024 channels.
    peers = [lambda: [stock.pfb.channelizer_ccf(channels, prototype)]] * (channels < 1000)
    layout = "vectors" if vector_output else "ports"
    return Case(f"channelizer {channels} x 16, {layout}", ours, True, peers)


def tuner_case(channels: int, decimation: int, vector_output: bool) -> Case:
    lowpass = taps(8 * decimation + 1)
    offsets = list(np.random.default_rng(1).uniform(-0.5, 0.5, channels) * RATE)

    def side_by_side() -> Row:
        make = partial(stock.freq_xlating_fir_filter_ccf, decimation, lowpass)
        return [tuple(make(offset, RATE) for offset in offsets)]

    ours = partial(cuband.tuner_bank, RATE, offsets, decimation, lowpass, vector_output)
    name = (
        f"tuner_bank {channels} / {decimation}, {'vectors' if vector_output else 'ports'}"
    )
    return Case(name, ours, False, [side_by_side] * (not vector_output))


def fm_receiver(input_format: str, separate: bool = False) -> Row:
    """The chain of examples/fm_band.grc, or a block for each of its stages."""
    stages = [
        cuband.stage.channelizer(100, cuband.lowpass(20e6, 100e3, 40e3, 60), 1.25),
        cuband.stage.fm_demod(0.53),
        cuband.stage.fft_filter(5, cuband.lowpass(250e3, 17e3, 12e3, 60)),
        cuband.stage.deemphasis(50e3),
    ]
    chain = partial(cuband.chain, vector_input=True, vector_output=True)
    if not separate:
        return [chain(stages, input_format=input_format)]
    inputs = zip(stages, (1, 100, 100, 100), (input_format, "cf32", "f32", "f32"))
    return [chain([each], channels=n, input_format=form) for each, n, form in inputs]


def other_cases() -> list[Case]:
    window = fft.window.blackmanharris(4096)
    weights = np.reshape(taps(512), (16, 32)).view(complex).tolist()
    matrix, join = (
        partial(cuband.matrix_multiply, weights),
        partial(cuband.synthesizer, 64, taps(1024)),
    )

    def stock_fft() -> Row:
        return [fft.fft_vcc(4096, True, window, True)]

    def stock_spectrum() -> Row:
        power = blocks.complex_to_mag_squared(4096)
        return [
            blocks.stream_to_vector(8, 4096),
            *stock_fft(),
            power,
            blocks.integrate_ff(256, 4096),
        ]

    return [
        Case(
            "fft 4096", partial(cuband.fft, 4096, True, window, True), True, [stock_fft]
        ),
        Case(
            "spectrum 4096", partial(cuband.spectrum, 4096, 256), False, [stock_spectrum]
        ),
        Case(
            "matrix_multiply 16 x 16, ports",
            matrix,
            True,
            [lambda: [blocks.multiply_matrix_cc(weights)]],
        ),
        Case(
            "matrix_multiply 16 x 16, vectors",
            partial(matrix, vector_input=True, vector_output=True),
            True,
        ),
        Case(
            "synthesizer 64, ports",
            join,
            True,
            [lambda: [stock.pfb_synthesizer_ccf(64, taps(1024))]],
        ),
        Case("synthesizer 64, vectors", partial(join, vector_input=True), True),
        Case(
            "resampler 147 / 160",
            partial(cuband.resampler, 147, 160),
            True,
            [lambda: [stock.rational_resampler_ccf(147, 160)]],
        ),
        tuner_case(64, 256, False),
        tuner_case(64, 256, True),
        tuner_case(1024, 4096, True),
        Case("FM band, one chain", fm_receiver, False, (), "cs16"),
        Case(
            "FM band, four blocks", partial(fm_receiver, separate=True), False, (), "cs16"
        ),
    ]


def all_cases() -> list[Case]:
    formats = ("cf32", "cs16", "cs8")
    eight = partial(cuband.channelizer, 1024, taps(16384), select=range(5, 1024, 128))
    search = partial(cuband.wideband_search, RATE)
    return [
        filter_case(1024),
        filter_case(31),
        filter_case(257, 16),
        filter_case(16384),
        channelizer_case(64),
        channelizer_case(1024),
        channelizer_case(64, vector_output=False),
        channelizer_case(1024, vector_output=False),
        *(Case("channelizer 8 of 1024", eight, False, (), f) for f in formats),
        *(Case("search", search, False, (), f) for f in formats),
        *(Case("search, 1000 bursts/s", search, False, (), f, 1000) for f in formats[:2]),
        *(
            Case(f"search, {n} stations", search, False, (), "cs16", 0, n)
            for n in (50, 400)
        ),
        *other_cases(),
    ]
