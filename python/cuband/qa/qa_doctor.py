# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband doctor, and the arithmetic of its burn-in."""

import contextlib
import io
import json
import os
import subprocess
from unittest import mock

import harness
from gnuradio import cuband, gr, gr_unittest
from gnuradio.cuband import cli
from gnuradio.cuband.cli import burn_in

from tools import CUBAND


class qa_doctor(harness.TestCase):
    def doctor(self, *arguments, status=0, **environment):
        done = subprocess.run(
            [CUBAND, "doctor", *arguments],
            capture_output=True,
            text=True,
            timeout=300,
            env=os.environ | environment,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def device(self):
        return cuband.fft_filter(1, [1]).stats()["device"]

    def test_the_sequence_agrees_with_big_integers(self):
        exponents = [
            89,
            136,
            137,
            1024,
            17 * 512,
            *self.rng.integers(89, 30_000, 8).tolist(),
        ]
        for exponent in exponents:
            sequence, value = cuband.doctor.lucas_lehmer(exponent), 4
            for count in (0, 1, 5, 20, 150):
                sequence.advance(count)
                for _ in range(count):
                    value = (value * value - 2) % (2**exponent - 1)
                self.assertEqual(sequence.residue(), value % 2**64, exponent)
            self.assertTrue(0 <= sequence.round_off() < 0.1)

    def test_a_prime_ends_on_zero(self):
        for exponent, is_prime in ((127, True), (521, True), (523, False), (4423, True)):
            sequence = cuband.doctor.lucas_lehmer(exponent)
            sequence.advance(exponent - 2)
            self.assertEqual(sequence.residue() == 0, is_prime)
        with self.assertRaisesRegex(ValueError, "exponent is 88; it must be from 89"):
            cuband.doctor.lucas_lehmer(88)

    def test_the_report_and_the_burn_in(self):
        report = json.loads(self.doctor("--json", "--burn-in", "--device", self.device()))
        (device,) = report["devices"]
        self.assertEqual(report["problems"], [])
        self.assertEqual(report["versions"]["GNU Radio"], gr.version())
        self.assertEqual(list(device["errors"]), ["fft", "convolution", "matrix product"])
        residues = {
            each["exponent"]: int(each["residue"], 16) for each in device["burn_in"]
        }
        self.assertEqual(len(residues), 2 if device["id"] == "cpu" else 4)
        self.assertLessEqual(residues.items(), burn_in.RESIDUES.items())
        self.assertTrue(all(each["round_off"] > 0 for each in device["burn_in"]))
        if device["id"] != "cpu":
            self.assertLessEqual({"driver", "toolkit", "cuFFT"}, set(report["versions"]))
            self.assertRegex(device["architecture"], r"^sm_\d+$")
            self.assertEqual(device["rings"], "page-locked")
            self.assertGreater(device["up_bytes_per_second"], 0)
            self.assertEqual(len(device["beats_cpu_from"]), 3)

    def test_wrong_answers_fail(self):
        wrong_fft = mock.patch.object(cuband.array, "fft", lambda x, device: x)
        wrong_residue = mock.patch.dict(burn_in.RESIDUES, {521: 1}, clear=True)
        with wrong_fft, wrong_residue, contextlib.redirect_stdout(io.StringIO()) as text:
            self.assertEqual(cli.main(["doctor", "--burn-in", "--device", "cpu"]), 1)
        self.assertIn("cpu: The fft is off by", text.getvalue())
        self.assertIn("cpu: The burn-in gave a wrong value", text.getvalue())

    def test_no_gpu_is_explained(self):
        text = self.doctor(CUDA_VISIBLE_DEVICES="", CUBAND_DEVICE="")
        self.assertRegex(
            text, r"Blocks run on the CPU: [^.]+\. [A-Z].+\.\nAll checks passed"
        )
        self.assertIn("cpu: CPU", text)

    def test_a_numpy_that_gnu_radio_cannot_load_is_named(self):
        (numpy := self.folder / "numpy").mkdir()
        (numpy / "__init__.py").write_text("__version__ = '2.4.6'")
        done = subprocess.run(
            [CUBAND, "doctor"],
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": str(self.folder)},
        )
        self.assertEqual(done.returncode, 1)
        # A GNU Radio that was built for NumPy 2, as conda's is, asks for numpy._core.
        # It fails on this empty NumPy for another reason, and must not get the diagnosis.
        if "numpy._core.multiarray failed to import" in done.stderr:
            self.assertNotIn("built for NumPy 1", done.stderr)
        else:
            self.assertIn(f"finds NumPy 2.4.6 in {self.folder};", done.stderr)

    def test_blocks_give_the_same_message(self):
        with self.assertRaises(cuband.DeviceError) as caught:
            cuband.fft(8, device="cuda:99")
        self.assertIn(str(caught.exception), self.doctor("--device", "cuda:99", status=1))


if __name__ == "__main__":
    gr_unittest.run(qa_doctor)
