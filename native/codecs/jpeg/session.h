// libjpeg-turbo's state for one file, with strict errors and no output on stderr.
#pragma once

#include <csetjmp>
#include <cstdio>  // jpeglib.h needs FILE.

#include <jpeglib.h>

#include "base/error.h"
#include "codecs/decoder.h"

namespace jax_dali::jpeg {

// Encoders write about ten. Each costs a pass over the image, however few bytes it has.
inline constexpr int kMaxScans = 256;

class Session {
 public:
  explicit Session(Bytes file);
  Session(const Session&) = delete;
  ~Session() { jpeg_destroy_decompress(&info); }

  // Reads up to the end of the first scan header.
  void read_header();

  // An error jumps out of `calls`, so it must hold nothing that has a destructor.
  void run(auto&& calls) {
    if (setjmp(on_error_)) throw BadSample("cannot decode the JPEG: ", message_);
    calls();
  }

  // Only inside `run`.
  [[noreturn]] void fail(const char* message);

  // The bytes that the library has yet to read.
  Bytes unread() const;

  int orientation() const { return orientation_ ? orientation_ : 1; }

  jpeg_decompress_struct info{};

 private:
  static Session& of(auto* info) { return *static_cast<Session*>(info->client_data); }
  static void on_error(j_common_ptr info);
  static void on_message(j_common_ptr info, int level);
  static void on_progress(j_common_ptr info);
  static boolean on_empty_buffer(j_decompress_ptr info);
  static void on_skip(j_decompress_ptr info, long count);
  static boolean on_app1(j_decompress_ptr info);

  Bytes unfed_;
  bool may_lack_end_marker_ = false, ran_out_ = false;
  int orientation_ = 0;
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  jmp_buf on_error_;
  char message_[JMSG_LENGTH_MAX];
};

}  // namespace jax_dali::jpeg
