#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/inputs/picture_layout.h"
#include "analysis/inputs/reals.h"
#include "analysis/inputs/resize.h"
#include "analysis/inputs/sources.h"
#include "core/error.h"
#include "core/text.h"
#include "formats/media/normalization.h"

namespace allot {
namespace {

// How a picture's bytes become an input's values.
struct Scaling {
  Normalization normalization;
  bool yields_codes = false;  // Otherwise it yields real values, which a quantized input has yet to quantize.
  std::string description;

  float Apply(int channel, uint8_t byte) const {
    const auto& [mean, stddev] = normalization;
    return (static_cast<float>(byte) - mean[channel % mean.size()]) / stddev[channel % stddev.size()];
  }
};

Scaling DefaultScaling(const TensorInfo& input) {
  const auto scaling = [&](float mean, float stddev, bool yields_codes, std::string_view what) {
    return Scaling{{{mean}, {stddev}}, yields_codes, fmt::format("{} (the default for {})", what, Name(input.type))};
  };
  if (input.type == DataType::kInt8) return scaling(128, 1, true, "bytes less 128");
  if (input.type == DataType::kUInt8) return scaling(0, 1, true, "bytes as they are");
  if (IsFloat(input.type) || IsQuantized(input)) return scaling(0, 255, false, "scaled to 0..1");
  return scaling(0, 1, true, "bytes as they are");
}

// The mean or the standard deviation, from the first source that has one.
struct Parameter {
  std::vector<float> values;
  std::string_view source;
};

Result<Parameter> Choose(std::string_view name, const std::vector<float>& given, const std::vector<float>& in_metadata,
                         float neutral, int channels) {
  Parameter chosen{{neutral}, "by default"};
  if (!in_metadata.empty()) chosen = {in_metadata, "from the model's metadata"};
  if (!given.empty()) chosen = {given, "as given"};
  ALLOT_REQUIRE(chosen.values.size() == 1 || std::ssize(chosen.values) == channels, kInvalidInput,
                "the {} {} has {}, but the input has {}", name, chosen.source, Counted(chosen.values.size(), "value"),
                Counted(channels, "channel"));
  ALLOT_REQUIRE(std::ranges::all_of(chosen.values, [](float value) { return std::isfinite(value); }), kInvalidInput,
                "the {} {} is not finite", name, chosen.source);
  return chosen;
}

Result<Scaling> ChooseScaling(const TensorInfo& input, int channels, const PictureOptions& options,
                              std::span<const std::byte> tflite_metadata, size_t input_index) {
  // Metadata speaks of real values. Plain integers cannot hold those, so such a model normalizes for itself.
  Normalization metadata;
  if ((IsFloat(input.type) || IsQuantized(input)) && (options.mean.empty() || options.stddev.empty())) {
    Result<Normalization> read = ReadNormalization(tflite_metadata, input_index);
    ALLOT_VALIDATE(read.ok(), "{}; give a mean and a std to do without it", read.error().message);
    metadata = *std::move(read);
  }
  if (options.mean.empty() && options.stddev.empty() && metadata.mean.empty() && metadata.stddev.empty()) {
    return DefaultScaling(input);
  }

  ALLOT_ASSIGN(const Parameter mean, Choose("mean", options.mean, metadata.mean, 0, channels));
  ALLOT_ASSIGN(const Parameter stddev, Choose("std", options.stddev, metadata.stddev, 1, channels));
  ALLOT_REQUIRE(std::ranges::count(stddev.values, 0.0F) == 0, kInvalidInput, "the std {} must not be 0", stddev.source);
  const std::string mean_source = mean.source == stddev.source ? "" : fmt::format(" {}", mean.source);
  return Scaling{.normalization = {mean.values, stddev.values},
                 .description = fmt::format("mean {}{} and std {} {}", fmt::join(mean.values, ","), mean_source,
                                            fmt::join(stddev.values, ","), stddev.source)};
}

// The converter declares an open side as 1, which is no size to run at. Such a side follows the picture.
Shape ShapeFor(const Picture& picture, const TensorInfo& input, const PictureLayout& layout) {
  Shape shape = input.shape;
  int64_t& height = shape[layout.height_axis];
  int64_t& width = shape[layout.width_axis];
  const auto in_proportion = [](int64_t side, int64_t numerator, int64_t denominator) {
    return std::max<int64_t>(1, (side * numerator + denominator / 2) / denominator);
  };
  if (height <= 1 && width <= 1) {
    height = picture.height;
    width = picture.width;
  } else if (height <= 1) {
    height = in_proportion(width, picture.height, picture.width);
  } else if (width <= 1) {
    width = in_proportion(height, picture.width, picture.height);
  }
  return shape;
}

// With the weights of ITU-R BT.601, as in JPEG.
uint8_t Grey(const uint8_t* rgb) {
  return static_cast<uint8_t>((299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000);
}

// Gives every item of the batch the same picture.
void Fill(Array& array, const Picture& picture, const PictureLayout& layout, const Scaling& scaling, bool bgr) {
  TensorInfo stored = array.info;
  if (scaling.yields_codes) stored.quantization = {};
  const RealWriter writer({stored, array.bytes.data()});
  const int64_t pixels = int64_t{picture.width} * picture.height;
  for (int64_t item = 0; item < stored.element_count(); item += pixels * layout.channels) {
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      const uint8_t* rgb = &picture.rgb[pixel * Picture::kChannels];
      for (int channel = 0; channel < layout.channels; ++channel) {
        const uint8_t byte = layout.channels == 1 ? Grey(rgb) : rgb[bgr ? 2 - channel : channel];
        const int64_t offset = layout.planar ? channel * pixels + pixel : pixel * layout.channels + channel;
        writer.Set(item + offset, scaling.Apply(channel, byte));
      }
    }
  }
}

std::string DescribeSizes(const Picture& original, const Picture& resized, ResizeMode mode) {
  constexpr std::string_view kVerbs[] = {"stretched", "letterboxed", "cropped and scaled"};  // By ResizeMode.
  std::string text = fmt::format("{}x{} picture", original.width, original.height);
  if (original.width == resized.width && original.height == resized.height) return text;
  return fmt::format("{} {} to {}x{}", text, kVerbs[static_cast<int>(mode)], resized.width, resized.height);
}

std::string DescribeChannels(const PictureLayout& layout, bool bgr) {
  if (layout.channels == 1) return "grey";
  return fmt::format("{}{}", bgr ? "BGR" : "RGB", layout.planar ? " with the channels first" : "");
}

}  // namespace

Result<LoadedInput> FromPicture(Picture picture, const TensorInfo& input, const PictureOptions& options,
                                std::span<const std::byte> tflite_metadata, size_t input_index) {
  const std::optional<PictureLayout> layout = PictureLayoutOf(input);
  ALLOT_REQUIRE(layout, kInvalidInput,
                "it is a picture, which needs an input like [1, height, width, 3], but the model expects {} {}",
                AcceptedShape(input), Name(input.type));
  ALLOT_ASSIGN(const Scaling scaling, ChooseScaling(input, layout->channels, options, tflite_metadata, input_index));
  const Shape shape = ShapeFor(picture, input, *layout);
  ALLOT_ASSIGN(const Resized resized,
               Resize(picture, shape[layout->width_axis], shape[layout->height_axis], options.resize));

  Array array = ArrayFor(input, shape);
  Fill(array, resized.picture, *layout, scaling, options.bgr);

  std::vector<std::string> steps = {DescribeSizes(picture, resized.picture, options.resize),
                                    DescribeChannels(*layout, options.bgr), scaling.description};
  if (IsQuantized(input) && !scaling.yields_codes) steps.push_back(fmt::format("quantized to {}", Name(input.type)));
  if (input.rank() == 4 && shape[0] > 1) steps.push_back(fmt::format("repeated for a batch of {}", shape[0]));
  return LoadedInput{.array = std::move(array),
                     .description = Join(steps),
                     .picture = SourcePicture{std::move(picture), resized.frame}};
}

}  // namespace allot
