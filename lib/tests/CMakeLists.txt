# SPDX-License-Identifier: GPL-3.0-or-later
pkg_check_modules(CPPUNIT REQUIRED IMPORTED_TARGET cppunit)

# Linked from the objects, since the tests reach what the library does not export.
add_executable(cuband-tests
    main.cc
    test_faults.cc
    test_pipeline.cc)
cuband_add_kernels(cuband-tests test_device.cu)
target_link_libraries(cuband-tests PRIVATE
    cuband-engine cuband-blocks gnuradio::gnuradio-blocks PkgConfig::CPPUNIT)

foreach(suite test_device test_faults test_pipeline)
    add_test(NAME ${suite} COMMAND cuband-tests ${suite})
    set_tests_properties(${suite} PROPERTIES TIMEOUT 300)
endforeach()
