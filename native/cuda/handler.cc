// The boundary with XLA. All of a device's work shares one stream, so this only enqueues kernels:
// it never allocates device memory, waits, or reads an operand.
#include "cuda/handler.h"

#include "base/error.h"
#include "cuda/job.h"
#include "runtime/xla_buffers.h"

namespace jax_dali::cuda {
namespace {

namespace ffi = xla::ffi;
using Input = ffi::AnyBuffer;
using Output = ffi::Result<ffi::AnyBuffer>;

constexpr double kMaxElements = 0x1p31 - 1;

// The fast kernels index a sample with ints, and overshoot it a little.
constexpr double kMaxFastElements = 0x1p29;

int64_t batch_step(const Array& array) { return array.shape[0] == 1 ? 0 : array.stride[0]; }

template <class T>
PerSample<T> per_sample(const Array& array) {
  return {array.size() ? array.as<T>() : nullptr, batch_step(array)};
}

Images images(const Array& array, const Layout& layout) {
  return {view_of(array[0], layout), batch_step(array) * size_of(array.dtype), layout};
}

ChainConfig checked_config(ffi::Span<const int32_t> numbers) {
  ChainConfig config;
  if (numbers.size() * sizeof(int32_t) != sizeof config) {
    throw std::logic_error("wrong configuration");
  }
  std::memcpy(&config, numbers.begin(), sizeof config);
  if (config.decodes || config.measures) throw std::logic_error("this call has no CUDA kernel");
  return config;
}

void enqueue(Job job, Stream stream) {
  const View &input = job.input.first, &output = job.output.first;
  const double size = output.shape.size();
  if (size > kMaxElements) {
    throw BadSample("the result would have ", size, " elements; the limit is 2147483647");
  }
  const bool fast = size > 0 && max(size, input.shape.size()) <= kMaxFastElements;
  job.can_stream = fast && has_streaming_kernel(input.dtype, output.dtype);
  job.can_tile = fast && input.shape.size() > 0 && size_of(input.dtype) <= 4;

  launch_planning(job, stream);
  if (job.can_stream) launch_streaming(job, stream);
  if (job.can_tile) launch_tiled(job, stream);
  if (size > 0) launch_general(job, stream);
}

ffi::Error from_xla(Stream stream, Input live, Input program, Input data, Input data_extents,
                    Output result, Output result_extents, Output statuses, Output workspace,
                    ffi::Span<const int32_t> numbers, bool raises) {
  return guarded([&] {
    const ChainConfig config = checked_config(numbers);
    const size_t samples = statuses->element_count();
    if (samples == 0) return;
    if (samples > kMaxElements) throw std::invalid_argument("too many samples");
    if (workspace->size_bytes() < samples * sizeof(Plan)) throw std::logic_error("wrong workspace");
    enqueue({.samples = static_cast<int>(samples),
             .raises = raises,
             .live = per_sample<const bool>(array_of(live)),
             .program = per_sample<const float>(array_of(program)),
             .program_size = array_of(program)[0].size(),
             .input = images(array_of(data), config.input),
             .input_extents = per_sample<const int32_t>(array_of(data_extents)),
             .output = images(array_of(*result), config.output),
             .output_extents = per_sample<int32_t>(array_of(*result_extents)),
             .statuses = array_of(*statuses).as<int32_t>(),
             .plans = array_of(*workspace).as<Plan>()},
            stream);
  });
}

}  // namespace

XLA_FFI_Error* image_chain(XLA_FFI_CallFrame* frame) {
  XLA_FFI_DEFINE_HANDLER(entry, from_xla,
                         ffi::Ffi::Bind()
                             .Ctx<ffi::PlatformStream<Stream>>()
                             .Arg<ffi::AnyBuffer>()
                             .Arg<ffi::AnyBuffer>()
                             .Arg<ffi::AnyBuffer>()
                             .Arg<ffi::AnyBuffer>()
                             .Ret<ffi::AnyBuffer>()
                             .Ret<ffi::AnyBuffer>()
                             .Ret<ffi::AnyBuffer>()
                             .Ret<ffi::AnyBuffer>()
                             .Attr<ffi::Span<const int32_t>>("config")
                             .Attr<bool>("raises"),
                         {ffi::Traits::kCmdBufferCompatible});
  return entry(frame);
}

}  // namespace jax_dali::cuda
