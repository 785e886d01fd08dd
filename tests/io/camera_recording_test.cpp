#include <fmt/core.h>

#include <cstdlib>

#include "cairn/io/child_process.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/recording.h"
#include "camera_fixture.h"
#include "folder_fixture.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kNumbers = "30 30 16 12";

std::string projection(const std::string& key, int shift) {
  return fmt::format("{}: 30 0 16 {} 0 30 12 0 0 0 1 0\n", key, shift);
}

// Every image is of one value, by which a test knows it.
class CameraInput : public FolderTest {
 protected:
  void picture(const std::string& name, int value) {
    write(name, encode_png(flat_image(32, 24, static_cast<std::uint8_t>(value))));
  }
  void depth(const std::string& name, int value) {
    write(name, encode_png(flat_image(32, 24, static_cast<std::uint16_t>(value))));
  }

  CameraRecording& open(const std::string& name = "", const Options& options = {}) {
    recording_ = std::get<std::unique_ptr<CameraRecording>>(open_any_recording(folder() / name, options));
    return *recording_;
  }
  std::string refused(const std::string& name = "", const Options& options = {}) {
    return refusal([&] { open(name, options); });
  }
  std::vector<std::string> notes() { return recording_->notes(); }

  // "NUMBER@SECONDS GREY", then "/RIGHT" or "/METRES"; or the refusal.
  std::vector<std::string> frames(const std::string& name = "", const Options& options = {}) {
    open(name, options);
    std::vector<std::string> lines;
    while (const auto pending = recording_->next()) {
      const std::string failure = refusal([&] {
        const Frame frame = pending->decode();
        EXPECT_EQ(frame.stamp, pending->stamp);
        lines.push_back(fmt::format("{}@{} {}", frame.frame,
                                    static_cast<double>(frame.stamp / milliseconds(1)) / 1000,
                                    frame.grey.pixels[0]));
        if (!frame.right.empty()) lines.back() += fmt::format("/{}", frame.right.pixels[0]);
        if (!frame.depth.empty()) lines.back() += fmt::format("/{:.1f}", frame.depth.pixels[0]);
      });
      if (failure != "accepted") lines.push_back(failure);
    }
    return lines;
  }

  // Frames at 0, 0.1, 0.4 and 0.9 s.
  void video(const std::string& name, const std::string& codec) {
    for (int i = 0; i < 4; ++i) picture(fmt::format("stills/{}.png", i), 50 * i);
    ChildProcess ffmpeg({"ffmpeg", "-v", "error", "-framerate", "10", "-i", folder() / "stills/%d.png", "-vf",
                         "setpts=N*N", "-vsync", "passthrough", "-c:v", codec,
                         "file:" + (folder() / name).string()});
    while (ffmpeg.read_line()) continue;
    ASSERT_EQ(ffmpeg.first_error(), "");
  }

 private:
  std::unique_ptr<CameraRecording> recording_;
};

TEST_F(CameraInput, APlainFolderIsInNumericOrderWithoutItsStrays) {
  picture("10.PNG", 10);
  picture("2.png", 2);
  picture("1.png", 1);
  picture("preview.png", 99);
  write("._1.png", "junk");
  write(".DS_Store", "junk");
  write("calib.txt", kNumbers);
  EXPECT_THAT(frames(), ElementsAre("0@0 1", "1@0.1 2", "2@0.2 10"));
  EXPECT_THAT(frames("", {.frames = "1::2"}), ElementsAre("1@0.1 2"));
  EXPECT_EQ(open().rig().mode, CameraMode::kMono);
  EXPECT_EQ(open().rig().camera.width, 32);
}

TEST_F(CameraInput, TumListsPairDepthByTimeHoweverTheyWereSaved) {
  for (int i = 1; i <= 3; ++i) picture(fmt::format("rgb/{}.png", i), i);
  depth("depth/a1.png", 5000);
  depth("depth/a2.png", 10000);
  write("camera.yaml", "K: [30, 0, 16, 0, 30, 12, 0, 0, 1]\ndepth_scale: 5000");
  write("depth.txt", "1.015 depth/a1.png\n1.19 depth/a2.png\n");
  for (const char* list :
       {"# colour images\n1.0 rgb/1.png\n1.1 rgb/2.png\n1.2 rgb/3.png\n",
        "\xEF\xBB\xBFtime,file\r\n1.0,rgb\\1.png\r\n\r\n1.1\t./rgb/2.png\r\n1.2  \"3.png\""}) {
    write("rgb.txt", list);
    EXPECT_THAT(frames(), ElementsAre("0@1 1/1.0", "1@1.1 2", "2@1.2 3/2.0"));
  }
  EXPECT_THAT(notes(), Contains(HasSubstr("tracked alone: 1 of 3")));
  EXPECT_EQ(open().next()->decode().depth_stamp, milliseconds(1015));
  EXPECT_THAT(frames("rgb"), ElementsAre("0@1 1", "1@1.1 2", "2@1.2 3"));
  write("depth.txt", "51.0 depth/a1.png\n51.2 depth/a2.png\n");
  EXPECT_THAT(refused(), AllOf(HasSubstr("from 1.000 to 1.200"), HasSubstr("from 51.000 to 51.200")));
  write("rgb.txt", "n/a rgb/1.png\n1.1 rgb/2.png\n");
  EXPECT_THAT(refused(), HasSubstr("rgb.txt:1: 'n/a'"));
}

