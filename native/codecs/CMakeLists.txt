# Image decoding, with no dependency on Python. pillow.cc belongs to the extension module.
find_package(JPEG REQUIRED)
find_package(PNG 1.6.31 REQUIRED)

add_library(codecs STATIC
  convert.cc
  decoder.cc
  orientation.cc
  png.cc
  jpeg/codec.cc
  jpeg/library.cc
  jpeg/session.cc
)
set_target_properties(codecs PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(codecs PUBLIC cxx_std_20)
# Fused multiply-adds would make colours depend on the processor.
target_compile_options(codecs PRIVATE -ffp-contract=off)
target_include_directories(codecs PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(codecs PUBLIC JPEG::JPEG PNG::PNG)
