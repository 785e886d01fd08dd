#include "cairn/io/cloud.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <functional>

#include "cairn/io/cloud_file.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr Stamp kStamp{1'700'000'000'950'000'000};

Points two_points() { return {{1, 2, 3}, {-4, 5, 6}}; }
std::string two_points_bytes() { return bytes_of(1.F, 2.F, 3.F, -4.F, 5.F, 6.F); }

std::string pcd(std::size_t points, std::string_view encoding) {
  return fmt::format("FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 0\nHEIGHT 0\nPOINTS {}\nDATA {}\n", points,
                     encoding);
}

std::string ply(std::string_view format) {
  return fmt::format(
      "ply\nformat {} 1.0\ncomment a b\nelement camera 1\nproperty uchar k\nelement vertex 2\nproperty uchar "
      "red\n"
      "property float x\nproperty short y\nproperty uint8 z\nelement face 1\nproperty list uchar int "
      "v\nend_header\n",
      format);
}

// An LZF stream of one run of literal bytes, after PCD's two sizes.
std::string compressed_pcd() {
  return pcd(2, "binary_compressed") + bytes_of(25U, 24U, '\x17', 1.F, -4.F, 2.F, 5.F, 3.F, 6.F);
}

class CloudTest : public FolderTest {
 protected:
  Scan read(const std::string& name, const std::string& contents) {
    notes_ = {};
    return CloudFileReader().read(write(name, contents), kStamp, notes_);
  }

  // Reads five points, whose time fields `times` writes for 0, 25, 50, 75 and 100 ms into the sweep.
  std::vector<float> sweep(std::string_view names, std::string_view sizes, std::string_view types,
                           const std::function<std::string(int)>& times) {
    std::string file = fmt::format("FIELDS x y z {}\nSIZE 4 4 4 {}\nTYPE F F F {}\nPOINTS 5\nDATA binary\n",
                                   names, sizes, types);
    for (int ms = 0; ms <= 100; ms += 25) file += bytes_of(1.F, 2.F, 3.F) + times(ms);
    return read("sweep.pcd", file).times;
  }

  [[nodiscard]] std::string note() const { return notes_.lines().at(0); }

 private:
  Notes notes_;
};

auto sweep_from(float start) {
  return Pointwise(FloatNear(1e-6F), {start, start + 0.025F, start + 0.05F, start + 0.075F, start + 0.1F});
}

TEST_F(CloudTest, EveryFormatGivesTheSamePoints) {
  using std::string_literals::operator""s;
  const std::vector<std::pair<std::string, std::string>> files = {
      {"kitti.bin", bytes_of(1.F, 2.F, 3.F, 9.F, -4.F, 5.F, 6.F, 9.F)},
      {"nuscenes.PCD.BIN", bytes_of(1.F, 2.F, 3.F, 9.F, 9.F, -4.F, 5.F, 6.F, 9.F, 9.F)},
      {"ascii.pcd", pcd(2, "ascii") + "1 2 3\n\n-4.0\t+5  6e0"},
      {"windows.pcd",
       "\xEF\xBB\xBF# c\r\nFIELDS X Y Z\r\nSIZE 4 4 4\r\nTYPE F F F\r\nWIDTH 1\r\nHEIGHT 2\r\n"
       "DATA ascii\r\n1 2 3\r\n-4 5 6\r\n"},
      {"spare-bytes.pcd", pcd(2, "binary") + two_points_bytes() + "spare"},
      {"compressed.pcd", compressed_pcd()},
      {"ascii.ply", ply("ascii") + "7\n9 1 2 3\n9 -4 5 6\n3 0 1 1\n"},
      {"little.ply", ply("binary_little_endian") + "kr\0\0\x80\x3F\2\0\3r\0\0\x80\xC0\5\0\6"s},
      {"big.ply", ply("binary_big_endian") + "kr\x3F\x80\0\0\0\2\3r\xC0\x80\0\0\0\5\6"s},
  };
  for (const auto& [name, contents] : files) EXPECT_EQ(read(name, contents).points, two_points()) << name;
}

