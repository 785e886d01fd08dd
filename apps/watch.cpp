#include "watch.h"

#include "cairn/run/observers.h"
#include "cairn/view/view_server.h"
#include "console.h"

namespace cairn::app {

void add_view_flags(CLI::App& command, ViewRequest& request) {
  command.add_flag("--view", request.wanted, "Show the map as it grows, in a page served on 127.0.0.1");
  command.add_option("--view-port", request.port, "The same, on this port; 0 takes any that is free")
      ->check(CLI::Range(0, 65535).description(""))
      ->type_name("PORT");
}

int watch_job(const Job& job, const ViewRequest& view, const std::function<RunLog(Observer&)>& work) {
  Console console;
  std::optional<ViewServer> server;
  if (view.wanted || view.port) console.note("view: " + server.emplace(job.input, view.port).url());
  Observers observers{&console, server ? &*server : nullptr};
  const int status = console.conclude(work(observers), job);
  if (server) server->hand_over(job.output / "report.html");
  return status;
}

}  // namespace cairn::app
