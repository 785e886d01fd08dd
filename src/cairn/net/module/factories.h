#pragma once

#include "cairn/net/module.h"

namespace cairn::net {

/// The members of Module.
std::unique_ptr<Participant> join_domain(std::uint32_t domain, const std::string& configuration);
std::unique_ptr<HttpServer> serve_http(const std::string& address, int port, HttpHandler handler);

}  // namespace cairn::net
