// `jax_dali._native`: the kernels as XLA handlers and as plain functions, and the data sets.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <utility>

#include "codecs/pillow.h"
#include "cpu/run_pass.h"
#include "data/files.h"
#include "data/names.h"
#include "data/table.h"
#include "image/faults.h"
#include "image/stages.h"
#include "kernels/kernels.h"
#include "runtime/status.h"
#include "runtime/thread_pool.h"
#include "runtime/xla_buffers.h"

namespace jax_dali {
namespace {

namespace ffi = xla::ffi;
namespace nb = nanobind;

template <size_t kNumber>
ffi::Error from_xla(ffi::RemainingArgs inputs, ffi::RemainingRets outputs,
                    ffi::Span<const int32_t> config, uint64_t dataset, int32_t threads,
                    bool raises) {
  return guarded([&] {
    Call call{{config.begin(), config.size()}, find_dataset(dataset), {}, {}, threads, raises};
    for (size_t i = 0; i < inputs.size(); ++i) {
      call.inputs.push_back({array_of(*inputs.get<ffi::AnyBuffer>(i))});
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      call.outputs.push_back({array_of(**outputs.get<ffi::AnyBuffer>(i))});
    }
    run_call(kKernels[kNumber], call);
  });
}

template <size_t kNumber>
nb::capsule handler() {
  XLA_FFI_DEFINE_HANDLER(entry, from_xla<kNumber>,
                         ffi::Ffi::Bind()
                             .RemainingArgs()
                             .RemainingRets()
                             .Attr<ffi::Span<const int32_t>>("config")
                             .Attr<uint64_t>("dataset")
                             .Attr<int32_t>("threads")
                             .Attr<bool>("raises"));
  return nb::capsule(reinterpret_cast<void*>(entry));
}

template <size_t... kNumbers>
nb::dict handlers(std::index_sequence<kNumbers...>) {
  nb::dict by_name;
  ((by_name[kKernels[kNumbers].name] = handler<kNumbers>()), ...);
  return by_name;
}

// The buffer protocol cannot describe bfloat16, so Python states each type.
using Numpy = nb::ndarray<nb::ro, nb::device::cpu>;

Array array_of(const Numpy& numpy, int32_t dtype) {
  if (numpy.ndim() > Array::kMaxRank) throw std::invalid_argument("too many axes");
  Array array{static_cast<std::byte*>(const_cast<void*>(numpy.data())), static_cast<DType>(dtype),
              static_cast<int>(numpy.ndim())};
  std::copy_n(numpy.shape_ptr(), array.rank, array.shape);
  std::copy_n(numpy.stride_ptr(), array.rank, array.stride);
  return array;
}

Batch batch_of(nb::handle operand, int32_t dtype, std::vector<Numpy>& held) {
  const auto hold = [&](nb::handle array) {
    return array_of(held.emplace_back(nb::cast<Numpy>(array, false)), dtype);
  };
  if (!nb::isinstance<nb::list>(operand)) return {hold(operand)};
  Batch batch;
  for (nb::handle sample : operand) batch.samples.push_back(hold(sample));
  return batch;
}

void from_python(std::string_view name, nb::list operands, const std::vector<int32_t>& dtypes,
                 size_t input_count, const std::vector<int32_t>& config, uint64_t dataset,
                 int threads, bool raises) {
  const Kernel* kernel = std::ranges::find(kKernels, name, &Kernel::name);
  if (kernel == std::end(kKernels)) throw std::invalid_argument("no such kernel");
  Call call{config, find_dataset(dataset), {}, {}, threads, raises};
  std::vector<Numpy> held;
  for (size_t i = 0; i < operands.size(); ++i) {
    (i < input_count ? call.inputs : call.outputs)
        .push_back(batch_of(operands[i], dtypes.at(i), held));
  }
  const nb::gil_scoped_release release;
  run_call(*kernel, call);
}

std::array<int, kAxisCount> shape_after(const std::vector<float>& stage,
                                        const std::array<int, kAxisCount>& input) {
  Pass pass(std::bit_cast<Shape>(input), DType::kUint8);
  Fields fields(stage.data(), stage.size());
  if (const Fault fault = fold_pass(pass, fields)) throw std::invalid_argument(describe(fault));
  return std::bit_cast<std::array<int, kAxisCount>>(pass.shape());
}

// A data set lives as long as one of these, or a running call, holds it.
struct DatasetHandle {
  std::shared_ptr<Dataset> dataset;
};

std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

void bind_datasets(nb::module_& module) {
  nb::class_<DatasetHandle>(module, "Dataset").def("name", [](DatasetHandle& self, int64_t index) {
    if (index < 0 || index >= self.dataset->size()) throw nb::index_error();
    return bytes_of(self.dataset->name(index));
  });
  module.def("names", [](uint64_t hash, const DatasetHandle& named) {
    return DatasetHandle{publish(hash, std::make_shared<Names>(named.dataset))};
  });
  module.def("files", [](uint64_t hash, nb::bytes root, nb::bytes names) {
    return DatasetHandle{publish(hash, std::make_shared<Files>(string_of(root), string_of(names)))};
  });
  module.def("table", [](uint64_t hash, nb::bytes data, int64_t rows) {
    return DatasetHandle{publish(hash, std::make_shared<Table>(string_of(data), rows))};
  });
}

void bind_statuses(nb::module_& module) {
  for (int32_t kind = 1; kind < Fault::kKindCount; ++kind) {
    define_status(kind, summary(static_cast<Fault::Kind>(kind)));
  }
  module.def("status_of", [](std::string message) { return status_of(message, true); });
  module.def("message_of", [](int32_t status) { return bytes_of(message_of(status)); });
}

}  // namespace
}  // namespace jax_dali

NB_MODULE(_native, module) {
  using namespace jax_dali;
  nb::set_leak_warnings(false);  // JAX's caches hold data sets until the process ends.
  module.def("handlers", [] { return handlers(std::make_index_sequence<std::size(kKernels)>()); });
  module.def("call", from_python);
  module.def("shape_after", shape_after);
  module.def("available_cores", available_cores);
  module.def("instruction_set", instruction_set);
  module.def("shut_down", shut_down, nb::call_guard<nb::gil_scoped_release>());
  bind_datasets(module);
  bind_statuses(module);
  bind_pillow(module);
}
