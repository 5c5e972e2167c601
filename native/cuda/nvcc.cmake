# Sets `problem` to why nvcc cannot build the kernels. It comes first as `enable_language` is fatal.
function(check_nvcc problem)
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    set(${problem} "no working nvcc was found; put it on the PATH, or set CUDACXX" PARENT_SCOPE)
    return()
  endif()
  set(flags ${ARGN})
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  execute_process(
    COMMAND "${CMAKE_CUDA_COMPILER}" ${flags} -I.. -c planning.cu
            -o "${CMAKE_CURRENT_BINARY_DIR}/probe.o"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    set(${problem} "${CMAKE_CUDA_COMPILER} cannot compile them (CUDA 12 is the oldest):\n${log}"
        PARENT_SCOPE)
  endif()
endfunction()

# Machine code for those of Ampere, Hopper and Blackwell that this nvcc knows. For any other GPU
# since Turing, the driver compiles the PTX.
function(common_architectures result)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
  set(chosen 75-virtual)
  foreach(number 80 90 100 120)
    if(known MATCHES "sm_${number}\n")
      list(APPEND chosen ${number}-real)
    endif()
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
