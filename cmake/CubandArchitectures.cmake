# SPDX-License-Identifier: GPL-3.0-or-later
# Chooses the GPU architectures of a build.

# The numbers of those that nvcc can compile for, in rising order.
function(cuband_known_architectures nvcc result)
    execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9]+" ${result} "${text}")
    list(SORT ${result} COMPARE NATURAL)
    return(PROPAGATE ${result})
endfunction()

# Machine code runs on all desktop GPUs of its major version, but Ampere and Ada desktop cards
# reach their full FP32 rate only with that of 86. Jetsons need their own: 87 is Orin and 110
# Thor. The PTX of 80 serves any later GPU.
function(cuband_all_architectures known result)
    set(${result} 75-real 80)
    foreach(architecture 86 87 90 100 110 120)
        if(architecture IN_LIST known)
            list(APPEND ${result} ${architecture}-real)
        endif()
    endforeach()
    return(PROPAGATE ${result})
endfunction()

# For each GPU of this machine, the newest architecture that it can run, with its PTX. With no
# such GPU it is Turing, whose PTX any later one can run.
function(cuband_local_architectures known result)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE text RESULT_VARIABLE status ERROR_QUIET)
    set(cards "")
    if(status EQUAL 0)
        string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${text}")
        list(TRANSFORM cards REPLACE "\\." "")
    endif()
    set(${result} "")
    foreach(card IN LISTS cards)
        set(best "")
        foreach(architecture IN LISTS known)
            if(architecture LESS_EQUAL card)
                set(best ${architecture})
            endif()
        endforeach()
        if(NOT best)
            message(WARNING "This CUDA Toolkit cannot compile for the GPU with sm_${card}. "
                            "Install an older one: CUDA 12 serves sm_50 and later.")
        endif()
        list(APPEND ${result} ${best})
    endforeach()
    list(REMOVE_DUPLICATES ${result})
    if(NOT ${result})
        set(${result} 75)
    endif()
    return(PROPAGATE ${result})
endfunction()
