#include "codecs/jpeg/frame.h"

#include "codecs/jpeg/session.h"

namespace jax_dali::jpeg {
namespace {

bool is_common(const jpeg_decompress_struct& info) {
  const bool is_sequential = !info.progressive_mode && !info.arith_code && info.Ss == 0 &&
                             info.Se == kBlockSize - 1 && info.comps_in_scan == info.num_components;
  // The library upsamples differently where chroma is at most two samples wide.
  return is_sequential && info.data_precision == 8 && info.dct_method == JDCT_ISLOW &&
         (info.jpeg_color_space == JCS_GRAYSCALE ||
          (info.jpeg_color_space == JCS_YCbCr && info.image_width > 4));
}

std::optional<Component> describe_component(const jpeg_decompress_struct& info, int index) {
  const jpeg_component_info& stored = info.comp_info[index];
  const auto pick = [](const auto& tables, size_t number) {
    return number < std::size(tables) ? tables[number] : nullptr;
  };
  const JQUANT_TBL* quantizers = pick(info.quant_tbl_ptrs, stored.quant_tbl_no);
  const JHUFF_TBL* dc = pick(info.dc_huff_tbl_ptrs, stored.dc_tbl_no);
  const JHUFF_TBL* ac = pick(info.ac_huff_tbl_ptrs, stored.ac_tbl_no);
  // Sampling factors mean nothing to a lone component.
  const int across = info.num_components == 1 ? 1 : stored.h_samp_factor;
  const int down = info.num_components == 1 ? 1 : stored.v_samp_factor;
  if (!quantizers || !dc || !ac || info.cur_comp_info[index] != &stored ||
      max(across, down) > (index == 0 ? 2 : 1)) {
    return {};
  }
  return Component{
      across, down, 0, quantizers->quantval, {dc->bits, dc->huffval}, {ac->bits, ac->huffval}};
}

}  // namespace

std::optional<Frame> describe_frame(const jpeg_decompress_struct& info) {
  if (!is_common(info)) return {};
  Frame frame{};
  frame.component_count = info.num_components;
  for (int c = 0; c < frame.component_count; ++c) {
    const std::optional<Component> component = describe_component(info, c);
    if (!component) return {};
    frame.components[c] = *component;
    frame.components[c].first_block = frame.mcu_blocks;
    for (int i = 0; i < component->blocks_across * component->blocks_down; ++i) {
      frame.component_of_block[frame.mcu_blocks++] = c;
    }
  }
  frame.height = info.image_height;
  frame.width = info.image_width;
  frame.mcus_down = ceil_div(frame.height, kBlockSide * frame.components[0].blocks_down);
  frame.mcus_across = ceil_div(frame.width, kBlockSide * frame.components[0].blocks_across);
  frame.restart_interval = info.restart_interval ? info.restart_interval : frame.mcu_count();
  return frame;
}

}  // namespace jax_dali::jpeg
