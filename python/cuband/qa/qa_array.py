# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband.array on NumPy arrays, against NumPy in float64 and against the blocks."""

import ast
import itertools
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import definitions
import harness
import numpy as np
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import array, scene

TYPES = (np.float32, np.complex64, np.float64, np.complex128)


def exact(values):
    return np.asarray(values, np.result_type(values, np.float64))


def convolution(x, h, mode="full"):
    full = definitions.convolve(np.append(exact(x), np.zeros(len(h) - 1)), exact(h))
    if mode == "same":
        return full[(len(h) - 1) // 2 :][: len(x)]
    ends = min(len(x), len(h)) - 1 if mode == "valid" else 0
    return full[ends : len(full) - ends]


def transform_in_child():
    assert np.allclose(array.fft([1.0, 2.0], device="cpu"), [3, -1])


class qa_array(harness.TestCase):
    def draw(self, shape, dtype=np.complex64):
        values = self.rng.standard_normal(shape)
        if np.issubdtype(dtype, np.complexfloating):
            values = values + 1j * self.rng.standard_normal(shape)
        return values.astype(dtype)

    def check(self, got, want, dtype):
        self.assertIs(type(got), np.ndarray)
        self.assertEqual(got.dtype, dtype)
        self.assert_close(got, want, 1e-5 if np.finfo(dtype).bits == 32 else 1e-13)

    def test_convolve_in_every_mode_and_type(self):
        sizes = ((1, 1), (7, 4), (4, 7), (5000, 101), (100, 3000), (200_003, 2500))
        for (length, taps), a, b in itertools.product(sizes, TYPES, TYPES[:3]):
            x, h = self.draw(length, a), self.draw(taps, b)
            for mode in ("full", "same", "valid"):
                with self.subTest(length=length, taps=taps, a=a, b=b, mode=mode):
                    got = array.convolve(x, h, mode)
                    self.check(got, convolution(x, h, mode), np.result_type(a, b))

    def test_convolve_agrees_with_numpy(self):
        x, h = self.draw(300, complex), self.draw(20, float)
        for mode in ("full", "same", "valid"):
            self.check(array.convolve(x, h, mode), np.convolve(x, h, mode), complex)

    def test_convolve_with_long_kernels(self):
        for taps, dtype in (
            (9000, np.float32),
            (30_000, np.complex64),
            (70_000, np.complex64),
        ):
            x, h = self.draw(400_000, dtype), self.draw(taps, dtype)
            self.check(array.convolve(x, h), convolution(x, h), dtype)
        x, h = self.draw(4_400_000, np.float32), self.draw(4_300_000, np.float32)
        self.check(array.convolve(x, h, "valid"), convolution(x, h, "valid"), np.float32)

    def test_transforms_follow_numpy(self):
        names = ("fft", "ifft", "rfft", "irfft")
        settings = (
            (None, -1, None),
            (None, 0, "ortho"),
            (5, 1, "forward"),
            (32, -1, None),
            (1, 2, None),
        )
        for name, dtype, (n, axis, norm) in itertools.product(names, TYPES, settings):
            if name == "rfft" and np.issubdtype(dtype, np.complexfloating):
                continue
            with self.subTest(name=name, dtype=dtype, n=n, axis=axis, norm=norm):
                x = self.draw((18, 11, 23), dtype)
                result = (
                    np.finfo(dtype).dtype
                    if name == "irfft"
                    else np.result_type(dtype, np.complex64)
                )
                before = x.copy()
                got = getattr(array, name)(x, n, axis, norm)
                self.check(got, getattr(np.fft, name)(exact(x), n, axis, norm), result)
                np.testing.assert_array_equal(x, before)

    def test_long_transforms(self):
        x = self.draw(1 << 21)
        self.check(array.fft(x), np.fft.fft(exact(x)), np.complex64)
        y = self.draw((3, 100_003), float)
        self.check(array.irfft(array.rfft(y), 100_003), y, float)

    def layouts(self, x):
        frozen = x.copy()
        frozen.flags.writeable = False
        shifted = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
        shifted[...] = x
        yield from (
            frozen,
            shifted,
            np.asfortranarray(x),
            x.astype(x.dtype.newbyteorder()),
        )
        yield np.flip(np.flip(x).copy())
        yield np.repeat(x, 3, axis=-1)[..., ::3]
        yield np.repeat(x, 2, axis=0)[::2]

    def test_any_layout_gives_the_same(self):
        signal, planes, weights = (
            self.draw(90_000),
            self.draw((5, 300, 64)),
            self.draw((64, 3)),
        )
        calls = (
            (signal, lambda x: array.convolve(x, x[:50])),
            (signal, lambda x: array.channelize(x, 12)),
            (signal, lambda x: array.spectrum(x, 256, 4, decibels=False)),
            (planes, array.fft),
            (planes, lambda x: array.ifft(x, axis=1)),
            (planes, lambda x: array.matmul(x, weights)),
        )
        # Without page-locking the CPU takes the way that a GPU takes to the host.
        for (x, function), lock in itertools.product(calls, "10"):
            want = function(x)
            with mock.patch.dict(os.environ, CUBAND_PAGE_LOCK=lock):
                for other in self.layouts(x):
                    self.check(function(other), want, want.dtype)

    def test_lists_integers_and_broadcasts(self):
        self.check(array.convolve([1, 2, 3], (0, 1, 0.5)), [0, 1, 2.5, 4, 1.5], float)
        large = np.array([2**40 + 1, 0])
        self.assertEqual(list(array.fft(large)), [2**40 + 1] * 2)
        self.check(array.rfft(np.ones(4, np.float16)), [4, 0, 0], np.complex64)
        rows = np.broadcast_to(self.draw(8), (40, 8))
        self.check(array.fft(rows), np.fft.fft(rows), np.complex64)

    def test_empty_arrays(self):
        none = np.zeros(0, np.complex64)
        for got, shape in (
            (array.convolve(none, [1, 2]), (0,)),
            (array.convolve([1], []), (0,)),
            (array.fft(none), (0,)),
            (array.rfft(np.zeros((0, 8))), (0, 5)),
            (array.channelize(none, 4), (0, 4)),
            (array.spectrum(np.ones(10), 16), (0, 16)),
            (array.matmul(np.zeros((0, 3)), np.zeros((3, 2))), (0, 2)),
        ):
            self.assertEqual(got.shape, shape)
        self.assertEqual(array.search(none, 1e6), [])
        np.testing.assert_array_equal(array.fft(none, 3), [0, 0, 0])
        np.testing.assert_array_equal(
            array.matmul(np.ones((2, 0)), np.ones((0, 2))), np.zeros((2, 2))
        )

    def test_out_may_be_strided_or_overlap(self):
        x, h = self.draw(300_000), self.draw(200)
        spaced = np.zeros(2 * len(x), np.complex64)
        out = spaced[::2]
        self.assertIs(array.convolve(x, h, "same", out=out), out)
        self.check(out, convolution(x, h, "same"), np.complex64)
        self.assertFalse(spaced[1::2].any())
        self.check(array.convolve(x, h, "same", out=x), out, np.complex64)
        rows = x.reshape(500, 600)
        want = np.fft.fft(rows, axis=0)
        self.check(array.fft(rows, axis=0, out=rows), want, np.complex64)

    def test_channelize(self):
        for dtype, channels, hop in itertools.product(TYPES, (8, 12), (4, 3)):
            x, h = (
                self.draw(70_001, dtype),
                self.draw(5 * channels + 1, np.finfo(dtype).dtype),
            )
            got = array.channelize(x, channels, h, channels / hop, [5, 0, 5])
            want = definitions.channelize(exact(x), exact(h), channels, hop, [5, 0, 5])
            self.check(got, want, np.result_type(dtype, np.complex64))

    def test_every_power_of_two(self):
        """Each has kernels of its own on a GPU."""
        x = self.draw(150_000)
        for size in 2 ** np.arange(1, 15):
            with self.subTest(size=size):
                want = definitions.power_spectra(x, size, 3, size // 4)
                self.check(
                    array.spectrum(x, size, 3, size // 4, decibels=False),
                    want,
                    np.float32,
                )
                rows, window = x[: 7 * size].reshape(7, size), self.draw(size, np.float32)
                got = harness.run(cuband.fft(size, True, window, True), rows).data
                self.assert_close(
                    got, np.fft.fftshift(np.fft.fft(exact(rows) * window), axes=1)
                )
                h = self.draw(7 * size, np.float32)
                for hop in (size, size // 2):
                    got = array.channelize(x, size, h, size / hop)
                    chosen = [0, 1, size // 2, size - 1]
                    want = definitions.channelize(exact(x), exact(h), size, hop, chosen)
                    self.check(got[:, chosen], want, np.complex64)

    def test_defaults_are_those_of_the_blocks(self):
        x = self.draw(40_000)
        block = harness.run(cuband.channelizer(10, vector_output=True), x).data
        self.check(array.channelize(x, 10), block, np.complex64)
        block = harness.run(cuband.spectrum(512, 6, 100), x, np.float32).data
        self.check(array.spectrum(x, 512, 6, 100), block, np.float32)

    def test_spectrum_in_double(self):
        x, window = self.draw(150_000, complex), self.rng.random(100)
        got = array.spectrum(x, 100, 700, 7, window=window, max_hold=True, decibels=False)
        self.check(got, definitions.power_spectra(x, 100, 700, 7, window, np.max), float)

    def test_taps_widen_the_result_only_if_float32_would_round_them(self):
        x = self.draw(1000)
        self.assertEqual(
            array.channelize(x, 4, cuband.lowpass(4, 0.5, 0.2)).dtype, np.complex64
        )
        self.assertEqual(array.channelize(x, 4, [0.1, 0.2]).dtype, np.complex128)

    def test_search_finds_what_the_block_finds(self):
        planted = [
            scene.Signal(100_000, 20_000, 0.2, 0.02, 20),
            scene.Signal(300_000, 900_000, -0.1, 0.005, 15),
        ]
        x = scene.generate(1_500_000, planted, self.rng)
        for samples, form in ((x, "cf32"), (x.real.copy(), "f32"), (x, "cf32")):
            found = array.search(samples, 1e6, 433e6)
            want = harness.search(samples, center_frequency=433e6, input_format=form)
            self.assertEqual((len(found), len(want)), (2, 2))
            for ours, theirs in zip(found, want):
                self.assertEqual(
                    ours, {key: theirs[key] for key in array.Detection.__annotations__}
                )
        self.assertEqual(array.search(x, 1e6, 433e6, min_duration=0.1), found[1:])
        with self.assertWarnsRegex(UserWarning, "complex128 signal is rounded"):
            self.assertEqual(array.search(exact(x), 1e6, 433e6), found)

    def test_matmul(self):
        shapes = (
            ((300, 17), (17, 5)),
            ((4, 6), (6, 9000)),
            ((2, 3, 8), (8, 7)),
            ((8,), (8, 3)),
            ((5, 8), (8,)),
            ((100_001,), (100_001,)),
            ((4200, 3), (3, 4100)),
        )
        for (left, right), (a, b) in itertools.product(
            shapes, zip(TYPES, TYPES[:2] + TYPES[::2])
        ):
            with self.subTest(left=left, right=right, a=a, b=b):
                x, y = self.draw(left, a), self.draw(right, b)
                if len(left) == len(right) == 1:
                    y = np.abs(y) * np.sign(x.real).astype(
                        b
                    )  # a sum that does not cancel
                self.check(array.matmul(x, y), exact(x) @ exact(y), np.result_type(a, b))

    def test_matmul_around_the_edges_of_its_tiles(self):
        sides = (1, 3, 16, 17, 61, 64, 65)
        for rows, depth in itertools.product(sides, sides):
            dtype, order = self.rng.choice(TYPES), self.rng.choice(["C", "F"])
            x = self.draw((self.rng.choice([66, 1025, 9000]), depth), dtype)
            y = np.asarray(self.draw((depth, rows), dtype), order=order)
            with self.subTest(left=x.shape, rows=rows, dtype=dtype, order=order):
                self.check(array.matmul(x, y), exact(x) @ exact(y), dtype)

    def test_max_memory_changes_nothing(self):
        x, limit = self.draw(1_200_000), 1 << 20
        array.clear_cache()
        square = x[:250_000].reshape(500, 500)
        calls = (
            lambda **cap: array.convolve(x, x[:300], **cap),
            lambda **cap: array.convolve(x[:200_000], x[-150_000:], "same", **cap),
            lambda **cap: array.ifft(x.reshape(-1, 1000), axis=0, **cap),
            lambda **cap: array.channelize(x, 64, **cap),
            lambda **cap: array.spectrum(x, 1024, 300, 512, decibels=False, **cap),
        )
        for function, lock in itertools.product(calls, "10"):
            want = function()
            with mock.patch.dict(os.environ, CUBAND_PAGE_LOCK=lock):
                self.check(function(max_memory=limit), want, want.dtype)
            self.assertLessEqual(array.cached_bytes(), limit)
        self.check(
            array.matmul(square, square, max_memory=2 * limit),
            exact(square) @ exact(square),
            np.complex64,
        )
        with self.assertRaisesRegex(
            cuband.DeviceError, "fft: even its smallest piece.*max_memory is 1000"
        ):
            array.fft(x[::2], max_memory=1e3)

    def test_the_cache_is_bounded(self):
        def held_after(sizes):
            for size in sizes:
                array.fft(np.ones((3, 2 * size), np.complex64)[:, ::2])
            return array.cached_bytes()

        first = held_after(range(100, 116))
        self.assertGreater(first, 0)
        self.assertLess(held_after(range(116, 160)), 1.2 * first)
        array.clear_cache()
        self.assertEqual(array.cached_bytes(), 0)

    def test_threads_get_their_own_results(self):
        pairs = [
            (self.draw(50_000 + i), self.draw(30 + 100 * (i % 3))) for i in range(48)
        ]
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(lambda pair: array.convolve(*pair), pairs))
        for got, (x, h) in zip(results, pairs):
            self.check(got, convolution(x, h), np.complex64)

    def test_other_threads_run_during_a_call(self):
        x = np.ones(1 << 23, np.float32)
        for _ in range(20):
            out = np.zeros_like(x)
            caller = threading.Thread(
                target=array.convolve, args=(x, x[:1]), kwargs={"out": out}
            )
            caller.start()
            while caller.is_alive():
                if out[0] != 0 and out[-1] == 0:
                    return caller.join()
        self.fail("the result was never seen half written")

    def test_a_forked_child_can_use_the_cpu(self):
        transform_in_child()
        child = multiprocessing.get_context("fork").Process(
            target=transform_in_child, daemon=True
        )
        child.start()
        child.join(60)
        self.assertEqual(child.exitcode, 0)

    def test_mistakes_are_named(self):
        x = np.ones((4, 6), np.complex64)
        for function, message in (
            (lambda: array.matmul(x, x), r"shapes are \(4, 6\) and \(4, 6\)"),
            (
                lambda: array.fft(x, out=x.T),
                r"shape of out is \(6, 4\); it must be \(4, 6\)",
            ),
            (
                lambda: array.fft(exact(x), out=x),
                "dtype of out is complex64; it must be complex128",
            ),
            (
                lambda: array.fft(x, out=np.broadcast_to(x, x.shape)),
                "must be a writable array",
            ),
            (lambda: array.convolve(x, [1]), r"shape of signal is \(4, 6\)"),
            (lambda: array.convolve([1], 2), r"shape of kernel is \(\)"),
            (
                lambda: array.convolve([1], [1], "wrap"),
                'mode is "wrap"; it must be full, same or valid',
            ),
            (lambda: array.fft(x, axis=2), r"axis is 2.*\(4, 6\)"),
            (lambda: array.fft(x, 0), "n is 0; it must be from 1 to 268435456"),
            (lambda: array.fft(x, 4.5), "n is 4.5; it must be a whole number"),
            (lambda: array.spectrum(x[0], "4"), "size is '4'; it must be a whole number"),
            (lambda: array.fft(x, norm="unit"), 'norm is "unit"'),
            (lambda: array.rfft(x), "input is complex; it must be real"),
            (lambda: array.channelize(x[0], 1), "channels is 1"),
            (lambda: array.channelize(x[0], 2, [1j]), "taps is complex"),
            (lambda: array.spectrum(x[0], 4, window=[1]), "length of window is 1"),
            (lambda: array.search(x[0], 0), "sample_rate is 0"),
            (lambda: array.fft(x, device="gpu"), 'device is "gpu"'),
            (lambda: array.fft(x, max_memory=-1), "max_memory is -1"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                function()
        for values in (["a"], np.ones(2, np.longdouble), [None]):
            with self.assertRaisesRegex(TypeError, "the dtype of an array is"):
                array.fft(values)
        np.testing.assert_array_equal(x, 1)

    def test_the_stubs_have_the_functions_parameters(self):
        def signatures(name):
            tree = ast.parse(Path(array.__file__).with_name(name).read_text())
            functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
            for node in ast.walk(tree):
                if isinstance(node, ast.arg):
                    node.annotation = None
            return {(node.name, ast.unparse(node.args)) for node in functions}

        stubs = signatures("__init__.pyi")
        self.assertEqual(len(stubs), 8)
        self.assertLessEqual(stubs, signatures("functions.py"))


if __name__ == "__main__":
    gr_unittest.run(qa_array)
