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


if __name__ == "__main__":
    gr_unittest.run(qa_grc)
