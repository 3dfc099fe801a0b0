# SPDX-License-Identifier: GPL-3.0-or-later
"""The samples that the search hands back."""

import harness
import numpy as np
from gnuradio import analog, blocks, cuband, digital, gr, gr_unittest, pdu
from gnuradio import filter as stock
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Signal
from harness import listen

PORTS = ("detections", "bursts")


def joined(pieces):
    return np.concatenate([piece["samples"] for piece in pieces])


def through(row, items, dtype):
    flowgraph, sink = gr.top_block(), harness.Sink(np.dtype(dtype).itemsize, dtype)
    flowgraph.connect(harness.Source(items), *row, sink)
    harness.finish(flowgraph)
    return sink.data()


class qa_search_bursts(harness.TestCase):
    def assert_is_cut_from(self, pieces, samples, signal):
        """The pieces are the input, mixed down and kept to the signal's band."""
        first = pieces[0]
        step, frequency = first["decimation"], first["center_frequency"] / 1e6
        self.assertEqual(first["sample_rate"], 1e6 / step)
        self.assertEqual([p["piece"] for p in pieces], list(range(len(pieces))))
        self.assertEqual(
            [p["final"] for p in pieces], [False] * (len(pieces) - 1) + [True]
        )
        lengths = np.cumsum([0] + [len(piece["samples"]) for piece in pieces]) * step
        starts = [piece["start_sample"] - first["start_sample"] for piece in pieces]
        self.assertEqual(starts, list(lengths[:-1]))

        at = first["start_sample"] + step * np.arange(lengths[-1] // step)
        self.assertLessEqual(at[0], max(signal.start - 20 * step, 0))
        self.assertGreaterEqual(
            at[-1], min(signal.box.end + 20 * step, len(samples) - step)
        )
        spectrum = np.fft.fft(
            samples * np.exp(-2j * np.pi * frequency * np.arange(len(samples)))
        )
        spectrum[np.abs(np.fft.fftfreq(len(samples))) > 0.8 * signal.bandwidth] = 0
        want = np.fft.ifft(spectrum)[at]
        self.assertLess(
            np.linalg.norm(joined(pieces) - want), 0.03 * np.linalg.norm(want)
        )

    def test_each_signal_comes_back_at_its_own_rate(self):
        signals = [
            Signal(20_000, 9000, -0.3, 0.02, 30),
            Signal(20_000, 9000, -0.265, 0.02, 30),
            Signal(255_000, 2000, 0.1, 0.5, 30),
            Signal(300_000, 1_500_000, 0.2, 0.004, 30),
            Signal(1_900_000, 197_152, -0.1, 0.001, 30),
        ]
        samples = scene.generate(1 << 21, signals, self.rng)
        block = cuband.wideband_search(1e6)
        pauses = harness.random_splits(block, len(samples), self.rng)
        detections, bursts = listen(block, samples, PORTS, pauses=pauses)
        finals = [found for found in detections if found["final"]]
        self.assertEqual(
            {piece["id"] for piece in bursts}, {found["id"] for found in finals}
        )
        for signal in signals:
            (found,) = (m for m in finals if scene.Box.of_detection(m).finds(signal.box))
            pieces = [piece for piece in bursts if piece["id"] == found["id"]]
            self.assert_is_cut_from(pieces, samples, signal)
        self.assertLess(block.stats()["bytes_down"], block.stats()["bytes_up"] / 50)

    def test_a_signal_that_outlasts_all_buffers(self):
        count = 1 << 23
        tone = np.exp(2j * np.pi * 0.125 * np.arange(count)).astype(np.complex64)
        block = cuband.wideband_search(1e6, max_memory=100 << 20, max_burst_samples=100)
        (bursts,) = listen(block, scene.noise(count, self.rng) + 3 * tone, ["bursts"])
        first, samples = bursts[0], joined(bursts)
        at = first["start_sample"] + first["decimation"] * np.arange(len(samples))
        want = 3 * np.exp(2j * np.pi * (0.125 - first["center_frequency"] / 1e6) * at)
        self.assertEqual((at[0], (count - 1 - at[-1]) // first["decimation"]), (0, 0))
        self.assertLessEqual(max(len(piece["samples"]) for piece in bursts), 100)
        self.assertLess(np.abs(samples - want)[20:-20].max(), 0.15)

    def packet(self, wave, bandwidth):
        """Plant `wave` at 20 dB; return what comes back, and its decimation."""
        signal = Signal(259_000, len(wave), -0.1717, bandwidth, 20)
        samples = scene.noise(400_000, self.rng)
        scene.add(samples, signal, wave / np.sqrt(np.mean(np.abs(wave) ** 2)))
        (bursts,) = listen(cuband.wideband_search(1e6), samples, ["bursts"])
        self.assertEqual(len({piece["id"] for piece in bursts}), 1)
        return joined(bursts), bursts[0]["decimation"]

    def test_fsk_decodes_with_stock_blocks(self):
        payload = self.rng.integers(0, 2, 1000, np.uint8)
        bits = np.concatenate([[0, 1] * 64, payload, [0, 1] * 8]).astype(np.uint8)
        modulator = digital.gfsk_mod(100, np.pi / 100, 0.5, do_unpack=False)
        samples, step = self.packet(through([modulator], bits, np.complex64), 0.02)
        row = [
            analog.quadrature_demod_cf(100 / step / np.pi),
            stock.fir_filter_fff(1, [step / 60] * (60 // step)),
            analog.rail_ff(-1, 1),
            digital.symbol_sync_ff(digital.TED_GARDNER, 100 / step, 0.03, 1, 1, 0.02),
            digital.binary_slicer_fb(),
        ]
        self.assertIn(payload.tobytes(), through(row, samples, np.uint8).tobytes())

    def test_qpsk_decodes_with_stock_blocks(self):
        turns = self.rng.integers(0, 4, 1400, np.uint8)
        impulses = np.zeros(50 * len(turns), complex)
        impulses[::50] = np.exp(0.5j * np.pi * (np.cumsum(turns, dtype=int) + 0.5))
        wave = np.convolve(impulses, stock.firdes.root_raised_cosine(1, 50, 1, 0.35, 551))
        samples, step = self.packet(wave, 1.35 / 50)
        per_symbol = 50 / step
        matched = stock.firdes.root_raised_cosine(1, per_symbol, 1, 0.35, 81)
        row = [
            stock.fir_filter_ccf(1, matched),
            blocks.multiply_const_cc(1 / np.abs(samples).mean()),
            digital.symbol_sync_cc(digital.TED_GARDNER, per_symbol, 0.03, 1, 1, 0.02),
            digital.costas_loop_cc(0.1, 4),
            digital.diff_phasor_cc(),
            digital.constellation_decoder_cb(
                digital.constellation_calcdist([1, 1j, -1, -1j], [], 4, 1).base()
            ),
        ]
        # The first 380 symbols are the preamble on which the loops settle.
        self.assertIn(turns[380:-20].tobytes(), through(row, samples, np.uint8).tobytes())

    def test_the_stock_pdu_blocks_take_every_piece(self):
        samples = scene.generate(
            600_000, [Signal(50_000, 500_000, 0.1, 0.05, 20)], self.rng
        )
        flowgraph, block = gr.top_block(), cuband.wideband_search(1e6)
        to_stream = pdu.pdu_to_tagged_stream(gr.types.complex_t, "packet_len")
        sink, inbox = harness.Sink(8, np.complex64), harness.Inbox()

        # pdu_to_tagged_stream ends with its sender, so the source waits for it.
        def pause():
            harness.wait_until(lambda: inbox.messages and inbox.messages[-1]["final"])
            harness.wait_until(lambda: len(sink.data()) == len(joined(inbox.messages)), 5)

        padded = np.concatenate([samples, scene.noise(600_000, self.rng)])
        flowgraph.connect(harness.Source(padded, pauses={len(padded): pause}), block)
        flowgraph.msg_connect(block, "bursts", to_stream, "pdus")
        flowgraph.msg_connect(block, "bursts", inbox, "in")
        flowgraph.connect(to_stream, sink)
        harness.finish(flowgraph)
        self.assertGreater(len(inbox.messages), 10)
        np.testing.assert_array_equal(sink.data(), joined(inbox.messages))
        self.assertIn("sample_rate", {str(tag.key) for tag in sink.tags})


if __name__ == "__main__":
    gr_unittest.run(qa_search_bursts)
