# SPDX-License-Identifier: GPL-3.0-or-later
"""What the build makes of other compilers, toolkits and cards, all simulated."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from gnuradio import cuband, gr_unittest

import tools

CUDA_12 = "sm_50 sm_61 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90"
CUDA_13 = "sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_110 sm_103 sm_120"


class qa_configure(harness.TestCase):
    def program(self, name, script):
        (path := self.folder / "bin" / name).parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def call(self, *command, status=0, **variables):
        """Return all that it prints, in one line."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("CUDA")}
        path = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        done = subprocess.run(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.folder,
            env=inherited | path | variables,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return " ".join(done.stdout.split())

    def script(self, text, **options):
        (self.folder / "script.cmake").write_text(
            "cmake_minimum_required(VERSION 4.4)\n"
            f'set(CMAKE_MODULE_PATH "{tools.PROJECT}/cmake")\n'
            f'set(PROJECT_BINARY_DIR "{self.folder}")\n{text}'
        )
        return self.call("cmake", "-P", "script.cmake", **options)

    def configure(self, *arguments, **options):
        cache = (harness.BUILD / "CMakeCache.txt").read_text()
        nvcc = re.search(r"(?m)^CMAKE_CUDA_COMPILER:\w+=(/.*)", cache)
        if not nvcc:
            self.skipTest("this build has no CUDA")
        command = "cmake", "-GNinja", "-S", tools.PROJECT, "-Bbuild"
        return self.call(*command, "-DBUILD_TESTING=OFF", *arguments, **options)

    def test_an_old_gcc_is_refused(self):
        text = "set(CMAKE_CXX_COMPILER_ID GNU)\nset(CMAKE_CXX_COMPILER_VERSION 12.2.0)\n"
        said = self.script(text + "include(CubandCompiler)", status=1)
        self.assertRegex(said, "needs GCC 13 or later, but .*is GCC 12.2.0")

    def test_the_architectures_follow_the_toolkit_and_the_cards(self):
        for known, cards, local in (
            (CUDA_13, "8.6", "86"),
            (CUDA_13, "8.9\n9.0\n8.9", "89;90"),
            (CUDA_12, "6.1", "61"),
            (CUDA_12, "12.0", "90"),
            (CUDA_13, "6.1", "75"),
            (CUDA_13, "No devices were found", "75"),
        ):
            self.program("nvcc", f"echo {known}")
            self.program("nvidia-smi", f"echo '{cards}'")
            said = self.script(
                """include(CubandArchitectures)
                cuband_known_architectures(nvcc known)
                cuband_local_architectures("${known}" local)
                cuband_all_architectures("${known}" all)
                message("local ${local} all ${all}")"""
            )
            self.assertIn(f"local {local} all 75-real;80;86-real;87-real;90-real", said)
            too_old = (known, cards) == (CUDA_13, "6.1")
            self.assertEqual("cannot compile for the GPU with sm_61" in said, too_old)

    def test_nvcc_gets_a_host_compiler_that_it_accepts(self):
        refuse = "echo 'gcc versions later than 15 are not supported' >&2; exit 1"
        choose = "include(CubandCudaHost)\ncuband_choose_cuda_host_compiler(nvcc 20)"
        for name in ("g++-16", "g++-14"):
            self.program(name, "")
        self.program("nvcc", f'case "$*" in *g++-14) exit 0;; esac; {refuse}')
        self.assertIn(f"gets {self.folder}/bin/g++-14", self.script(choose))
        self.program("nvcc", refuse)
        self.assertIn("Install g++-15 or an older one", self.script(choose, status=1))

    def test_a_card_that_cufftdx_does_not_serve_gets_cufft(self):
        for architectures in ("61", "61-real;86", "native"):
            said = self.script(
                f"""set(CUBAND_CUDA ON)
                set(CMAKE_CUDA_ARCHITECTURES {architectures})
                set(CMAKE_CUDA_ARCHITECTURES_NATIVE 61-real)
                include(CubandFftdx)
                message("cuFFTDx is ${{CUBAND_CUFFTDX}}")"""
            )
            self.assertRegex(said, "because it does not serve sm_61.* cuFFTDx is OFF")

    def test_a_desktop_with_nvcc_off_the_path_and_no_network(self):
        """The same build folder then gets a cuFFTDx that refuses the toolkit."""
        self.program("nvidia-smi", "echo 8.6")
        folders = os.environ["PATH"].split(":")
        if not Path("/usr/local/cuda/bin/nvcc").exists() or shutil.which(
            "nvcc", path="/bin"
        ):
            self.skipTest("nvcc is not in NVIDIA's usual place alone")
        for name in ("cmake", "ninja", "c++", "cc"):
            self.program(name, f'exec "{shutil.which(name)}" "$@"')
        kept = [each for each in folders if not Path(each, "nvcc").exists()]
        machine = {
            "PATH": ":".join([str(self.folder / "bin"), *kept]),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.folder),
        }
        said = self.configure("-DCUBAND_LOCAL_GPUS=ON", **machine)
        self.assertRegex(said, r"CUDA [\d.]+ for 86 ")
        self.assertIn("without cuFFTDx, because pip could not fetch it", said)
        commands = (self.folder / "build/compile_commands.json").read_text()
        self.assertIn("fused/absent.cc", commands)
        self.assertIn("pip could not fetch it", commands)  # for cuband doctor

        (headers := self.folder / "build/mathdx/nvidia/mathdx/include").mkdir(
            parents=True
        )
        (headers / "cufftdx.hpp").write_text("#error unsupported toolkit\n")
        self.assertIn("it does not compile with CUDA", self.configure(**machine))

    def test_a_module_that_cannot_be_imported_is_explained(self):
        module = Path(cuband.cuband_python.__file__).read_bytes()
        foreign = module.replace(b"__pybind11_internals_v", b"__pybind11_internals_w")
        (self.folder / "foreign.so").write_bytes(foreign)
        check = sys.executable, tools.PROJECT / "cmake/check_import.py"
        said = self.call(*check, self.folder / "foreign.so", status=1)
        self.assertRegex(
            said, r"gr::.*registry is \w+_w\d\w+, and GNU Radio's is \w+_v\d"
        )

    def test_an_old_cmake_is_replaced(self):
        self.program("cmake", "echo cmake version 3.25.1")
        fetched = "build/tools/cmake/data/bin"
        self.program(
            "python3",
            f'echo "$*"; mkdir -p {fetched}; cd {fetched}\n'
            "printf '#!/bin/sh\\necho cmake version 4.4.5' >cmake; chmod +x cmake",
        )
        shutil.copy(tools.PROJECT / "CMakeLists.txt", self.folder)
        command = (
            "bash",
            "-euc",
            f'. "{tools.PROJECT}/tools/recent-cmake"; cmake --version',
        )
        self.assertRegex(self.call(*command), r"cmake==4\.4\.\* cmake version 4\.4\.5$")
        self.assertEqual(self.call(*command), "cmake version 4.4.5")


if __name__ == "__main__":
    gr_unittest.run(qa_configure)
