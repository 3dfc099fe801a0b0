# SPDX-License-Identifier: GPL-3.0-or-later
# Each nvcc refuses host compilers that are newer than itself, so it may need another one
# than the rest of the build.

# Sets CMAKE_CUDA_HOST_COMPILER if nvcc refuses its default and the user has named none.
function(cuband_choose_cuda_host_compiler nvcc standard)
    if(CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX})
        return()
    endif()
    set(source ${CMAKE_BINARY_DIR}/CMakeFiles/cuda_host.cu)
    file(WRITE ${source} "#include <vector>\nstatic_assert(__cplusplus / 100 >= 20${standard});\n")
    set(probe ${nvcc} -std=c++${standard} --cuda ${source} -o ${source}.ii)
    execute_process(COMMAND ${probe} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE refusal)
    if(status EQUAL 0)
        return()
    endif()

    set(names ${CMAKE_CXX_COMPILER})
    foreach(version RANGE 16 10 -1) # GCC 10 is the first with C++20
        list(APPEND names g++-${version})
    endforeach()
    foreach(name IN LISTS names ITEMS /usr/bin/g++)
        unset(host)
        find_program(host ${name} NO_CACHE)
        if(NOT host)
            continue()
        endif()
        execute_process(COMMAND ${probe} -ccbin ${host} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
        if(status EQUAL 0)
            message(STATUS "gr-cuband: nvcc refuses the default host compiler and gets ${host}")
            set(CMAKE_CUDA_HOST_COMPILER ${host} CACHE FILEPATH "nvcc's host compiler")
            return()
        endif()
    endforeach()

    set(package g++-12) # every CUDA 12 and 13 takes it
    if(refusal MATCHES "gcc versions later than ([0-9]+)")
        set(package "g++-${CMAKE_MATCH_1} or an older one")
    endif()
    message(FATAL_ERROR "${nvcc} accepts no host compiler on this machine. Install ${package}, "
                        "name one in CUDAHOSTCXX, or build without the GPU: -DENABLE_CUDA=OFF.\n"
                        "${refusal}")
endfunction()
