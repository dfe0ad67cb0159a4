#include "allot/tools/picture.h"

#include <random>

#include "tests/formats/media/picture_files.h"
#include "tests/support/arrays.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

Result<Picture> Decode(const std::string& file) { return DecodePicture(BytesOf(file)); }
std::vector<uint8_t> RgbOf(const PngRecipe& recipe) { return ValueOf(Decode(MakePng(recipe))).rgb; }

Picture Noise(int width, int height) {
  Picture picture = ValueOf(Picture::Black(width, height));
  std::mt19937 random(1);
  for (uint8_t& sample : picture.rgb) sample = static_cast<uint8_t>(random());
  return picture;
}

TEST(Png, EveryColourModelBecomesRgb) {
  using enum PngRecipe::Colour;
  EXPECT_THAT(RgbOf({.colour = kGrey, .rows = {7}}), ElementsAre(7, 7, 7));
  EXPECT_THAT(RgbOf({.width = 2, .colour = kGrey, .bits = 1, .rows = {0x80}}), ElementsAre(255, 255, 255, 0, 0, 0));
  EXPECT_THAT(RgbOf({.colour = kGreyAlpha, .bits = 16, .rows = {9, 9, 0, 0}}), ElementsAre(9, 9, 9));
  EXPECT_THAT(RgbOf({.colour = kRgba, .rows = {1, 2, 3, 100}}), ElementsAre(1, 2, 3));
  EXPECT_THAT(RgbOf({.bits = 16, .rows = {0, 0, 128, 128, 255, 255}}), ElementsAre(0, 128, 255));
  EXPECT_THAT(RgbOf({.width = 2,
                     .colour = kPalette,
                     .bits = 4,
                     .rows = {0x10},
                     .palette = {1, 2, 3, 4, 5, 6},
                     .first_entry_transparent = true}),
              ElementsAre(4, 5, 6, 1, 2, 3));
}

TEST(Png, ReadsInterlacedRows) {
  const Picture noise = Noise(11, 9);
  EXPECT_EQ(RgbOf({.width = 11, .height = 9, .rows = noise.rgb, .interlaced = true}), noise.rgb);
}

TEST(Png, RefusesAHugeSizeByItsHeader) {
  EXPECT_TRUE(FailsWith(Decode(MakePng({.width = 60000, .height = 60000})), "60000x60000 pixels is too large"));
  EXPECT_TRUE(FailsWith(Decode(MakePng({.width = 2000000})), "2000000x1 pixels is too large"));
}

TEST(Jpeg, EveryColourModelBecomesRgb) {
  using enum JpegRecipe::Colour;
  const std::pair<JpegRecipe, std::vector<int>> cases[] = {
      {{.colour = kGrey, .pixel = {90}}, {90, 90, 90}},
      {{.pixel = {200, 100, 50}}, {200, 100, 50}},
      {{.pixel = {200, 100, 50}, .progressive = true}, {200, 100, 50}},
      {{.colour = kCmyk, .pixel = {200, 100, 50, 128}}, {100, 50, 25}},
      {{.colour = kYcck, .pixel = {200, 100, 50, 128}}, {100, 50, 25}},
      {{.colour = kCmyk, .pixel = {55, 155, 205, 127}, .adobe_marker = false}, {100, 50, 25}},
  };
  for (const auto& [recipe, expected] : cases) {
    const Picture picture = ValueOf(Decode(MakeJpeg(recipe)));
    for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(picture.pixel(15, 7)[channel], expected[channel], 2);
  }
}

TEST(Jpeg, IsTruncatedEvenIfAnEndMarkerFollows) {
  const std::string file = StringOf(ValueOf(EncodePicture(Noise(64, 64), "noise.jpg")));
  EXPECT_TRUE(FailsWith(Decode(file.substr(0, file.size() / 2) + "\xFF\xD9"), "premature end"));
}

TEST(Jpeg, FindsExifAfterXmp) {
  const std::string exif = "Exif\0\0"s + MakeExif(6, true);
  const Picture picture = ValueOf(Decode(MakeJpeg({.pixel = {1, 2, 3}, .app1_segments = {"<xmp/>", exif}})));
  EXPECT_EQ(picture.width, 8);
  EXPECT_EQ(picture.height, 16);
}