TEST_F(CloudTest, FieldsMayComeInAnyOrderTypeAndAlignment) {
  const std::string header =
      "FIELDS _ z ring x y\nSIZE 1 8 2 4 4\nTYPE U F U I F\nCOUNT 3 1 1 1 1\nPOINTS 2\n";
  const std::uint16_t ring = 7;
  const std::string data = "pad" + bytes_of(3.0, ring, 1, 2.F) + "pad" + bytes_of(6.0, ring, -4, 5.F);
  EXPECT_EQ(read("a.pcd", header + "DATA binary\n" + data).points, two_points());
  EXPECT_EQ(read("a.pcd", header + "DATA ascii\n0 0 0 3 7 1 2\n0 0 0 6 7 -4 5\n").points, two_points());
}

TEST(Cloud, RowStepMayBeZeroOrPadded) {
  for (const std::size_t padding : {0U, 5U}) {
    const std::string data = two_points_bytes().insert(12, padding, '?');
    const Cloud cloud{.fields = {{"x", {}, 0, 12}, {"y", {}, 4, 12}, {"z", {}, 8, 12}},
                      .data = data,
                      .width = 1,
                      .height = 2,
                      .row_step = padding == 0 ? 0 : 12 + padding};
    Notes notes;
    EXPECT_EQ(decode_cloud(cloud, {}, notes).points, two_points());
  }
}

TEST_F(CloudTest, MissingReturnsAreDroppedBeforeTheirTimesCount) {
  const Scan scan = read("a.pcd",
                         "FIELDS x y z t\nSIZE 4 4 4 4\nTYPE F F F F\nPOINTS 5\nDATA ascii\n"
                         "nan 1 1 nan\n1 2 3 0\n0 -0 0 900\n-4 5 6 0.1\n1 1 -inf -7\n");
  EXPECT_EQ(scan.points, two_points());
  EXPECT_THAT(scan.times, ElementsAre(0.F, 0.1F));
}

TEST_F(CloudTest, AnEmptyScanHasNoPoints) {
  EXPECT_TRUE(read("a.bin", "").points.empty());
  EXPECT_TRUE(read("a.pcd", pcd(0, "binary_compressed")).points.empty());
}

TEST_F(CloudTest, TheUnitOfPointTimesFollowsFromTheirSpan) {
  for (const char* name : {"t", "time", "timestamp", "offset_time", "scalar_Time", "time_ns"}) {
    for (const double per_ms : {1e-3, 1.0, 1e3, 1e6}) {
      EXPECT_THAT(sweep(name, "8", "F", [&](int ms) { return bytes_of(ms * per_ms); }), sweep_from(0));
    }
  }
  EXPECT_EQ(note(), "point times: 'time_ns' in ns, relative to the frame's stamp");
}

TEST_F(CloudTest, TheStampMayMarkEitherEndOfTheSweep) {
  for (const int start : {0, -100}) {
    const auto expected = sweep_from(static_cast<float>(start) / 1000);
    const auto absolute = [&](int ms) { return kStamp + std::chrono::milliseconds(start + ms); };
    EXPECT_THAT(
        sweep("time", "4", "F", [&](int ms) { return bytes_of(static_cast<float>(start + ms) / 1000); }),
        expected);
    EXPECT_THAT(sweep("time", "8", "F", [&](int ms) { return bytes_of(to_seconds(absolute(ms))); }),
                expected);
    EXPECT_THAT(sweep("time", "8", "U", [&](int ms) { return bytes_of(absolute(ms).count()); }), expected);
  }
}

