#include "cairn/run/outputs.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include "cairn/core/error.h"
#include "cairn/io/config_file.h"
#include "cairn/io/map_file.h"
#include "cairn/io/trajectory_file.h"
#include "cairn/report/report.h"
#include "cairn/report/summary.h"

namespace cairn {
namespace {

std::string piece_name(std::size_t index) { return fmt::format("trajectory.piece-{}.tum", index + 1); }

double peak_memory_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

void stage_results(StagedFiles& files, const Outcome& outcome, bool with_map) {
  files.write("trajectory.tum", format_tum(outcome.log.trajectory()));
  for (std::size_t i = 0; i < outcome.other_pieces.size(); ++i)
    files.write(piece_name(i), format_tum(outcome.other_pieces[i]));
  if (with_map) files.write("map.cairn", serialize_map(outcome.map));
}

void remove_pieces_from(std::size_t index, const std::filesystem::path& folder) {
  std::error_code ignored;
  while (std::filesystem::remove(folder / piece_name(index), ignored)) ++index;
}

}  // namespace

Outputs::Outputs(const std::filesystem::path& folder, bool with_map, double checkpoint_seconds)
    : folder_(folder), with_map_(with_map), checkpoint_seconds_(checkpoint_seconds) {
  if (!folder.empty()) files_.emplace(folder);
}

bool Outputs::checkpoint_due() const {
  return files_ && since_checkpoint_.seconds() >= checkpoint_seconds_ &&
         (!checkpoint_.valid() || checkpoint_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
}

void Outputs::checkpoint(std::function<Outcome()> conclude) {
  since_checkpoint_.lap();
  // A checkpoint that fails must not end the run: the final write may still succeed, and reports it if not.
  checkpoint_ = std::async(std::launch::async, [folder = folder_ / kCheckpoint, with_map = with_map_,
                                                conclude = std::move(conclude)] {
    const Outcome outcome = conclude();
    StagedFiles files(folder);
    stage_results(files, outcome, with_map);
    files.publish();
    remove_pieces_from(outcome.other_pieces.size(), folder);
  });
}

void Outputs::publish(Outcome& outcome, const Options& options, const Stopwatch& watch) {
  RunLog& log = outcome.log;
  const auto measure = [&] {
    log.seconds = watch.seconds();
    log.peak_memory_mb = peak_memory_mb();
  };
  if (!files_) return measure();
  const Stopwatch writing;
  if (checkpoint_.valid()) checkpoint_.wait();
  try {
    stage_results(*files_, outcome, with_map_);
  } catch (const InputError&) {
    // The trajectory is small, and may still be saved where the map cannot.
    write_file(folder_ / kCheckpoint / "trajectory.tum", format_tum(outcome.log.trajectory()));
    throw;
  }
  files_->write("config.yaml", format_config(options));
  log.stages.push_back({"writing", writing.seconds()});
  measure();
  files_->write("summary.json", format_summary(log));
  files_->write("report.html", format_report(log, outcome.map));
  files_->publish();

  remove_pieces_from(outcome.other_pieces.size(), folder_);
  const std::filesystem::path checkpoint = folder_ / kCheckpoint;
  std::error_code ignored;
  remove_pieces_from(0, checkpoint);
  std::filesystem::remove(checkpoint / "trajectory.tum", ignored);
  if (with_map_) std::filesystem::remove(checkpoint / "map.cairn", ignored);
  if (std::filesystem::is_directory(checkpoint, ignored)) std::filesystem::remove(checkpoint, ignored);
}

}  // namespace cairn
