add_library(runtime STATIC
  runtime/call.cc runtime/dataset.cc runtime/status.cc runtime/thread_pool.cc)
target_link_libraries(runtime PUBLIC Threads::Threads)

add_subdirectory(codecs)
add_subdirectory(cpu)

nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_DOMAIN jax_dali NB_SUPPRESS_WARNINGS
  module.cc codecs/pillow.cc data/files.cc image/faults.cc
  kernels/image_chain.cc kernels/small_kernels.cc)
target_link_libraries(_native PRIVATE codecs cpu_pass runtime)
install(TARGETS _native LIBRARY DESTINATION jax_dali)

add_subdirectory(cuda)
