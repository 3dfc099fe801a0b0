# SPDX-License-Identifier: GPL-3.0-or-later
# pybind11 modules share their types only if they give their registry the same name, and that
# name holds the compiler and its ABI number. We take those parts from GNU Radio's module, or
# gr::block would be unknown to ours.

set(PYBIND11_NOPYTHON ON) # GNU Radio has found Python already
find_package(pybind11 REQUIRED)

execute_process(
    COMMAND ${CUBAND_PYTHON} -c "from gnuradio.gr import gr_python; print(gr_python.__file__)"
    OUTPUT_VARIABLE gnuradio_module OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(registry_pattern "^__pybind11_internals_v[0-9]+(.*)__$")
file(STRINGS ${gnuradio_module} registry REGEX ${registry_pattern} LIMIT_COUNT 1)
if(registry MATCHES ${registry_pattern})
    # The parts are only ever joined, so the first can stand for all of them.
    set_property(TARGET pybind11::headers APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS
                 PYBIND11_COMPILER_TYPE="" PYBIND11_STDLIB="" PYBIND11_BUILD_ABI="${CMAKE_MATCH_1}")
endif()
