#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace cairn::net {

struct HttpRequest {
  std::string method;
  std::string host;
  std::string path;
  std::map<std::string, std::string> query;
};

struct HttpReply {
  int status = 200;
  std::shared_ptr<const std::string> body{};  ///< Or null.
  std::string type{};
  std::map<std::string, std::string> headers{};
  std::function<void()> sent{};  ///< Called once the body has gone, or has failed to.
};

/// Called on several threads at once.
using HttpHandler = std::function<HttpReply(const HttpRequest&)>;

/// It serves for as long as it lives.
class HttpServer {
 public:
  virtual ~HttpServer() = default;
  [[nodiscard]] virtual int port() const = 0;
};

}  // namespace cairn::net
