# The CUDA handler and kernels, built for the CPU. See scripts/test-cuda-emulation.
cmake_minimum_required(VERSION 3.24)
project(cuda_emulator CXX)

set(NATIVE "${CMAKE_CURRENT_SOURCE_DIR}/../../../native")
file(GLOB kernels CONFIGURE_DEPENDS "${NATIVE}/cuda/*.cu")
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)

add_library(emulator MODULE entry.cc grid.cc "${NATIVE}/cuda/handler.cc" ${kernels})
target_compile_features(emulator PRIVATE cxx_std_20)
# This folder comes first, for its own cuda/device.h.
target_include_directories(emulator PRIVATE . "${NATIVE}")
target_include_directories(emulator SYSTEM PRIVATE "${XLA_INCLUDE_DIR}")

set(sanitizers -fsanitize=address,undefined,bounds-strict,float-cast-overflow
    -fno-sanitize-recover=all)
target_compile_options(emulator PRIVATE
  -O1 -g1 -ffp-contract=off -fno-strict-aliasing -Wall -Wno-unknown-pragmas ${sanitizers})
target_link_options(emulator PRIVATE ${sanitizers})
