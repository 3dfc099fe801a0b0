# SPDX-License-Identifier: GPL-3.0-or-later
# The build folder holds the package as gnuradio/cuband, so it runs without installing.
set(package ${PROJECT_BINARY_DIR}/python/gnuradio/cuband)

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
add_library(cuband_python MODULE ${bindings})
target_link_libraries(cuband_python PRIVATE gnuradio-cuband pybind11::headers Python::Module)
target_include_directories(cuband_python SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
# Glue gains nothing from -O3 but compile time.
target_compile_options(cuband_python PRIVATE -O1)
set_target_properties(cuband_python PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${package})
file(RELATIVE_PATH to_library ${CUBAND_PYTHON_INSTALL_DIR}/gnuradio/cuband
     ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(cuband_python PROPERTIES INSTALL_RPATH "$ORIGIN/${to_library}")
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET cuband_python POST_BUILD VERBATIM
        COMMAND ${CUBAND_PYTHON} -B ${PROJECT_SOURCE_DIR}/cmake/check_import.py
                $<TARGET_FILE:cuband_python>)
endif()
install(TARGETS cuband_python DESTINATION ${GR_PYTHON_DIR}/gnuradio/cuband)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.pyi py.typed)
foreach(entry ${modules} array cli)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
install(FILES ${modules} DESTINATION ${GR_PYTHON_DIR}/gnuradio/cuband)
install(DIRECTORY array cli DESTINATION ${GR_PYTHON_DIR}/gnuradio/cuband PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
    add_subdirectory(qa)
endif()
