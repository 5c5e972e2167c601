#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace jax_dali {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// A fault in one sample's data. It states the cause; the batch loop adds the file's name.
class BadSample : public std::runtime_error {
 public:
  template <class... Parts>
  explicit BadSample(const Parts&... parts) : std::runtime_error(concat(parts...)) {}
};

}  // namespace jax_dali
