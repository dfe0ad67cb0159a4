#include "kernels/simd/tiling.h"

#include <algorithm>
#include <numeric>

namespace allot::kernels::simd {
namespace {

// The tiles of a layer, in an order in which each can reuse most from the one before: by group, by strip of rows, and
// by channels.
class Tiling {
 public:
  Tiling(const TiledLayer& layer, const Target& target)
      : rows_(layer.rows),
        row_unit_(layer.row_unit),
        channels_(layer.channels),
        // Two threads must not write one cache line.
        channel_unit_(std::max<int64_t>(target.routines.block(), kAlignment / ElementSize(layer.type))),
        strips_(DivideUp(layer.rows, layer.most_rows)) {
    // A few microseconds of work, which is what it takes to start a thread and to fetch its data from another's cache.
    constexpr double kOperationsForAThread = 120'000;
    // Cores differ in speed, by their kind or by what else they run, so the quicker must find tiles to take over.
    constexpr int64_t kTilesForAThread = 6;
    threads_ = static_cast<int64_t>(std::clamp<double>(layer.operations / kOperationsForAThread, 1, target.threads));
    if (threads_ > 1) {
      const auto tiles = static_cast<int64_t>(std::min<double>(
          kTilesForAThread, 2 * layer.operations / kOperationsForAThread / static_cast<double>(threads_)));
      const int64_t wanted = DivideUp(tiles * threads_, layer.groups);
      strips_ = std::max(strips_, std::min(wanted, layer.rows / layer.least_rows));
      if (strips_ > 1 || !layer.splits_channels)
        strips_ = RoundUp(strips_, threads_ / std::gcd(threads_, layer.groups));
      strips_ = std::min(strips_, DivideUp(rows_, row_unit_));
      if (layer.splits_channels) parts_ = std::clamp<int64_t>(wanted / strips_, 1, DivideUp(channels_, channel_unit_));
    }
    count_ = layer.groups * strips_ * parts_;
  }

  bool is_shared() const { return threads_ > 1; }
  int64_t count() const { return count_; }

  Tile operator[](int64_t index) const {
    const auto border = [](int64_t piece, int64_t pieces, int64_t size, int64_t unit) {
      return std::min(size, DivideUp(size, unit) * piece / pieces * unit);
    };
    const int64_t part = index % parts_;
    const int64_t strip = index / parts_ % strips_;
    const int64_t start = index / parts_ / strips_ * rows_;
    return {start + border(strip, strips_, rows_, row_unit_), start + border(strip + 1, strips_, rows_, row_unit_),
            border(part, parts_, channels_, channel_unit_), border(part + 1, parts_, channels_, channel_unit_)};
  }

