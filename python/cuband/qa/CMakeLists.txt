# SPDX-License-Identifier: GPL-3.0-or-later
file(GLOB suites CONFIGURE_DEPENDS qa_*.py)
foreach(suite ${suites})
    get_filename_component(name ${suite} NAME_WE)
    add_test(NAME ${name} COMMAND ${CUBAND_PYTHON} -B ${suite})
    set_tests_properties(${name} PROPERTIES
        TIMEOUT 600
        ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_BINARY_DIR}/test-packages)
endforeach()
