# SPDX-License-Identifier: GPL-3.0-or-later
"""cuband scan on many files, on this machine."""

import contextlib
import io
import json
import shutil
import signal
import sys
import threading
from pathlib import Path
from unittest import mock

import batches
from gnuradio import cuband, gr_unittest
from gnuradio.cuband import cli
from gnuradio.cuband.cli import workers


class qa_scan_folders(batches.TestCase):
    def describe(self, name, **header):
        header |= {"core:datatype": "ci16_le", "core:sample_rate": 1e6}
        (self.folder / name).write_text(json.dumps({"global": header, "captures": []}))
        self.planted[name] = self.planted.popitem()[1]

    def test_a_folder_as_people_keep_it(self):
        self.record("in/g2_1000k.cs16", 0.1)
        self.record("in/g10 é:_1000k.CS16", 0.2)
        self.record("in/named.bin", 0.3)
        self.describe("in/notes.sigmf-meta", **{"core:dataset": "named.bin"})
        self.record("in/pair.sigmf-data", -0.1)
        self.describe("in/pair.sigmf-meta")
        self.record("in/day 2/g2_1000k.cs16", -0.2)
        for name in ("README", "Notes.TXT", "g2.png", "._g2_1000k.cs16", ".DS_Store"):
            (self.folder / "in" / name).write_text("not samples")
        (self.folder / "in/day 2/loop").symlink_to("..")
        found, _ = self.scan("in/", "--extract=out")
        self.assert_finds_all(found)
        self.assert_extracted(found)
        self.assertEqual(list(self.journal.iterdir()), [])
        _, said = self.scan("in", "--extract=out", status=1)
        self.assertEqual(said.count("--force replaces it"), 5)

    def test_its_own_output_is_not_scanned(self):
        self.record_many(2)
        for _ in range(2):
            self.assert_finds_all(self.scan("in", "--extract=in/out", "--force")[0])

    def test_devices_share_the_files_and_the_order_stays(self):
        self.record("in/a_long_one_1000k.cs16", 0.4, samples=3_000_000)
        self.record_many(6)
        device = cuband.fft_filter(1, [1]).stats()["device"]
        self.assert_finds_all(self.scan("in", f"--device={device},{device},cpu")[0])
        found, said = self.scan("in", "--device=cpu,tpu", status=1)
        self.assertEqual((found, said.count('device is "tpu"')), ([], 1))

    def test_auto_takes_every_gpu(self):
        listed = [{"id": name} for name in ("cuda:0", "cuda:1", "cpu")]
        for variable, want in (("", 2), ("cuda", 2), ("cuda:1", 1), ("cpu", 1)):
            with (
                mock.patch.object(cuband, "devices", lambda: listed),
                mock.patch.dict("os.environ", CUBAND_DEVICE=variable),
            ):
                names = workers.device_names("auto")
            self.assertEqual(names, ["cuda:0", "cuda:1"] if want == 2 else ["auto"])

    def test_bad_files_are_reported_and_a_rerun_does_only_what_is_left(self):
        self.record_many(4)
        (self.folder / "in/g1_bare.iq").write_bytes(b"1234")
        (self.folder / "empty").mkdir()
        found, said = self.scan("in", "empty", status=1)
        self.assert_finds_all(found)
        self.assertIn("cuband: in/g1_bare.iq: ", said)
        self.assertIn("empty is a folder with no recordings", said)
        self.assertNotIn("resumed", self.scan("in", "--min-snr=3", status=1)[1])

        (self.folder / "in/g1_bare.iq").unlink()
        self.record("in/g2_1000k.cs16", 0.4)
        found, said = self.scan("in")
        self.assert_finds_all(found)
        self.assertIn("resumed with 3 of 4 files done", said)
        self.assertNotIn("resumed", self.scan("in")[1])

    def test_a_rerun_extracts_again_what_was_deleted(self):
        self.record_many(2)
        self.scan("in", "missing", "--extract=out", status=1)
        shutil.rmtree(self.folder / "out")
        self.assert_extracted(self.scan("in", "--extract=out")[0])

    def test_a_rerun_resumes_after_ctrl_c_or_a_kill(self):
        self.record_many(24)
        for number in (signal.SIGINT, signal.SIGKILL):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            with self.start_scan("in", "--extract=out") as process:
                process.stdout.readline()
                process.send_signal(number)
                self.assertNotIn("Traceback", process.communicate(timeout=60)[1])
            self.assertIn(process.returncode, (130, -signal.SIGKILL))
            found, said = self.scan("in", "--extract=out")
            self.assertRegex(said, r"resumed with \d+ of 24 files done")
            self.assert_finds_all(found)
            self.assert_extracted(found)

    def test_a_rerun_resumes_after_ctrl_c_between_two_extracted_files(self):
        self.record_many(3)
        replace, moved = Path.replace, []

        def interrupt_the_second_move(path, target):
            if Path(target).parent == self.folder / "out":
                moved.append(target)
                if len(moved) == 2:
                    raise KeyboardInterrupt
            return replace(path, target)

        arguments = str(self.folder / "in"), f"--extract={self.folder / 'out'}"
        with (
            mock.patch.dict("os.environ", self.where["env"]),
            mock.patch.object(Path, "replace", interrupt_the_second_move),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            self.assertEqual(cli.main(["scan", *arguments]), 130)
            self.assertEqual(cli.main(["scan", *arguments]), 0)
        self.assertEqual(len(list((self.folder / "out").iterdir())), 6)

    def test_ctrl_c_is_not_raised_while_a_future_is_locked(self):
        self.record_many(3)
        enter, passed = threading.Condition.__enter__, []

        def lock_and_interrupt(condition):
            locked = enter(condition)
            is_main = threading.get_ident() == threading.main_thread().ident
            if is_main and sys._getframe(1).f_code.co_name == "result" and not passed:
                signal.raise_signal(signal.SIGINT)
                passed.append(True)
            return locked

        with (
            mock.patch.dict("os.environ", self.where["env"]),
            mock.patch.object(threading.Condition, "__enter__", lock_and_interrupt),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            self.assertEqual(cli.main(["scan", str(self.folder / "in")]), 130)
        self.assertEqual(passed, [True])

    def test_without_a_cache_it_scans_all_the_same(self):
        self.record_many(2)
        (self.folder / "cache").mkdir()
        self.journal.parent.touch()
        found, said = self.scan("in")
        self.assert_finds_all(found)
        self.assertEqual(said.count("a rerun cannot resume"), 1)


if __name__ == "__main__":
    gr_unittest.run(qa_scan_folders)
