#include "codecs/jpeg/session.h"

#include <jerror.h>

#include <cstring>

#include "codecs/orientation.h"

namespace jax_dali::jpeg {
namespace {

constexpr char kTruncated[] = "the file is truncated";

// With 512 bytes or more at hand, the library takes a path that reads invalid codes as zeros.
constexpr size_t kFeedBytes = 500;

// After any other warning the library makes pixels up.
bool is_harmless(int warning) {
  return warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_ADOBE_XFORM ||
         warning == JWRN_JFIF_MAJOR || warning == JWRN_NOT_SEQUENTIAL;
}

}  // namespace

Session::Session(Bytes file) : unfed_(file) {
  info.client_data = this;
  info.err = jpeg_std_error(&errors_);
  errors_.error_exit = on_error;
  errors_.emit_message = on_message;
  progress_.progress_monitor = on_progress;
  source_.next_input_byte = file.data();
  source_.init_source = source_.term_source = [](j_decompress_ptr) {};
  source_.fill_input_buffer = on_empty_buffer;
  source_.skip_input_data = on_skip;
  source_.resync_to_restart = jpeg_resync_to_restart;
}

void Session::read_header() {
  run([&] {
    jpeg_create_decompress(&info);
    info.src = &source_;
    info.progress = &progress_;
    jpeg_set_marker_processor(&info, JPEG_APP0 + 1, on_app1);
    jpeg_read_header(&info, TRUE);
    // Only a single Huffman scan shows by itself whether it is complete.
    may_lack_end_marker_ = !jpeg_has_multiple_scans(&info) && !info.arith_code;
  });
}

void Session::fail(const char* message) {
  snprintf(message_, sizeof message_, "%s", message);
  longjmp(on_error_, 1);
}

Bytes Session::unread() const {
  return {unfed_.data() - source_.bytes_in_buffer, unfed_.size() + source_.bytes_in_buffer};
}

void Session::on_error(j_common_ptr info) {
  char message[JMSG_LENGTH_MAX];
  info->err->format_message(info, message);
  of(info).fail(of(info).ran_out_ ? kTruncated : message);
}

void Session::on_message(j_common_ptr info, int level) {
  if (level < 0 && !is_harmless(info->err->msg_code)) on_error(info);
}

void Session::on_progress(j_common_ptr info) {
  if (of(info).info.input_scan_number > kMaxScans) of(info).fail("it has too many scans");
}

boolean Session::on_empty_buffer(j_decompress_ptr info) {
  static constexpr uint8_t kEndMarker[] = {0xff, JPEG_EOI};
  Session& self = of(info);
  Bytes next = self.unfed_.first(min(self.unfed_.size(), kFeedBytes));
  self.unfed_ = self.unfed_.subspan(next.size());
  if (next.empty()) {
    if (!self.may_lack_end_marker_) self.fail(kTruncated);
    self.ran_out_ = true;
    next = kEndMarker;
  }
  self.source_.next_input_byte = next.data();
  self.source_.bytes_in_buffer = next.size();
  return TRUE;
}

void Session::on_skip(j_decompress_ptr info, long count) {
  Session& self = of(info);
  if (count <= 0) return;
  if (self.ran_out_ || static_cast<size_t>(count) > self.unread().size()) self.fail(kTruncated);
  self.unfed_ = self.unread().subspan(count);
  self.source_.bytes_in_buffer = 0;
}

// Reads the segment in place: the library's way to keep it would copy the thumbnail too.
boolean Session::on_app1(j_decompress_ptr info) {
  constexpr char kExif[] = "Exif\0";
  constexpr size_t kPrefix = 2 + sizeof kExif;
  Session& self = of(info);
  if (self.ran_out_ || self.unread().size() < 2) self.fail(kTruncated);
  const Bytes rest = self.unread();
  const size_t length = max(rest[0] << 8 | rest[1], 2);
  on_skip(info, length);
  if (!self.orientation_ && length >= kPrefix && !memcmp(&rest[2], kExif, sizeof kExif)) {
    self.orientation_ = read_exif_orientation(rest.subspan(kPrefix, length - kPrefix));
  }
  return TRUE;
}

}  // namespace jax_dali::jpeg
