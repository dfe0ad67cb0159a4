#include "kernels/simd/products.h"

namespace allot::kernels::simd {
namespace {

// More than this do not stay in the second cache from one panel to the next.
constexpr int64_t kFarWeightBytes = 128 << 10;

}  // namespace

Products::Products(const Patches& patches, const TensorInfo& weights, Scaling scaling, const Routines& routines)
    : patches_(patches),
      weight_type_(weights.type),
      weight_zero_point_(ZeroPointOf(weights)),
      channel_bytes_(patches.words() * (!IsCodeType(weights.type)  ? 4
                                        : IsCodeType(patches.type) ? 2
                                                                   : 1)),
      scaling_(std::move(scaling)),
      routines_(routines) {}

const std::byte* Products::Gather(const std::byte* input, int64_t first, int64_t count, std::byte* scratch,
                                  bool is_there) const {
  if (reads_in_place()) return input;
  if (is_there) return scratch;
  if (patches_.is_pointwise()) {
    routines_.widen(patches_.type, patches_.zero_point, input, count * patches_.depth(), scratch);
  } else {
    routines_.gather(patches_, input, first, count, scratch);
  }
  return scratch;
}

void Products::Multiply(const std::byte* panel, int64_t rows, const std::byte* weights, int64_t channel,
                        const Results& results, std::byte* widened) const {
  const int64_t width = results.vectors * routines_.lanes;
  const int64_t end = (channel + width) * channel_bytes_;
  Product product = {.type = patches_.type,
                     .panel = panel,
                     .panel_stride = patches_.stride(),
                     .rows = rows,
                     .words = patches_.words(),
                     .weights = weights + channel * channel_bytes_,
                     .scales = &scaling_.scales.as<float>()[channel],
                     .results = results};
  if (rows == 1) return routines_.multiply_row(product, weight_type_, weight_zero_point_);
  if (weight_bytes() > kFarWeightBytes / 4)
    product.upcoming = {weights + end, static_cast<size_t>(std::min(width * channel_bytes_, weight_bytes() - end))};
  if (IsCodeType(patches_.type)) {
    routines_.widen(weight_type_, weight_zero_point_, std::exchange(product.weights, widened), width * channel_bytes_,
                    widened);
  } else if (IsCodeType(weight_type_)) {
    routines_.to_reals({weight_type_, std::exchange(product.weights, widened), width, product.words, results.vectors, 0,
                        product.scales},
                       reinterpret_cast<float*>(widened));
  }
  routines_.multiply(product);
}

int64_t Products::spare_bytes(int64_t rows) const {
  return routines_.can_store(patches_.window.output_channels) ? 0 : rows * routines_.block() * 4;
}

TiledLayer Products::Tiled(int64_t rows) const {
  // A short panel and its results stay in the first cache. But all the weights pass by each panel, so if they come
  // from afar or have to be widened, it is better to have many rows in the second.
  constexpr int64_t kSmallPanelBytes = 24 << 10;
  constexpr int64_t kLargePanelBytes = 256 << 10;
  const int64_t channels = patches_.window.output_channels;
  const auto element = static_cast<int64_t>(ElementSize(patches_.type));
  const bool is_far = weight_bytes() > kFarWeightBytes;
  const int64_t enough = kTileRows * (is_far ? 22 : IsCodeType(weight_type_) ? 16 : 8);
  const int64_t fitting = std::max(kSmallPanelBytes / (panel_row_bytes() + channels * element),
                                   std::min(enough, kLargePanelBytes / panel_row_bytes()));
  const int64_t most_rows = std::min(RoundUp(rows, kTileRows), RoundUp(std::max(fitting, 5 * kTileRows), kTileRows));

  ScratchParts scratch;
  for (const int64_t bytes : {panel_bytes(most_rows), widened_bytes(), spare_bytes(most_rows)}) scratch.Add(bytes);
  // Threads that share out the channels each read all the patches, and those that share out the pixels all the weights.
  return {.rows = rows,
          .most_rows = most_rows,
          .least_rows = channels > rows ? most_rows : 4 * kTileRows,
          .row_unit = kTileRows,
          .channels = channels,
          .type = patches_.type,
          .splits_channels = true,
          .input_row_bytes = patches_.is_pointwise() ? patches_.depth() * element : 0,
          .scratch_bytes = scratch.bytes()};
}

void Products::Run(const TileCall& call, const std::byte* weights, int64_t most_rows) const {
  const Tile& tile = call.tile;
  ScratchParts parts;
  std::byte* gathered = call.scratch + parts.Add(panel_bytes(most_rows));
  std::byte* widened = call.scratch + parts.Add(widened_bytes());
  std::byte* spare = call.scratch + parts.Add(spare_bytes(most_rows));
  const std::byte* panel = Gather(call.input, tile.first_row, tile.rows(), gathered, tile.has_rows_of(call.previous));
  const size_t element = ElementSize(patches_.type);
  for (int64_t channel = tile.first_channel; channel < tile.end_channel; channel += routines_.block()) {
    const int64_t width = std::min(routines_.block(), tile.end_channel - channel);
    WriteBlock(scaling_.At(channel, width, call.output + channel * element, patches_.window.output_channels, routines_),
               tile.rows(), routines_, spare,
               [&](const Results& results) { Multiply(panel, tile.rows(), weights, channel, results, widened); });
  }
}

}  // namespace allot::kernels::simd
