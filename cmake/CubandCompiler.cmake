# SPDX-License-Identifier: GPL-3.0-or-later
# The language standards, and the oldest compiler that has what the code uses of them.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    message(FATAL_ERROR "gr-cuband needs GCC 13 or later, but ${CMAKE_CXX_COMPILER} is GCC "
                        "${CMAKE_CXX_COMPILER_VERSION}, so name a newer one in CXX and "
                        "configure a new build folder.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_STANDARD 20) # the newest that nvcc 13.0 has
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and the scan preprocesses each file twice
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
