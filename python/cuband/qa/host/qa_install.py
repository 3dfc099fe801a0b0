# SPDX-License-Identifier: GPL-3.0-or-later
"""An installed copy, as a user meets it outside the checkout."""

import os
import re
import shutil
import sys

import harness
import yaml
from gnuradio import gr_unittest

import tools


class qa_install(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "any prefix"
        self.installed = tools.install(self.prefix)
        self.examples = self.folder / "examples"
        shutil.copytree(self.prefix / "share/gnuradio/examples/cuband", self.examples)
        self.environment = os.environ | {"PYTHONPATH": "", "HOME": str(self.folder)}

    def call(self, *command, **variables):
        variables = {key: str(value) for key, value in variables.items()}
        return tools.call(*command, cwd=self.examples, env=self.environment | variables)

    def test_python_companion_and_the_program_work_and_uninstall_leaves_nothing(self):
        (package,) = self.prefix.glob("lib*/python*/*/gnuradio/cuband")
        paths = {
            "PYTHONPATH": package.parents[1],
            "GRC_BLOCKS_PATH": self.prefix / "share/gnuradio/grc/blocks",
        }
        self.call(sys.executable, "make_inputs.py", **paths)
        self.call("grcc", "--run", "fm_band.grc", **paths)
        self.assertEqual((self.examples / "stations.f32").stat().st_size, 2000 * 100 * 4)
        printed = self.call(
            self.prefix / "bin/cuband", "scan", "capture_433.92M_1000k.cs16"
        )
        self.assertIn("3 signals", printed)

        (others := self.prefix / "share/gnuradio/grc/blocks/other.block.yml").touch()
        (self.examples / "install_manifest.txt").write_text("\n".join(self.installed))
        self.call("cmake", "-P", tools.PROJECT / "cmake/uninstall.cmake")
        left = list(self.prefix.rglob("*"))
        self.assertEqual([path for path in left if not path.is_dir()], [others])
        self.assertEqual([path for path in left if "cuband" in path.name], [])

    def test_find_package_builds_a_flowgraph_with_a_stage_of_its_own(self):
        self.call("cmake", "-Sown_stage", "-Bbuild", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "build")
        self.assertIn("100000 of 100000 samples right", self.call("build/own_stage"))

    def test_the_headers_compile_as_cpp17_and_raise_no_standard(self):
        headers = (self.prefix / "include").rglob("*.h")
        lines = [f"#include <{h.relative_to(self.prefix / 'include')}>" for h in headers]
        lines += ["static_assert(__cplusplus == 201703L);", "int main() {}"]
        (self.examples / "main.cc").write_text("\n".join(lines))
        (self.examples / "CMakeLists.txt").write_text(
            """cmake_minimum_required(VERSION 4.4)
            project(headers CXX C)
            set(CMAKE_CXX_STANDARD 17)
            find_package(gnuradio-cuband REQUIRED)
            add_executable(headers main.cc)
            target_compile_options(headers PRIVATE -Werror=c++20-extensions)
            target_link_libraries(headers gnuradio::gnuradio-cuband)"""
        )
        self.call("cmake", "-Bbuild", "-Werror=dev", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertIn("Built target headers", self.call("cmake", "--build", "build"))

    def test_the_versions_agree(self):
        (manifest,) = self.prefix.glob("share/gnuradio/manifests/cuband/*")
        version = yaml.safe_load(manifest.read_text())["version"]
        self.assertEqual(manifest.name, f"MANIFEST-{version}.yml")
        for name, pattern in (
            ("packaging/conda/recipe.yaml", r"version: ([\d.]+)"),
            ("CHANGELOG.md", r"## ([\d.]+)"),
        ):
            text = (tools.PROJECT / name).read_text()
            self.assertEqual(re.search(pattern, text)[1], version, name)


if __name__ == "__main__":
    gr_unittest.run(qa_install)
