#include <httplib.h>

#include <thread>

#include "cairn/net/module/factories.h"

namespace cairn::net {
namespace {

constexpr std::size_t kServingThreads = 4;

// The body goes through a provider, since the library would spend seconds on compressing a plain one.
void fill_response(const HttpReply& reply, httplib::Response& response) {
  if (reply.status != 200) response.status = reply.status;  // It is left open for a range to be answered.
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (!reply.body) return;
  const auto provide = [body = reply.body](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
    return offset < body->size() && sink.write(body->data() + offset, std::min(size, body->size() - offset));
  };
  response.set_content_provider(reply.body->size(), reply.type, provide, [sent = reply.sent](bool /*whole*/) {
    if (sent) sent();
  });
}

class LibraryServer final : public HttpServer {
 public:
  LibraryServer(const std::string& address, int port, HttpHandler handler) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(kServingThreads); };
    // The library's own choice lets two programs share a port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    // An idle connection, such as browsers open in advance, delays the program's end by this long.
    server_.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_read_timeout(1, 0);
    server_.set_pre_routing_handler(
        [answer = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
          fill_response(answer({request.method,
                                request.get_header_value("Host"),
                                request.path,
                                {request.params.begin(), request.params.end()}}),
                        response);
          return httplib::Server::HandlerResponse::Handled;
        });

    port_ = port == 0 ? server_.bind_to_any_port(address) : server_.bind_to_port(address, port) ? port : -1;
    if (port_ <= 0) return;
    thread_ = std::jthread([this] {
      server_.listen_after_bind();
      ended_ = true;
    });
    while (!server_.is_running() && !ended_) std::this_thread::yield();  // Until then, `stop` does nothing.
  }

  ~LibraryServer() override { server_.stop(); }

  [[nodiscard]] int port() const override { return port_; }

 private:
  httplib::Server server_;
  int port_ = 0;
  std::atomic<bool> ended_ = false;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<HttpServer> serve_http(const std::string& address, int port, HttpHandler handler) {
  auto server = std::make_unique<LibraryServer>(address, port, std::move(handler));
  if (server->port() <= 0) return nullptr;
  return server;
}

}  // namespace cairn::net
