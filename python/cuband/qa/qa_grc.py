# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the examples that end by themselves, with their default parameters."""

import definitions
import harness
import make_inputs
import numpy as np
from gnuradio import cuband, gr_unittest

import tools


class qa_grc(harness.TestCase):
    def run_example(self, name, reads=None):
        """Return what it prints."""
        if reads:
            make_inputs.write(self.folder / reads)
        return tools.call(*tools.example(name), cwd=self.folder)

    def read(self, name, dtype=np.complex64):
        return np.fromfile(self.folder / name, dtype)

    def capture(self):
        items = self.read(make_inputs.CAPTURE, np.int16)
        return harness.unpacked(items.reshape(-1, 2), "cs16")

    def test_channelize_filter_search(self):
        printed = self.run_example("channelize_filter_search", make_inputs.CAPTURE)
        final = [line for line in printed.splitlines() if "(final . #t)" in line]
        self.assertEqual(
            ["(center_frequency . 4.3" in each for each in final], [True] * 3
        )
        self.assertLessEqual(printed.count("(final . #f)"), 3)
        x, taps = self.capture(), cuband.channelizer(8).taps()
        for name, want in (
            ("ch1", definitions.channel(x, taps, 8, 8, 1)),
            ("ch6", definitions.channel(x, taps, 8, 8, 6)),
            ("lowpass", definitions.fir(x, cuband.lowpass(1, 0.1, 0.02), 4)),
        ):
            self.assert_close(self.read(f"out_{name}.cf32"), want)

    def test_many_channels(self):
        self.run_example("many_channels", make_inputs.CAPTURE)
        x, taps = self.capture()[:64_000], cuband.channelizer(64).taps()
        powers = self.read("powers.f32", np.float32).reshape(15_625, 64)
        want = np.abs(definitions.channelize(x, taps, 64, 64)) ** 2
        self.assert_close(powers[:1000], want)

    def assert_tone(self, audio, frequency, amplitude):
        """Nothing but this tone, in cycles per sample, to 3% of its amplitude."""
        phases = 2 * np.pi * frequency * np.arange(len(audio))
        basis = np.stack([np.cos(phases), np.sin(phases)], axis=1)
        weights = np.linalg.lstsq(basis, audio, rcond=None)[0]
        self.assertAlmostEqual(np.hypot(*weights), amplitude, delta=0.03 * amplitude)
        self.assertLess(np.std(audio - basis @ weights), 0.03 * amplitude)

    def test_fm_band(self):
        self.run_example("fm_band", "band_98.1M_20Msps.cs16")
        audio = self.read("stations.f32", np.float32).reshape(2000, 100)
        for k, tone in enumerate(make_inputs.STATION_TONES):
            softened = 1 / np.hypot(1, 2 * np.pi * tone * 75e-6)
            self.assert_tone(audio[200:, k], tone / 50e3, 0.4 * softened)

    def test_the_receiver_decodes_the_transmitter(self):
        self.run_example("narrowband_transmitter", "voices.f32")
        self.run_example("narrowband_receiver")
        heard = self.read("audio.f32", np.float32).reshape(-1, 800)[800:]
        for column, tone in zip(heard[:, 5::10].T, make_inputs.VOICE_TONES):
            self.assert_tone(column, tone / 12.5e3, 0.8)
        self.assertEqual(np.abs(heard[:, ::10]).max(), 0)

    def test_beamformer(self):
        self.run_example("beamformer", "antennas.cf32")
        for index, want in enumerate(make_inputs.arrivals().T):
            self.assert_close(self.read(f"beam_{index}.cf32"), want)


if __name__ == "__main__":
    gr_unittest.run(qa_grc)
