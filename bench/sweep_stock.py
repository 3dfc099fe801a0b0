# SPDX-License-Identifier: GPL-3.0-or-later
"""The sweep beside the stock blocks. Run by itself, it times commands by file size."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import measure
import numpy as np
from cases import Case, Row
from gnuradio import blocks, cuband, fft, gr
from gnuradio import filter as stock
from tables import markdown
from works import Channelizer, Comparisons, Filter, Matrix, Spectrum, Transform, Work

gr.logging().set_default_level(gr.log_levels.err)

SECONDS = 0.15
FILE_SAMPLES = (1 << 22, 1 << 26, 1 << 28)
MOST_STOCK_CHANNELS = 256
"""More take the stock block many seconds to start, and 1,000 exhaust its rings."""
PROGRAM = Path(cuband.cuband_python.__file__).parents[3] / "bin/cuband"


def stock_row(work: Work) -> Row:
    if isinstance(work, Filter):
        short = work.length < 16 * work.decimation
        return [
            (stock.fir_filter_ccf if short else stock.fft_filter_ccf)(
                work.decimation, work.taps
            )
        ]
    if isinstance(work, Channelizer):
        channels = min(work.channels, MOST_STOCK_CHANNELS)
        return [stock.pfb.channelizer_ccf(channels, work.taps[: channels * work.depth])]
    if isinstance(work, Matrix):
        return [blocks.multiply_matrix_cc(work.weights.tolist())]
    assert isinstance(work, Transform | Spectrum)
    windowed = isinstance(work, Spectrum) or work.windowed
    transform = fft.fft_vcc(
        work.size, True, np.hanning(work.size) if windowed else [], windowed
    )
    if isinstance(work, Transform):
        return [transform]
    return [
        transform,
        blocks.complex_to_mag_squared(work.size),
        blocks.integrate_ff(work.average, work.size),
    ]


def our_block(work: Work, ports: bool, input_format: str) -> Any:
    if isinstance(work, Channelizer) and ports:
        return cuband.channelizer(work.channels, work.taps, input_format=input_format)
    if isinstance(work, Filter) and ports:
        return cuband.fft_filter(work.decimation, work.taps, input_format=input_format)
    return cuband.chain(
        [work.stage()],
        vector_input=not ports,
        vector_output=not ports,
        input_format=input_format,
    )


def through_blocks(work: Work, rng: np.random.Generator) -> Comparisons:
    """Stock blocks get cf32 whatever we get, which spares them the conversion."""
    form, ports = str(rng.choice(list(measure.ITEM_BYTES))), bool(rng.integers(2))
    ours = Case(str(work), partial(our_block, work, ports), False, input_format=form)
    rate, _ = measure.our_rate(ours, partial(measure.free_source, ours), SECONDS)
    source = partial(measure.free_source, Case("stock", list, False))
    peer = measure.best_stock_rate(source, partial(stock_row, work), SECONDS / 2)
    name = f"{work}, {form}, {'ports' if ports else 'chain of vectors'}"
    yield name, rate / measure.ITEM_BYTES[form] / 1e9, peer / 8e9


def play_stock(work: Work, source: str, folder: str) -> None:
    flowgraph, (block,) = gr.top_block(), stock_row(work)
    flowgraph.connect(blocks.file_source(8, source), block)
    for port in range(block.output_signature().min_streams()):
        flowgraph.connect((block, port), blocks.file_sink(8, f"{folder}/{port}"))
    flowgraph.run()


def process_seconds(*command: Any) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def through_commands(work: Work, rng: np.random.Generator) -> Comparisons:
    if isinstance(work, Filter | Channelizer):
        yield from_file_to_file(work, int(rng.choice(FILE_SAMPLES)))


def from_file_to_file(
    work: Filter | Channelizer, samples: int
) -> tuple[str, float, float]:
    """Each side is a process of its own."""
    if isinstance(work, Filter):
        command, option = "filter", f"--decimation={work.decimation}"
    else:
        command, option = "channelize", f"--channels={work.channels}"
    with tempfile.TemporaryDirectory() as folder:
        source, taps = Path(folder, "in_100M_1000k.cf32"), Path(folder, "taps.npy")
        with source.open("wb") as file:
            file.writelines([measure.noise_bytes("cf32")] * (samples >> 22))
        np.save(taps, work.taps)
        ours = process_seconds(
            PROGRAM, command, source, f"{folder}/out", option, f"--taps={taps}"
        )
        script = (
            "import sys; sys.path.append(sys.argv[1]); from sweep_stock import *; "
            f"play_stock({work!r}, *sys.argv[2:])"
        )
        here = Path(__file__).parent
        peer = process_seconds(sys.executable, "-c", script, here, source, folder)
    return f"{work}, {samples:,} samples", samples / ours / 1e9, samples / peer / 1e9


if __name__ == "__main__":
    works = (Filter(1025), Filter(257, 25), Channelizer(50, 20))
    rows = (
        from_file_to_file(work, samples) for work in works for samples in FILE_SAMPLES
    )
    print(markdown([dict(zip(("command", "GS/s", "stock GS/s"), row)) for row in rows]))
