# cmake -S tests/fuzz -B build/fuzz && cmake --build build/fuzz && build/fuzz/fuzz_decoding
cmake_minimum_required(VERSION 3.18)
project(fuzz_decoding CXX)

set(SANITIZERS "-fsanitize=address,undefined;-fno-sanitize-recover=all" CACHE STRING "")
add_compile_options(-O1 -g1 -Wall -Wextra -Werror ${SANITIZERS})
add_link_options(${SANITIZERS})

add_subdirectory(../../native/codecs codecs)
add_executable(fuzz_decoding fuzz_decoding.cc samples.cc)
target_link_libraries(fuzz_decoding PRIVATE codecs)
