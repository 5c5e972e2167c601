// XLA's buffers as Arrays, for the CPU and CUDA handlers.
#pragma once

#include <bit>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/array.h"
#include "xla/ffi/api/ffi.h"

namespace jax_dali {

inline DType dtype_of(xla::ffi::DataType type) {
  using xla::ffi::DataType;
  constexpr std::pair<DataType, DType> kTypes[] = {
      {DataType::U8, DType::kUint8},     {DataType::U16, DType::kUint16},
      {DataType::U32, DType::kUint32},   {DataType::U64, DType::kUint64},
      {DataType::S8, DType::kInt8},      {DataType::S16, DType::kInt16},
      {DataType::S32, DType::kInt32},    {DataType::S64, DType::kInt64},
      {DataType::F16, DType::kFloat16},  {DataType::F32, DType::kFloat32},
      {DataType::F64, DType::kFloat64},  {DataType::PRED, DType::kBool},
      {DataType::BF16, DType::kBfloat16}};
  for (const auto& [theirs, ours] : kTypes) {
    if (theirs == type) return ours;
  }
  throw std::invalid_argument("unsupported element type");
}

inline Array array_of(const xla::ffi::AnyBuffer& buffer) {
  const auto dimensions = buffer.dimensions();
  if (dimensions.size() > Array::kMaxRank) throw std::invalid_argument("too many axes");
  Array array{static_cast<std::byte*>(buffer.untyped_data()), dtype_of(buffer.element_type()),
              static_cast<int>(dimensions.size())};
  int64_t stride = 1;
  for (int axis = array.rank - 1; axis >= 0; stride *= dimensions[axis--]) {
    array.shape[axis] = dimensions[axis];
    array.stride[axis] = stride;
  }
  return array;
}

// Python could not decode XLA's error if a file's name in it were not UTF-8.
inline std::string as_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const size_t length = lead < 0x80                    ? 1
                          : 0xc2 <= lead && lead <= 0xf4 ? std::countl_one(lead)
                                                         : 0;
    size_t found = 1;
    while (found < length && found < text.size() && (text[found] & 0xc0) == 0x80) ++found;
    valid += found == length ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(found);
  }
  return valid;
}

// XLA catches no C++ exception.
template <class Body>
xla::ffi::Error guarded(Body&& body) {
  try {
    body();
    return xla::ffi::Error::Success();
  } catch (const std::exception& error) {
    return xla::ffi::Error::InvalidArgument(as_utf8(error.what()));
  }
}

}  // namespace jax_dali
