// `jax_dali._native_cuda`. It loads without a GPU or a driver.
#include <cuda_runtime_api.h>
#include <nanobind/nanobind.h>

#include "cuda/handler.h"
#include "cuda/job.h"

NB_MODULE(_native_cuda, module) {
  namespace nb = nanobind;
  using namespace jax_dali::cuda;
  module.def("handlers", [] {
    nb::dict by_name;
    by_name["image_chain"] = nb::capsule(reinterpret_cast<void*>(image_chain));
    return by_name;
  });
  module.def("driver_version", [] {
    int version = 0;
    cudaDriverGetVersion(&version);
    return version;
  });
  module.attr("RUNTIME_VERSION") = CUDART_VERSION;
  module.attr("WORKSPACE_BYTES") = sizeof(Plan);
}
