#include "cairn/api/bridge.h"
#include "cairn/core/error.h"
#include "cairn/core/option_table.h"
#include "cairn/io/stamp_text.h"
#include "cairn/io/trajectory_file.h"
#include "cairn/slam/outcome.h"

namespace cairn::api {

std::string version() { return CAIRN_VERSION; }

std::vector<Option> options() {
  std::vector<Option> all;
  for (const OptionInfo& info : option_table())
    all.push_back(
        {std::string(info.key), option_text({}, info), option_values(info), std::string(info.help)});
  return all;
}

Time from_seconds(double seconds) {
  if (const std::optional<Stamp> stamp = parse_stamp(fmt::format("{}", seconds))) return *stamp;
  throw cairn::InputError(
      "the time is {} s, which is not finite or beyond the year 2262; is it in another unit?", seconds);
}

std::string Result::tum() const {
  Trajectory poses;
  for (const FramePose& pose : trajectory)
    poses.push_back({pose.time, cairn::Pose(Eigen::Matrix4d(pose.world_from_sensor.data()).transpose())});
  return format_tum(poses);
}

Result run(const std::filesystem::path& input, const Settings& settings) {
  const Job job = job_for(input, settings);
  Relay relay(settings);
  Outcome outcome = interruptibly(settings.while_waiting, relay.stop,
                                  [&] { return run_job(job, task_for(settings), relay); });
  relay.throw_if_failed();
  return result_of(std::move(outcome), settings);
}

}  // namespace cairn::api
