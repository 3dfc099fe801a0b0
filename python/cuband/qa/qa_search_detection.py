# SPDX-License-Identifier: GPL-3.0-or-later
"""What the search finds, with its defaults, in scenes whose signals are known."""

import harness
import numpy as np
from gnuradio import gr_unittest
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Box, Signal
from harness import search

CHUNK = 1 << 18


class qa_search_detection(harness.TestCase):
    longMessage = False

    def assert_finds(self, samples, signals, **options):
        """One detection for each signal and no other. Returns them in the same order."""
        found = search(samples, **options)
        boxes = [Box.of_detection(message) for message in found]
        hits = [[m for m, box in zip(found, boxes) if box.finds(s.box)] for s in signals]
        self.assertEqual(
            ([len(each) for each in hits], len(found)),
            ([1] * len(signals), len(signals)),
            str(boxes),
        )
        return [each[0] for each in hits]

    def check(self, count, signals):
        return self.assert_finds(scene.generate(count, signals, self.rng), signals)

    def shaped(self, samples, gain_db):
        """Filter by a gain that is a function of frequency."""
        gain = 10 ** (gain_db(np.fft.fftfreq(len(samples))) / 20)
        return np.fft.ifft(np.fft.fft(samples) * gain).astype(np.complex64)

    def test_noise_alone_gives_nothing(self):
        self.assertEqual(search(scene.noise(20_000_000, self.rng)), [])

    def test_streams_of_any_length(self):
        for count in (
            0,
            1,
            63,
            1000,
            5000,
            16_383,
            16_385,
            40_000,
            CHUNK,
            3 * CHUNK // 2,
        ):
            self.assertEqual(search(scene.noise(count, self.rng)), [], count)
        self.check(12_000, [Signal(4000, 3000, 0.2, 0.05, 15)])

    def test_nine_in_ten_at_3_db(self):
        signals = scene.scatter(12_000_000, 100, 3, self.rng)
        found = search(scene.generate(12_000_000, signals, self.rng))
        boxes = [Box.of_detection(message) for message in found]
        hits = sum(any(box.finds(s.box) for box in boxes) for s in signals)
        self.assertGreater(len(signals), 80)
        self.assertGreaterEqual(hits, 0.9 * len(signals))
        self.assertLessEqual(len(found), 1.05 * len(signals))

    def test_estimates_at_10_db(self):
        widths = (0.0005, 0.002, 0.01, 0.03, 0.1, 0.4)
        signals = [
            Signal(50_000 + 10_000 * i, round(500 / w), 0.45 - 0.06 * i - w, w, 10)
            for i, w in enumerate(widths)
        ]
        for signal, found in zip(signals, self.check(1_200_000, signals)):
            width = signal.bandwidth * 1e6
            centre = signal.frequency * 1e6
            power_db = 10 + 10 * np.log10(signal.bandwidth)
            self.assertAlmostEqual(found["center_frequency"], centre, delta=0.05 * width)
            self.assertAlmostEqual(found["bandwidth"], width, delta=0.2 * width)
            self.assertAlmostEqual(found["snr_db"], 10, delta=1.5)
            self.assertAlmostEqual(found["power_db"], power_db, delta=1)

    def test_one_detection_whatever_the_modulation(self):
        for kind in ("flat", "qpsk", "fsk", "ook", "chirp"):
            for snr_db in (10, 20, 35):
                signals = [
                    Signal(20_000, 8000, 0.2, 0.08, snr_db, kind),
                    Signal(100_000, 60_000, -0.11, 0.01, snr_db, kind),
                    Signal(300_000, 400_000, 0.03, 0.002, snr_db, kind),
                ]
                with self.subTest(kind=kind, snr_db=snr_db):
                    self.check(800_000, signals)

    def test_a_drifting_carrier(self):
        self.check(3_000_000, [Signal(100_000, 2_800_000, 0.1, 0.003, 10, "sweep")])

    def test_strong_signals_bring_no_swarm(self):
        for kind in ("flat", "qpsk", "ook"):
            with self.subTest(kind=kind):
                signal = Signal(100_000, 50_000, 0.1, 0.02, 60, kind)
                self.assertEqual(
                    len(search(scene.generate(400_000, [signal], self.rng))), 1
                )

    def test_plain_carriers(self):
        for length, power_db in ((3000, 10), (50_000, 30), (600_000, 0), (600_000, 50)):
            carrier = Signal(100_000, length, 0.1234, 1, power_db, "carrier")
            with self.subTest(length=length, power_db=power_db):
                (found,) = search(scene.generate(800_000, [carrier], self.rng))
                self.assertGreater(Box.of_detection(found).overlaps(carrier.box)[0], 0.7)
                self.assertAlmostEqual(found["center_frequency"], 123_400, delta=500)
                self.assertAlmostEqual(found["power_db"], power_db, delta=1.5)

    def test_a_carrier_without_noise(self):
        for frequency in (0.25, 0.125, 0.0123):
            tone = np.exp(2j * np.pi * frequency * np.arange(600_000)).astype(
                np.complex64
            )
            (found,) = search(tone)
            self.assertAlmostEqual(found["center_frequency"], frequency * 1e6, delta=100)

    def test_neighbours_stay_apart(self):
        for levels in ((15, 15, 15), (30, 10, 25), (12, 32, 12), (40, 40, 40)):
            for length, width in ((20_000, 0.02), (500_000, 0.002)):
                signals = [
                    Signal(50_000, length, 0.1 + 1.3 * width * i, width, level)
                    for i, level in enumerate(levels)
                ]
                with self.subTest(levels=levels, width=width):
                    self.check(700_000, signals)

    def test_bursts_in_a_row_stay_apart(self):
        self.check(
            300_000, [Signal(9000 + 7000 * i, 4000, -0.2, 0.05, 20) for i in range(30)]
        )

    def test_a_burst_across_carriers(self):
        carriers = [Signal(0, 900_000, f, 0.001, 25) for f in (-0.03, 0.05)]
        self.check(900_000, [*carriers, Signal(400_000, 3000, 0, 0.3, 12)])

    def test_a_band_full_of_stations(self):
        levels = self.rng.uniform(8, 30, 45)
        signals = [
            Signal(0, 786_432, (i - 22) / 50, 0.009, db) for i, db in enumerate(levels)
        ]
        self.check(786_432, signals)

    def test_a_row_of_equal_stations_is_not_one_signal(self):
        for count, width, spacing, snr_db in (
            (50, 0.008, 0.0178, 12),
            (40, 0.002, 0.003, 25),
            (5, 0.04, 0.046, 20),
        ):
            centres = (np.arange(count) - count / 2 + 0.3) * spacing
            with self.subTest(count=count):
                self.check(
                    2 * CHUNK, [Signal(0, 2 * CHUNK, f, width, snr_db) for f in centres]
                )

    def test_an_echo_does_not_split_a_signal(self):
        signal = Signal(0, 2 * CHUNK, 0.15, 0.2, 15)
        wave = scene.baseband(signal, self.rng)
        for delay in (150, 500):
            samples = scene.noise(2 * CHUNK, self.rng)
            scene.add(samples, signal, wave + 0.9 * np.roll(wave, delay))
            with self.subTest(delay=delay):
                self.assert_finds(samples, [signal])

    def test_bursts_across_chunk_and_window_boundaries(self):
        edges = range(CHUNK // 2, 4 * CHUNK, CHUNK // 2)
        signals = [Signal(edge - 2500, 5000, 0.3, 0.04, 8) for edge in edges]
        ends = [
            Signal(0, 5000, -0.3, 0.04, 8),
            Signal(4 * CHUNK - 5000, 5000, 0, 0.04, 8),
        ]
        self.check(4 * CHUNK, signals + ends)

    def test_signals_that_are_always_on(self):
        self.check(1_500_000, [Signal(0, 1_500_000, -0.2, 0.2, 4)])
        self.check(1_500_000, [Signal(0, 1_500_000, 0.3, 0.001, 4)])

    def test_a_wide_signal_that_never_stops(self):
        self.check(3_000_000, [Signal(400_000, 2_600_000, 0.05, 0.7, 8)])

    def test_sloped_and_filtered_passbands(self):
        signals = [
            Signal(50_000 + 200_000 * i, 9000, 0.2 * i - 0.2, 0.03, 6) for i in range(3)
        ]
        for name, gain_db in (
            ("slope", lambda f: 25 * f),
            ("bowl", lambda f: 60 * f**2),
            ("brick wall", lambda f: -70.0 * (np.abs(f) > 0.3)),
            ("roll-off", lambda f: -10 * np.log10(1 + (f / 0.35) ** 16)),
        ):
            with self.subTest(name):
                samples = scene.generate(1 << 21, signals, self.rng)
                self.assert_finds(self.shaped(samples, gain_db), signals)

    def test_gain_steps(self):
        signals = [Signal(100_000 + 300_000 * i, 9000, 0.1, 0.03, 6) for i in range(6)]
        for step_db in (1.5, 6, 30):
            samples = scene.generate(2_000_000, signals, self.rng)
            samples[250_007:870_000] *= 10 ** (step_db / 20)
            samples[1_500_000:] *= 10 ** (-step_db / 20)
            with self.subTest(step_db=step_db):
                self.assert_finds(samples, signals)

    def test_a_dc_spike(self):
        signals = [Signal(100_000, 9000, 0, 0.03, 10), Signal(0, 600_000, 0.01, 0.002, 8)]
        self.assert_finds(
            scene.generate(600_000, signals, self.rng) + (300 - 20j), signals
        )

    def test_silence_and_broken_samples(self):
        signals = [
            Signal(start, 9000, 0.1, 0.03, 8) for start in (130_000, 950_000, 1_300_000)
        ]
        samples = scene.generate(1_500_000, signals, self.rng)
        for start, end in ((0, 100_000), (200_000, 900_000), (1_000_000, 1_000_500)):
            samples[start:end] = 0
        samples[[1_200_000, 1_290_000, 1_400_000]] = np.nan, np.inf, np.nan
        self.assert_finds(samples, signals)
        self.assertEqual(search(np.zeros(600_000, np.complex64)), [])
        self.assertEqual(
            search(np.full((600_000, 2), 127, np.uint8), input_format="cu8"), []
        )

    def test_clicks_are_not_signals(self):
        signals = [Signal(100_000, 9000, 0.1, 0.03, 8)]
        samples = scene.generate(600_000, signals, self.rng)
        samples[self.rng.integers(0, len(samples), 300)] += 15
        self.assert_finds(samples, signals)

    def test_real_samples_give_positive_frequencies(self):
        signals = [
            Signal(15_000, 150_000, 0.1, 0.004, 8),
            Signal(50_000, 4000, 0.3, 0.1, 12),
        ]
        samples = scene.generate(180_000, signals, self.rng).real.copy()
        found = self.assert_finds(samples, signals, input_format="f32")
        self.assertAlmostEqual(
            found[0]["power_db"], 8 + 10 * np.log10(0.004 / 2), delta=1
        )


if __name__ == "__main__":
    gr_unittest.run(qa_search_detection)
