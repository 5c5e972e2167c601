add_library(cpu_pass STATIC
  kernels.cc pad.cc pick.cc resample.cc run_pass.cc transfer.cc writer.cc
  simd/avx2.cc simd/avx512.cc simd/baseline.cc)
# Nothing reads floating-point exception flags, and loops with conditions vectorise only so.
target_compile_options(cpu_pass PRIVATE -fno-trapping-math)
target_link_libraries(cpu_pass PRIVATE runtime)
