#include "cpu/run_pass.h"

#include "image/pixel.h"

namespace jax_dali {

void run_pass(const Pass& pass, const View& input, const View& output, Arena&) {
  const Shape shape = pass.shape();
  with_type(input.dtype, [&]<class In>(In) {
    with_type(output.dtype, [&]<class Out>(Out) {
      Out* data = reinterpret_cast<Out*>(output.data);
      for (int f = 0; f < shape[kFrames]; ++f)
        for (int z = 0; z < shape[kDepth]; ++z)
          for (int y = 0; y < shape[kHeight]; ++y)
            for (int x = 0; x < shape[kWidth]; ++x)
              for (int c = 0; c < shape[kChannels]; ++c)
                data[output.offset(f, z, y, x, c)] = element<In, Out>(pass, input, f, z, y, x, c);
    });
  });
}

}  // namespace jax_dali
