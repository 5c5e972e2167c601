add_library(cpu_pass STATIC run_pass.cc)
target_link_libraries(cpu_pass PRIVATE runtime)
