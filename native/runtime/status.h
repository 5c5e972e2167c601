// A sample's status is an int32 that travels through XLA: zero, or the number of a message.
#pragma once

#include <cstdint>
#include <string>

namespace jax_dali {

// Numbers below this are free for `define_status`; devices report those.
inline constexpr int32_t kFirstHashedStatus = 256;

void define_status(int32_t status, std::string message);

// A hash of the message. Unless it is `permanent`, it is forgotten after 65,536 later ones.
int32_t status_of(std::string message, bool permanent = false);

std::string message_of(int32_t status);

}  // namespace jax_dali
