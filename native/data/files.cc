#include "data/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace jax_dali {
namespace {

[[noreturn]] void fail(const char* action) {
  throw BadSample("cannot ", action, " the file: ", std::generic_category().message(errno));
}

class File {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  explicit File(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail("open");
  }
  File(const File&) = delete;
  ~File() { close(descriptor_); }

  int64_t size() const {
    struct stat status;
    if (fstat(descriptor_, &status) != 0) fail("inspect");
    if (!S_ISREG(status.st_mode)) throw BadSample("it is not a regular file");
    return status.st_size;
  }

  void fill(std::span<uint8_t> bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::read(descriptor_, bytes.data(), bytes.size());
      if (count == 0) throw BadSample("the file was truncated while it was read");
      if (count < 0 && errno != EINTR) fail("read");
      if (count > 0) bytes = bytes.subspan(count);
    }
  }

 private:
  int descriptor_;
};

}  // namespace

Files::Files(std::string root, std::string names)
    : root_(std::move(root)), names_(std::move(names)) {
  if (!root_.ends_with('/')) root_ += '/';
  for (size_t start = 0, end; (end = names_.find('\0', start)) != names_.npos; start = end + 1) {
    starts_.push_back(start);
  }
}

std::string Files::name(int64_t index) const {
  const char* name = &names_[starts_[index]];
  return *name == '/' ? name : root_ + name;
}

std::span<const uint8_t> Files::read(int64_t index, Arena& arena, size_t limit) const {
  const File file(name(index));
  const int64_t size = file.size();
  if (size > kMaxBytes) throw BadSample("the file has ", size, " bytes; the limit is ", kMaxBytes);
  const size_t count = std::min<size_t>(size, limit);
  const std::span bytes(arena.allocate<uint8_t>(count), count);
  file.fill(bytes);
  return bytes;
}

}  // namespace jax_dali
