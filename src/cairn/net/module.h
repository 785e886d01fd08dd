#pragma once

#include "cairn/net/dds.h"
#include "cairn/net/http.h"

namespace cairn::net {

/// What cairn-net.so offers. Only that file links the network libraries, so a command that needs none loads
/// none.
struct Module {
  static constexpr int kVersion = 1;  ///< Raise it with any change to the headers of this folder.
  int version = kVersion;

  /// `configuration` is Cyclone's. Throws InputError if that is refused.
  std::unique_ptr<Participant> (*join)(std::uint32_t domain, const std::string& configuration);

  /// Port 0 takes any that is free. Null if it cannot listen there.
  std::unique_ptr<HttpServer> (*serve)(const std::string& address, int port, HttpHandler handler);
};

/// Loads it the first time. Throws InputError if it is missing.
const Module& load_module();

}  // namespace cairn::net
