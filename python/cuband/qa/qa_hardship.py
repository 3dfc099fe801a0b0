# SPDX-License-Identifier: GPL-3.0-or-later
"""Hosts that are set up otherwise, or short of something; and the soak test itself."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import definitions
import harness
import numpy as np
from gnuradio import blocks, cuband, gr, gr_unittest
from gnuradio.cuband import scene

from tools import CUBAND

TWO_FILTERS = """if True:
    from pathlib import Path
    from gnuradio import blocks, cuband, gr
    flowgraph, source = gr.top_block(), blocks.file_source(8, "in_1000k.cf32")
    filters = [cuband.fft_filter(decimation, [1, 2, 3]) for decimation in (2, 3)]
    for number, block in enumerate(filters):
        flowgraph.connect(source, block, blocks.file_sink(8, f"out{number}"))
    flowgraph.run()
    print(Path("/proc/self/maps").read_text())
"""


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


class qa_hardship(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.x = scene.generate(
            3_000_000, [scene.Signal(9000, 9000, 0.1, 0.02, 20)], self.rng
        )
        self.path = self.folder / "in_1000k.cf32"
        self.x.tofile(self.path)

    def call(self, *command, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        done = subprocess.run(command, cwd=self.folder, text=True, timeout=200, **options)
        self.assertEqual(done.returncode, status, f"{done.stdout}{done.stderr}")
        self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(list(self.folder.rglob("*.part")), [])
        return done

    def filter_twice(self, **options):
        """Return the process's memory map."""
        done = self.call(sys.executable, "-c", TWO_FILTERS, **options)
        for number, decimation in enumerate((2, 3)):
            got = np.fromfile(self.folder / f"out{number}", np.complex64)
            self.assert_close(got, definitions.fir(self.x, [1, 2, 3], decimation))
        return done.stdout

    def test_each_ring_back_end_of_gnu_radio(self):
        for back_end, trace in (
            ("sysv_shm", "/SYSV"),
            ("mmap_shm_open", "/dev/shm/gnuradio-"),
            ("mmap_tmpfile", f"{self.folder}/gnuradio-"),
        ):
            for folder in (".gnuradio/prefs", ".config/gnuradio/prefs"):
                choice = self.folder / folder / "vmcircbuf_default_factory"
                choice.parent.mkdir(parents=True, exist_ok=True)
                choice.write_text(f"gr::vmcircbuf_{back_end}_factory")
            home = {"HOME": str(self.folder), "TMP": str(self.folder)}
            home["XDG_CONFIG_HOME"] = str(self.folder / ".config")
            with self.subTest(back_end):
                self.assertIn(trace, self.filter_twice(env=os.environ | home))

    def test_no_memory_may_be_locked(self):
        self.filter_twice(preexec_fn=limit(resource.RLIMIT_MEMLOCK, 0))

    def test_a_full_disk_is_one_line(self):
        for unbuffered in ("", "1"):
            env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
            with Path("/dev/full").open("w") as full:
                done = self.call(
                    CUBAND, "scan", self.path, status=1, stdout=full, env=env
                )
            self.assertEqual(done.stderr.count("No space left on device"), 1, done.stderr)
        no_room = limit(resource.RLIMIT_FSIZE, 1 << 16)
        command = (CUBAND, "filter", self.path, "out", "--lowpass=9k")
        done = self.call(*command, status=1, preexec_fn=no_room)
        self.assertIn("File too large", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [self.path])

    def test_a_closed_pipe_ends_an_endless_scan(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        radio = f"while cat {self.path.name}; do :; done"
        scan = f"'{CUBAND}' scan - --rate 1M --format cf32"
        done = self.call("sh", "-c", f"{radio} | {scan}", status=1, stdout=writer)
        self.assertNotIn(
            "Broken pipe", done.stderr.replace("cat: write error: Broken pipe", "")
        )

    def test_faulty_annotations_are_named(self):
        self.path.rename(self.folder / "r.sigmf-data")
        header = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        for annotations, message in (
            ([1], "annotations must be a list of objects"),
            ([{"core:sample_start": "0"}], "core:sample_start is '0'"),
        ):
            metadata = json.dumps({"global": header, "annotations": annotations})
            (self.folder / "r.sigmf-meta").write_text(metadata)
            done = self.call(CUBAND, "scan", "r", "--annotate", "out", status=1)
            self.assertIn(message, done.stderr)

    def test_memory_is_flat_at_ten_times_the_size(self):
        def peak_mib(samples, command, *options):
            os.truncate(self.path, 8 * samples)
            arguments = [CUBAND, command, self.path, *options, "--force"]
            child = subprocess.Popen(
                arguments, cwd=self.folder, stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = status
            self.assertEqual(status, 0)
            return usage.ru_maxrss / 1024

        # Both are long enough to get the source's largest buffer, and to fill it.
        for command in (
            ("filter", "out", "--lowpass=9k", "--decimation=40"),
            ("channelize", "out", "--channels=64", "--select=3"),
        ):
            short, long = (
                peak_mib(count, *command) for count in (34 * 10**6, 34 * 10**7)
            )
            self.assertLess(long, short + 32)

    def test_ctrl_c_ends_a_soak(self):
        command = [CUBAND, "soak", "--rate=1M"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            self.assertTrue(
                harness.wait_until(lambda: harness.has_thread(child, "paced"), 100)
            )
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            self.assertIn("ok    Filter", child.communicate(timeout=60)[0])
        self.assertEqual(child.returncode, 130)

    def test_soak_passes_at_a_rate_that_any_machine_holds(self):
        options = ("--rate=1M", "--format=cs16", "--duration=4.5")
        printed = self.call(CUBAND, "soak", *options).stdout
        self.assertIn("ok    Search: 2 bursts in their places, 0 elsewhere", printed)

    def test_soak_fails_at_a_rate_that_none_holds(self):
        options = ("--rate=100G", "--duration=0.001", "--buffer=0")
        printed = self.call(CUBAND, "soak", *options, status=1).stdout
        self.assertEqual(printed.count("FAIL"), 1, printed)
        self.assertIn("FAIL  Overflows", printed)
        done = self.call(CUBAND, "soak", "--buffer=10", status=1)
        self.assertIn(
            "--buffer is 10; at this rate it must be from 0 to 3.58 s", done.stderr
        )

    def test_the_checker_counts_each_wrong_value(self):
        background, mark = self.noise(7), self.noise(3)
        expected = cuband.soak.pattern(8, background.tobytes(), mark.tobytes(), 100)
        x = np.resize(background, 50_000)
        x.reshape(-1, 100)[:, :3] = mark
        x[[5, 10, 201, 49_999]] += [1, 1j, np.nan, 1 + 1j]
        flowgraph, checker = gr.top_block(), cuband.soak.checker(expected, 1e-3, first=10)
        flowgraph.connect(harness.Source(x), checker)
        harness.finish(flowgraph)
        self.assertEqual((checker.items_seen(), checker.wrong_values()), (50_000, 4))

    def test_the_paced_source_keeps_to_its_pattern_and_its_clock(self):
        for period in (1024, 1000):
            background, mark = self.noise(period), self.noise(300)
            samples = cuband.soak.pattern(8, background.tobytes(), mark.tobytes(), 7001)
            source, sink = (
                cuband.soak.paced_source(samples, 1e6),
                harness.Sink(8, np.complex64),
            )
            flowgraph, started = gr.top_block(), time.monotonic()
            flowgraph.connect(source, blocks.head(8, 70_010), sink)
            harness.finish(flowgraph)
            self.assertGreater(time.monotonic() - started, 0.07)
            want = np.resize(background, 70_010)
            want.reshape(-1, 7001)[:, :300] = mark
            np.testing.assert_array_equal(sink.data(), want)


if __name__ == "__main__":
    gr_unittest.run(qa_hardship)
