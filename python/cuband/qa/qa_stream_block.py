# SPDX-License-Identifier: GPL-3.0-or-later
"""What all blocks share: devices, transfers, memory and life among other blocks."""

import os
import subprocess
import sys
import threading
import time
from unittest import mock

import definitions
import harness
import numpy as np
from gnuradio import blocks, cuband, gr, gr_unittest
from gnuradio import filter as stock
from harness import Sink, Source, finish, run

MAKERS = (
    lambda **options: cuband.fft_filter(2, np.ones(500), **options),
    lambda **options: cuband.channelizer(16, **options),
    lambda **options: cuband.wideband_search(1e6, **options),
)


def complex_sink():
    return Sink(8, np.complex64)


class SlowCopy(gr.basic_block):
    """Passes items on in multiples, and takes its time."""

    def __init__(self, multiple):
        super().__init__("slow", [np.complex64], [np.complex64])
        harness.keep(self).set_output_multiple(multiple)

    def general_work(self, inputs, outputs):
        time.sleep(0.001)
        count = min(len(inputs[0]), len(outputs[0]))
        count -= count % self.output_multiple()
        outputs[0][:count] = inputs[0][:count]
        self.consume_each(count)
        return count


class qa_stream_block(harness.TestCase):
    def test_runs_on_the_device_that_was_asked_for(self):
        wanted = os.environ.get("CUBAND_DEVICE") or cuband.devices()[0]["id"]
        self.assertEqual(cuband.devices()[-1]["id"], "cpu")
        for make in MAKERS:
            self.assertTrue(
                make().stats()["device"].startswith(wanted.replace("auto", ""))
            )
            self.assertEqual(make(device="cpu").stats()["device"], "cpu")

    def test_without_a_gpu_auto_says_why_and_cuda_fails(self):
        script = "from gnuradio import cuband; cuband.fft_filter(1, [1], device='{}')"
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "CUBAND_DEVICE": ""}
        hidden |= {"GR_CONF_LOG_LOG_LEVEL": "warn", "GR_CONF_LOG_LOG_FILE": "stderr"}
        auto, cuda = (
            subprocess.run(
                [sys.executable, "-c", script.format(device)],
                env=hidden,
                text=True,
                capture_output=True,
                check=False,
            )
            for device in ("auto", "cuda")
        )
        self.assertEqual(auto.returncode, 0)
        self.assertEqual(auto.stderr.count("running on the CPU: "), 1)
        self.assertIn('DeviceError: device is "cuda", but', cuda.stderr)

    def test_bad_options(self):
        for make in MAKERS:
            for options, message in (
                (
                    {"device": "gpu"},
                    'device is "gpu"; it must be auto, cpu, cuda or cuda:N',
                ),
                ({"input_format": "sc16"}, 'input_format is "sc16"; it must be cf32'),
                ({"max_memory": -1}, "max_memory is -1"),
                ({"max_memory": 100}, "max_memory is 100"),
            ):
                with self.assertRaisesRegex(ValueError, message):
                    make(**options)
            with self.assertRaisesRegex(cuband.DeviceError, 'device is "cuda:99"'):
                make(device="cuda:99")

    def test_both_transfer_paths(self):
        x, h = self.noise(3_000_000), self.noise(64, np.float32)
        want = definitions.channelize(x, h, 4, 4)
        for locking, path in (("1", "page-locked"), ("0", "staged")):
            for vector_output in (False, True):
                block = cuband.channelizer(4, h, vector_output=vector_output)
                self.assertEqual(block.stats()["transfer"], "none")
                with mock.patch.dict(os.environ, CUBAND_PAGE_LOCK=locking):
                    self.assert_close(run(block, x).data, want)
                self.assertEqual(block.stats()["transfer"], path)

    def test_stats(self):
        block = cuband.fft_filter(10, [1], input_format="cs16")
        run(block, harness.random_items("cs16", 100_005, self.rng))
        stats = block.stats()
        self.assertEqual((stats["items_in"], stats["items_out"]), (100_005, 10_000))
        self.assertEqual((stats["bytes_up"], stats["bytes_down"]), (400_020, 80_000))
        self.assertGreater(stats["batches"], 0)
        self.assertTrue(0 < stats["busy"] <= 1)
        self.assertEqual(stats["last_error"], "")

    def test_max_memory_shrinks_batches_and_keeps_results(self):
        x = self.noise(700_000)
        for make, cap, dtype in zip(MAKERS, (300_000, 50_000, 88 << 20), "FFf"):
            free, capped = make(), make(max_memory=cap)
            self.assertGreater(free.stats()["device_memory"], cap)
            self.assertLessEqual(capped.stats()["device_memory"], cap)
            self.assert_close(run(capped, x, dtype).data, run(free, x, dtype).data)

    def test_one_source_feeds_two_of_ours_and_a_stock_block(self):
        x, h = self.noise(3_000_001), self.noise(33, np.float32)
        flowgraph, source = gr.top_block(), Source(x)
        branches = (
            cuband.fft_filter(3, h),
            cuband.channelizer(8, h, select=[5]),
            stock.fir_filter_ccf(3, h.tolist()),
        )
        sinks = [complex_sink() for _ in branches]
        for block, sink in zip(branches, sinks):
            flowgraph.connect(source, block, sink)
        finish(flowgraph)
        self.assert_close(sinks[0].data(), definitions.fir(x, h, 3))
        self.assert_close(sinks[1].data(), definitions.channel(x, h, 8, 8, 5))
        self.assert_close(sinks[2].data(), sinks[0].data())

    def test_our_blocks_in_a_row(self):
        x, h = self.noise(3_000_000), self.noise(200, np.float32)
        flowgraph, sink = gr.top_block(), complex_sink()
        row = (cuband.fft_filter(1, h), cuband.fft_filter(2, h))
        flowgraph.connect(Source(x, [harness.make_tag(2_000_001)]), *row, sink)
        finish(flowgraph)
        self.assert_close(sink.data(), definitions.fir(definitions.fir(x, h), h, 2))
        self.assertEqual([tag.offset for tag in sink.tags], [1_000_001])

    def test_readers_with_history_and_output_multiples(self):
        counter = np.arange(8_000_000).astype(np.complex64)
        flowgraph, block = gr.top_block(), cuband.fft_filter(1, [1])
        flowgraph.connect(Source(counter), block)
        readers = []
        for history, multiple in ((2, 1), (100, 1), (1025, 1), (2, 1000), (1025, 1000)):
            # Its one tap of 1 is the last, so the output is the oldest item of history.
            reader = stock.fir_filter_ccf(1, [0] * (history - 1) + [1])
            reader.set_output_multiple(multiple)
            readers.append((history - 1, complex_sink()))
            flowgraph.connect(block, reader, readers[-1][1])
        finish(flowgraph)
        for delay, sink in readers:
            np.testing.assert_array_equal(sink.data()[delay:], counter[:-delay])

    def test_a_slow_reader_and_tiny_calls(self):
        x = self.noise(6_000_000)
        flowgraph, sink = gr.top_block(), complex_sink()
        flowgraph.connect(Source(x), cuband.fft_filter(1, [1]), SlowCopy(1000), sink)
        finish(flowgraph)
        np.testing.assert_array_equal(sink.data(), x)

        block = cuband.fft_filter(1, [1])
        block.set_max_noutput_items(16)
        result = run(block, x[:5000], tags=map(harness.make_tag, range(0, 5000, 25)))
        np.testing.assert_array_equal(result.data, x[:5000])
        self.assertEqual(result.tag_offsets(), list(range(0, 5000, 25)))

    def test_a_paused_stream_gets_all_its_outputs(self):
        flowgraph, sink, arrived = gr.top_block(), complex_sink(), []

        def pause():
            arrived.append(harness.wait_until(lambda: len(sink.data()) == 250, 10))

        source = Source(self.noise(2000), pauses={1003: pause})
        flowgraph.connect(source, cuband.fft_filter(4, np.ones(999)), sink)
        finish(flowgraph)
        self.assertEqual(arrived, [True])

    def test_a_finished_reader_ends_the_flowgraph(self):
        flowgraph, sink, source = gr.top_block(), complex_sink(), blocks.null_source(8)
        flowgraph.connect(source, cuband.fft_filter(1, [1]), blocks.head(8, 1000), sink)
        flowgraph.connect(source, cuband.wideband_search(1e6))
        finish(flowgraph)
        self.assertEqual(len(sink.data()), 1000)

    def test_restarts_and_rewiring(self):
        flowgraph, block = gr.top_block(), cuband.fft_filter(1, np.ones(300))
        probe = blocks.probe_signal_c()
        flowgraph.connect(blocks.vector_source_c([1] * 999, True), block, probe)
        for _ in range(3):
            flowgraph.start()
            for _ in range(3):
                self.assertTrue(
                    harness.wait_until(lambda p=probe: abs(p.level() - 300) < 0.01)
                )
                flowgraph.lock()
                flowgraph.disconnect(block, probe)
                probe = blocks.probe_signal_c()
                flowgraph.connect(block, probe)
                flowgraph.unlock()
            flowgraph.stop()
            flowgraph.wait()
        self.assertEqual(block.stats()["last_error"], "")

    def test_setters_from_another_thread_lose_nothing(self):
        x, block = self.noise(4_000_000), cuband.fft_filter(1, [1])
        done = threading.Event()

        def keep_changing():
            while not done.wait(0.002):
                block.set_taps([1] + [0] * int(np.exp(self.rng.uniform(0, 9))))

        changer = threading.Thread(target=keep_changing)
        changer.start()
        y = run(block, x).data
        done.set()
        changer.join()
        self.assert_close(y, x)


if __name__ == "__main__":
    gr_unittest.run(qa_stream_block)
