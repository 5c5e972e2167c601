# `jax_dali._native_cuda`, where there is a usable nvcc.
set(JAX_DALI_CUDA AUTO CACHE STRING "Build the CUDA kernels: AUTO, ON or OFF")
if(NOT JAX_DALI_CUDA MATCHES "^(AUTO|ON|OFF)$")
  message(FATAL_ERROR "JAX_DALI_CUDA must be AUTO, ON or OFF, but got ${JAX_DALI_CUDA}")
elseif(JAX_DALI_CUDA STREQUAL "OFF")
  return()
endif()

# Without fused multiply-adds, the arithmetic is the CPU's.
set(nvcc_flags --fmad=false --expt-relaxed-constexpr)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

include(nvcc.cmake)
check_nvcc(problem -std=c++20 ${nvcc_flags})
if(problem AND JAX_DALI_CUDA STREQUAL "ON")
  message(FATAL_ERROR "JAX_DALI_CUDA is ON, but ${problem}")
elseif(problem)
  message(STATUS "Building without CUDA kernels, as ${problem}")
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  common_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()
enable_language(CUDA)
message(STATUS "Building CUDA kernels for ${CMAKE_CUDA_ARCHITECTURES}")

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2.

add_library(cuda_kernels OBJECT general.cu planning.cu streaming.cu tiled.cu)
target_compile_options(cuda_kernels PRIVATE ${nvcc_flags})

nanobind_add_module(_native_cuda STABLE_ABI NB_DOMAIN jax_dali NB_SUPPRESS_WARNINGS
  handler.cc module.cc)
target_include_directories(_native_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(_native_cuda PRIVATE cuda_kernels)
install(TARGETS _native_cuda LIBRARY DESTINATION jax_dali)
