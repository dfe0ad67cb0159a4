#include <flatbuffers/flatbuffers.h>

#include <cmath>

#include "allot/tools/inputs.h"
#include "tests/support/arrays.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

Result<LoadedInput> Load(const TensorInfo& input, const Picture& picture, const PictureOptions& options = {},
                         const std::string& metadata = "") {
  const TemporaryFolder folder;
  const std::string path = folder.Write("misnamed.npy", StringOf(ValueOf(EncodePicture(picture, "picture.png"))));
  const Result<std::vector<LoadedInput>> loaded = LoadInputs({&input, 1}, BytesOf(metadata), {&path, 1}, options, 0);
  if (!loaded.ok()) return loaded.error();
  return loaded->front();
}

// Written by field id, and not through Allot's schema, so that it checks that schema.
std::string MetadataWith(const std::vector<float>& mean, const std::vector<float>& stddev) {
  flatbuffers::FlatBufferBuilder builder;
  const auto id = flatbuffers::FieldIndexToOffset;
  const auto table = [&](const auto& add_fields) {
    const flatbuffers::uoffset_t start = builder.StartTable();
    add_fields();
    return flatbuffers::Offset<void>(builder.EndTable(start));
  };
  const auto table_listing = [&](flatbuffers::voffset_t field, flatbuffers::Offset<void> element) {
    const auto list = builder.CreateVector(&element, 1);
    return table([&] { builder.AddOffset(id(field), list); });
  };
  const auto means = builder.CreateVector(mean);
  const auto stddevs = builder.CreateVector(stddev);
  const auto normalization = table([&] {
    builder.AddOffset(id(0), means);
    builder.AddOffset(id(1), stddevs);
  });
  const auto step = table([&] {
    builder.AddElement<uint8_t>(id(0), 1, 0);
    builder.AddOffset(id(1), normalization);
  });
  builder.Finish(table_listing(3, table_listing(2, table_listing(4, step))), "M001");
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

// What an input of that type gets for the colour (0, 51, 255).
template <typename T>
std::vector<T> PixelFor(const PictureOptions& options = {}, const std::string& metadata = "",
                        const Quantization& quantization = {}) {
  const TensorInfo input{.type = DataTypeOf<T>(), .shape = {1, 2, 2, 3}, .quantization = quantization};
  std::vector<T> values = ValuesOf<T>(ValueOf(Load(input, {1, 1, {0, 51, 255}}, options, metadata)).array);
  values.resize(3);
  return values;
}

Picture Grey(int width, int height, const std::vector<uint8_t>& levels) {
  Picture picture = ValueOf(Picture::Black(width, height));
  for (size_t i = 0; i < picture.rgb.size(); ++i) picture.rgb[i] = levels[i / 3 % levels.size()];
  return picture;
}

TensorInfo GreyInput(int width, int height) { return {.type = kUInt8, .shape = {1, height, width, 1}}; }

TEST(PictureInput, HasDefaultsForEachType) {
  EXPECT_THAT(PixelFor<uint8_t>({}, "", {{0.5}, {128}}), ElementsAre(0, 51, 255));
  EXPECT_THAT(PixelFor<int8_t>({}, "", {{0.5}, {3}}), ElementsAre(-128, -77, 127));
  EXPECT_THAT(PixelFor<int16_t>({}, "", {{0.001F}, {0}}), ElementsAre(0, 200, 1000));
  EXPECT_THAT(PixelFor<int32_t>(), ElementsAre(0, 51, 255));
  EXPECT_THAT(PixelFor<float>(), ElementsAre(0, 0.2F, 1));
}

TEST(PictureInput, IsNormalizedAndThenQuantized) {
  EXPECT_THAT(PixelFor<float>({.mean = {5, 1, 0}, .bgr = true}), ElementsAre(250, 50, 0));
  EXPECT_THAT(PixelFor<int8_t>({.mean = {51}, .stddev = {51}}, "", {{0.1F}, {2}}), ElementsAre(-8, 2, 42));
}

TEST(PictureInput, OptionsComeBeforeMetadata) {
  const std::string metadata = MetadataWith({51}, {51, 1, 102});
  EXPECT_THAT(PixelFor<float>({}, metadata), ElementsAre(-1, 0, 2));
  EXPECT_THAT(PixelFor<float>({.mean = {0}}, metadata), ElementsAre(0, 51, 2.5));
  EXPECT_THAT(PixelFor<uint8_t>({}, metadata), ElementsAre(0, 51, 255));
  EXPECT_THAT(ValueOf(Load({.shape = {1, 2, 4, 3}}, Grey(8, 6, {0}), {.mean = {0}}, metadata)).description,
              HasSubstr("8x6 picture stretched to 4x2, RGB, mean 0 as given and std 51,1,102 from the model's"));
}

TEST(PictureInput, RefusesAnUnusableNormalization) {
  const TensorInfo input{.shape = {1, 2, 2, 3}};
  const Picture picture = Grey(2, 2, {0});
  EXPECT_TRUE(FailsWith(Load(input, picture, {.mean = {1, 2}}), "2 values, but the input has 3 channels"));
  EXPECT_TRUE(FailsWith(Load(input, picture, {.mean = {NAN}}), "not finite"));
  EXPECT_TRUE(FailsWith(Load(input, picture, {}, MetadataWith({0}, {0})), "metadata must not be 0"));

  const std::string metadata = MetadataWith({0}, {1});
  for (size_t length = 1; length < metadata.size(); ++length) {
    ASSERT_TRUE(FailsWith(Load(input, picture, {}, metadata.substr(0, length)), "metadata is damaged"));
  }
  EXPECT_TRUE(Succeeds(Load(input, picture, {.mean = {0}, .stddev = {1}}, "damaged")));
}

TEST(PictureInput, SuitsOtherLayouts) {
  const auto values_for = [](const Shape& shape) {
    return ValuesOf<uint8_t>(ValueOf(Load({.type = kUInt8, .shape = shape}, {1, 1, {255, 0, 9}})).array);
  };
  EXPECT_THAT(values_for({1, 2, 2}), ElementsAre(77, 77, 77, 77));
  EXPECT_THAT(values_for({2, 2, 2, 1}), testing::AllOf(testing::SizeIs(8), Each(77)));
  EXPECT_THAT(values_for({1, 3, 2, 2}), ElementsAre(255, 255, 255, 255, 0, 0, 0, 0, 9, 9, 9, 9));
  for (const Shape& shape : {Shape{1, 12}, Shape{1, 16000, 1}, Shape{1, 8, 8, 4}}) {
    EXPECT_TRUE(FailsWith(Load({.shape = shape}, Grey(2, 2, {0})), "the model expects " + ToString(shape)));
  }
}

TEST(PictureInput, OpenSidesDeclaredAsOneFollowThePicture) {
  const auto shape_for = [](const Shape& declared) {
    return ValueOf(Load({.shape = declared, .shape_signature = {1, -1, -1, 3}}, Grey(12, 4, {0}))).array.info.shape;
  };
  EXPECT_THAT(shape_for({1, 1, 1, 3}), ElementsAre(1, 4, 12, 3));
  EXPECT_THAT(shape_for({1, 2, 1, 3}), ElementsAre(1, 2, 6, 3));
  EXPECT_THAT(shape_for({1, 5, 5, 3}), ElementsAre(1, 5, 5, 3));
}

TEST(PictureInput, LetterboxAndCropMapBackToThePicture) {
  const Picture wide = Grey(4, 2, {10, 20, 30, 40});
  const LoadedInput boxed = ValueOf(Load(GreyInput(4, 4), wide, {.resize = ResizeMode::kLetterbox}));
  EXPECT_THAT(ValuesOf<uint8_t>(boxed.array), ElementsAre(0, 0, 0, 0, 10, 20, 30, 40, 10, 20, 30, 40, 0, 0, 0, 0));
  EXPECT_EQ(boxed.picture->frame, (Box{0, -1, 4, 3}));
  EXPECT_EQ(boxed.picture->original, wide);

  const LoadedInput cropped = ValueOf(Load(GreyInput(2, 2), wide, {.resize = ResizeMode::kCrop}));
  EXPECT_THAT(ValuesOf<uint8_t>(cropped.array), ElementsAre(20, 30, 20, 30));
  EXPECT_EQ(cropped.picture->frame, (Box{1, 0, 3, 2}));

  EXPECT_EQ(ValueOf(Load(GreyInput(7, 7), wide)).picture->frame, wide.bounds());
}

TEST(PictureInput, ScalingUpInterpolatesAndScalingDownAverages) {
  EXPECT_THAT(ValuesOf<uint8_t>(ValueOf(Load(GreyInput(4, 2), Grey(2, 1, {0, 100}))).array),
              ElementsAre(0, 25, 75, 100, 0, 25, 75, 100));
  // Sampling these stripes would hit only one of their two levels at a time.
  const std::vector<uint8_t> shrunk = ValuesOf<uint8_t>(ValueOf(Load(GreyInput(8, 2), Grey(72, 2, {0, 200}))).array);
  EXPECT_THAT(shrunk, Each(testing::AllOf(testing::Ge(95), testing::Le(105))));
}

TEST(PictureInput, APlainPictureStaysPlainAtAnyProportions) {
  for (const int width : {1, 3, 500}) {
    for (const int height : {1, 8, 301}) {
      for (const ResizeMode mode : {ResizeMode::kStretch, ResizeMode::kLetterbox, ResizeMode::kCrop}) {
        const LoadedInput loaded = ValueOf(Load(GreyInput(5, 9), Grey(width, height, {255}), {.resize = mode}));
        const uint8_t bars = mode == ResizeMode::kLetterbox ? 0 : 255;
        EXPECT_THAT(ValuesOf<uint8_t>(loaded.array), Each(testing::AnyOf(255, bars)));
        EXPECT_EQ(ValuesOf<uint8_t>(loaded.array)[4 * 5 + 2], 255);
      }
    }
  }
}

}  // namespace
}  // namespace allot::test
