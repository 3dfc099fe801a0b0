# SPDX-License-Identifier: GPL-3.0-or-later
"""The search as a block: its messages, tags, settings and outputs."""

import time

import definitions
import harness
import numpy as np
import pmt
from gnuradio import cuband, gr, gr_unittest
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Box, Signal
from harness import after_items, listen, make_tag, search

BURST = Signal(100_000, 10_000, 0.2, 0.02, 15)
MIXED = [
    Signal(30_000, 4000, -0.3, 0.1, 12),
    Signal(250_000, 30_000, 0.2, 0.01, 20, "ook"),
    Signal(400_000, 700_000, 0.05, 0.001, 8),
    Signal(900_000, 300, 0.25, 0.4, 10),
    Signal(1_100_000, 100_000, -0.1, 0.02, 15, "fsk"),
]


def finals(messages):
    return [message for message in messages if message["final"]]


def clock(seconds, fraction):
    return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(fraction))


class qa_search_block(harness.TestCase):
    def test_a_detection_names_its_signal(self):
        samples = scene.generate(300_000, [BURST], self.rng)
        (found,) = search(samples, 2e6, center_frequency=433e6)
        self.assertTrue(found["final"])
        self.assertNotIn("rx_time", found)
        self.assertEqual((found["sample_rate"], found["tuned_frequency"]), (2e6, 433e6))
        for key, value, tolerance in (
            ("start_sample", 100_000, 1024),
            ("length", 10_000, 2048),
            ("center_frequency", 433.4e6, 2e3),
            ("bandwidth", 40e3, 4e3),
            ("low_frequency", 433.38e6, 2e3),
            ("high_frequency", 433.42e6, 2e3),
            ("snr_db", 15, 1),
            ("power_db", -2, 1),
        ):
            self.assertAlmostEqual(found[key], value, delta=tolerance, msg=key)

    def test_only_detections_come_back(self):
        block = cuband.wideband_search(1e6, report_interval=np.inf)
        listen(block, scene.generate(1_200_000, MIXED, self.rng))
        self.assertEqual(block.stats()["bytes_up"], 9_600_000)
        self.assertLess(block.stats()["bytes_down"], 1000)

    def test_results_do_not_depend_on_the_split(self):
        samples = scene.generate(1_200_000, MIXED, self.rng)
        results = []
        for splits in (0, 5, 40):
            block = cuband.wideband_search(1e6)
            pauses = harness.random_splits(block, len(samples), self.rng, splits)
            results.append(listen(block, samples, pauses=pauses)[0])
        self.assertEqual(len(finals(results[0])), len(MIXED))
        self.assert_same(results[1], results[0])
        self.assert_same(results[2], results[0])

    def assert_same(self, some, others):
        """Equal but for rounding: an FFT's last bits depend on its batch and device."""
        self.assertEqual(len(some), len(others))
        for one, other in zip(some, others):
            for key, value in one.items():
                tolerance = 0.01 if key.endswith("_db") else 1e-4 * one["bandwidth"]
                exact = isinstance(value, int)
                self.assertAlmostEqual(value, other[key], delta=0 if exact else tolerance)

    def test_devices_agree(self):
        samples = scene.generate(1_200_000, MIXED, self.rng)
        self.assert_same(search(samples), search(samples, device="cpu"))

    def test_every_complex_format(self):
        parts = scene.generate(300_000, [BURST], self.rng).view(np.float32).reshape(-1, 2)
        for input_format in ("cs16", "cs8", "cu8"):
            dtype, _, zero, scale = harness.PACKED[input_format]
            items = np.round(parts * scale / 10 + zero).astype(dtype)
            (found,) = search(items, input_format=input_format)
            self.assertTrue(Box.of_detection(found).finds(BURST.box))
            self.assertAlmostEqual(found["power_db"], -22, delta=1)

    def test_a_long_signal_is_reported_while_it_lasts(self):
        signal = Signal(300_000, 4_700_000, 0.1, 0.01, 10)
        samples = scene.generate(5_000_000, [signal], self.rng)
        (messages,) = listen(cuband.wideband_search(1e6), samples)
        self.assertGreaterEqual(len(messages), 4)
        self.assertEqual(len({message["id"] for message in messages}), 1)
        self.assertEqual(
            [m["final"] for m in messages], [False] * (len(messages) - 1) + [True]
        )
        lengths = [message["length"] for message in messages]
        self.assertEqual(lengths, sorted(lengths))
        self.assertAlmostEqual(lengths[-1], signal.length, delta=2000)

    def test_a_signal_is_reported_within_100_ms(self):
        for rate in (12e3, 48e3, 1e6, 10e6):
            start = int(rate * self.rng.uniform(0.3, 0.5))
            signal = Signal(start, int(0.4 * rate), 0.1, 0.2, 20)
            samples = scene.generate(int(rate), [signal], self.rng)
            flowgraph, inbox = gr.top_block(), harness.Inbox()
            block, deadline = cuband.wideband_search(rate), start + int(0.1 * rate)

            def pause(inbox=inbox):
                harness.wait_until(lambda: inbox.messages, 10)

            flowgraph.connect(harness.Source(samples, pauses={deadline: pause}), block)
            flowgraph.msg_connect(block, "detections", inbox, "in")
            harness.finish(flowgraph)
            first, last = inbox.messages[0], inbox.messages[-1]
            with self.subTest(rate=rate):
                self.assertLessEqual(first["start_sample"] + first["length"], deadline)
                self.assertEqual({m["id"] for m in inbox.messages}, {first["id"]})
                self.assertEqual(finals(inbox.messages), [last])
                self.assertTrue(Box.of_detection(last).finds(signal.box))

    def test_the_report_interval(self):
        samples = scene.generate(
            6_000_000, [Signal(0, 6_000_000, 0.1, 0.01, 10)], self.rng
        )
        for interval, counts in ((0.05, (9, 13)), (0.2, (4, 5)), (np.inf, (1, 1))):
            block = cuband.wideband_search(10e6, report_interval=interval)
            (messages,) = listen(block, samples)
            self.assertTrue(counts[0] <= len(messages) <= counts[1], len(messages))

    def test_retunes_and_rate_changes(self):
        # The signal runs through both changes, and the noise jumps with the first.
        signal = Signal(100_000, 800_000, 0.1, 0.01, 10)
        samples = scene.generate(1_000_000, [signal], self.rng)
        samples[333_333:] *= 10
        tags = [
            make_tag(0, "rx_freq", pmt.from_double(100e6)),
            make_tag(200_000, "rx_freq", pmt.from_double(100e6)),
            make_tag(333_333, "rx_freq", pmt.from_long(200_000_000)),
            make_tag(600_001, "rx_rate", pmt.from_double(4e6)),
            make_tag(700_000, "rx_rate", pmt.intern("not a rate")),
        ]
        found = search(samples, 1e6, tags)
        centres = [message["center_frequency"] for message in found]
        np.testing.assert_allclose(centres, [100.1e6, 200.1e6, 200.4e6], atol=2e3)
        self.assertEqual([m["start_sample"] for m in found[1:]], [333_333, 600_001])

    def test_time_follows_rx_time_through_an_overflow(self):
        signals = [BURST, Signal(500_000, 10_000, 0.2, 0.02, 15)]
        tags = [
            make_tag(1000, "rx_time", clock(1_800_000_000, 0.95)),
            make_tag(105_000, "rx_time", clock(1_800_000_001, 0.054)),
            make_tag(300_000, "rx_time", clock(1_800_000_009, 0.0)),
        ]
        first, second = search(scene.generate(600_000, signals, self.rng), 1e6, tags)
        for found, whole, base in ((first, 1, -0.051), (second, 9, -0.3)):
            seconds, fraction = found["rx_time"]
            self.assertEqual(seconds, 1_800_000_000 + whole)
            self.assertAlmostEqual(
                fraction, base + found["start_sample"] / 1e6, delta=1e-9
            )

    def test_criteria(self):
        samples = scene.generate(1_200_000, MIXED, self.rng)
        for options, kept in (
            ({"min_snr_db": 14}, [1, 4]),
            ({"min_bandwidth": 50e3}, [0, 3]),
            ({"min_duration": 0.05}, [2, 4]),
            ({"ignored_ranges": [(0.6e6, 0.8e6), (1.04e6, 1.06e6)]}, [1, 3, 4]),
        ):
            found = search(samples, center_frequency=1e6, **options)
            self.assertEqual(len(found), len(kept), options)
            for message, index in zip(found, kept):
                self.assertTrue(Box.of_detection(message).finds(MIXED[index].box))

    def test_the_false_alarm_rate_sets_the_threshold(self):
        samples = scene.noise(8_000_000, self.rng)
        self.assertTrue(4 <= len(search(samples, false_alarm_rate=1e-5)) <= 80)
        weak = scene.generate(200_000, [Signal(100_000, 2000, 0.2, 0.05, 3)], self.rng)
        self.assertEqual(len(search(weak)), 1)
        self.assertEqual(len(search(weak, false_alarm_rate=1e-30)), 0)

    def test_criteria_change_while_running(self):
        signals = [Signal(start, 10_000, 0.2, 0.02, 15) for start in (100_000, 1_500_000)]
        samples = scene.generate(1_700_000, signals, self.rng)

        def command(message):
            return lambda block: block.to_basic_block()._post(
                pmt.intern("command"), message
            )

        for change in (
            lambda block: block.set_min_snr_db(20),
            lambda block: block.set_min_bandwidth(50e3),
            lambda block: block.set_min_duration(1),
            lambda block: block.set_ignored_ranges([(1e5, 3e5)]),
            command(pmt.cons(pmt.intern("min_snr_db"), pmt.from_long(20))),
            command(
                pmt.to_pmt({"ignored_ranges": [(1e5, 3e5)], "false_alarm_rate": 1e-12})
            ),
        ):
            block = cuband.wideband_search(1e6)
            pauses = {
                1_000_000: after_items(block, 1_000_000, lambda c=change, b=block: c(b))
            }
            (messages,) = listen(block, samples, pauses=pauses)
            self.assertEqual(
                [m["start_sample"] < 200_000 for m in finals(messages)], [True]
            )
        self.assertEqual(block.criteria()["false_alarm_rate"], 1e-12)

    def test_bad_commands_change_nothing(self):
        block = cuband.wideband_search(1e6)
        before = block.criteria()
        for message in (
            pmt.PMT_T,
            pmt.to_pmt({"min_snr_db": 30, "threshold": 1}),
            pmt.to_pmt({"min_bandwidth": "wide"}),
            pmt.to_pmt({"ignored_ranges": [1.0, 2.0, 3.0]}),
            pmt.to_pmt({"false_alarm_rate": 2}),
        ):
            block.to_basic_block()._post(pmt.intern("command"), message)
        (messages,) = listen(block, scene.generate(300_000, [BURST], self.rng))
        self.assertEqual((block.criteria(), len(finals(messages))), (before, 1))

    def test_set_center_frequency(self):
        signals = [BURST, Signal(500_000, 10_000, 0.2, 0.02, 15)]
        block = cuband.wideband_search(1e6, 5e6)
        pauses = {
            300_000: after_items(block, 300_000, lambda: block.set_center_frequency(9e6))
        }
        (messages,) = listen(
            block, scene.generate(600_000, signals, self.rng), pauses=pauses
        )
        self.assertEqual(
            [message["tuned_frequency"] for message in finals(messages)], [5e6, 9e6]
        )

    def test_the_setter_ends_signals_as_a_tag_does(self):
        samples = scene.generate(900_000, [Signal(0, 900_000, 0.2, 0.02, 15)], self.rng)
        retune = int(self.rng.integers(300_000, 500_000))
        block = cuband.wideband_search(1e6)
        block.set_center_frequency(5e6)
        with self.assertRaisesRegex(ValueError, "center_frequency is nan"):
            block.set_center_frequency(np.nan)
        pause = after_items(block, retune, lambda: block.set_center_frequency(9e6))
        found = finals(listen(block, samples, pauses={retune: pause})[0])
        centres = [message["center_frequency"] for message in found]
        np.testing.assert_allclose(centres, [5.2e6, 9.2e6], atol=2e3)
        tags = [make_tag(retune, "rx_freq", pmt.from_double(9e6))]
        self.assert_same(found, search(samples, 1e6, tags, center_frequency=5e6))

    def test_spectrum_rows(self):
        samples = scene.generate(700_000, [BURST], self.rng)
        for hold, reduce in ((False, np.mean), (True, np.max)):
            block = cuband.wideband_search(
                1e6, spectrum_size=500, spectrum_rate=25, spectrum_max_hold=hold
            )
            pauses = harness.random_splits(block, len(samples), self.rng)
            rows = harness.run(block, samples, np.float32, pauses=pauses).data
            want = definitions.power_spectra(samples, 500, 80, reduce=reduce)
            self.assert_close(10 ** (rows / 10), want)

    def flood(self, step, count):
        starts = range(0, count - step, step)
        signals = [Signal(start, 128, 0, 0.5, 20) for start in starts]
        return scene.generate(count, signals, self.rng), len(signals)

    def test_a_slow_receiver_holds_the_stream_up(self):
        samples, count = self.flood(1000, 4_000_000)
        flowgraph, block = gr.top_block(), cuband.wideband_search(1e6)
        longest_queue = []

        def queued():
            return inbox.to_basic_block().nmsgs(pmt.intern("in"))

        def dawdle():
            if not longest_queue:
                harness.wait_until(lambda: queued() > 1000)
                time.sleep(0.5)
                longest_queue.append(queued())

        inbox = harness.Inbox(dawdle)
        flowgraph.connect(harness.Source(samples), block)
        flowgraph.msg_connect(block, "detections", inbox, "in")
        harness.finish(flowgraph)
        self.assertEqual((len(finals(inbox.messages)), block.overloads()), (count, 0))
        self.assertEqual(longest_queue, [1025])

    def test_too_many_signals_are_owned_up_to(self):
        signals = [Signal(start, 64, 0, 0.8, 30) for start in range(0, 524_000, 192)]
        block = cuband.wideband_search(1e6)
        (messages,) = listen(block, scene.generate(524_288, signals, self.rng))
        self.assertGreater(len(finals(messages)), 2000)
        self.assertGreater(block.overloads(), 0)

    def test_bad_parameters(self):
        for options, message in (
            ({"sample_rate": 0}, "sample_rate is 0; it must be above 0"),
            ({"center_frequency": np.nan}, "center_frequency is nan"),
            ({"false_alarm_rate": 0.1}, "false_alarm_rate is 0.1; it must be from 1e-30"),
            ({"min_bandwidth": -1}, "min_bandwidth is -1"),
            ({"min_duration": -1}, "min_duration is -1"),
            ({"ignored_ranges": [(2, 1)]}, "ignored_ranges is 1; it must be no lower"),
            ({"resolution": 0.1}, "resolution is 0.1; it must be at least 0.238"),
            ({"integration": 0}, "integration is 0; it must be above 0"),
            ({"noise_floor": np.nan}, "noise_floor is nan"),
            ({"join_gap": -1}, "join_gap is -1; it must be from 0"),
            ({"report_interval": 0}, "report_interval is 0; it must be above 0"),
            ({"max_burst_samples": 0}, "max_burst_samples is 0"),
            ({"spectrum_size": 1}, "spectrum_size is 1"),
            ({"spectrum_rate": 0}, "spectrum_rate is 0"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                cuband.wideband_search(**{"sample_rate": 1e6} | options)


if __name__ == "__main__":
    gr_unittest.run(qa_search_block)
