# SPDX-License-Identifier: GPL-3.0-or-later
# Fetches cuFFTDx, the headers behind lib/stages/fused. Its licence allows building with
# it but does not fit redistributed GPL binaries, so packages are built without.
# Sets CUBAND_CUFFTDX. Where that is off, all FFTs go through cuFFT, and CUBAND_WHY_NO_CUFFTDX
# gives the reason.

option(ENABLE_CUFFTDX "Fuse kernels with cuFFTDx, which pip fetches" ON)
set(CUBAND_MATHDX_DIR ${PROJECT_BINARY_DIR}/mathdx/nvidia/mathdx CACHE PATH
    "MathDx 25.6, unpacked; fetched if it is not there")
set(CUBAND_MATHDX_OPTIONS -isystem=${CUBAND_MATHDX_DIR}/include
                          -isystem=${CUBAND_MATHDX_DIR}/external/cutlass/include)

# Leaves `why` empty if cuFFTDx is there and serves this build.
function(cuband_prepare_cufftdx why)
    set(${why} "")
    if(NOT ENABLE_CUFFTDX)
        set(${why} "ENABLE_CUFFTDX is off")
        return(PROPAGATE ${why})
    endif()

    set(architectures ${CMAKE_CUDA_ARCHITECTURES})
    if(architectures MATCHES "^(all|all-major|native)$")
        string(TOUPPER ${architectures} keyword)
        string(REPLACE - _ keyword ${keyword})
        set(architectures ${CMAKE_CUDA_ARCHITECTURES_${keyword}})
    endif()
    list(TRANSFORM architectures REPLACE "[^0-9].*" "")
    foreach(architecture IN LISTS architectures)
        if(architecture LESS 70) # Volta is the oldest that it serves
            set(${why} "it does not serve sm_${architecture}")
            return(PROPAGATE ${why})
        endif()
    endforeach()

    set(header ${CUBAND_MATHDX_DIR}/include/cufftdx.hpp)
    if(NOT EXISTS ${header})
        message(STATUS "gr-cuband: fetching cuFFTDx")
        execute_process(
            COMMAND ${CUBAND_PYTHON} -m pip install --quiet --no-deps --only-binary :all:
                    --retries 1 --target ${PROJECT_BINARY_DIR}/mathdx nvidia-mathdx==25.6.0
            ERROR_VARIABLE complaint)
    endif()
    if(NOT EXISTS ${header})
        message(STATUS "${complaint}")
        set(${why} "pip could not fetch it")
        return(PROPAGATE ${why})
    endif()

    # Its headers refuse the toolkits and host compilers that they do not serve.
    if(NOT CUBAND_CUFFTDX_COMPILES)
        try_compile(CUBAND_CUFFTDX_COMPILES
                    SOURCE_FROM_CONTENT cufftdx.cu "#include <cufftdx.hpp>\nint main() {}\n"
                    COMPILE_DEFINITIONS ${CUBAND_MATHDX_OPTIONS})
    endif()
    if(NOT CUBAND_CUFFTDX_COMPILES)
        set(${why} "it does not compile with CUDA ${CUDAToolkit_VERSION}")
    endif()
    return(PROPAGATE ${why})
endfunction()

set(CUBAND_CUFFTDX OFF)
if(CUBAND_CUDA)
    cuband_prepare_cufftdx(CUBAND_WHY_NO_CUFFTDX)
    if(NOT CUBAND_WHY_NO_CUFFTDX)
        set(CUBAND_CUFFTDX ON)
    elseif(ENABLE_CUFFTDX)
        message(WARNING "Building without cuFFTDx, because ${CUBAND_WHY_NO_CUFFTDX}. The stages "
                        "use cuFFT, which gives the same results more slowly.")
    endif()
endif()
