# SPDX-License-Identifier: GPL-3.0-or-later
"""Broken samples, malformed messages and sizes past the limits."""

import os
import resource
import subprocess
import sys
from itertools import product

import harness
import numpy as np
import pmt
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import stage
from harness import run

LENGTH, BROKEN = 400_000, 150_001
ONES = np.ones(600) / 600

# Inputs on either side of a broken one whose outputs may be spoilt: docs/reliability.md.
REACHES = {
    "short filter": (lambda: stage.fft_filter(1, ONES[:5]), 4096),
    "filter": (lambda: stage.fft_filter(1, ONES), 8 * 600),
    "decimating filter": (lambda: stage.fft_filter(50, ONES), 8 * 600 + 50),
    "channelizer": (lambda: stage.channelizer(16, ONES), 600 + 16 * 16),
    "oversampled": (lambda: stage.channelizer(20, ONES[:50], 2), 50 + 16 * 20),
    "few tuners": (lambda: stage.tuner_bank(8, [1, -3], 40, ONES), 2 * 600 + 40),
    "many tuners": (lambda: stage.tuner_bank(80, range(30), 40, ONES), 2 * 600 + 40),
    "resampler": (lambda: stage.resampler(3, 7, ONES), 600 // 3 + 16 * 7),
    "synthesizer": (lambda: stage.synthesizer(4, ONES, select=[1]), 600 // 4 + 16),
    "matrix": (lambda: stage.matrix_multiply([[1], [2j]]), 0),
    "fft": (lambda: stage.fft(100), 100),
    "spectrum": (lambda: stage.spectrum(64, 10, 16, decibels=False), 640),
    "max hold": (lambda: stage.spectrum(64, 10, max_hold=True, decibels=False), 640),
    "frequency_shift": (lambda: stage.frequency_shift(8, 1.1), 0),
    "gain": (lambda: stage.gain(2), 0),
    "magnitude": (stage.magnitude, 0),
    "power": (stage.power, 0),
    "fm_demod": (stage.fm_demod, 1),
    # A running mean lacks one sample, and forgets that at its own pace.
    "am_demod": (lambda: stage.am_demod(0.1), 200),
    "squelch": (lambda: stage.squelch(-20, 0.1), 200),
    "deemphasis": (lambda: stage.deemphasis(48e3), 200),
}

PAST_THE_LIMITS = (
    ("channelizer(2**31 - 1)", "channels is 2147483647"),
    ("channelizer(65536)", "output ports is 65536"),
    ("synthesizer(2**40)", "channels is 1099511627776"),
    ("fft(2**24 + 1)", "size is 16777217"),
    ("spectrum(2**40)", "size is 1099511627776"),
    ("spectrum(64, 2**50)", "average is 1125899906842624"),
    ("fft_filter(2**40, [1])", "decimation is 1099511627776"),
    ("fft_filter(1, np.ones(2**22 + 1))", "length of taps is 4194305"),
    ("resampler(2**31, 1)", "interpolation is 2147483648"),
    ("tuner_bank(1, [0], 2**40)", "decimation is 1099511627776"),
    ("tuner_bank(1, [0] * 4097, 2)", "length of frequencies is 4097"),
    ("matrix_multiply(np.ones((4097, 1)))", "is 4097"),
    ("wideband_search(1, spectrum_size=2**40)", "spectrum_size is 1099511627776"),
    ("wideband_search(1, max_burst_samples=2**40)", "is 1099511627776"),
    ("lowpass(1, 0.1, 1e-12)", "transition is 1e-12"),
    ("chain([stage.gain(1)], channels=2**40)", "channels is 1099511627776"),
    ("chain([stage.gain(1) for _ in range(65)])", "stages is 65"),
    ("chain([stage.resampler(65536, 1, [1]) for _ in range(2)])", "one input item"),
    ("chain([stage.resampler(65536, 1, [1]) for _ in range(5)])", "one input item"),
    ("chain([stage.resampler(65536, 1, [1])], **WIDE)", "one input item"),
    ("chain([stage.fft_filter(1, np.ones(2**22))], **WIDE)", "DeviceError"),
    ("chain([stage.channelizer(65536), stage.fft(65536)])", "bins in all"),
)


def odd_values():
    text = pmt.intern("{} %s")
    nested = long = pmt.PMT_NIL
    for _ in range(2000):
        nested, long = pmt.make_tuple(nested), pmt.cons(text, long)
    return [
        *(pmt.PMT_NIL, pmt.PMT_EOF, text, nested, long, pmt.cons(text, text)),
        *map(pmt.from_double, (np.nan, np.inf, -np.inf)),
        *(
            pmt.from_complex(1j),
            pmt.make_u8vector(100_000, 255),
            pmt.make_vector(3, text),
        ),
        pmt.make_tuple(pmt.from_long(-1), pmt.from_double(0)),
        pmt.make_tuple(pmt.from_uint64(1), pmt.from_double(np.nan)),
    ]


def dictionary(**entries):
    result = pmt.make_dict()
    for key, value in entries.items():
        result = pmt.dict_add(result, pmt.intern(key), value)
    return result


def post(block, messages):
    for message in messages:
        block.to_basic_block()._post(pmt.intern("command"), message)


class qa_bad_input(harness.TestCase):
    def through(self, make, x):
        form = "cf32" if np.iscomplexobj(x) else "f32"
        block = cuband.chain([make()], vector_output=True, channels=1, input_format=form)
        values = run(block, x, np.float32).data
        return values.reshape(len(values), -1)

    def test_a_broken_sample_spoils_a_bounded_stretch_of_every_stage(self):
        for name, (make, reach) in REACHES.items():
            x = self.noise(LENGTH, np.float32 if name == "deemphasis" else np.complex64)
            clean = self.through(make, x)
            # Outputs that a filter skips at the start shift the others by their number.
            shift = 200 * (name == "resampler")
            pace = (LENGTH - shift) / len(clean)
            inputs = np.arange(len(clean)) * pace + shift
            far = np.abs(inputs - BROKEN) > reach + pace // 2
            for broken in (np.nan, np.inf, -3e38):
                with self.subTest(name, broken=broken):
                    x[BROKEN] = broken
                    got = self.through(make, x)
                    if np.isfinite(broken):
                        # A running mean takes it in, and needs longer to forget it.
                        far &= np.abs(inputs - BROKEN) > 1200
                    self.assert_close(got[far], clean[far])

    def test_fm_mod_runs_on_from_the_phase_that_it_had(self):
        x = self.noise(LENGTH, np.float32)
        x[BROKEN] = 0
        clean = self.through(lambda: stage.fm_mod(0.5), x)
        for broken in (np.nan, np.inf):
            x[BROKEN] = broken
            got = self.through(lambda: stage.fm_mod(0.5), x)
            self.assert_close(*(np.delete(y, BROKEN, 0) for y in (got, clean)))

    def test_malformed_commands_leave_the_tuners_alone(self):
        x, block = self.noise(50_000), cuband.tuner_bank(100, [10, -20], 4)
        want = run(block, x)
        zero, odd = pmt.from_long(0), odd_values()
        post(block, odd)
        post(block, (dictionary(channel=value, freq=zero) for value in odd))
        for key, value in product(("freq", "enabled"), odd):
            post(block, [dictionary(channel=zero, **{key: value})])
        for channel in (pmt.from_long(2), pmt.from_long(-1), pmt.from_uint64(2**63)):
            post(block, [dictionary(channel=channel, freq=zero)])
        got = run(block, x)
        self.assert_close(got.data, want.data)
        self.assertEqual((got.tags, block.frequencies()), ([[], []], [10, -20]))

        post(block, [dictionary(channel=zero, freq=zero)])
        run(block, x)
        self.assertEqual(block.frequencies(), [0, -20])

    def test_malformed_commands_and_tags_leave_the_search_alone(self):
        block = cuband.wideband_search(1e6, 5e6, ignored_ranges=[(1, 2)])
        before, odd = block.criteria(), odd_values()
        post(block, odd)
        # Infinite limits are valid, and so are tuples and empty lists as ranges.
        for key, value in product(before, odd[2:]):
            infinite = pmt.is_real(value) and np.isinf(pmt.to_double(value))
            if not (pmt.is_tuple(value) if key == "ignored_ranges" else infinite):
                post(block, [pmt.cons(pmt.intern(key), value)])
        x = self.noise(600_000)
        x[200_000:260_000] += 3 * np.exp(0.2j * np.pi * np.arange(60_000))
        tags = [
            harness.make_tag(230_000, key, value)
            for key, value in product(("rx_freq", "rx_rate", "rx_time"), odd)
        ]
        (messages,) = harness.listen(block, x, tags=tags)
        (found,) = (message for message in messages if message["final"])
        self.assertEqual(block.criteria(), before)
        self.assertAlmostEqual(found["center_frequency"], 5.1e6, delta=1e3)
        self.assertAlmostEqual(found["length"], 60_000, delta=2000)
        self.assertNotIn("rx_time", found)

    def test_sizes_past_the_limits_are_refused_within_a_gigabyte(self):
        script = """if True:
            import sys, numpy as np
            from gnuradio.cuband import *
            WIDE = dict(vector_input=True, vector_output=True, channels=65536)
            for call in sys.argv[1:]:
                try:
                    print("made", eval(call))
                except (ValueError, DeviceError) as error:
                    print(type(error).__name__, error)"""
        done = subprocess.run(
            [sys.executable, "-c", script, *(call for call, _ in PAST_THE_LIMITS)],
            env=os.environ | {"CUBAND_DEVICE": "cpu", "OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
            capture_output=True,
            text=True,
            timeout=120,
        )
        lines = done.stdout.splitlines()
        self.assertEqual(len(lines), len(PAST_THE_LIMITS), (lines, done.stderr))
        for (call, message), line in zip(PAST_THE_LIMITS, lines):
            with self.subTest(call):
                self.assertIn(message, line)


if __name__ == "__main__":
    gr_unittest.run(qa_bad_input)
