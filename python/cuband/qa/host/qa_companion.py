# SPDX-License-Identifier: GPL-3.0-or-later
"""The blocks' definitions, as Companion's editor and generators use them."""

import sys

import editor
import harness
import numpy as np
import yaml
from gnuradio import gr_unittest
from gnuradio.cuband import scene

import tools

SAVED = tools.SAVED_BY_0_1_0 / "every_block.grc"


def our_blocks():
    library = editor.platform().blocks
    return {key: library[key] for key in library if key.startswith("cuband_")}


class qa_companion(harness.TestCase):
    def place(self, kind, **parameters):
        """Return a lone block, and the complaints other than about its open ports."""
        flowgraph = editor.load()
        editor.place(flowgraph, "cuband_stage_channelizer", "split", select="[1, 2, 3]")
        editor.place(flowgraph, "cuband_stage_power", "power")
        block = editor.place(flowgraph, kind, "tested", **parameters)
        found = editor.complaints(flowgraph)
        return block, [text for text in found if "not connected" not in text]

    def test_every_block_is_filed_documented_and_valid_by_default(self):
        needed = {
            "cuband_chain": {"stages": "[split]"},
            "cuband_recording_source": {"path": "any.cu8"},
        }
        self.assertEqual(len(our_blocks()), len(list(tools.PROJECT.glob("grc/*.yml"))))
        for kind, definition in our_blocks().items():
            with self.subTest(kind):
                block, complaints = self.place(kind, **needed.get(kind, {}))
                self.assertEqual(complaints, [])
                self.assertEqual(definition.category[0].strip("[]"), "cuband")
                self.assertGreater(len(definition.documentation[""]), 20)
                self.assertEqual("cpp" in block.flags, "gui_hint" not in block.params)
                for each in definition.parameters_data:
                    self.assertTrue(
                        {"label", "name"} & set(each) or each["id"] == "value"
                    )

    def test_the_shared_parameters_are_alike(self):
        for name in ("input_format", "device", "max_memory"):
            forms = {
                repr(
                    [each.get(key) for key in ("label", "category", "default", "options")]
                )
                for definition in our_blocks().values()
                for each in definition.parameters_data
                if each["id"] == name
            }
            self.assertEqual(len(forms), 1, forms)

    def test_mistakes_show_in_the_editor(self):
        for kind, parameters, complaint in (
            ("channelizer", {"channels": 1}, "2 <= channels"),
            ("channelizer", {"select": "[8]"}, "max(select) < channels"),
            ("channelizer", {"oversample": 3}, "channels / oversample"),
            ("channelizer", {"device": "gpu"}, "is_device"),
            ("synthesizer", {"select": "[-1]"}, "0 <= min(select)"),
            ("fft", {"window": "[1, 1]"}, "len(window)"),
            ("fft_filter", {"taps": "[1j]"}, "real_vector"),
            ("fft_filter", {"max_memory": -1}, "max_memory >= 0"),
            ("matrix_multiply", {"matrix": "[[1, 2], [3]]"}, "matrix"),
            ("resampler", {"decimation": 0}, "1 <= decimation"),
            ("spectrum", {"overlap": 1024}, "overlap < size"),
            ("tuner_bank", {"frequencies": "[100e6]"}, "sample_rate / 2"),
            ("wideband_search", {"ignored_ranges": "[(2, 1)]"}, "low < high"),
            ("recording_source", {}, "len(path)"),
            ("chain", {}, "it must be"),
            ("chain", {"stages": "[power, split]"}, "channelizer"),
            ("stage_squelch", {"alpha": 2}, "alpha is 2"),
        ):
            with self.subTest(kind, **parameters):
                _, complaints = self.place(f"cuband_{kind}", **parameters)
                self.assertIn(complaint, "\n".join(complaints))

    def test_ports_follow_the_parameters(self):
        one = [("complex", 1)]
        for kind, parameters, inputs, outputs in (
            ("channelizer", {"select": "[1, 6]"}, one, one * 2),
            ("channelizer", {"vector_output": True}, one, [("complex", 8)]),
            ("synthesizer", {"channels": 4}, one * 4, one),
            ("fft_filter", {"input_format": "s16"}, [("short", 1)], [("float", 1)]),
            ("spectrum", {"input_format": "cs16"}, [("sc16", 1)], [("float", 1024)]),
            ("matrix_multiply", {"matrix": "[[1, 2, 3]]"}, one * 3, one),
            ("tuner_bank", {"frequencies": "[0, 1, 2]"}, one, one * 3),
            ("chain", {"stages": "[split, power]"}, one, [("float", 1)] * 3),
            ("chain", {"stages": "[power]", "channels": 2}, one * 2, [("float", 1)] * 2),
        ):
            block, _ = self.place(f"cuband_{kind}", **parameters)
            sides = [
                [(port.dtype, port.vlen) for port in side if port.domain == "stream"]
                for side in (block.sinks, block.sources)
            ]
            self.assertEqual(sides, [inputs, outputs], kind)

    def test_a_flowgraph_saved_by_0_1_0_opens_whole(self):
        saved, flowgraph = yaml.safe_load(SAVED.read_text()), editor.load(SAVED)
        self.assertEqual(editor.complaints(flowgraph), [])
        self.assertEqual(len(flowgraph.connections), len(saved["connections"]))
        for entry in saved["blocks"]:
            if entry["id"].startswith("cuband_"):
                parameters = flowgraph.get_block(entry["name"]).params
                for key, value in entry["parameters"].items():
                    self.assertEqual(parameters[key].value, value)

    def test_a_cleared_field_means_none(self):
        block, complaints = self.place("cuband_channelizer", taps="", select="")
        self.assertEqual(complaints, [])
        made = block.parent_flowgraph.evaluate(block.templates.render("make"))
        self.assertEqual(made.select(), list(range(8)))

    def test_cpp_refuses_to_freeze_a_parameter(self):
        flowgraph = editor.load(SAVED)
        editor.place(flowgraph, "parameter", "length", type="intx", value=3)
        flowgraph.get_block("real_filter").params["taps"].set_value("[1] * length")
        with self.assertRaisesRegex(Exception, "Taps has .* when length changes"):
            editor.generate(flowgraph, self.folder, "cpp")

    def run_program(self, name, *command):
        """Return its files and what it says of detections."""
        folder = self.folder / name
        folder.mkdir()
        signals = [scene.Signal(50_000, 30_000, 0.13, 0.02, 20)]
        samples = scene.generate(300_000, signals, np.random.default_rng(1))
        recording = folder / 'it\'s "True" é.bin'
        np.round(samples.view(np.float32) * 1000).astype("<i2").tofile(recording)
        printed = tools.call(*command, cwd=folder)
        recording.unlink()
        kinds = {".complex": np.complex64, ".float": np.float32, ".short": np.int16}
        files = {f.stem: np.fromfile(f, kinds[f.suffix]) for f in folder.iterdir()}
        return files, [line for line in printed.splitlines() if "(final . #t)" in line]

    def build_cpp(self, changes):
        project = editor.generate(editor.load(SAVED), self.folder, "cpp")
        source = project / "every_block.cpp"
        calls = "".join(f"top_block->set_{key}({value});" for key, value in changes)
        start = "top_block->tb->start();"
        source.write_text(source.read_text().replace(start, calls + start))
        tools.install(prefix := self.folder / "prefix")
        tools.call(
            "cmake", project, f"-DCMAKE_PREFIX_PATH={prefix}", cwd=project / "build"
        )
        tools.call("cmake", "--build", project / "build")
        return project / "build/every_block"

    def test_python_and_cpp_agree_and_follow_their_callbacks(self):
        script = editor.generate(editor.load(SAVED), self.folder, "python")
        before, _ = self.run_program("unchanged", sys.executable, script)

        changes = ("offset", 100e3), ("level", 2), ("picks", [1, 7])
        calls = "".join(f"tb.set_{key}({value}); " for key, value in changes)
        script.write_text(script.read_text().replace("tb.start()", calls + "tb.start()"))
        python, found = self.run_program("python", sys.executable, script)
        same = [name for name in python if np.array_equal(python[name], before[name])]
        self.assertLess(len(same), len(python) / 2)
        self.assertLessEqual(
            {name.rpartition("_")[0] for name in same},
            {"complex_filter", "magnitudes", "resample", "rows", "search", "spectra"},
        )

        program = self.build_cpp([*changes[:2], ("picks", "{1, 7}")])
        cpp, found_in_cpp = self.run_program("cpp", program)
        self.assertEqual((len(found), len(found_in_cpp)), (1, 1))
        self.assertEqual(cpp.keys(), python.keys())
        for name, want in python.items():
            with self.subTest(name):
                self.assertGreater(np.abs(want).max(), 0)
                tolerance = 1e-2 if want.dtype == np.int16 else 1e-4
                self.assert_close(cpp[name].astype(complex), want, tolerance)


if __name__ == "__main__":
    gr_unittest.run(qa_companion)
