# SPDX-License-Identifier: GPL-3.0-or-later
"""The search in crowded bands, at all rates, and with its choices overridden."""

from dataclasses import replace

import harness
import numpy as np
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Box, Signal


def boxes_in(samples, rate, **options):
    tuning = {"sample_rate": rate, "tuned_frequency": 0}
    found = cuband.array.search(samples, rate, **options)
    return [Box.of_detection(each | tuning) for each in found]


def lte_downlink(count, rate, blocks, load, rng):
    """Reference signals of two ports, and traffic in a share of the blocks and slots."""
    size, carriers = round(rate / 15e3), np.arange(-6 * blocks, 6 * blocks)
    symbols = []
    for _ in range(count // (7 * size) + 1):
        busy = np.repeat(rng.random(blocks) < load, 12)
        for index in range(7):
            spectrum = np.zeros(size, complex)
            used = busy | ((carriers % 3 == 0) & (index in (0, 4)))
            spectrum[carriers] = used * rng.choice([1, 1j, -1, -1j], len(carriers))
            wave = np.fft.ifft(spectrum)
            symbols += [wave[-size * (10 if index == 0 else 9) // 128 :], wave]
    wave = np.concatenate(symbols)[1000 : 1000 + count]
    return wave / wave.std()


class qa_search_bands(harness.TestCase):
    def band(self, count, stations=(), bursts=()):
        """Return the samples and all signals, with each station's length set."""
        samples = scene.stations(count, stations, self.rng)
        for burst in bursts:
            scene.add(samples, burst, scene.baseband(burst, self.rng))
        return samples, [*(replace(each, length=count) for each in stations), *bursts]

    def check(self, samples, signals, rate, **options):
        boxes = boxes_in(samples, rate, **options)
        odd = [box for box in boxes if not any(box.finds(each.box) for each in signals)]
        self.assertEqual(scene.found_once(signals, boxes), (len(signals), 0), odd)

    def test_every_station_of_a_full_raster(self):
        for kind, rate, step, width in (
            ("fm", 2.4e6, 12.5e3, 8.5e3),
            ("flat", 20e6, 25e3, 19e3),
            ("fm", 20e6, 200e3, 150e3),
            ("flat", 50e6, 400e3, 330e3),
        ):
            centres = np.arange(-0.48 * rate + step / 2, 0.48 * rate, step)
            levels = self.rng.uniform(15, 30, len(centres))
            stations = [
                Signal(0, 0, f / rate, width / rate, db, kind)
                for f, db in zip(centres, levels)
            ]
            with self.subTest(kind=kind, step=step):
                self.check(*self.band(1 << 22, stations), rate)

    def test_talkers_come_and_go_beside_stations(self):
        rate, count = 40e6, 1 << 23
        stations = [
            Signal(0, 0, k * 1e5 / rate, 9e3 / rate, 30, "fm") for k in range(1, 9)
        ]
        talkers = [
            Signal(
                500_000 * k, 3_000_000, (k * 1e5 + 12.5e3) / rate, 9e3 / rate, 22, "fm"
            )
            for k in range(1, 9)
        ]
        self.check(*self.band(count, stations, talkers), rate)

    def test_carriers_of_any_width(self):
        for width, snr_db in ((0.001, 6), (0.3, 6), (0.5, 12), (0.8, 25)):
            with self.subTest(width=width):
                station = Signal(0, 0, 0.03, width, snr_db)
                self.check(*self.band(1 << 21, [station]), 30e6)

    def test_narrow_signals_on_a_wide_one(self):
        stations = [Signal(0, 0, 0.1, 0.3, 15), Signal(0, 0, 0.2, 0.002, 27, "fm")]
        bursts = [Signal(400_000 * k, 20_000, 0.03, 0.015, 28) for k in (1, 2, 3)]
        self.check(*self.band(1 << 21, stations, bursts), 10e6)

    def test_a_narrow_signal_of_several_parts_on_a_wide_one(self):
        samples, signals = self.band(1 << 21, [Signal(0, 0, 0, 0.76, 20)])
        signals.append(Signal(0, len(samples), 0.1, 0.008, 34, "fsk"))
        scene.add(samples, signals[1], scene.baseband(signals[1], self.rng))
        self.check(samples, signals, 10e6)

    def test_integration_shows_a_faint_signal(self):
        samples, signals = self.band(1 << 24, [Signal(0, 0, 0.2, 0.002, -11)])
        self.check(samples, signals, 16e6)
        self.assertEqual(boxes_in(samples, 16e6, integration=0.03), [])

    def test_bursts_on_the_tuned_frequency(self):
        bursts = [
            Signal(300_000 * k + 50_000, round(60 / width), 0, width, 15)
            for k, width in enumerate((0.0007, 0.003, 0.02, 0.1))
        ]
        self.check(*self.band(1_400_000, (), bursts), 2e6)

    def test_one_transmission_of_several_parts(self):
        count, n = 1 << 21, np.arange(1 << 21)
        keys = np.repeat(self.rng.choice([-1, 1], count // 2048), 2048)
        audio = np.sin(2 * np.pi * n / 700)
        for name, wave, width in (
            ("wide FSK", np.exp(2j * np.pi * 0.005 * np.cumsum(keys)), 0.011),
            ("FM by a tone", np.exp(3j * audio), 9 / 700),
            ("AM by a tone", 1 + 0.8 * audio, 2 / 700),
        ):
            for start, length in ((0, count), (300_000, 1_200_000), (600_000, 150_000)):
                signal = Signal(start, length, -0.2, width, 25)
                samples = scene.noise(count, self.rng)
                scene.add(samples, signal, wave[:length])
                with self.subTest(name, length=length):
                    self.check(samples, [signal], 1e6)

    def speech(self, length, rate):
        """Noise from 300 to 2,800 Hz in syllables, with a peak of 1."""
        hertz = np.fft.rfftfreq(length, 1 / rate)
        audio = np.fft.rfft(self.rng.standard_normal(length))
        audio = np.fft.irfft(audio * ((hertz > 300) & (hertz < 2800)), length)
        audio *= np.sin(2 * np.pi * 1.7 * np.arange(length) / rate).clip(0) ** 2
        return (audio / audio.std() / 4).clip(-1, 1)

    def test_a_talker_is_one_signal(self):
        for rate, centre in ((250e3, 0.2), (1e6, -0.1), (1e6, 0)):
            length = int(2.5 * rate)
            audio = self.speech(length, rate)
            for name, wave in (
                ("AM", 1 + 0.9 * audio),
                ("FM", np.exp(2j * np.pi * np.cumsum(audio) * 4000 / rate)),
            ):
                signal = Signal(int(0.7 * rate), length, centre, 6000 / rate, 25)
                samples = scene.noise(int(4 * rate), self.rng)
                scene.add(samples, signal, wave)
                with self.subTest(name, rate=rate, centre=centre):
                    self.check(samples, [signal], rate)

    def test_a_raster_of_bare_carriers(self):
        for _ in range(4):
            levels = self.rng.uniform(15, 30, 20)
            stations = [
                Signal(0, 0, 0.05 + 0.0125 * k, 1e-4, db, "carrier")
                for k, db in enumerate(levels)
            ]
            self.check(*self.band(1 << 21, stations), 2e6)

    def test_a_keyed_signal_hides_no_distant_burst(self):
        signals = [Signal(1_000_000, 1_000_000, 0.2, 0.02, 20)]
        signals += [Signal(k * 100_000, 5000, -0.3, 0.05, 15) for k in range(8, 23)]
        self.check(scene.generate(2_500_000, signals, self.rng), signals, 1e6)

    def test_bursts_as_strong_as_the_carrier_under_them(self):
        bursts = [
            Signal(400_000 + 700_000 * k, 100_000, 0.04 * k, 0.005, 33) for k in range(5)
        ]
        self.check(*self.band(1 << 22, [Signal(0, 0, 0.1, 0.3, 15)], bursts), 2e6)

    def test_a_carrier_that_is_keyed_on_the_tuned_frequency(self):
        for start, length in ((1_400_000, 200_000), (900_000, 1_000_000)):
            signal = Signal(start, length, 0, 1e-4, 40, "carrier")
            samples = scene.generate(1 << 22, [signal], self.rng) + np.complex64(3 - 1j)
            with self.subTest(length=length):
                self.check(samples, [signal], 2e6)

    def test_a_wide_carrier_in_a_passband(self):
        samples, signals = self.band(1 << 21, [Signal(0, 0, 0, 0.6, 20)])
        samples = np.convolve(samples, cuband.lowpass(1, 0.45, 0.03), "same")
        samples += scene.noise(len(samples), self.rng) * 0.005
        self.check(samples.astype(np.complex64), signals, 10e6)

    def test_nothing_in_short_captures_of_filtered_noise(self):
        samples = scene.noise(300 * 2048, self.rng)
        samples = np.convolve(samples, cuband.lowpass(1, 0.4, 0.05), "same")
        captures = samples.astype(np.complex64).reshape(-1, 2048)[1:-1]
        self.assertEqual([box for each in captures for box in boxes_in(each, 2.4e6)], [])

    def test_side_lobes_are_no_signals(self):
        count = 1 << 21
        for kind, width, rate in (
            ("qpsk", 0.006, 20e6),
            ("qpsk", 0.02, 2e6),
            ("ook", 0.005, 100e6),
            ("ook", 0.03, 20e6),
            ("fsk", 0.02, 1e6),
        ):
            for start, length in ((0, count), (400_000, 1_300_000)):
                signal = Signal(start, length, 0.11, width, 28, kind)
                with self.subTest(kind=kind, width=width, length=length):
                    self.check(scene.generate(count, [signal], self.rng), [signal], rate)

    def test_copies_of_one_burst_stay_bursts(self):
        count = 1 << 23
        for rate, gap, jitter in (
            (100e6, 500_000, 1),
            (100e6, 60_000, 12_000),
            (20e6, 131_072, 1),
        ):
            starts = np.arange(5000, count - gap, gap)
            starts += self.rng.integers(jitter, size=len(starts))
            signals = [Signal(start, 10_000, 0.11, 0.02, 20) for start in starts]
            samples, wave = (
                scene.noise(count, self.rng),
                scene.baseband(signals[0], self.rng),
            )
            for signal in signals:
                scene.add(samples, signal, wave)
            found, others = scene.found_once(signals, boxes_in(samples, rate))
            with self.subTest(rate=rate, gap=gap):
                self.assertEqual(found, len(signals))
                self.assertLessEqual(others, len(signals) // 100)

    def test_an_lte_carrier_with_little_traffic(self):
        for rate, blocks, load, snr_db in (
            (7.68e6, 25, 0, 3),
            (30.72e6, 50, 0.05, 25),
            (61.44e6, 100, 0.15, 12),
        ):
            signal = Signal(0, 1 << 22, 0.02, blocks * 180e3 / rate, snr_db)
            samples = scene.noise(signal.length, self.rng)
            wave = lte_downlink(signal.length, rate, blocks, load, self.rng)
            scene.add(samples, signal, wave)
            with self.subTest(blocks=blocks):
                self.check(samples, [signal], rate)

    def test_unrelated_signals_stay_apart_however_they_lie(self):
        for kind in ("flat", "fm"):
            places = (0.1, 45), (0.07, 15), (0.13, 15), (-0.1, 20)
            stations = [Signal(0, 0, f, 0.004, db, kind) for f, db in places]
            together = [
                replace(each, start=300_000, length=400_000) for each in stations[:3]
            ]
            with self.subTest(kind):
                self.check(*self.band(1 << 20, stations), 5e6)
                self.check(*self.band(1 << 20, (), together), 5e6)

    def test_packets_between_squelched_gaps(self):
        bursts = [Signal(100_000 + 70_000 * k, 25_000, -0.15, 0.03, 25) for k in range(8)]
        samples, _ = self.band(900_000, (), bursts)
        gate = np.zeros(len(samples), np.float32)
        for burst in bursts:
            gate[burst.start - 2000 : burst.start + burst.length + 2000] = 1
        self.check(samples * gate, bursts, 1e6)

    def test_nothing_in_a_filters_slope_or_stop_band(self):
        frequency = np.fft.fftfreq(1 << 20)
        noise = scene.noise(1 << 20, self.rng)
        hump = 10 ** (np.abs(frequency) * 1.2) / np.sqrt(1 + (frequency / 0.42) ** 40)
        self.check(np.fft.ifft(np.fft.fft(noise) * hump).astype("c8"), [], 10e6)
        for cutoff in (0.05, 0.15, 0.3):
            taps = cuband.lowpass(1, cutoff, 0.03, 60)
            boxes = boxes_in(cuband.array.convolve(noise, np.float32(taps), "valid"), 1e6)
            self.assertEqual(
                [b for b in boxes if max(-b.low, b.high) > cutoff + 0.03], []
            )

    def test_nothing_in_short_captures_of_noise(self):
        for count in (1024, 2048, 5000, 20_000, 70_000):
            found = [boxes_in(scene.noise(count, self.rng), 1e6) for _ in range(60)]
            self.assertEqual(found, [[]] * 60, count)

    def test_nothing_in_noise_that_is_played_in_a_loop(self):
        self.check(np.tile(scene.noise(1 << 18, self.rng), 32), [], 100e6)

    def test_sizes_follow_the_rate(self):
        for rate in (12e3, 2e6, 200e6, 2e9):
            size = 1 << max(14, int(np.ceil(np.log2(rate / 1000))))
            spacing = min(12.5e3 / rate, 20 / size)
            stations = [
                Signal(0, 0, 0.1 + k * spacing, spacing / 2, 25) for k in range(2)
            ]
            with self.subTest(rate=rate):
                self.check(*self.band(8 * size, stations), rate)

    def test_the_resolution(self):
        stations = [Signal(0, 0, 0.1 + k * 1e-4, 5e-5, 25) for k in range(2)]
        samples, signals = self.band(1 << 22, stations)
        self.assertEqual(len(boxes_in(samples, 1e6)), 1)
        self.check(samples, signals, 1e6, resolution=4)
        burst = Signal(100_000, 20_000, 0.2, 0.1, 15)
        for resolution in (500, 5000, 1e6):
            self.check(*self.band(300_000, (), [burst]), 1e6, resolution=resolution)

    def test_a_given_noise_floor_shows_a_signal_of_the_whole_band(self):
        samples, signals = self.band(1 << 20, [Signal(0, 0, 0, 1, 10)])
        self.assertEqual(boxes_in(samples, 1e6), [])
        self.check(samples, signals, 1e6, noise_floor=0)
        (found,) = cuband.array.search(samples, 1e6, noise_floor=0)
        self.assertAlmostEqual(found["snr_db"], 10, delta=0.5)

    def test_the_join_gap(self):
        for gap, period in ((0.02, 25_000), (0.9, 800_000)):
            bursts = [
                Signal(50_000 + period * k, 10_000, 0.2, 0.02, 20) for k in range(4)
            ]
            samples, _ = self.band(4 * period + 100_000, (), bursts)
            self.check(samples, bursts, 1e6)
            whole = replace(bursts[0], length=3 * period + 10_000)
            self.check(samples, [whole], 1e6, join_gap=gap)
        close = [Signal(50_000 + 10_800 * k, 10_000, 0.2, 0.03, 20) for k in range(4)]
        samples, _ = self.band(200_000, (), close)
        self.assertEqual(len(boxes_in(samples, 1e6)), 1)
        self.check(samples, close, 1e6, join_gap=0)

    def test_the_devices_and_the_splits_agree_in_a_crowd(self):
        stations = [
            Signal(0, 0, f, 2e-4, self.rng.uniform(15, 40), "fm")
            for f in np.linspace(-0.45, -0.05, 100)
        ]
        bursts = [Signal(90_000 * k + 9000, 30_000, 0.25, 0.1, 15) for k in range(40)]
        samples, signals = self.band(1 << 22, stations, bursts)
        block = cuband.wideband_search(40e6, report_interval=np.inf)
        pauses = harness.random_splits(block, len(samples), self.rng, 20)
        (messages,) = harness.listen(block, samples, pauses=pauses)
        boxes = sorted(map(Box.of_detection, messages), key=lambda b: (b.start, b.low))
        self.assertEqual(scene.found_once(signals, boxes), (len(signals), 0))
        on_cpu = sorted(
            boxes_in(samples, 40e6, device="cpu"), key=lambda b: (b.start, b.low)
        )
        self.assertEqual(len(on_cpu), len(boxes))
        for one, other in zip(boxes, on_cpu):
            self.assertGreater(min(one.overlaps(other)), 0.99)


if __name__ == "__main__":
    gr_unittest.run(qa_search_bands)
