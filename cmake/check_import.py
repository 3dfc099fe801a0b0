# SPDX-License-Identifier: GPL-3.0-or-later
"""Imports the Python module that was just linked, and says why if that fails."""

import importlib.util
import re
import sys
from pathlib import Path

from gnuradio.gr import gr_python


def registry_of(module: str) -> str:
    """The name under which a pybind11 module looks for other modules' types."""
    found = re.search(rb"__pybind11_internals_\w+", Path(module).read_bytes())
    return found[0].decode() if found else "none"


def cause_of(error: ImportError, module: str) -> str:
    ours, theirs = registry_of(module), registry_of(gr_python.__file__)
    if ours != theirs:
        return (
            f"Its pybind11 registry is {ours}, and GNU Radio's is {theirs}. Build with "
            "the pybind11 that `gnuradio-config-info --pybind` names, by setting "
            "pybind11_DIR."
        )
    if re.search("GLIBCXX|CXXABI", str(error)):
        return (
            "Python loads an older libstdc++ than this compiler's. Put the folder of "
            "`c++ -print-file-name=libstdc++.so.6` into LD_LIBRARY_PATH or ld.so.conf."
        )
    return "Check that this Python, GNU Radio and the libraries belong together."


def main(module: str) -> None:
    spec = importlib.util.spec_from_file_location("cuband_python", module)
    assert spec is not None and spec.loader is not None
    try:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    except ImportError as error:
        cause = cause_of(error, module)
        sys.exit(f"{sys.executable} cannot import gr-cuband: {error}\n{cause}")


if __name__ == "__main__":
    main(sys.argv[1])
