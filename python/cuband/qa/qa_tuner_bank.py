# SPDX-License-Identifier: GPL-3.0-or-later
from fractions import Fraction

import definitions
import harness
import numpy as np
import pmt
from gnuradio import blocks, cuband, gr, gr_unittest
from gnuradio import filter as stock
from harness import after_items, random_splits, run

RATE = 1e6
FEW, MANY = 3, 20  # the two methods


class qa_tuner_bank(harness.TestCase):
    def check(self, channels, length, decimation, count):
        x, h = self.noise(count), self.noise(length, np.float32)
        frequencies = list(self.rng.uniform(-0.5, 0.5, channels) * RATE)
        frequencies[: min(channels // 4, 3)] = [-RATE / 2, 0, RATE / 2][: channels // 4]
        block = cuband.tuner_bank(RATE, frequencies, decimation, h, vector_output=True)
        y = run(block, x, pauses=random_splits(block, count, self.rng)).data.reshape(
            -1, channels
        )
        for k in {*range(min(channels, 5)), channels - 1}:
            with self.subTest(
                channels=channels, length=length, decimation=decimation, k=k
            ):
                want = definitions.tune(
                    x, h, decimation, Fraction(frequencies[k]) / Fraction(RATE)
                )
                self.assert_close(y[:, k], want)

    def test_sizes(self):
        for channels in (1, 12, 13, 64):
            for length, decimation in (
                (1, 1),
                (9, 2),
                (64, 5),
                (301, 1000),
                (2049, 256),
                (5000, 77),
            ):
                self.check(channels, length, decimation, 30_011)
        self.check(1024, 32_769, 4096, 300_000)
        self.check(4096, 100_000, 10_000, 250_000)

    def test_equals_the_stock_block_before_that_drifts(self):
        x, h = self.noise(400), self.noise(63, np.float32)
        tags = [harness.make_tag(t) for t in (0, 2, 3, 101)]
        theirs = run(
            stock.freq_xlating_fir_filter_ccf(5, h.tolist(), 123456.7, RATE), x, tags=tags
        )
        for channels in (FEW, MANY):
            ours = run(cuband.tuner_bank(RATE, [123456.7] * channels, 5, h), x, tags=tags)
            self.assert_close(ours.ports[-1], theirs.data, 1e-4)
            self.assertEqual(ours.tag_offsets(1), theirs.tag_offsets())

    def test_no_drift_after_ten_billion_samples(self):
        # All-zero cu8 is a constant, so the output is the oscillator itself.
        step, frequency, h = 1 << 18, 123456.789, np.ones(9)
        count = 10**10 // step + 1
        block = cuband.tuner_bank(
            RATE, [frequency] * MANY, step, h, True, input_format="cu8"
        )
        flowgraph, sink = gr.top_block(), harness.Sink(8 * MANY, np.complex64)
        flowgraph.connect(
            blocks.null_source(2), block, blocks.head(8 * MANY, count), sink
        )
        harness.finish(flowgraph, 400)
        last = (count - 1) * step
        x = np.full(9, -1 - 1j)
        want = definitions.tune(x, h, 1, Fraction(frequency) / Fraction(RATE), last - 8)[
            -1
        ]
        self.assert_close(sink.data()[count - 1], np.full(MANY, want))

    def test_retuning_keeps_the_phase_and_tags_the_channel(self):
        x = np.exp(2j * np.pi * 0.1 * np.arange(40_000)).astype(np.complex64)
        for channels in (FEW, MANY):
            block = cuband.tuner_bank(RATE, [100e3] * channels, 10)
            command = pmt.to_pmt({"channel": 1, "freq": 99e3})

            def by_message(block=block, command=command):
                block.to_basic_block()._post(pmt.intern("command"), pmt.PMT_T)
                block.to_basic_block()._post(pmt.intern("command"), command)
                harness.wait_until(lambda: block.frequencies()[1] == 99e3)

            pauses = {
                10_007: after_items(
                    block, 10_007, lambda b=block: b.set_frequency(1, 102e3)
                ),
                20_003: after_items(block, 20_003, by_message),
            }
            result = run(block, x, pauses=pauses)
            steps = (
                np.diff(np.unwrap(np.angle(result.ports[1])))[50:]
                / (2 * np.pi * 10)
                * RATE
            )
            np.testing.assert_allclose(
                steps, np.repeat([0, -2e3, 1e3], [950, 1000, 1999]), atol=1
            )
            notes = [
                (t.offset, str(t.key), pmt.to_python(t.value)) for t in result.tags[1]
            ]
            self.assertEqual(
                (notes, result.tags[0]),
                ([(1000, "freq", 102e3), (2000, "freq", 99e3)], []),
            )

    def test_a_channel_switched_off_gives_zeros_and_comes_back_in_phase(self):
        x = self.noise(30_000)
        for channels in (FEW, MANY):
            block = cuband.tuner_bank(RATE, [77e3] * channels, 10, vector_output=True)
            pauses = {
                at: after_items(block, at, lambda b=block, on=on: b.set_enabled(2, on))
                for at, on in ((10_000, False), (20_000, True))
            }
            result = run(block, x, pauses=pauses)
            want = result.data[:, 0].copy()
            want[1000:2000] = 0
            np.testing.assert_array_equal(result.data[:, 2], want)
            notes = [
                (t.offset, str(t.key), pmt.to_python(t.value)) for t in result.tags[0]
            ]
            self.assertEqual(
                notes, [(1000, "enabled", (2, False)), (2000, "enabled", (2, True))]
            )

    def test_bad_parameters(self):
        for arguments, message in (
            ((0, [0], 1), "sample_rate is 0"),
            ((RATE, [], 1), "length of frequencies is 0; it must be from 1 to 4096"),
            (
                (RATE, [0, 433e6], 1),
                r"frequencies\[1\] is 433000000; it must be an offset",
            ),
            ((RATE, [0], 0), "decimation is 0"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                cuband.tuner_bank(*arguments)
        block = cuband.tuner_bank(RATE, [1, 2], 4)
        with self.assertRaisesRegex(ValueError, "channel is 2; it must be from 0 to 1"):
            block.set_frequency(2, 0)
        with self.assertRaisesRegex(ValueError, r"frequencies\[1\] is nan"):
            block.set_frequencies([5, np.nan])
        self.assertEqual(block.frequencies(), [1, 2])


if __name__ == "__main__":
    gr_unittest.run(qa_tuner_bank)
