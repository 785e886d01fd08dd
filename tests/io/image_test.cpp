#include <gmock/gmock.h>
#include <spng.h>
#include <turbojpeg.h>
#include <zlib.h>

#include <limits>

#include "cairn/io/image_file.h"
#include "cairn/io/png_rows.h"
#include "camera_fixture.h"
#include "folder_fixture.h"

namespace cairn {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::string spng_file(spng_ihdr header, const std::vector<std::uint8_t>& bytes, int filters) {
  spng_ctx* context = spng_ctx_new(SPNG_CTX_ENCODER);
  spng_set_option(context, SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_option(context, SPNG_FILTER_CHOICE, filters);
  spng_set_ihdr(context, &header);
  if (header.color_type == SPNG_COLOR_TYPE_INDEXED) {
    spng_plte palette{256, {}};
    for (int i = 0; i < 256; ++i)
      palette.entries[i].red = palette.entries[i].green = palette.entries[i].blue = 255 - i;
    spng_set_plte(context, &palette);
  }
  EXPECT_EQ(spng_encode_image(context, bytes.data(), bytes.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE), 0);
  std::size_t size = 0;
  int error = 0;
  void* buffer = spng_get_png_buffer(context, &size, &error);
  std::string file(static_cast<const char*>(buffer), size);
  std::free(buffer);
  spng_ctx_free(context);
  return file;
}

std::string jpeg_file(const ColourImage& image) {
  tjhandle encoder = tjInitCompress();
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, image.pixels[0].data(), image.width, 0, image.height, TJPF_RGB, &buffer, &size,
              TJSAMP_420, 100, 0);
  std::string file(reinterpret_cast<const char*>(buffer), size);
  tjFree(buffer);
  tjDestroy(encoder);
  return file;
}

template <typename Pixel, typename Change>
Image<Pixel> changed(const GreyImage& grey, const Change& change) {
  Image<Pixel> image(grey.width, grey.height);
  std::ranges::transform(grey.pixels, image.pixels.begin(), change);
  return image;
}

ColourImage in_colour(const GreyImage& grey) {
  return changed<Rgb>(grey, [](std::uint8_t v) { return Rgb{v, v, v}; });
}

TEST(ImageFile, PngKeepsGreyColourAndDepth) {
  const GreyImage grey = noise_image(37, 21);
  EXPECT_EQ(decode_grey(encode_png(grey)), grey);
  const ColourImage colour = flat_image(5, 4, Rgb{200, 100, 7});
  EXPECT_EQ(decode_colour(encode_png(colour)), colour);
  EXPECT_THAT(decode_depth(encode_png(flat_image<std::uint16_t>(5, 4, 6250)), 5000).pixels,
              Each(testing::FloatEq(1.25F)));
}

TEST(ImageFile, TheFastPngPathUndoesEveryFilterThatLibspngWrites) {
  struct Kind {
    std::uint8_t bits, type;
    Channels channels;
  };
  for (const Kind kind : {Kind{8, 0, Channels::kGrey},
                          {16, 0, Channels::kGrey},
                          {8, 2, Channels::kRgb},
                          {8, 6, Channels::kRgba}}) {
    for (const int filter : {SPNG_FILTER_CHOICE_NONE, SPNG_FILTER_CHOICE_SUB, SPNG_FILTER_CHOICE_UP,
                             SPNG_FILTER_CHOICE_AVG, SPNG_FILTER_CHOICE_PAETH, SPNG_FILTER_CHOICE_ALL}) {
      RawImage image(131, 90, kind.channels, static_cast<Sample>(kind.bits / 8));
      const auto bytes = noise_image(static_cast<int>(image.row_bytes()), 90).pixels;
      ASSERT_TRUE(decode_png_rows(spng_file({131, 90, kind.bits, kind.type, 0, 0, 0}, bytes, filter), image));
      EXPECT_TRUE(image.bytes == bytes) << +kind.bits << " " << +kind.type << " " << filter;
    }
  }
}

TEST(ImageFile, InterlacedPalettedAndTransparentPngsGiveTheSameGrey) {
  const GreyImage grey = noise_image(16, 9);
  EXPECT_EQ(decode_grey(spng_file({16, 9, 8, 0, 0, 0, 1}, grey.pixels, 0)), grey);
  const GreyImage indices = changed<std::uint8_t>(grey, [](int v) { return 255 - v; });
  EXPECT_EQ(decode_grey(spng_file({16, 9, 8, 3, 0, 0, 0}, indices.pixels, 0)), grey);
  std::vector<std::uint8_t> with_alpha;
  for (const std::uint8_t v : grey.pixels) with_alpha.insert(with_alpha.end(), {v, 255});
  EXPECT_EQ(decode_grey(spng_file({16, 9, 8, 4, 0, 0, 0}, with_alpha, 0)), grey);
}

TEST(ImageFile, RgbBgrAndSixteenBitsGiveTheSameGrey) {
  const GreyImage grey = noise_image(40, 30);
  EXPECT_EQ(decode_grey(encode_png(in_colour(grey))), grey);
  for (const int factor : {1, 4, 16, 64, 256, 257}) {
    EXPECT_EQ(decode_grey(encode_png(changed<std::uint16_t>(grey, [&](int v) { return v * factor; }))), grey)
        << factor;
  }
  const RawImage rgb = as_raw(flat_image(4, 4, Rgb{200, 100, 0}), "rgb8");
  const RawImage bgr = as_raw(flat_image(4, 4, Rgb{0, 100, 200}), "bgr8");
  EXPECT_EQ(to_grey(rgb), to_grey(bgr));
  EXPECT_EQ(to_colour(rgb), to_colour(bgr));
  EXPECT_NEAR(to_grey(rgb).pixels[0], 0.299 * 200 + 0.587 * 100, 1);
}

TEST(ImageFile, EachBayerPatternGivesTheScenesColour) {
  const Rgb scene = {200, 100, 30};
  for (const std::string pattern : {"rggb", "bggr", "gbrg", "grbg"}) {
    GreyImage mosaic(8, 8);
    for (int y = 0; y < 8; ++y) {
      for (int x = 0; x < 8; ++x)
        mosaic.row(y)[x] = scene[std::string("rgb").find(pattern[y % 2 * 2 + x % 2])];
    }
    const RawImage raw = as_raw(mosaic, "bayer_" + pattern + "8");
    EXPECT_THAT(to_colour(raw).pixels, Each(scene)) << pattern;
    EXPECT_EQ(to_grey(raw), to_grey(as_raw(flat_image(8, 8, scene), "rgb8"))) << pattern;
  }
}

TEST(ImageFile, JpegGivesOneGreyWithOrWithoutColour) {
  const GreyImage grey = noise_image(40, 30);
  ColourImage tinted = in_colour(grey);
  const GreyImage decoded = decode_grey(jpeg_file(tinted));
  for (std::size_t i = 0; i < grey.pixels.size(); ++i) ASSERT_NEAR(decoded.pixels[i], grey.pixels[i], 2);
  for (Rgb& pixel : tinted.pixels) pixel[0] = 255;
  EXPECT_EQ(to_grey(decode_image(jpeg_file(tinted), true)), decode_grey(jpeg_file(tinted)));
  EXPECT_GT(decode_colour(jpeg_file(flat_image(8, 8, Rgb{250, 0, 0}))).pixels[0][0], 240);
}

TEST(ImageFile, NetpbmHasCommentsAndBigEndianSamples) {
  EXPECT_THAT(decode_grey("P5\n# made by hand\n2 1\n255\n\n ").pixels, ElementsAre('\n', ' '));
  EXPECT_THAT(decode_colour("P6 1 1 255 abc").pixels, ElementsAre(Rgb{'a', 'b', 'c'}));
  EXPECT_THAT(decode_depth("P5 1 1 65535 \x01\x02", 1).pixels, ElementsAre(258));
}

TEST(ImageFile, RowsMayBePaddedButNotShort) {
  EXPECT_THAT(to_grey(copy_pixels({"mono8", 2, 2, 3, false, "ab-cd"})).pixels,
              ElementsAre('a', 'b', 'c', 'd'));
  EXPECT_THAT(to_grey(copy_pixels({"yuv422", 2, 1, 0, false, "uavb"})).pixels, ElementsAre('a', 'b'));
  EXPECT_THAT(refusal([] { copy_pixels({"mono8", 2, 2, 3, false, "ab-c"}); }), HasSubstr("too few"));
  EXPECT_THAT(refusal([] { copy_pixels({"nv21", 2, 2, 0, false, "abcdef"}); }), HasSubstr("'nv21'"));
}

TEST(ImageFile, DepthIsZeroWhereNothingWasMeasured) {
  DepthImage floats(5, 1);
  floats.pixels = {1.5F, std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(), -1,
                   0};
  EXPECT_THAT(to_depth(as_raw(floats, "32FC1"), 1).pixels, ElementsAre(1.5F, 0, 0, 0, 0));
  Image<std::uint16_t> words(3, 1);
  words.pixels = {2000, 65535, 0};
  EXPECT_THAT(to_depth(as_raw(words, "mono16"), 1000).pixels, ElementsAre(testing::FloatEq(2), 0, 0));
  EXPECT_THAT(refusal([] { decode_depth(encode_png(noise_image(4, 4)), 1000); }), HasSubstr("16 bits"));
}

TEST(ImageFile, AFileCutOrChangedAnywhereIsRefusedOrUnharmed) {
  const GreyImage grey = noise_image(24, 16);
  for (const std::string& file : {encode_png(grey), jpeg_file(in_colour(grey))}) {
    const GreyImage whole = decode_grey(file);
    const auto check = [&](const std::string& bytes) {
      refusal([&] { EXPECT_EQ(decode_grey(bytes), whole); });
    };
    for (std::size_t at = 0; at < file.size(); ++at) {
      check(file.substr(0, at));
      // JPEG has no checksum.
      if (file.starts_with("\x89PNG"))
        check(std::string(file).replace(at, 1, 1, static_cast<char>(~file[at])));
    }
    EXPECT_THAT(refusal([&] { decode_grey(file.substr(0, file.size() - 60)); }), HasSubstr("damaged"));
  }
}

TEST(ImageFile, SizesAreCheckedBeforeDecoding) {
  const auto png_claiming = [](std::uint32_t side) {
    std::string file = encode_png(noise_image(4, 4));
    file.replace(16, 8, bytes_of(__builtin_bswap32(side), __builtin_bswap32(side)));
    const auto crc = static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(&file[12]), 17));
    return file.replace(29, 4, bytes_of(__builtin_bswap32(crc)));
  };
  EXPECT_THAT(refusal([&] { decode_grey(png_claiming(100000)); }),
              HasSubstr("100000x100000 is over the limit"));
  EXPECT_THAT(refusal([&] { decode_grey(png_claiming(8000)); }), HasSubstr("cannot hold"));
  EXPECT_THAT(refusal([] { decode_grey("P5 16000 16000 255 x"); }), HasSubstr("over the limit"));
  std::string jpeg = jpeg_file(flat_image(8, 8, Rgb{}));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\x01\xF0\x01");
  EXPECT_THAT(refusal([&] { decode_grey(jpeg); }), HasSubstr("over the limit"));
}

}  // namespace
}  // namespace cairn
