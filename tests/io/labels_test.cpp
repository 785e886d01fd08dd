#include <fmt/core.h>
#include <spng.h>

#include <cmath>

#include "cairn/io/image_file.h"
#include "cairn/io/label_formats.h"
#include "cairn/io/map_file.h"
#include "cairn/io/recording.h"
#include "camera_fixture.h"
#include "folder_fixture.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Labels : public FolderTest {
 protected:
  // Each has three points, of which the second is no return.
  void scans(const std::string& place, int count) {
    for (int i = 0; i < count; ++i)
      write(fmt::format("{}/{}.bin", place, i), bytes_of(std::array<float, 12>{1, 0, 0, 0, NAN, 0, 0, 0, 3}));
  }

  void frames(int count) {
    write("calibration.txt", "30 30 16 12");
    for (int i = 0; i < count; ++i) {
      write(fmt::format("rgb/frame-{}.png", i), encode_png(noise_image(32, 24)));
      write(fmt::format("depth/frame-{}.png", i), encode_png(flat_image<std::uint16_t>(32, 24, 1000)));
    }
    options.depth_scale = 1000;
    options.calib = folder() / "calibration.txt";
  }

  // For each frame, all labels of a scan or the first of an image.
  std::vector<std::vector<ClassId>> read(const std::string& name = "") {
    std::vector<std::vector<ClassId>> all;
    const AnyRecording any = open_any_recording(folder() / name, options);
    if (const auto* lidar = std::get_if<0>(&any)) {
      while (const std::optional<Scan> scan = (*lidar)->next()) all.push_back(scan->labels);
    } else {
      while (const std::optional<PendingFrame> pending = std::get<1>(any)->next()) {
        all.push_back(pending->decode().labels.pixels);
        if (!all.back().empty()) all.back().resize(1);
      }
    }
    notes = std::visit([](const auto& recording) { return recording->notes(); }, any);
    return all;
  }

  std::string refused(const std::string& name = "") {
    return refusal([&] { read(name); });
  }

  const std::string three_labels = bytes_of(0x70028U, 1U, 259U);  // The high half is an instance.
  Options options;
  std::vector<std::string> notes;
};

TEST_F(Labels, LieBesideScansOrInTheirOwnFolderAndStayWithTheirPoints) {
  scans("flat", 2);
  write("flat/1.label", three_labels);
  EXPECT_THAT(read("flat"), ElementsAre(IsEmpty(), ElementsAre(40, 259)));
  EXPECT_THAT(notes, Contains(HasSubstr("for 1 of 2 frames")));
  EXPECT_THAT(read("flat/1.bin"), ElementsAre(ElementsAre(40, 259)));

  scans("08/velodyne", 1);
  write("08/labels/0.label", three_labels);
  write("08/predictions/0.label", bytes_of(5U, 6U, 7U));
  for (const char* input : {"08", "08/velodyne/"})
    EXPECT_THAT(read(input), ElementsAre(ElementsAre(40, 259)));
  options.labels = folder() / "08/predictions";
  EXPECT_THAT(read("08"), ElementsAre(ElementsAre(5, 7)));
  options.labels = "off";
  EXPECT_THAT(read("08"), ElementsAre(IsEmpty()));
}

TEST_F(Labels, ABadFileCostsANoteButOnlyBadOnesAreRefused) {
  scans("a", 2);
  write("a/0.label", three_labels.substr(1));
  EXPECT_THAT(refused("a"), AllOf(HasSubstr("0.label: it has 11 bytes"), HasSubstr("3 points need 12"),
                                  HasSubstr("--labels off")));
  write("a/1.label", three_labels);
  EXPECT_THAT(read("a"), ElementsAre(IsEmpty(), ElementsAre(40, 259)));
  EXPECT_THAT(notes, Contains(HasSubstr("0.label: it has 11 bytes")));
}

