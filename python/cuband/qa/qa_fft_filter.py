# SPDX-License-Identifier: GPL-3.0-or-later
import definitions
import harness
import numpy as np
import pmt
from gnuradio import cuband, gr_unittest
from gnuradio import filter as stock
from harness import after_items, make_tag, random_splits, run

REAL, COMPLEX = np.float32, np.complex64


class qa_fft_filter(harness.TestCase):
    def check(self, length, decimation, count, samples=COMPLEX, taps=REAL):
        x, h = self.noise(count, samples), self.noise(length, taps)
        input_format = "f32" if samples == REAL else "cf32"
        block = cuband.fft_filter(decimation, h, input_format=input_format)
        pauses = random_splits(block, count, self.rng)
        y = run(block, x, np.result_type(samples, taps), pauses=pauses).data
        with self.subTest(
            length=length, decimation=decimation, samples=samples, taps=taps
        ):
            self.assert_close(y, definitions.fir(x, h, decimation))

    def test_every_kind_of_sample_and_tap(self):
        for samples in (REAL, COMPLEX):
            for taps in (REAL, COMPLEX):
                for length, decimation in (
                    (1, 1),
                    (7, 2),
                    (200, 16),
                    (301, 1),
                    (5000, 6),
                ):
                    self.check(length, decimation, 60_001, samples, taps)

    def test_lengths_around_powers_of_two(self):
        for power in (6, 8, 10, 12, 15):
            for length in (2**power - 1, 2**power, 2**power + 1):
                self.check(length, 1, 150_000)

    def test_random_sizes(self):
        for _ in range(25):
            length, decimation = np.exp(self.rng.uniform(0, [10.5, 7])).astype(int)
            samples, taps = self.rng.choice([REAL, COMPLEX], 2)
            self.check(length, decimation, self.rng.integers(1, 300_000), samples, taps)

    def test_decimation_far_beyond_the_taps(self):
        self.check(5, 32, 320)
        self.check(5000, 100_000, 1_000_000)
        self.check(3, 1 << 21, 5_000_000)

    def test_the_longest_filter(self):
        self.check(1 << 22, 1, 4_500_000)

    def test_many_laps_of_every_buffer(self):
        self.check(100, 3, 9_000_000)

    def test_item_count_for_every_short_input(self):
        h = self.noise(9, REAL)
        block = cuband.fft_filter(4, h)
        for count in range(14):
            x = self.noise(count)
            self.assert_close(run(block, x).data, definitions.fir(x, h, 4))

    def test_integer_formats(self):
        h = self.noise(40, REAL)
        for input_format in ("cs16", "cs8", "cu8", "s16"):
            items = harness.random_items(input_format, 20_000, self.rng)
            block = cuband.fft_filter(3, h, input_format=input_format)
            y = run(block, items, REAL if input_format == "s16" else COMPLEX).data
            self.assert_close(
                y, definitions.fir(harness.unpacked(items, input_format), h, 3)
            )

    def test_samples_and_tags_equal_the_stock_block(self):
        x, h = self.noise(20_011), self.noise(301, REAL)
        clock = pmt.make_tuple(pmt.from_uint64(1_800_000_000), pmt.from_double(0.25))
        for delay in (0, 15):
            results = []
            ours = cuband.fft_filter(8, h)
            for block in (ours, stock.fir_filter_ccf(8, h.tolist())):
                block.declare_sample_delay(delay)
                tags = [make_tag(t) for t in (0, 3, 4, 5, 11, 12, 1001, 19_000, 20_010)]
                pauses = {t: after_items(ours, t) for t in (3, 4, 12, 1001)}
                results.append(
                    run(
                        block,
                        x,
                        tags=[*tags, make_tag(77, "rx_time", clock)],
                        pauses=pauses,
                    )
                )
            self.assert_close(results[0].data, results[1].data)
            mine, theirs = (
                sorted((t.offset, str(t.key), str(t.value)) for t in result.tags[0])
                for result in results
            )
            self.assertEqual(len(mine), 9)
            self.assertEqual(mine, theirs)

    def test_equals_the_stock_block_on_a_recording(self):
        path = self.recording("ert_meters_hopping_2555.904k.cu8")
        items = np.fromfile(path, np.uint8).reshape(-1, 2)
        h = stock.firdes.low_pass(1, 2555904, 100e3, 10e3)
        y = run(cuband.fft_filter(8, h, input_format="cu8"), items).data
        x = harness.unpacked(items, "cu8").astype(COMPLEX)
        self.assert_close(y, run(stock.fir_filter_ccf(8, h), x).data)

    def test_new_taps_see_the_true_past(self):
        # The last change comes after the device's buffer has wrapped.
        x = self.noise(9_000_000)
        changes = {
            0: 31,
            100_002: 30_001,
            200_001: 31,
            5_100_000: 3_000_000,
            8_800_002: 1,
        }
        taps = {start: self.noise(length, REAL) for start, length in changes.items()}
        block = cuband.fft_filter(3, taps[0])
        pauses = {
            start: after_items(block, start, lambda h=h: block.set_taps(h))
            for start, h in taps.items()
        }
        y = run(block, x, pauses=pauses).data
        self.assertEqual(len(y), len(x) // 3)
        for start, end in zip(taps, [*list(taps)[1:], len(x)]):
            first = max(start - changes[start], 0) // 3 * 3
            want = definitions.fir(x[first:end], taps[start], 3)[(start - first) // 3 :]
            self.assert_close(y[start // 3 : end // 3], want)

    def test_a_refused_change_keeps_the_old_taps(self):
        x = self.noise(1000, REAL)
        block = cuband.fft_filter(1, [2], input_format="f32", max_memory=8 << 20)
        with self.assertRaisesRegex(ValueError, "taps is complex; it must be real"):
            block.set_taps([1j])
        with self.assertRaisesRegex(cuband.DeviceError, "max_memory is 8388608"):
            block.set_taps(np.ones(1 << 21))
        self.assertEqual(block.taps(), [2])
        self.assert_close(run(block, x, REAL).data, 2 * x)

    def test_a_nan_spoils_a_bounded_stretch(self):
        x, h = self.noise(100_000), self.noise(1000, REAL)
        want = definitions.fir(x, h)
        x[50_000] = np.nan
        y = run(cuband.fft_filter(1, h), x).data
        clean = np.abs(np.arange(len(x)) - 50_000) > 4096
        self.assertTrue(np.isnan(y[50_000]))
        self.assert_close(y[clean], want[clean])

    def test_bad_parameters(self):
        for arguments, message in (
            ((0, [1]), "decimation is 0; it must be from 1 to 16777216"),
            ((1, []), "length of taps is 0"),
            ((1, np.zeros((1 << 22) + 1)), "length of taps is 4194305"),
            ((1, [1, np.inf]), r"taps\[1\] is inf"),
            ((1, [[1, 2]]), "flat sequence"),
            ((1, "abc"), "taps is 'abc'"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                cuband.fft_filter(*arguments)


if __name__ == "__main__":
    gr_unittest.run(qa_fft_filter)
