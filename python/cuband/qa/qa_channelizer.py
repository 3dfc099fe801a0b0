# SPDX-License-Identifier: GPL-3.0-or-later
import definitions
import harness
import numpy as np
from gnuradio import blocks, cuband, gr, gr_unittest
from gnuradio import filter as stock
from harness import after_items, make_tag, random_splits, run


class qa_channelizer(harness.TestCase):
    def check(self, channels, hop, length, count):
        x, h = self.noise(count), self.noise(length, np.float32)
        block = cuband.channelizer(channels, h, channels / hop, vector_output=True)
        y = run(block, x, pauses=random_splits(block, count, self.rng)).data
        some = self.rng.permutation(channels)[:8]
        with self.subTest(channels=channels, hop=hop, length=length):
            self.assertEqual(y.shape, (count // hop, channels))
            self.assert_close(
                y[:, some], definitions.channelize(x, h, channels, hop, some)
            )

    def test_every_oversampling(self):
        for channels in (2, 5, 6, 8):
            for hop in range(1, channels + 1):
                self.check(channels, hop, 61, 5003)

    def test_ratios_that_float32_cannot_hold(self):
        for hop in (3, 7, 101, 255):
            block = cuband.channelizer(256, [1], np.float32(256 / hop), select=[0])
            self.assertEqual(len(run(block, self.noise(10 * hop)).data), 10)

    def test_random_sizes(self):
        for _ in range(20):
            channels = int(np.exp(self.rng.uniform(1, 7)))
            hop = self.rng.choice(
                [channels, self.rng.integers(channels // 4, channels) + 1]
            )
            length = int(np.exp(self.rng.uniform(0, np.log(40 * channels))))
            self.check(channels, hop, length, self.rng.integers(1, 100_000))

    def test_large_sizes(self):
        self.check(1024, 512, 16 * 1024, 1_500_000)
        self.check(4096, 4096, 50_000, 300_000)
        self.check(65_536, 65_536, 300_000, 500_000)
        self.check(4099, 4099, 10_000, 100_000)

    def test_item_count_for_every_short_input(self):
        h = self.noise(20, np.float32)
        block = cuband.channelizer(6, h, 1.5)
        for count in range(1, 14):
            x = self.noise(count)
            self.assert_close(run(block, x).data, definitions.channelize(x, h, 6, 4))
        self.assertEqual(run(block, self.noise(0)).data.size, 0)

    def test_every_input_format(self):
        h = self.noise(50, np.float32)
        for input_format in harness.PACKED:
            items = harness.random_items(input_format, 10_000, self.rng)
            y = run(cuband.channelizer(4, h, input_format=input_format), items).data
            x = harness.unpacked(items, input_format)
            self.assert_close(y, definitions.channelize(x, h, 4, 4))

    def assert_equals_stock(self, ours, theirs):
        # The stock block keeps its last few outputs to itself.
        self.assertLessEqual(len(ours.data) - len(theirs.data), 64)
        self.assert_close(ours.data[: len(theirs.data)], theirs.data)

    def test_samples_and_tags_equal_the_stock_block(self):
        x, h = self.noise(20_011), self.noise(61, np.float32)
        offsets = (0, 3, 4, 5, 11, 12, 19, 1001)
        for oversample, delay in ((1, 0), (2, 0), (2, 3), (8 / 6, 0), (8, 0)):
            ours = cuband.channelizer(8, h, oversample)
            results = []
            for block in (ours, stock.pfb.channelizer_ccf(8, h.tolist(), oversample)):
                block.declare_sample_delay(delay)
                pauses = {t: after_items(ours, t) for t in offsets}
                tags = [make_tag(t) for t in offsets]
                results.append(run(block, x, ports=8, tags=tags, pauses=pauses))
            self.assert_equals_stock(*results)
            for port in range(8):
                self.assertEqual(len(results[0].tags[port]), len(offsets))
                self.assertEqual(
                    results[0].tag_offsets(port), results[1].tag_offsets(port)
                )

    def test_equals_the_stock_block_on_a_recording(self):
        path = self.recording("ert_meters_hopping_2555.904k.cu8")
        items = np.fromfile(path, np.uint8).reshape(-1, 2)
        block = cuband.channelizer(13, input_format="cu8")
        x = harness.unpacked(items, "cu8").astype(np.complex64)
        theirs = run(stock.pfb.channelizer_ccf(13, block.taps()), x, ports=13)
        self.assert_equals_stock(run(block, items), theirs)

    def test_default_taps_give_each_tone_its_port(self):
        block = cuband.channelizer(10)
        for k in range(10):
            for offset in (0, 0.39):
                tone = np.exp(2j * np.pi * (k + offset) / 10 * np.arange(2000))
                levels = np.abs(run(block, tone.astype(np.complex64)).data[-1])
                self.assertAlmostEqual(levels[k], 1, delta=1e-4)
                self.assertLess(np.delete(levels, k).max(), 10 ** (-95 / 20))

    def test_select_brings_back_only_its_channels(self):
        x, h, select = self.noise(64_000), self.noise(640, np.float32), [63, 0, 7, 7]
        for vector_output in (False, True):
            block = cuband.channelizer(64, h, select=select, vector_output=vector_output)
            self.assert_close(
                run(block, x).data, definitions.channelize(x, h, 64, 64, select)
            )
            self.assertEqual(block.stats()["bytes_down"], 1000 * 4 * 8)

    def test_select_changes_while_running(self):
        x, h = self.noise(40_000), self.noise(32, np.float32)
        for before, after in (([1, 2], [3, 0]), ([], [3, 2, 1, 0]), ([1, 1, 1, 1], [])):
            block = cuband.channelizer(4, h, select=before)
            change = after_items(block, 10_002, lambda b=block, s=after: b.set_select(s))
            y = run(block, x, pauses={10_002: change}).data
            old, new = (
                definitions.channelize(x, h, 4, 4, s or None) for s in (before, after)
            )
            self.assert_close(y, np.concatenate([old[:2500], new[2500:]]))
            self.assertEqual(block.select(), after or [0, 1, 2, 3])

    def test_thousands_of_ports(self):
        for channels in (1024, 4096):
            x, h = self.noise(channels * 300), self.noise(4 * channels, np.float32)
            flowgraph, block = gr.top_block(), cuband.channelizer(channels, h)
            flowgraph.connect(harness.Source(x), block)
            watched = {k: harness.Sink(8, np.complex64) for k in (0, 517, channels - 1)}
            rest = blocks.null_sink(8)
            others = (k for k in range(channels) if k not in watched)
            for port, k in enumerate(others):
                flowgraph.connect((block, k), (rest, port))
            for k, sink in watched.items():
                flowgraph.connect((block, k), sink)
            harness.finish(flowgraph)
            for k, sink in watched.items():
                self.assert_close(
                    sink.data(), definitions.channel(x, h, channels, channels, k)
                )

    def test_bad_parameters(self):
        for options, message in (
            ({"channels": 1}, "channels is 1; it must be from 2 to 65536"),
            ({"channels": 65_537}, "channels is 65537"),
            ({"channels": 8, "oversample": 3}, "oversample is 3; it must be from 1 to 8"),
            ({"channels": 8, "oversample": 0.5}, "oversample is 0.5"),
            ({"channels": 8, "oversample": np.nan}, "oversample is nan"),
            (
                {"channels": 8, "select": [0, 8]},
                r"select\[1\] is 8; it must be from 0 to 7",
            ),
            ({"channels": 8, "taps": [1j]}, "taps is complex"),
            ({"channels": 8, "taps": [np.nan]}, r"taps\[0\] is nan"),
            ({"channels": 8192, "taps": [1]}, "ports is 8192.*vector_output"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                cuband.channelizer(**options)
        with self.assertRaisesRegex(ValueError, "length of select is 1; it must be 2"):
            cuband.channelizer(8, select=[1, 2]).set_select([1])


if __name__ == "__main__":
    gr_unittest.run(qa_channelizer)