// Stores the rows "abc" and "def" as grey levels, and reads the upright ones back.
std::string UprightRows(const std::string& exif) {
  const Picture picture = ValueOf(Decode(MakePng(
      {.width = 3, .height = 2, .colour = PngRecipe::kGrey, .rows = {'a', 'b', 'c', 'd', 'e', 'f'}, .exif = exif})));
  std::string rows;
  for (int y = 0; y < picture.height; ++y) {
    if (y > 0) rows += '/';
    for (int x = 0; x < picture.width; ++x) rows += static_cast<char>(*picture.pixel(x, y));
  }
  return rows;
}

TEST(Picture, IsTurnedUpright) {
  const char* const upright[] = {"abc/def",  "cba/fed",  "fed/cba",  "def/abc",
                                 "ad/be/cf", "da/eb/fc", "fc/eb/da", "cf/be/ad"};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    EXPECT_EQ(UprightRows(MakeExif(orientation, false)), upright[orientation - 1]);
    EXPECT_EQ(UprightRows(MakeExif(orientation, true)), upright[orientation - 1]);
  }
}

TEST(Picture, IgnoresDamagedExif) {
  EXPECT_EQ(UprightRows(MakeExif(9, false)), "abc/def");
  EXPECT_EQ(UprightRows(MakeExif(6, false).substr(0, 31)), "abc/def");
  EXPECT_EQ(UprightRows("II*\0\xFF\xFF\xFF\xFF"s), "abc/def");
}

TEST(Picture, IsEncodedAsItsNameSays) {
  const Picture noise = Noise(80, 60);
  EXPECT_EQ(ValueOf(DecodePicture(ValueOf(EncodePicture(noise, "a.jpg/b.PNG")))), noise);

  const std::vector<std::byte> jpeg = ValueOf(EncodePicture(noise, "b.jpeg"));
  EXPECT_THAT(StringOf(jpeg), testing::AllOf(testing::StartsWith("\xFF\xD8"), testing::EndsWith("\xFF\xD9")));
  const Picture lossy = ValueOf(DecodePicture(jpeg));
  ASSERT_EQ(lossy.bounds(), noise.bounds());
  for (size_t i = 0; i < noise.rgb.size(); ++i) ASSERT_NEAR(lossy.rgb[i], noise.rgb[i], 40);

  EXPECT_TRUE(FailsWith(EncodePicture(noise, "a.png/b"), "must end in .png"));
  EXPECT_TRUE(FailsWith(EncodePicture({.width = 2, .height = 2}, "b.png"), "does not match"));
}

TEST(Picture, NamesForeignFormats) {
  EXPECT_TRUE(FailsWith(Decode("RIFF....WEBPVP8"), "WebP"));
  EXPECT_TRUE(FailsWith(Decode(""), "neither a JPEG nor a PNG"));
}

std::vector<std::string> SampleFiles() {
  return {MakePng({.width = 5, .height = 4, .rows = Noise(5, 4).rgb, .exif = MakeExif(6, false)}),
          StringOf(ValueOf(EncodePicture(Noise(9, 9), "noise.jpg"))),
          MakeJpeg({.pixel = {1, 2, 3}, .progressive = true})};
}

TEST(Picture, TruncationAtAnyLengthIsAnError) {
  for (const std::string& file : SampleFiles()) {
    for (size_t length = 8; length < file.size(); ++length) {
      ASSERT_TRUE(FailsWith(Decode(file.substr(0, length)), "truncated")) << length << " of " << file.size();
    }
  }
}

TEST(Picture, DamageIsSilentAndNeverYieldsAnInvalidPicture) {
  std::mt19937 random(3);
  testing::internal::CaptureStderr();
  for (const std::string& intact : SampleFiles()) {
    for (int round = 0; round < 500; ++round) {
      std::string file = intact;
      file[random() % file.size()] = static_cast<char>(random());
      const Result<Picture> picture = Decode(file);
      EXPECT_TRUE(!picture.ok() || picture->valid());
    }
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace allot::test
