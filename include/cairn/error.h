#pragma once

#include <stdexcept>

/// Marks what the shared library lets programs see.
#define CAIRN_PUBLIC [[gnu::visibility("default")]]

namespace cairn::api {

/// Bad input or usage. The message names the file or argument, the cause and the way out.
class CAIRN_PUBLIC InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cairn::api