 private:
  int64_t rows_;
  int64_t row_unit_;
  int64_t channels_;
  int64_t channel_unit_;
  int64_t strips_;
  int64_t parts_ = 1;
  int64_t threads_ = 1;
  int64_t count_ = 0;
};

double ElementsOf(const TiledLayer& layer) {
  return static_cast<double>(layer.groups * layer.rows * layer.pixels_in_row * layer.channels);
}

}  // namespace

TiledLayer Alone(Epilogue epilogue, const TensorInfo& output) {
  constexpr int64_t kBytesAtATime = 16 << 10;
  constexpr int64_t kEnoughRows = 8 * kTileRows;  // For a product that reads them.
  const int64_t channels = output.shape.empty() ? 1 : output.shape.back();
  const int64_t row_bytes = channels * static_cast<int64_t>(ElementSize(output.type));
  const double operations = epilogue.cost() * static_cast<double>(output.element_count());
  return {.rows = output.element_count() / channels,
          .most_rows = std::max(kEnoughRows, kBytesAtATime / row_bytes),
          .least_rows = DivideUp(kBytesAtATime / 4, row_bytes),
          .channels = channels,
          .type = output.type,
          .input_row_bytes = row_bytes,
          .operations = operations,
          .run = [channels, epilogue = std::move(epilogue)](const TileCall& call) {
            epilogue.Run(call.tile, call.input, call.output, channels, call.buffers);
          }};
}

TiledLayer Followed(TiledLayer layer, Epilogue epilogue) {
  if (epilogue.empty()) return layer;
  layer.operations += epilogue.cost() * ElementsOf(layer);
  layer.splits_channels &= !epilogue.needs_all_channels();
  layer.run = [run = std::move(layer.run), epilogue = std::move(epilogue), pixels = layer.pixels_in_row,
               channels = layer.channels, element = ElementSize(layer.type)](const TileCall& call) {
    run(call);
    const Tile& tile = call.tile;
    std::byte* corner = call.output + tile.first_channel * element;
    epilogue.Run({tile.first_row * pixels, tile.end_row * pixels, tile.first_channel, tile.end_channel}, corner, corner,
                 channels, call.buffers);
  };
  return layer;
}

TiledLayer Piped(TiledLayer first, TiledLayer second) {
  ScratchParts scratch;
  scratch.Add(static_cast<int64_t>(first.scratch_bytes));
  const size_t between = scratch.Add(first.most_rows * first.row_bytes());
  const size_t second_scratch = scratch.Add(static_cast<int64_t>(second.scratch_bytes));
  auto run_first = std::exchange(first.run, nullptr);

  TiledLayer both = first;
  both.channels = second.channels;
  both.type = second.type;
  both.splits_channels = false;
  both.operations += second.operations;
  both.scratch_bytes = scratch.bytes();
  both.run = [=, run_first = std::move(run_first), second = std::move(second), pixels = first.pixels_in_row,
              channels = first.channels](const TileCall& call) {
    const auto& [tile, previous, buffers, input, output, memory] = call;
    run_first({{tile.first_row, tile.end_row, 0, channels},
               {previous.first_row, previous.end_row, 0, channels},
               buffers,
               input,
               memory + between,
               memory});
    const int64_t start = tile.first_row * pixels;
    const int64_t count = tile.rows() * pixels;
    const int64_t step = RoundUp(DivideUp(count, DivideUp(count, second.most_rows)), second.row_unit);
    Tile done = {previous.first_row * pixels, previous.end_row * pixels, 0, second.channels};
    for (int64_t row = 0; row < count; row += step) {
      const Tile part = {start + row, start + std::min(row + step, count), 0, second.channels};
      second.run({part, std::exchange(done, part), buffers, memory + between + row * second.input_row_bytes,
                  output + row * second.row_bytes(), memory + second_scratch});
    }
  };
  return both;
}

Kernel Threaded(TiledLayer layer, std::optional<size_t> input, const Target& target) {
  struct alignas(kAlignment) Worker {
    Tile previous;
  };
  const Tiling tiles(layer, target);
  const size_t threads = tiles.is_shared() ? target.threads : 1;
  const size_t stride = AlignUp(layer.scratch_bytes);
  const int64_t row_bytes = layer.row_bytes();
  auto run = [=, layer = std::move(layer), workers = std::vector<Worker>(threads)](const Buffers& buffers) mutable {
    const std::byte* from = input ? buffers.inputs[*input] : buffers.outputs[0];
    const auto run_tile = [&](int64_t thread, int64_t index) {
      const Tile tile = tiles[index];
      layer.run({tile, std::exchange(workers[thread].previous, tile), buffers,
                 from + tile.first_row * layer.input_row_bytes, buffers.outputs[0] + tile.first_row * row_bytes,
                 buffers.scratch + thread * stride});
    };
    std::ranges::fill(workers, Worker());
    if (tiles.is_shared()) return buffers.parallel_for.Share(tiles.count(), run_tile);
    for (int64_t index = 0; index < tiles.count(); ++index) run_tile(0, index);
  };
  return MakeKernel(std::move(run), stride * threads);
}

}  // namespace allot::kernels::simd
