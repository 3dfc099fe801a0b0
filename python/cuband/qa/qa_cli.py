# SPDX-License-Identifier: GPL-3.0-or-later
"""The cuband program, run as users run it."""

import json
import resource
import shutil
import signal
import subprocess
from importlib.util import find_spec

import definitions
import harness
import make_inputs
import numpy as np
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import scene
from gnuradio.cuband.scene import Signal

import tools

SIGNALS = [
    Signal(100_000, 20_000, 0.2, 0.02, 20),
    Signal(300_000, 250_000, -0.1, 0.005, 15),
]


class qa_cli(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.x = scene.generate(600_000, SIGNALS, self.rng)
        self.path = self.folder / 'a "b" $c$_433M_1000k.cf32'
        self.x.tofile(self.path)

    def cuband(self, *arguments, status=0, **options):
        done = subprocess.run(
            [tools.CUBAND, *map(str, arguments)],
            capture_output=True,
            cwd=self.folder,
            timeout=120,
            **options,
        )
        output, errors = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, status, errors)
        self.assertNotIn("Traceback", errors)
        self.assertEqual(list(self.folder.rglob("*.part")), [])
        return output if status == 0 else output + errors

    def scan(self, *arguments, **options):
        lines = self.cuband("scan", "--json", *arguments, **options).splitlines()
        return [json.loads(line) for line in lines]

    def assert_lists(self, found, signals, centre=433e6):
        self.assertEqual(len(found), len(signals))
        for row, planted in zip(found, signals):
            box = scene.Box(
                *(row[key] * 1e6 for key in ("start_s", "end_s")),
                *(row[key] / 1e6 for key in ("low_hz", "high_hz")),
            )
            self.assertGreater(min(box.overlaps(planted.box)), 0.8)
            self.assertAlmostEqual(row["snr_db"], planted.snr_db, delta=1.5)
            if centre is None:
                self.assertIsNone(row["frequency_hz"])
            else:
                want = centre + planted.frequency * 1e6
                self.assertAlmostEqual(row["frequency_hz"], want, delta=1000)

    def load(self, name):
        """Validate a recording, and return its samples and metadata."""
        from sigmf import sigmffile

        recording = sigmffile.fromfile(str(self.folder / name))
        metadata = json.loads((self.folder / name).read_text())
        recording.validate()
        is_bare = metadata["global"].get("core:metadata_only")
        return (None if is_bare else recording.read_samples()), metadata

    def test_scan_prints_a_table_or_json(self):
        lines = self.cuband("scan", self.path).splitlines()
        self.assertEqual(len(lines), 4)
        self.assertAlmostEqual(float(lines[1].split()[3]), 433.2, delta=0.001)
        found = self.scan(self.path)
        self.assert_lists(found, SIGNALS)
        self.assertEqual(found[0]["file"], str(self.path))

    def test_scan_options(self):
        self.assert_lists(
            self.scan(self.path, "--start", 0.2, "--center", "1G"), SIGNALS[1:], 1e9
        )
        self.assert_lists(self.scan(self.path, "--duration", 0.2), SIGNALS[:1])
        self.assert_lists(self.scan(self.path, "--ignore", "433.1M:433.3M"), SIGNALS[1:])
        self.assert_lists(self.scan(self.path, "--min-snr", 18), SIGNALS[:1])

    def test_scan_reads_a_pipe(self):
        found = self.scan("-", "--rate", "1M", "--format", "cf32", input=self.x.tobytes())
        self.assert_lists([each for each in found if each["final"]], SIGNALS, None)
        self.assertEqual([each["final"] for each in found[:2]], [False, False])

    def test_ctrl_c_reports_what_was_read(self):
        command = [tools.CUBAND, "scan", "-", "--rate=1M", "--format=cf32", "--json"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            process.stdin.write(self.x[:530_000].tobytes())
            process.stdin.flush()
            early = [json.loads(process.stdout.readline()) for _ in SIGNALS]
            process.send_signal(signal.SIGINT)
            final = [each for each in map(json.loads, process.stdout) if each["final"]]
        self.assertEqual(process.returncode, 130)
        self.assertEqual([each["id"] for each in final], [each["id"] for each in early])

    def test_a_bad_file_does_not_stop_the_others(self):
        printed = self.cuband("scan", "missing_1k.cu8", self.path, status=1)
        self.assertIn("2 signals", printed)
        self.assertIn("cuband: missing_1k.cu8: cannot open", printed)

    def test_mistakes_get_one_line(self):
        (self.folder / "bare.cu8").write_bytes(b"ab")
        for arguments, status, message in (
            (("scan", "bare.cu8"), 1, "give sample_rate (--rate)"),
            (("scan", "-", "--rate=1M"), 1, "give format (--format)"),
            (("scan", self.path, "--rate=fast"), 2, "'fast' is not a frequency"),
            (("scan", self.path, "--device=tpu"), 1, 'device is "tpu"'),
            (("scan", self.path, "--device=cuda:99"), 1, 'device is "cuda:99"'),
            (("scan", self.path, "--annotate=bare.cu8/x"), 1, "bare.cu8"),
            (("scan", self.path, self.path, "--plot=p.png"), 1, "one FILE at a time"),
            (("channelize", self.path, "out", "--channels=1"), 1, "channels is 1"),
            (("channelize", self.path, "out", f"--channels={10**30}"), 2, "too large"),
            (("filter", self.path, "out", "--lowpass=2M"), 1, "cutoff is 2000000"),
            (
                ("filter", self.path, "out", "--taps=none.txt"),
                1,
                "none.txt: No such file",
            ),
        ):
            self.assertIn(message, self.cuband(*arguments, status=status, input=b""))

    def test_annotate_a_raw_file_in_place(self):
        path = self.path.rename(self.folder / "raw_433M_1000k.cf32")
        self.cuband("scan", path, "--annotate", "notes")
        samples, metadata = self.load("notes.sigmf-meta")
        np.testing.assert_array_equal(samples, self.x)
        edges = [each["core:freq_lower_edge"] for each in metadata["annotations"]]
        np.testing.assert_allclose(edges, [433.19e6, 432.8975e6], atol=1000)
        self.assert_lists(self.scan("notes.sigmf-meta"), SIGNALS)

        self.cuband("scan", path, "--annotate", "elsewhere/notes.sigmf-meta")
        self.assertEqual(
            len(self.load("elsewhere/notes.sigmf-meta")[1]["annotations"]), 2
        )

    def test_annotating_keeps_what_was_there(self):
        self.path.rename(self.folder / "r.sigmf-data")
        mine = {"core:sample_start": 200_000, "core:comment": "mine"}
        capture = {"core:sample_start": 0, "core:datetime": "2027-01-01T00:00:00Z"}
        header = {
            "core:datatype": "cf32_le",
            "core:version": "1.0.0",
            "core:sample_rate": 1e6,
        }
        before = json.dumps(
            {
                "global": header | {"core:author": "A"},
                "captures": [capture],
                "annotations": [mine],
            }
        )
        (meta := self.folder / "r.sigmf-meta").write_text(before)
        self.assertIn("--force", self.cuband("scan", "r", "--annotate", meta, status=1))
        self.assertEqual(meta.read_text(), before)
        for _ in range(2):
            found = self.scan("r", "--annotate", meta, "--force")
        samples, metadata = self.load(meta)
        self.assertEqual(
            (len(samples), metadata["global"]["core:author"]), (600_000, "A")
        )
        self.assertEqual(metadata["annotations"][1::2], [mine])
        self.assertRegex(found[1]["time"], r"2027-01-01T00:00:00\.(29|30)\d+Z")

    def test_sigmf_that_0_1_0_wrote_opens_whole(self):
        for path in tools.SAVED_BY_0_1_0.glob("*.sigmf-meta"):
            shutil.copy(path, self.folder)
        make_inputs.write(self.folder / make_inputs.CAPTURE)
        found = self.scan("annotated.sigmf-meta")
        noted = self.load("annotated.sigmf-meta")[1]["annotations"]
        self.assertEqual((len(found), len(noted)), (3, 3))
        for row, note in zip(found, noted):
            self.assertAlmostEqual(
                row["start_sample"], note["core:sample_start"], delta=2e3
            )
            self.assertGreater(row["frequency_hz"], note["core:freq_lower_edge"])
            self.assertLess(row["frequency_hz"], note["core:freq_upper_edge"])

        self.x[:1000].tofile(self.folder / "extracted.sigmf-data")
        written = self.load("extracted.sigmf-meta")[1]
        info = cuband.recording_source(self.folder / "extracted").info()
        self.assertEqual(
            (
                info["samples"],
                info["sample_rate"],
                info["captures"][0]["center_frequency"],
            ),
            (
                1000,
                written["global"]["core:sample_rate"],
                written["captures"][0]["core:frequency"],
            ),
        )

    def test_extract(self):
        found = self.scan(self.path, "--extract", "signals")
        self.assertEqual(len(list((self.folder / "signals").iterdir())), 4)
        for row, planted in zip(found, SIGNALS):
            samples, metadata = self.load(
                f"signals/{self.path.stem}_{row['id']:06}.sigmf-meta"
            )
            seconds = len(samples) / metadata["global"]["core:sample_rate"]
            energy = np.sum(np.abs(samples) ** 2) * seconds / len(samples) * 1e6
            want = planted.length * planted.bandwidth * 10 ** (planted.snr_db / 10)
            self.assertAlmostEqual(energy / want, 1, delta=0.15)
            frequency = metadata["captures"][0]["core:frequency"]
            self.assertAlmostEqual(frequency, 433e6 + planted.frequency * 1e6, delta=1000)
        self.assertIn(
            "--force", self.cuband("scan", self.path, "--extract=signals", status=1)
        )

    def test_plot(self):
        arguments = "scan", self.path, "--plot", "p.png"
        if find_spec("matplotlib") is None:
            self.assertIn("needs matplotlib", self.cuband(*arguments, status=1))
            return
        from matplotlib.image import imread

        self.cuband(*arguments)
        red, green = np.moveaxis(imread(self.folder / "p.png"), 2, 0)[:2]
        self.assertGreater(np.sum((red > 0.7) & (green < 0.5)), 500)

    def test_channelize(self):
        self.cuband(
            "channelize",
            self.path,
            "out",
            "--channels=10",
            "--oversample=2",
            "--select=2,9",
        )
        taps = cuband.channelizer(10).taps()
        for k, frequency in ((2, 433.2e6), (9, 432.9e6)):
            samples, metadata = self.load(f"out/{self.path.stem}_ch{k}.sigmf-meta")
            self.assert_close(samples, definitions.channel(self.x, taps, 10, 5, k))
            self.assertEqual(metadata["global"]["core:sample_rate"], 200e3)
            self.assertEqual(metadata["captures"][0]["core:frequency"], frequency)

    def test_filter(self):
        self.cuband("filter", self.path, "low", "--lowpass=50k", "--decimation=8")
        want = definitions.fir(self.x, cuband.lowpass(1e6, 50e3, 10e3), 8)
        self.assert_close(self.load("low.sigmf-meta")[0], want)
        self.assertIn(
            "--force", self.cuband("filter", self.path, "low", "--lowpass=9k", status=1)
        )

    def test_taps_as_people_save_them(self):
        from gnuradio.cuband.cli.arguments import read_taps

        path = self.folder / "taps.txt"
        for text in (
            "0.5\n-1\n2",
            "\ufeff# h\r\n0.5\r\n-1\r\n2\r\n\r\n",
            "[0.5, -1,\n 2e0]",
            "0.5,-1,2",
        ):
            path.write_text(text)
            self.assertEqual(list(read_taps(path)), [0.5, -1, 2])
        for text, cause in (
            ("0,5\n1,0", "decimal marks"),
            ("1 0\n0 1", "two columns"),
            ("h\n1", "'h'"),
        ):
            path.write_text(text)
            with self.assertRaisesRegex(ValueError, cause):
                read_taps(path)

    def test_a_full_disk_leaves_no_half_file(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (40 << 20, 40 << 20))

        np.tile(self.x, 10).tofile(self.path)
        printed = self.cuband(
            "filter", self.path, "out", "--lowpass=9k", status=1, preexec_fn=limit_files
        )
        self.assertIn("File too large", printed)
        self.assertEqual(list(self.folder.iterdir()), [self.path])

    def test_demo(self):
        printed = self.cuband("demo")
        self.assertIn(f"Device: {cuband.fft_filter(1, [1]).stats()['device']}", printed)
        self.assertIn("Found:  6 signals", printed)
        self.assertRegex(printed, r"Rate: +\d+ MS/s")


if __name__ == "__main__":
    gr_unittest.run(qa_cli)
