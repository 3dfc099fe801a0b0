# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband.array on CuPy and PyTorch arrays. It needs both and a GPU, so ctest omits it."""

import unittest

import cupy
import numpy as np
import torch
from gnuradio.cuband import array, scene

RNG = np.random.default_rng(0)
TO_GPU = (cupy.asarray, lambda values: torch.from_numpy(values).cuda())


def noise(*shape, dtype=np.complex64):
    return (RNG.standard_normal(shape) + 1j * RNG.standard_normal(shape)).astype(dtype)


def to_host(values):
    return values.get() if isinstance(values, cupy.ndarray) else values.cpu().numpy()


class gpu_arrays(unittest.TestCase):
    def check(self, got, want):
        got = to_host(got)
        self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype))
        self.assertLessEqual(np.abs(got - want).max(), 1e-5 * np.abs(want).max())

    def test_results_match_those_on_the_host_and_stay_on_the_gpu(self):
        signal, planes, taps = (
            noise(1_000_003),
            noise(5, 300, 64),
            RNG.random(640, np.float32),
        )
        calls = (
            (array.convolve, signal, taps),
            (lambda x, h: array.convolve(x[3::2].real, h[:9], "same"), signal, taps),
            (
                lambda x, h: array.convolve(x, h[:20_000], max_memory=1 << 19),
                signal,
                signal,
            ),
            (lambda x, h: array.channelize(x[1:], 64, h), signal, taps),
            (
                lambda x, h: array.spectrum(x, 640, 9, window=h, decibels=False),
                signal,
                taps,
            ),
            (array.fft, planes),
            (array.irfft, planes),
            (lambda x: array.ifft(x, axis=1), planes.astype(complex)),
            (lambda x: array.rfft(x.real, 33), planes),
            (lambda x: array.matmul(x, x[0, :64, :7]), planes),
        )
        for to_gpu in TO_GPU:
            for function, *operands in calls:
                there = [to_gpu(each) for each in operands]
                got = function(*there)
                self.assertEqual(
                    (type(got), got.device), (type(there[0]), there[0].device)
                )
                self.check(got, function(*operands))
                np.testing.assert_array_equal(to_host(there[0]), operands[0])

    def test_reversed_mixed_and_empty_operands(self):
        x, h = noise(5000), noise(30)
        want = array.convolve(x, h)
        self.check(array.convolve(cupy.asarray(x[::-1])[::-1], h), want)
        self.check(array.convolve(x, cupy.asarray(h)), want)
        self.check(array.convolve(TO_GPU[1](x.conj()).conj(), cupy.asarray(h)), want)
        self.check(array.convolve(torch.from_numpy(x), h), want)
        self.check(array.convolve(x, h, out=cupy.empty(5029, np.complex64)), want)
        self.check(array.fft(cupy.arange(8)), np.fft.fft(np.arange(8)))
        self.assertEqual(array.fft(cupy.zeros((0, 4))).shape, (0, 4))

    def test_matrices_in_any_layout(self):
        layouts = (cupy.asarray, cupy.asfortranarray, lambda b: b.repeat(2, 1)[:, ::2])
        for items, depth, rows in (
            (999, 5, 3),
            (999, 37, 23),
            (70_000, 37, 23),
            (3, 90, 70),
        ):
            for dtype in (np.complex64, np.complex128):
                a, b = noise(items, depth, dtype=dtype), noise(depth, rows, dtype=dtype)
                for layout in (*layouts, cupy.asnumpy):
                    got = array.matmul(cupy.asarray(a), layout(cupy.asarray(b)))
                    self.check(got, a @ b)

    def test_out_may_be_the_input(self):
        x = noise(3000, 512)
        for to_gpu in TO_GPU:
            there = to_gpu(x)
            self.assertIs(array.fft(there, out=there), there)
            self.check(there, array.fft(x))

    def test_search(self):
        x = scene.generate(3_000_000, [scene.Signal(900_000, 50_000, 0.2, 0.02, 20)], RNG)
        found = array.search(cupy.asarray(x), 1e6)
        self.assertEqual(len(found), 1)
        self.assertEqual(found, array.search(x, 1e6))

    def test_work_follows_the_current_stream(self):
        """A long job comes first in it, so work out of order would read zeros."""
        x = noise(64, 1024)
        want = 2 * array.fft(x)
        stream = torch.cuda.Stream()
        source = TO_GPU[1](x)
        for to_library in (lambda tensor: tensor, cupy.from_dlpack):
            for _ in range(2):
                tensor = torch.zeros_like(source)
                with (
                    torch.cuda.stream(stream),
                    cupy.cuda.ExternalStream(stream.cuda_stream),
                ):
                    torch.cuda.synchronize()
                    values = to_library(tensor)
                    torch.cuda._sleep(200_000_000)
                    tensor.copy_(source)
                    self.check(2 * array.fft(values), want)

    def test_mistakes_are_named(self):
        with self.assertRaisesRegex(
            ValueError, 'device is "cpu"; it must be auto or cuda:0'
        ):
            array.fft(cupy.ones(4), device="cpu")
        with self.assertRaisesRegex(TypeError, "detach"):
            array.fft(torch.ones(4, device="cuda", requires_grad=True))


if __name__ == "__main__":
    unittest.main()
