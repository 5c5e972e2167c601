# Image decoding, with no dependency on Python. pillow.cc belongs to the extension module.
find_package(JPEG REQUIRED)
find_package(PNG 1.6.31 REQUIRED)

function(configure_codec_target target)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
endfunction()

add_library(codecs STATIC
  convert.cc
  decoder.cc
  orientation.cc
  png.cc
  jpeg/automaton.cc
  jpeg/codec.cc
  jpeg/dispatch.cc
  jpeg/frame.cc
  jpeg/index.cc
  jpeg/library.cc
  jpeg/lookups.cc
  jpeg/planes.cc
  jpeg/region.cc
  jpeg/row_memory.cc
  jpeg/scan.cc
  jpeg/session.cc
)
configure_codec_target(codecs)
# Fused multiply-adds would make colours depend on the processor.
target_compile_options(codecs PRIVATE -ffp-contract=off)
target_link_libraries(codecs PUBLIC JPEG::JPEG PNG::PNG)

# Builds the JPEG kernels with the given flags. They rely on inlining, so are always optimised.
function(add_jpeg_kernels name)
  add_library(jpeg_${name} OBJECT jpeg/kernels/kernels.cc)
  configure_codec_target(jpeg_${name})
  target_compile_definitions(jpeg_${name} PRIVATE KERNELS=${name}_kernels KERNELS_NAME="${name}")
  target_compile_options(jpeg_${name} PRIVATE -O3 ${ARGN})
  target_sources(codecs PRIVATE $<TARGET_OBJECTS:jpeg_${name}>)
endfunction()

add_jpeg_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_jpeg_kernels(avx2 -mavx2 -mbmi -mbmi2 -mmovbe)
  add_jpeg_kernels(avx512 -mavx512bw -mavx512vl -mbmi -mbmi2 -mmovbe)
  target_compile_definitions(codecs PRIVATE JPEG_X86_KERNELS)
endif()
