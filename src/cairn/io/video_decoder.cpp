#include "cairn/io/video_decoder.h"

#include <system_error>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<ChildProcess> start(const std::string& program, const fs::path& path,
                                    const std::string& before, std::string_view after) {
  // Only containers that hold their own pictures: a playlist under a video's name could name any file or URL.
  const std::string opening = fmt::format(
      "{} -v error -protocol_whitelist file -format_whitelist mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf "
      "-max_pixels {} {} -i",
      program, kMaxImagePixels, before);
  std::vector<std::string> arguments;
  const auto add = [&](std::string_view words) {
    for (std::string_view word; !(word = take_word(words)).empty();) arguments.emplace_back(word);
  };
  add(opening);
  arguments.push_back("file:" + path.string());
  add(after);
  try {
    return std::make_unique<ChildProcess>(std::move(arguments));
  } catch (const std::system_error& error) {
    throw InputError("{}: reading a video needs {}, which did not start: {}; install the package ffmpeg",
                     path.string(), program, error.code().message());
  }
}

// Without the `[h264 @ 0x55d0]` before it, which differs from run to run.
std::string plain_error(const ChildProcess& child) {
  std::string line = child.first_error();
  while (line.starts_with('[') && contains(line, "] ")) line.erase(0, line.find("] ") + 2);
  return line;
}

}  // namespace

bool is_video_file(const fs::path& path) {
  const std::string ending = lower_case(path.extension().native());
  return !ending.empty() &&
         contains(".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .ts .mpg .mpeg .flv .wmv ", ending + " ");
}

std::size_t count_video_frames(const fs::path& path) {
  const auto ffprobe =
      start("ffprobe", path, "-select_streams V:0 -show_entries packet=flags -of default=nw=1", "");
  std::size_t count = 0;
  // D marks what an edit has cut.
  while (const auto line = ffprobe->read_line())
    count += line->starts_with("flags=") && !contains(*line, "D");
  if (count == 0) {
    const std::string cause = plain_error(*ffprobe);
    throw InputError("{}: no video frames in it{}; check that it plays", path.string(),
                     cause.empty() ? "" : " (" + cause + ")");
  }
  return count;
}

// The filters print each frame's time, in nanoseconds, before the frame itself is written.
VideoDecoder::VideoDecoder(const fs::path& path, int threads)
    : ffmpeg_(start("ffmpeg", path, fmt::format("-nostdin -threads {}", threads),
                    R"(-map 0:V:0 -vf settb=1/1000000000,metadata=add:key=k:value=v,)"
                    R"(metadata=print:key=k:direct=1:file=pipe\\:3 )"
                    "-vsync passthrough -pix_fmt gray -c:v pgm -threads 1 -f image2pipe pipe:1")) {}

std::optional<VideoDecoder::Picture> VideoDecoder::next() {
  if (ffmpeg_->read_line() != "P5") return std::nullopt;
  const std::string size = ffmpeg_->read_line().value_or("");
  if (ffmpeg_->read_line() != "255") return std::nullopt;
  std::string_view words = size;
  const std::size_t width = parse_number<std::size_t>(take_word(words)).value_or(0);
  const std::size_t height = parse_number<std::size_t>(take_word(words)).value_or(0);
  Picture picture{RawImage(width, height, Channels::kGrey, Sample::kByte)};
  if (!ffmpeg_->read(picture.image.bytes)) return std::nullopt;

  times_ += ffmpeg_->take_side_output();
  constexpr std::string_view kLabel = " pts:";
  const std::size_t label = times_.find(kLabel);
  times_.erase(0, label == std::string::npos ? label : label + kLabel.size());
  words = times_;
  const auto nanoseconds = parse_number<Stamp::rep>(take_word(words));
  if (!nanoseconds) throw InputError("ffmpeg gave a frame no time; convert the video to MP4");
  picture.stamp = Stamp(*nanoseconds);
  return picture;
}

std::string VideoDecoder::complaint() const { return plain_error(*ffmpeg_); }

}  // namespace cairn