TEST_F(CameraInput, NamesThatAreTimesPairByTime) {
  picture("color/1700000000.100.png", 1);
  picture("color/1700000000.200.png", 2);
  depth("depth/1700000000.000.png", 500);
  depth("depth/1700000000.110.png", 1000);
  depth("depth/1700000000.190.png", 2000);
  write("calib.txt", kNumbers);
  EXPECT_THAT(refused(), HasSubstr("--depth-scale"));
  EXPECT_THAT(frames("", {.depth_scale = 1000}), ElementsAre("0@1700000000.1 1/1.0", "1@1700000000.2 2/2.0"));
}

TEST_F(CameraInput, NumberedFilesPairByNumberSoAMissingOneShiftsNothing) {
  for (const int i : {0, 1, 2}) picture(fmt::format("Left/l_{}.png", i), i);
  for (const int i : {0, 2}) picture(fmt::format("Right/r_00{}.png", i), 10 + i);
  write("calib.txt", projection("P0", 0) + projection("P1", -15));
  EXPECT_THAT(frames(), ElementsAre("0@0 0/10", "1@0.1 1", "2@0.2 2/12"));
}

TEST_F(CameraInput, ColourAndDepthMayShareAFolder) {
  for (const int i : {1, 2}) {
    picture(fmt::format("frame-{}.color.png", i), i);
    depth(fmt::format("frame-{}.depth.png", i), 1000 * i);
  }
  write("calib.txt", kNumbers);
  EXPECT_THAT(frames("", {.depth_scale = 1000}), ElementsAre("0@0 1/1.0", "1@0.1 2/2.0"));
}

TEST_F(CameraInput, KittisColourPairUsesItsOwnProjections) {
  picture("image_2/000000.png", 1);
  picture("image_3/000000.png", 2);
  write("times.txt", "2.5e-01\n");
  write("calib.txt",
        projection("P0", 0) + projection("P1", -15) + projection("P2", 3) + projection("P3", -9));
  EXPECT_THAT(frames(), ElementsAre("0@0.25 1/2"));
  EXPECT_NEAR(open().rig().baseline, 0.4, 1e-12);
}

TEST_F(CameraInput, KittiRawHasDatesAndItsCalibrationInTheParent) {
  for (const int camera : {0, 1}) {
    const std::string home = fmt::format("drive_sync/image_0{}/", camera);
    for (const int i : {0, 1}) picture(fmt::format("{}data/000000000{}.png", home, i), 10 * camera + i);
    write(home + "timestamps.txt",
          fmt::format("2011-09-26 13:02:25.50{0}000000\n2011-09-26 13:02:25.60{0}000000\n", camera));
  }
  write("calib_cam_to_cam.txt", "calib_time: 09-Jan-2012 13:57:47\nS_rect_00: 3.2e+01 2.4e+01\n" +
                                    projection("P_rect_00", 0) + projection("P_rect_01", -15));
  EXPECT_THAT(frames("drive_sync/"), ElementsAre("0@1317042145.5 0/10", "1@1317042145.6 1/11"));
  EXPECT_NEAR(open("drive_sync").rig().baseline, 0.5, 1e-12);
}

TEST_F(CameraInput, EurocIsReadFromItsRootOrFromMav0) {
  for (const int camera : {0, 1}) {
    const std::string home = fmt::format("mav0/cam{}/", camera);
    picture(home + "data/a.png", camera);
    write(home + "data.csv", "#timestamp [ns],filename\r\n1403715273262142976,a.png\r\n");
    write(home + "sensor.yaml",
          fmt::format("intrinsics: [30, 30, 16, 12]\nT_BS: [1,0,0,{}, 0,1,0,0, 0,0,1,0]", 0.1 * camera));
  }
  EXPECT_THAT(frames(), ElementsAre("0@1403715273.262 0/1"));
  EXPECT_EQ(open("mav0").next()->stamp.count(), 1403715273262142976);
}

TEST_F(CameraInput, AutoPrefersLidarThenDepthThenStereo) {
  for (const char* name : {"left/0.png", "left/1.png", "right/0.png"}) picture(name, 1);
  write("calib.txt", projection("P0", 0) + projection("P1", -15));
  write("model.ply", "");
  EXPECT_EQ(open().rig().mode, CameraMode::kStereo);
  EXPECT_THAT(refused("", {.mode = "rgbd"}), HasSubstr("--mode rgbd needs depth images"));
  depth("depth/0.png", 1000);
  EXPECT_EQ(open("", {.depth_scale = 1000}).rig().mode, CameraMode::kRgbd);
  for (const char* name : {"velodyne/0.bin", "velodyne/1.bin"}) write(name, "");
  EXPECT_EQ(open_any_recording(folder(), {}).index(), 0);
  EXPECT_EQ(open("", {.mode = "stereo"}).rig().mode, CameraMode::kStereo);
  EXPECT_EQ(open("", {.mode = "mono"}).rig().mode, CameraMode::kMono);
  EXPECT_THAT(refused("velodyne", {.mode = "mono"}), HasSubstr("only clouds"));
  EXPECT_THAT(refused("calib.txt"), HasSubstr("not a known kind of recording"));
}

