# SPDX-License-Identifier: GPL-3.0-or-later
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f fftw3)
pkg_check_modules(CONTAINERS REQUIRED IMPORTED_TARGET sndfile libarchive)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Everything below the blocks. It does without GNU Radio's headers, which nvcc need not see.
file(GLOB_RECURSE block_sources CONFIGURE_DEPENDS blocks/*.cc cpu_fft.cc)
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda_*.cc cuda_*.cu)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cc tests/*.cu)
file(GLOB fused_kernels CONFIGURE_DEPENDS stages/fused/*.cu)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu)
foreach(list sources kernels)
    list(REMOVE_ITEM ${list} ${block_sources} ${cuda_sources} ${test_sources} ${fused_kernels})
endforeach()
if(CUBAND_CUFFTDX)
    list(FILTER sources EXCLUDE REGEX fused/absent.cc$)
    list(APPEND kernels ${fused_kernels})
    set_source_files_properties(${fused_kernels} PROPERTIES COMPILE_OPTIONS "${CUBAND_MATHDX_OPTIONS}")
endif()

add_library(cuband-engine OBJECT ${sources})
cuband_add_kernels(cuband-engine ${kernels})
set_target_properties(cuband-engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(cuband-engine PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(cuband-engine PUBLIC Boost::headers Volk::volk Threads::Threads
    OpenMP::OpenMP_CXX PkgConfig::CONTAINERS nlohmann_json::nlohmann_json)
set_source_files_properties(doctor/survey.cc PROPERTIES COMPILE_DEFINITIONS
    "CUBAND_VERSION=\"${PROJECT_VERSION}\";CUBAND_WHY_NO_CUFFTDX=\"${CUBAND_WHY_NO_CUFFTDX}\"")

if(CUBAND_CUDA)
    # These estimate levels, for which division to two units in the last place will do.
    set_source_files_properties(stages/search/bursts.cu stages/search/seeds.cu
        PROPERTIES COMPILE_OPTIONS "--prec-div=false;--prec-sqrt=false")
    target_sources(cuband-engine PRIVATE ${cuda_sources})
    target_compile_definitions(cuband-engine PRIVATE CUBAND_WITH_CUDA)
    target_link_libraries(cuband-engine PUBLIC CUDA::cudart CUDA::cufft ${CMAKE_DL_LIBS})
endif()

add_library(cuband-blocks OBJECT ${block_sources})
set_target_properties(cuband-blocks PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cuband-blocks PUBLIC
    cuband-engine gnuradio::gnuradio-runtime gnuradio::gnuradio-fft PkgConfig::FFTW)

add_library(gnuradio-cuband SHARED)
target_include_directories(gnuradio-cuband PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-cuband
    PUBLIC gnuradio::gnuradio-runtime
    PRIVATE cuband-engine cuband-blocks)
set_target_properties(gnuradio-cuband PROPERTIES
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# The public headers ask no more of a user than GNU Radio's do.
target_compile_features(gnuradio-cuband PUBLIC cxx_std_17)
install(TARGETS gnuradio-cuband EXPORT cuband)
add_library(gnuradio::gnuradio-cuband ALIAS gnuradio-cuband)

if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
