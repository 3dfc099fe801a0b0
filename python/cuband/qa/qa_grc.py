# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the examples, as the build compiled them with grcc."""

import subprocess
import sys

import definitions
import harness
import numpy as np
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import scene


class qa_grc(harness.TestCase):
    def run_example(self, name, **parameters):
        """Return what it prints."""
        generated = harness.BUILD / "examples" / f"{name}.py"
        arguments = [
            f"--{key.replace('_', '-')}={value}" for key, value in parameters.items()
        ]
        done = subprocess.run(
            [sys.executable, generated, *arguments],
            capture_output=True,
            text=True,
            timeout=200,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_channelize_filter_search(self):
        x = scene.generate(
            400_000, [scene.Signal(100_000, 9000, 0.125, 0.02, 20)], self.rng
        )
        x.tofile(recording := self.folder / "in_100M_2000k.cf32")
        printed = self.run_example(
            "channelize_filter_search", recording=recording, prefix=self.folder / "out"
        )
        self.assertEqual(printed.count("(center_frequency . 1.002"), 1, printed)
        taps = cuband.channelizer(8).taps()
        for name, want in (
            ("ch1", definitions.channel(x, taps, 8, 8, 1)),
            ("ch6", definitions.channel(x, taps, 8, 8, 6)),
            ("lowpass", definitions.fir(x, cuband.lowpass(1, 0.1, 0.02), 4)),
        ):
            self.assert_close(
                np.fromfile(self.folder / f"out_{name}.cf32", np.complex64), want
            )

    def test_many_channels(self):
        items = harness.random_items("cs16", 64_000, self.rng)
        items.tofile(recording := self.folder / "in_1000k.cs16")
        self.run_example("many_channels", recording=recording, output=self.folder / "out")
        x, taps = harness.unpacked(items, "cs16"), cuband.channelizer(64).taps()
        want = np.abs(definitions.channelize(x, taps, 64, 64)) ** 2
        self.assert_close(
            np.fromfile(self.folder / "out", np.float32).reshape(-1, 64), want
        )

    def assert_tone(self, audio, frequency, amplitude):
        """Nothing but this tone, in cycles per sample, to 3% of its amplitude."""
        phases = 2 * np.pi * frequency * np.arange(len(audio))
        basis = np.stack([np.cos(phases), np.sin(phases)], axis=1)
        weights = np.linalg.lstsq(basis, audio, rcond=None)[0]
        self.assertAlmostEqual(np.hypot(*weights), amplitude, delta=0.03 * amplitude)
        self.assertLess(np.std(audio - basis @ weights), 0.03 * amplitude)

    def test_fm_band(self):
        t = np.arange(800_000) / 20e6
        tones = {k: 400 + 30 * k for k in range(100)}
        band = sum(
            np.exp(
                2j * np.pi * k * 200e3 * t
                + 1j * 30e3 / tone * np.sin(2 * np.pi * tone * t)
                + 1j * k * k
            )
            for k, tone in tones.items()
        )
        np.round(band.view(float) * 300).astype("<i2").tofile(
            path := self.folder / "in_20Msps.cs16"
        )
        self.run_example("fm_band", recording=path, output=self.folder / "out")
        audio = np.fromfile(self.folder / "out", np.float32).reshape(2000, 100)
        for k, tone in tones.items():
            softened = 1 / np.hypot(1, 2 * np.pi * tone * 75e-6)
            self.assert_tone(audio[200:, k], tone / 50e3, 0.4 * softened)

    def test_the_receiver_decodes_the_transmitter(self):
        tones = np.linspace(300, 1500, 80) / 12.5e3
        spoken = 0.8 * np.sin(2 * np.pi * np.outer(np.arange(2500), tones))
        spoken.astype(np.float32).tofile(self.folder / "in")
        band = self.folder / "band_10Msps.cs16"
        self.run_example("narrowband_transmitter", audio=self.folder / "in", output=band)
        self.run_example(
            "narrowband_receiver", recording=band, output=self.folder / "out"
        )
        heard = np.fromfile(self.folder / "out", np.float32).reshape(-1, 800)[800:]
        for column, tone in zip(heard[:, 5::10].T, tones):
            self.assert_tone(column, tone, 0.8)
        self.assertEqual(np.abs(heard[:, ::10]).max(), 0)

    def test_beamformer(self):
        arrivals = self.noise(30_000).reshape(-1, 3)
        steering = np.exp(1j * np.pi * np.outer([-0.5, 0, 0.5], range(8)))
        (arrivals @ steering).astype(np.complex64).tofile(self.folder / "in")
        self.run_example(
            "beamformer", antennas=self.folder / "in", prefix=self.folder / "beam"
        )
        for index, want in enumerate(arrivals.T):
            self.assert_close(
                np.fromfile(self.folder / f"beam_{index}.cf32", np.complex64), want
            )


if __name__ == "__main__":
    gr_unittest.run(qa_grc)