TEST_F(Labels, ANamedFolderMustHoldSomeOfTheRecordings) {
  scans("a", 1);
  options.labels = folder() / "b";
  EXPECT_THAT(refused("a"), HasSubstr("b: no such folder"));
  write("b/0.txt", "");
  EXPECT_THAT(refused("a"), HasSubstr("no .label files"));
  write("b/9.label", three_labels);
  EXPECT_THAT(refused("a"), HasSubstr("9.label belong to no frame"));
}

TEST_F(Labels, ImagesPairByNumberInAnyLosslessForm) {
  frames(5);
  write("labels/000.png", encode_png(flat_image<std::uint8_t>(32, 24, 7)));
  write("labels/001.png", encode_png(flat_image<std::uint16_t>(32, 24, 1163)));
  write("labels/003.png", encode_png(flat_image<Rgb>(32, 24, {9, 9, 9})));
  write("labels/004.pgm", "P5 32 24 255\n" + std::string(768, '\4'));
  EXPECT_THAT(read(),
              ElementsAre(ElementsAre(7), ElementsAre(1163), IsEmpty(), ElementsAre(9), ElementsAre(4)));
}

TEST_F(Labels, ImagesThatHoldNoClassNumbersAreRefused) {
  frames(1);
  const auto message = [&](const std::string& bytes) {
    write("labels/frame-0.png", bytes);
    return refused();
  };
  EXPECT_THAT(message(encode_png(flat_image<Rgb>(32, 24, {9, 9, 0}))),
              HasSubstr("frame-0.png: it holds colours"));
  EXPECT_THAT(message(encode_png(noise_image(16, 12))),
              HasSubstr("it is 16x12, but the colour images are 32x24"));
  EXPECT_THAT(message("\xFF\xD8\xFF"), HasSubstr("JPEG alters"));
  EXPECT_THAT(message(encode_png(noise_image(32, 24)).substr(0, 90)), HasSubstr("damaged"));
  options.dense = false;
  EXPECT_EQ(refused(), "accepted");
}

TEST_F(Labels, APaletteImageGivesItsIndicesAtAnyDepth) {
  for (const auto& [bits, rows] :
       {std::pair<std::uint8_t, std::string>{2, "\x6C\xD4"}, {8, "\1\2\3\3\1\1"}}) {
    spng_ctx* context = spng_ctx_new(SPNG_CTX_ENCODER);
    spng_ihdr header{3, 2, bits, SPNG_COLOR_TYPE_INDEXED, 0, 0, 0};
    spng_plte palette{4, {{0, 0, 0, 0}, {128, 0, 0, 0}, {0, 128, 0, 0}, {0, 0, 128, 0}}};
    spng_set_ihdr(context, &header);
    spng_set_plte(context, &palette);
    const std::filesystem::path path = folder() / "palette.png";
    std::FILE* file = std::fopen(path.c_str(), "wb");
    spng_set_png_file(context, file);
    EXPECT_EQ(spng_encode_image(context, rows.data(), rows.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
    spng_ctx_free(context);
    EXPECT_EQ(std::fclose(file), 0);
    EXPECT_THAT(read_label_image(path, 3, 2), ElementsAre(1, 2, 3, 3, 1, 1));
  }
}

TEST(MapClasses, AreSavedExactlyAndOnlyWhereThereAreAny) {
  NeuralMap map;
  map.voxel_size = 0.5F;
  map.keyframes.resize(2);
  const PackedPoint point{{}, {0, 0, 0, 1}, {}, 8, 1};
  for (Keyframe& keyframe : map.keyframes) keyframe.add(point, {});
  EXPECT_THAT(serialize_map(map), testing::Not(HasSubstr("classes")));
  map.keyframes[1].add(point, {{65535, 40}, -3, {1, -127, 127}});
  const NeuralMap loaded = parse_map(serialize_map(map), "map");
  EXPECT_THAT(loaded.keyframes[0].classes, IsEmpty());
  EXPECT_THAT(loaded.keyframes[1].classes, ElementsAre(ClassFeature{}, map.keyframes[1].classes[1]));
  map.keyframes[1].classes.pop_back();
  EXPECT_THAT(refusal([&] { serialize_map(map); }), HasSubstr("classes for only some"));
}

}  // namespace
}  // namespace cairn
