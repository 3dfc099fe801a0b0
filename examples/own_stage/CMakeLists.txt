# SPDX-License-Identifier: GPL-3.0-or-later
# Builds by itself against an installed gr-cuband, or as part of its tests.
cmake_minimum_required(VERSION 4.4)
project(own_stage LANGUAGES CXX C)
if(PROJECT_IS_TOP_LEVEL)
    # gr-cuband comes first: it finds GNU Radio under the CMake policies that GNU Radio needs.
    find_package(gnuradio-cuband REQUIRED)
    find_package(Gnuradio 3.10 REQUIRED COMPONENTS blocks)
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin)
    if(CMAKE_CUDA_COMPILER)
        cuband_choose_cuda_host_compiler(${CMAKE_CUDA_COMPILER} 20)
    endif()
endif()

# Only the file with the kernel goes to nvcc. Without one, the stage runs on the CPU alone.
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
else()
    set_source_files_properties(clipper.cu PROPERTIES LANGUAGE CXX)
endif()

add_executable(own_stage clipper.cu main.cc)
set_target_properties(own_stage PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Shared
                                           CXX_SCAN_FOR_MODULES OFF)
target_link_libraries(own_stage PRIVATE gnuradio::gnuradio-cuband gnuradio::gnuradio-blocks)
