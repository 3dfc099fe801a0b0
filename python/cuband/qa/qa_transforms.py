# SPDX-License-Identifier: GPL-3.0-or-later
"""fft, spectrum and matrix_multiply."""

import os
from itertools import product
from unittest import mock

import definitions
import harness
import numpy as np
from gnuradio import blocks, cuband, fft, gr_unittest
from harness import after_items, random_splits, run


class qa_transforms(harness.TestCase):
    def test_fft_equals_the_stock_blocks(self):
        for size, forward, shift, dtype in product(
            (15, 64), (True, False), (True, False), "Ff"
        ):
            x = self.noise(20 * size, np.dtype(dtype)).reshape(20, size)
            window, tags = self.noise(size, np.float32).tolist(), [harness.make_tag(7)]
            form = "cf32" if dtype == "F" else "f32"
            ours = run(
                cuband.fft(size, forward, window, shift, input_format=form), x, tags=tags
            )
            # The stock real block drops a sample when it shifts an odd inverse.
            if dtype == "f" and not (size % 2 and shift and not forward):
                theirs = run(fft.fft_vfc(size, forward, window, shift), x)
            else:
                theirs = run(fft.fft_vcc(size, forward, window, shift), x.astype("F"))
            self.assert_close(ours.data, theirs.data)
            self.assertEqual(ours.tag_offsets(), [7])

    def test_fft_of_any_size(self):
        for size, count in ((2, 100_001), (1009, 777), (4096, 1000), (1 << 24, 1)):
            x = self.noise(size * count).reshape(count, size)
            block = cuband.fft(size)
            y = run(block, x, pauses=random_splits(block, count, self.rng)).data
            self.assert_close(y, np.fft.fft(x))

    def test_fft_window_changes_while_running(self):
        x, block = self.noise(800).reshape(100, 8), cuband.fft(8)
        change = after_items(block, 40, lambda: block.set_window([2] * 8))
        gains = np.repeat([1, 2], [40, 60])[:, None]
        self.assert_close(run(block, x, pauses={40: change}).data, np.fft.fft(x) * gains)

    def test_spectrum(self):
        x = self.noise(300_007)
        for (size, average, overlap), hold in product(
            ((64, 1, 0), (100, 33, 99), (4096, 7, 2048), (15, 5000, 0), (1 << 17, 2, 0)),
            (False, True),
        ):
            block = cuband.spectrum(size, average, overlap, max_hold=hold, decibels=False)
            some = x[:20_000] if overlap == 99 else x
            y = run(
                block, some, np.float32, pauses=random_splits(block, len(some), self.rng)
            ).data
            reduce = np.max if hold else np.mean
            self.assert_close(
                y, definitions.power_spectra(some, size, average, overlap, reduce=reduce)
            )

    def test_a_full_scale_tone_reads_0_db(self):
        tone = np.exp(2j * np.pi * 5 / 64 * np.arange(640)).astype(np.complex64)
        for options, place in (({}, 37), ({"window": np.hanning(64), "shift": False}, 5)):
            (row,) = run(cuband.spectrum(64, 10, **options), tone, np.float32).data
            self.assertEqual(row.argmax(), place)
            self.assertAlmostEqual(row.max(), 0, delta=1e-4)
        self.assertTrue(
            np.isfinite(run(cuband.spectrum(64), 0 * tone, np.float32).data).all()
        )

    def test_matrix_equals_the_stock_block(self):
        x, matrix = self.noise(3 * 5001).reshape(-1, 3), self.noise(6).reshape(2, 3)
        tags = [harness.make_tag(t) for t in (0, 77)]
        ours, theirs = (
            run(block, list(x.T), tags=tags)
            for block in (
                cuband.matrix_multiply(matrix),
                blocks.multiply_matrix_cc(matrix.tolist()),
            )
        )
        self.assert_close(ours.data, theirs.data)
        self.assertEqual(ours.tag_offsets(1), theirs.tag_offsets(1))

    def test_matrix_on_ports_and_vectors_and_both_paths(self):
        x, matrix = (
            self.noise(16 * 200_003).reshape(-1, 16),
            self.noise(80).reshape(5, 16),
        )
        for vectors, locking in product((False, True), "01"):
            block = cuband.matrix_multiply(
                matrix, vector_input=vectors, vector_output=vectors
            )
            with mock.patch.dict(os.environ, CUBAND_PAGE_LOCK=locking):
                y = run(block, x if vectors else list(x.T)).data
            self.assert_close(y, x.astype(complex) @ matrix.T)

    def test_the_shortest_input_ends_the_stream(self):
        columns = [
            harness.random_items("cs8", count, self.rng) for count in (900_000, 70_001)
        ]
        y = run(cuband.matrix_multiply([[1, -1]], input_format="cs8"), columns).data
        a, b = (harness.unpacked(column[:70_001], "cs8") for column in columns)
        self.assert_close(y, a - b)

    def test_weights_change_while_running(self):
        x = self.noise(2000).reshape(-1, 2)
        block = cuband.matrix_multiply([[1, 0]], vector_input=True)
        change = after_items(block, 300, lambda: block.set_matrix([[0, 1j]]))
        want = np.concatenate([x[:300, 0], 1j * x[300:, 1]])
        self.assert_close(run(block, x, pauses={300: change}).data, want)

    def test_bad_parameters(self):
        for make, message in (
            (lambda: cuband.fft(0), "size is 0; it must be from 1 to 16777216"),
            (
                lambda: cuband.fft(8, window=[1]),
                "length of window is 1; it must be 0 or 8",
            ),
            (lambda: cuband.spectrum(8, 0), "average is 0"),
            (lambda: cuband.spectrum(8, 1, 8), "overlap is 8; it must be from 0 to 7"),
            (lambda: cuband.spectrum(2, window=[1, -1]), "sum of window is 0"),
            (lambda: cuband.matrix_multiply([]), "number of rows is 0"),
            (
                lambda: cuband.matrix_multiply([[1, 2], [3]]),
                r"length of matrix\[1\] is 1",
            ),
            (
                lambda: cuband.matrix_multiply([[1, 2]]).set_matrix([[1], [2]]),
                "is 2 x 1; it must be 1 x 2",
            ),
        ):
            with self.assertRaisesRegex(ValueError, message):
                make()


if __name__ == "__main__":
    gr_unittest.run(qa_transforms)
