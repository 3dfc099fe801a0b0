# SPDX-License-Identifier: GPL-3.0-or-later
pkg_check_modules(CPPUNIT REQUIRED IMPORTED_TARGET cppunit)

# Linked from the objects, since the tests reach what the library does not export.
file(GLOB suites CONFIGURE_DEPENDS test_*.cc)
file(GLOB kernel_suites CONFIGURE_DEPENDS test_*.cu)
add_executable(cuband-tests main.cc rig.cc subjects.cc ${suites})
cuband_add_kernels(cuband-tests ${kernel_suites})
target_link_libraries(cuband-tests PRIVATE
    cuband-engine cuband-blocks gnuradio::gnuradio-blocks PkgConfig::CPPUNIT)
if(CUBAND_CUDA)
    # test_platforms gives the answers of a Jetson's driver, and of WSL2's.
    target_compile_definitions(cuband-tests PRIVATE CUBAND_WITH_CUDA)
    foreach(function cudaDeviceGetAttribute cudaHostGetDevicePointer cudaMemGetInfo)
        target_link_options(cuband-tests PRIVATE LINKER:--wrap=${function})
    endforeach()
endif()

foreach(source ${suites} ${kernel_suites})
    get_filename_component(suite ${source} NAME_WE)
    add_test(NAME ${suite} COMMAND cuband-tests ${suite})
    set_tests_properties(${suite} PROPERTIES TIMEOUT 300)
endforeach()
# They watch or fill the memory of the whole card.
set_tests_properties(test_crowding test_cycles PROPERTIES RUN_SERIAL ${CUBAND_CUDA})

option(CUBAND_FUZZ "Build cuband-fuzz, which needs Clang; tools/sanitize runs it" OFF)
if(CUBAND_FUZZ)
    file(GLOB parsers CONFIGURE_DEPENDS ../recording/*.cc)
    add_executable(cuband-fuzz fuzz_recording.cc ${parsers}
        ../device/cpu_queue.cc ../device/faults.cc ../device/sample.cc)
    target_include_directories(cuband-fuzz PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
    target_compile_options(cuband-fuzz PRIVATE -fsanitize=fuzzer)
    target_link_libraries(cuband-fuzz PRIVATE -fsanitize=fuzzer
        Boost::headers PkgConfig::CONTAINERS nlohmann_json::nlohmann_json)
endif()