TEST_F(CameraInput, AMissingCalibrationSaysHowToGiveOne) {
  picture("shots/0.png", 1);
  EXPECT_THAT(refused("shots"),
              AllOf(HasSubstr("--calib FILE"), HasSubstr("camera.yaml"), HasSubstr("fx fy cx cy")));
  EXPECT_EQ(refused("shots", {.calib = write("mine.txt", kNumbers)}), "accepted");
}

TEST_F(CameraInput, ABadImageCostsOnlyItsOwnFrame) {
  write("0.png", "");
  picture("1.png", 1);
  write("2.png", encode_png(noise_image(8, 8)));
  picture("3.png", 3);
  write("calib.txt", kNumbers);
  EXPECT_THAT(frames(), ElementsAre(HasSubstr("0.png: its 0 bytes"), "1@0.1 1",
                                    HasSubstr("2.png: the image is 8x8"), "3@0.3 3"));
}

TEST_F(CameraInput, AStrayStampIsDroppedAndAJumpIsKept) {
  for (int i = 0; i < 8; ++i) picture(fmt::format("{}.png", i), i);
  write("calib.txt", kNumbers);
  write("times.txt", "9.0\n9.1\n9.1\n9.3\n1.0\n1.1\n1.2\n1.3\n");
  EXPECT_THAT(frames(), ElementsAre("0@9 0", "1@9.1 1", "3@9.3 3", "4@1 4", "5@1.1 5", "6@1.2 6", "7@1.3 7"));
  EXPECT_THAT(notes(),
              AllOf(Contains(HasSubstr("out-of-order stamp: 1")), Contains(HasSubstr("clock jumps"))));
}

TEST_F(CameraInput, ColourIsFilledOnlyWhereSomethingUsesIt) {
  const ColourImage colour = flat_image(32, 24, Rgb{200, 100, 7});
  write("0.png", encode_png(colour));
  write("calib.txt", kNumbers);
  EXPECT_EQ(open("", {.detector = "ssd.onnx"}).next()->decode().colour, colour);
  EXPECT_TRUE(open().next()->decode().colour.empty());
}

TEST_F(CameraInput, AVideoKeepsItsOwnUnevenTimesWhateverItsName) {
  const std::string name = "-a 'walk'; $HOME: 100%.MKV";
  video(name, "ffv1");
  EXPECT_THAT(refused(name), HasSubstr("--calib FILE"));
  write("calib.txt", kNumbers);
  EXPECT_THAT(frames(name), ElementsAre("0@0 0", "1@0.1 50", "2@0.4 100", "3@0.9 150"));
  EXPECT_THAT(frames(name, {.frames = "1::2"}), ElementsAre("1@0.1 50", "3@0.9 150"));
  EXPECT_EQ(open(name).size(), 4);
  EXPECT_THAT(refused(name, {.mode = "stereo"}), HasSubstr("needs right images"));
}

TEST_F(CameraInput, AVideoCutShortGivesWhatCameBeforeTheCut) {
  video("whole.avi", "rawvideo");
  const std::string whole = read_file(folder() / "whole.avi");
  write("cut.avi", whole.substr(0, whole.rfind("idx1") - 300));
  write("cut.yaml", kNumbers);
  EXPECT_THAT(frames("cut.avi"), ElementsAre("0@0 0", "1@0.1 50", "2@0.4 100"));
  EXPECT_THAT(notes(), Contains(HasSubstr("only 3 of the video's 4 frames")));
}

TEST_F(CameraInput, WhatIsNoVideoIsRefused) {
  write("calib.txt", kNumbers);
  write("junk.mp4", "junk");
  EXPECT_THAT(refused("junk.mp4"), HasSubstr("junk.mp4: no video frames"));
  video("real.mkv", "ffv1");
  write("list.mp4", "ffconcat version 1.0\nfile real.mkv\n");
  EXPECT_THAT(refused("list.mp4"), HasSubstr("no video frames"));
}

TEST_F(CameraInput, WithoutFfmpegTheRefusalSaysToInstallIt) {
  write("walk.mp4", "");
  const std::string path = std::getenv("PATH");
  ::setenv("PATH", folder().c_str(), 1);
  EXPECT_THAT(refused("walk.mp4"), HasSubstr("install the package ffmpeg"));
  ::setenv("PATH", path.c_str(), 1);
}

}  // namespace
}  // namespace cairn
