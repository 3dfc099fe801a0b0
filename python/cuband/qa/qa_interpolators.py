# SPDX-License-Identifier: GPL-3.0-or-later
"""resampler and synthesizer."""

import definitions
import harness
import numpy as np
from gnuradio import cuband, gr_unittest
from gnuradio import filter as stock
from harness import make_tag, random_splits, run


class qa_interpolators(harness.TestCase):
    def test_resampler(self):
        for up, down, length in (
            (3, 2, 40),
            (4, 6, 41),
            (1, 5, 300),
            (5, 1, 52),
            (160, 147, 8000),
            (1000, 3, 7),
        ):
            for dtype, form in ((np.complex64, "cf32"), (np.float32, "f32")):
                x, h = (
                    self.noise(2_000_000 // (10 + up), dtype),
                    self.noise(length, np.float32),
                )
                block = cuband.resampler(up, down, h, input_format=form)
                y = run(
                    block, x, dtype, pauses=random_splits(block, len(x), self.rng)
                ).data
                self.assert_close(y, definitions.resample(x, h, up, down))

    def test_resampler_equals_the_stock_block_and_loses_no_tag(self):
        x, h = self.noise(4001), self.noise(41, np.float32)
        for up, down in ((2, 3), (3, 2)):
            tags = [make_tag(t) for t in range(0, 3900, 25)]
            block = cuband.resampler(up, down, h)
            block.set_max_noutput_items(16)
            ours = run(block, x, tags=tags)
            self.assertEqual(
                ours.tag_offsets(), [int(t.offset * up / down + 0.5) for t in tags]
            )
        theirs = run(stock.rational_resampler_ccf(2, 3, h.tolist()), x).data[:2600]
        self.assert_close(run(cuband.resampler(2, 3, h), x).data[:2600], theirs)

    def test_resampler_designs_its_taps(self):
        for up, down in ((48_000, 44_100), (2, 10)):
            narrower = min(1, up / down)
            for frequency, level in ((0.39 * narrower, 1), (0.52 * narrower, 0))[
                : 1 + (up < down)
            ]:
                tone = np.exp(2j * np.pi * frequency * np.arange(5000)).astype(
                    np.complex64
                )
                y = run(cuband.resampler(up, down), tone).data
                np.testing.assert_allclose(np.abs(y), level, atol=1e-3)

    def test_synthesizer(self):
        for channels, hop, length, select in (
            (4, 4, 45, []),
            (5, 3, 2, []),
            (8, 4, 61, [6, 0, 3]),
            (64, 64, 1024, []),
            (1000, 800, 9000, [999, 1]),
        ):
            x = self.noise(300 * (len(select) or channels)).reshape(300, -1)
            h = self.noise(length, np.float32)
            block = cuband.synthesizer(
                channels, h, channels / hop, select, vector_input=True
            )
            y = run(block, x, pauses=random_splits(block, len(x), self.rng)).data
            self.assert_close(y, definitions.synthesize(x, h, channels, hop, select))

    def test_synthesizer_equals_the_stock_block(self):
        columns, h = [self.noise(3001) for _ in range(4)], self.noise(45, np.float32)
        for twox, select in ((False, [0, 1, 2, 3]), (True, [7, 0, 1, 4])):
            theirs = stock.pfb_synthesizer_ccf(4, h.tolist(), twox)
            theirs.set_channel_map(select)
            ours = cuband.synthesizer(4 + 4 * twox, h, 1 + twox, select)
            mine, want = (
                run(block, columns, tags=[make_tag(11)]) for block in (ours, theirs)
            )
            self.assert_close(mine.data, want.data)
            self.assertEqual(mine.tag_offsets(), want.tag_offsets())

    def test_the_pair_reconstructs_to_60_db(self):
        x = self.noise(60_000)
        for channels, oversample in ((8, 2), (64, 2), (100, 1.25), (9, 3)):
            pair = [
                cuband.stage.channelizer(channels, oversample=oversample),
                cuband.stage.synthesizer(channels, oversample=oversample),
            ]
            y = run(cuband.chain(pair), x).data
            delay = np.abs(
                np.fft.ifft(np.fft.fft(y, len(x)) * np.fft.fft(x).conj())
            ).argmax()
            error = y[delay:] - x[: len(y) - delay]
            self.assertLess(np.abs(error).max(), 1e-3 * np.abs(x).max())

    def test_bad_parameters(self):
        for make, message in (
            (
                lambda: cuband.resampler(0, 1),
                "interpolation is 0; it must be from 1 to 65536",
            ),
            (lambda: cuband.resampler(1, 70_000), "decimation is 70000"),
            (lambda: cuband.synthesizer(8, oversample=3), "oversample is 3"),
            (
                lambda: cuband.synthesizer(8, select=[1, 1]),
                r"select\[1\] is 1; it must be a channel that no",
            ),
        ):
            with self.assertRaisesRegex(ValueError, message):
                make()


if __name__ == "__main__":
    gr_unittest.run(qa_interpolators)