TEST_F(CloudTest, PointTimesMayComeInTwoFields) {
  // The sweep at 0 crosses a whole second, and the one at -100 does not.
  for (const int start : {0, -100}) {
    const auto split = [&](std::int64_t wrap, std::int64_t unit) {
      return [=](int ms) {
        const std::int64_t ns = (kStamp + std::chrono::milliseconds(start + ms)).count();
        return bytes_of(static_cast<std::uint32_t>(ns / wrap), static_cast<std::uint32_t>(ns % wrap / unit));
      };
    };
    const auto expected = sweep_from(static_cast<float>(start) / 1000);
    EXPECT_THAT(sweep("sec nsec", "4 4", "U U", split(1'000'000'000, 1)), expected);
    EXPECT_THAT(sweep("timestamp_s timestamp_us", "4 4", "U U", split(1'000'000'000, 1000)), expected);
    EXPECT_THAT(sweep("time_high time_low", "4 4", "U U", split(std::int64_t{1} << 32, 1)), expected);
  }
  EXPECT_THAT(sweep("offset_time timebase", "4 8", "U U",
                    [](int ms) { return bytes_of(ms * 1'000'000, kStamp.count()); }),
              sweep_from(0));
}

TEST_F(CloudTest, PointTimesOnAnotherClockStartAtTheStamp) {
  EXPECT_THAT(sweep("t", "8", "F", [](int ms) { return bytes_of(1622.5 + ms / 1e3); }), sweep_from(0));
  EXPECT_THAT(note(), HasSubstr("another clock"));
}

TEST_F(CloudTest, TimesThatAreNoSweepAreIgnoredWithANote) {
  EXPECT_TRUE(sweep("ring", "4", "I", [](int ms) { return bytes_of(ms); }).empty());
  EXPECT_EQ(note(), "no point times, so no deskewing");
  EXPECT_TRUE(sweep("t", "4", "I", [](int) { return bytes_of(7); }).empty());
  EXPECT_EQ(note(), "point times are all equal, so no deskewing");
  EXPECT_TRUE(sweep("t", "8", "F", [](int ms) { return bytes_of(ms / 100.0); }).empty());
  EXPECT_TRUE(
      sweep("t", "4", "F", [](int ms) { return bytes_of(ms < 50 ? 0x1p30F : 0x1p30F + 128); }).empty());
  EXPECT_TRUE(sweep("GpsTime", "8", "F", [](int ms) { return bytes_of(ms * 0.5); }).empty());
  EXPECT_THAT(note(), HasSubstr("'GpsTime' cannot be those of one sweep"));
}

TEST_F(CloudTest, ABadFileIsRefusedByNameAndCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"a.bin", "12345", "not whole points"},
      {"a.pcd", "", "empty"},
      {"a.pcd", std::string(100'000, '#') + "\n" + pcd(0, "ascii"), "no 'DATA' line"},
      {"a.pcd", pcd(3, "binary") + two_points_bytes(), "cut short"},
      {"a.pcd", pcd(19'000'000, "ascii") + "1 2 3\n", "cut short"},
      {"a.pcd", pcd(4'000'000'000, "binary"), "over the limit"},
      {"a.pcd", pcd(1, "ascii") + "1 2,5 3\n", "'2,5'"},
      {"a.pcd", pcd(1, "ascii") + "1 2 3 4\n", "has 4 values"},
      {"a.pcd", pcd(1, "zip"), "DATA is 'zip'"},
      {"a.pcd", pcd(1, "binary_compressed") + bytes_of(1U, 12U, '\x1F'), "damaged"},
      {"a.pcd", pcd(1, "binary_compressed") + bytes_of(1U, 99U, '\0'), "unpacks to 99"},
      {"a.pcd", "FIELDS x y\nSIZE 1 1\nTYPE U U\nPOINTS 1\nDATA binary\nab", "no field 'z'"},
      {"a.pcd", "FIELDS x y z\nSIZE 1 1\nTYPE U U U\nPOINTS 1\nDATA binary\nab", "3 FIELDS, but 2 SIZE"},
      {"a.ply", "ply\nformat ascii 1.0\nend_header\n", "no 'vertex'"},
      {"a.ply", "ply\nformat ascii 1.0\nelement vertex -1\nend_header\n", "'-1'"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT(refusal([&] { read(row[0], row[1]); }), AllOf(HasSubstr(row[0]), HasSubstr(row[2])));
  }
}

RC_GTEST_PROP(Cloud, ADamagedFileIsRefusedOrGivesOnlyReturns, ()) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"a.pcd", pcd(2, "ascii") + "1 2 3\n4 5 6\n"},
      {"a.pcd", pcd(2, "binary") + two_points_bytes()},
      {"a.pcd", compressed_pcd()},
      {"a.ply", ply("binary_big_endian") + two_points_bytes()}};
  for (auto [name, bytes] : files) {
    bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] =
        *rc::gen::arbitrary<char>();
    Scan scan;
    refusal([&, &file = name, &contents = bytes] {
      std::string scratch;
      Notes notes;
      scan = decode_cloud(cloud_format(file)->parse(contents, scratch), {}, notes);
    });
    for (const Eigen::Vector3f& point : scan.points) RC_ASSERT(point.allFinite() && !point.isZero(0));
  }
}

}  // namespace
}  // namespace cairn
