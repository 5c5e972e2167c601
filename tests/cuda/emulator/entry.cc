// A CPU target that runs the CUDA handler twice, in opposite orders and over different poison.
// Results that differ come from a race, or from memory that nothing wrote.
#include <atomic>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "cuda/device.h"
#include "cuda/handler.h"
#include "cuda/job.h"
#include "xla/ffi/api/ffi.h"

namespace emulator {
namespace {

using jax_dali::cuda::Plan;
using Bytes = std::vector<unsigned char>;

std::atomic<int> routes_taken = 0;

std::span<unsigned char> contents(void* pointer) {
  const xla::ffi::AnyBuffer buffer(static_cast<XLA_FFI_Buffer*>(pointer));
  return {static_cast<unsigned char*>(buffer.untyped_data()), buffer.size_bytes()};
}

// Each buffer is an allocation of its own, so that AddressSanitizer knows its bounds.
struct DeviceBuffers {
  std::vector<Bytes> memory;
  std::list<XLA_FFI_Buffer> buffers;
  std::vector<void*> pointers;

  DeviceBuffers(void** originals, int64_t count, bool copy) {
    for (void* original : std::span(originals, count)) {
      const auto bytes = contents(original);
      memory.push_back(copy ? Bytes(bytes.begin(), bytes.end())
                            : Bytes(bytes.size(), settings.poison));
      buffers.push_back(*static_cast<XLA_FFI_Buffer*>(original));
      buffers.back().data = memory.back().data();
      pointers.push_back(&buffers.back());
    }
  }
};

void note_routes(const Bytes& workspace) {
  const auto* plans = reinterpret_cast<const Plan*>(workspace.data());
  for (const Plan& plan : std::span(plans, workspace.size() / sizeof(Plan))) {
    if (plan.pass.shape().size() > 0) routes_taken |= 1 << static_cast<int>(plan.route);
  }
}

XLA_FFI_Error* run(XLA_FFI_CallFrame frame, Settings chosen, std::vector<Bytes>& results) {
  settings = chosen;
  XLA_FFI_Api api = *frame.api;
  api.XLA_FFI_Stream_Get = [](XLA_FFI_Stream_Get_Args* args) -> XLA_FFI_Error* {
    args->stream = stream();
    return nullptr;
  };
  DeviceBuffers inputs(frame.args.args, frame.args.size, true);
  DeviceBuffers outputs(frame.rets.rets, frame.rets.size, false);
  const std::vector<Bytes> before = inputs.memory;
  frame.api = &api;
  frame.args.args = inputs.pointers.data();
  frame.rets.rets = outputs.pointers.data();
  XLA_FFI_Error* error = jax_dali::cuda::image_chain(&frame);
  if (inputs.memory != before) fail("a kernel wrote to an operand");
  results = std::move(outputs.memory);
  if (!error) note_routes(results.back());
  results.pop_back();  // The workspace is no result.
  return error;
}

XLA_FFI_Error* report_traits(XLA_FFI_CallFrame* frame) {
  XLA_FFI_Error* error = jax_dali::cuda::image_chain(frame);
  const auto* answer = reinterpret_cast<XLA_FFI_Metadata_Extension*>(frame->extension_start);
  if (!error && !(answer->metadata->traits & XLA_FFI_HANDLER_TRAITS_COMMAND_BUFFER_COMPATIBLE)) {
    fail("XLA may not capture the handler in a command buffer");
  }
  return error;
}

}  // namespace

extern "C" XLA_FFI_Error* image_chain(XLA_FFI_CallFrame* frame) {
  if (frame->extension_start && frame->extension_start->type == XLA_FFI_Extension_Metadata) {
    return report_traits(frame);
  }

  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::vector<Bytes> forwards, backwards;
  if (XLA_FFI_Error* error = run(*frame, {false, 0xff}, forwards)) return error;
  if (XLA_FFI_Error* error = run(*frame, {true, 0x5a}, backwards)) return error;
  if (forwards != backwards) fail("the results depend on thread order or on uninitialised memory");
  for (size_t i = 0; i < forwards.size(); ++i) {
    std::copy(forwards[i].begin(), forwards[i].end(), contents(frame->rets.rets[i]).begin());
  }
  return nullptr;
}

// A bit for each route that a sample with pixels took since the last time.
extern "C" int take_routes() { return routes_taken.exchange(0); }

extern "C" int workspace_bytes() { return sizeof(Plan); }

}  // namespace emulator
