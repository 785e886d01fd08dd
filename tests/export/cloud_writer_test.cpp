#include "cairn/export/cloud_writer.h"

#include <cstring>

#include "cairn/io/cloud_file.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

using testing::HasSubstr;
using CloudWriterTest = FolderTest;
using Doubles = std::vector<Eigen::Vector3d>;

TEST_F(CloudWriterTest, PcdAndPlyReadBack) {
  for (const char* name : {"new/cloud.pcd", "cloud.PLY"}) {
    CloudWriter writer(folder() / name);
    writer.add(Doubles{{1, 2, 3}, {-4.5, 5, 6}});
    writer.add({});
    writer.add(Doubles(10, {7, 8, 9.25}));
    writer.finish();

    Points expected{{1, 2, 3}, {-4.5, 5, 6}};
    expected.resize(12, {7, 8, 9.25});
    Notes notes;
    EXPECT_EQ(CloudFileReader().read(folder() / name, {}, notes).points, expected) << name;
  }
}

TEST_F(CloudWriterTest, LasKeepsMillimetresFarFromTheOrigin) {
  CloudWriter writer(folder() / "cloud.las");
  writer.add(Doubles{{500'000.001, 5'400'000.002, -3}, {499'990, 5'400'020.5, 7.0004}});
  writer.finish();

  const std::string bytes = read_file(folder() / "cloud.las");
  ASSERT_EQ(bytes.size(), 227 + 2 * 20);
  EXPECT_EQ(bytes.substr(0, 4), "LASF");
  EXPECT_EQ(bytes.substr(94, 21), bytes_of(std::uint16_t{227}, 227, 0, '\0', std::uint16_t{20}, 2, 2));
  EXPECT_EQ(bytes.substr(131, 48), bytes_of(0.001, 0.001, 0.001, 500'000.0, 5'400'000.0, -0.0));
  std::array<double, 6> bounds{};
  std::memcpy(bounds.data(), &bytes[179], sizeof(bounds));
  EXPECT_THAT(bounds, testing::Pointwise(testing::DoubleNear(1e-6),
                                         {500'000.001, 499'990.0, 5'400'020.5, 5'400'000.002, 7.0, -3.0}));
  EXPECT_EQ(bytes.substr(227, 12), bytes_of(1, 2, -3000));
  EXPECT_EQ(bytes.substr(247, 12), bytes_of(-10'000, 20'500, 7000));
}

TEST_F(CloudWriterTest, AnUnfinishedCloudLeavesOnlyTheOldFile) {
  const std::filesystem::path path = write("cloud.pcd", "old");
  CloudWriter(path).add(Doubles{{1, 2, 3}});
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder()), {}), 1);
}

TEST_F(CloudWriterTest, RefusesWhatItCannotWrite) {
  EXPECT_THAT(refusal([&] { CloudWriter(folder() / "cloud.laz"); }), HasSubstr("use .pcd, .ply or .las"));
  EXPECT_THAT(refusal([&] { CloudWriter(write("file", "") / "cloud.pcd"); }), HasSubstr("cannot write"));
  CloudWriter writer(folder() / "cloud.las");
  EXPECT_THAT(refusal([&] { writer.add(Doubles{{0, 0, 0}, {3e6, 0, 0}}); }), HasSubstr("2,147 km"));
}

}  // namespace
}  // namespace cairn
