# SPDX-License-Identifier: GPL-3.0-or-later
add_library(cuband_bench MODULE helpers.cc)
target_link_libraries(cuband_bench PRIVATE gnuradio-cuband pybind11::headers Python::Module)
set_target_properties(cuband_bench PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
