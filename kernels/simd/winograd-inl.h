// 3x3 convolutions by Winograd's method. Part of routines.cc.

// From six values along one axis to their six transforms, in place.
HWY_INLINE void TransformInput(Floats* d, int64_t step) {
  const Floats a = hn::Set(kFloats, Winograd::kNear);
  const Floats b = hn::Set(kFloats, Winograd::kFar);
  const Floats aa = a * a;
  const Floats bb = b * b;
  const auto outer = [&](int i) ALLOT_INLINED {
    return hn::MulAdd(aa * bb, d[i * step], hn::NegMulAdd(aa + bb, d[(i + 2) * step], d[(i + 4) * step]));
  };
  const Floats first = outer(0);
  const Floats last = outer(1);
  const Floats near_even = hn::NegMulAdd(bb, d[2 * step], d[4 * step]);
  const Floats near_odd = hn::NegMulAdd(bb, d[step], d[3 * step]);
  const Floats far_even = hn::NegMulAdd(aa, d[2 * step], d[4 * step]);
  const Floats far_odd = hn::NegMulAdd(aa, d[step], d[3 * step]);
  d[0] = first;
  d[step] = hn::MulAdd(a, near_odd, near_even);
  d[2 * step] = hn::NegMulAdd(a, near_odd, near_even);
  d[3 * step] = hn::MulAdd(b, far_odd, far_even);
  d[4 * step] = hn::NegMulAdd(b, far_odd, far_even);
  d[5 * step] = last;
}

// From six products along one axis to four results, in place.
HWY_INLINE void TransformOutput(Floats* m, int64_t step) {
  const Floats a = hn::Set(kFloats, Winograd::kNear);
  const Floats b = hn::Set(kFloats, Winograd::kFar);
  const Floats near_sum = m[step] + m[2 * step];
  const Floats near_difference = m[step] - m[2 * step];
  const Floats far_sum = m[3 * step] + m[4 * step];
  const Floats far_difference = m[3 * step] - m[4 * step];
  m[0] = m[0] + near_sum + far_sum;
  m[step] = hn::MulAdd(a, near_difference, b * far_difference);
  m[2 * step] = hn::MulAdd(a * a, near_sum, b * b * far_sum);
  m[3 * step] = hn::MulAdd(a * a * a, near_difference, hn::MulAdd(b * b * b, far_difference, m[5 * step]));
}

// Where a square's output begins.
struct Square {
  int64_t image, y, x;

  Square(const Winograd& layer, int64_t index)
      : image(index / layer.squares_across() / layer.squares_down()),
        y(index / layer.squares_across() % layer.squares_down() * Winograd::kOutputs),
        x(index % layer.squares_across() * Winograd::kOutputs) {}
};

// `to` gets all input channels for each of the 36 points, `point_stride` apart, and the rest of their last vector.
template <typename T>
HWY_NOINLINE void ReadSquare(const Winograd& layer, const T* input, Square square, float* to, int64_t point_stride) {
  constexpr int kSide = Winograd::kInputs;
  const ops::Window2d w = layer.window;
  const Ints zero_point = hn::Set(kInts, layer.input_zero_point);
  const int64_t top = w.y.origin(square.y);
  const int64_t left = w.x.origin(square.x);
  const int64_t corner = ((square.image * w.y.input + top) * w.x.input + left) * w.input_channels;
  for (int64_t channel = 0; channel < w.input_channels; channel += kLanes) {
    Floats d[kSide * kSide];
    for (int y = 0; y < kSide; ++y) {
      const bool has_row = top + y >= 0 && top + y < w.y.input;
      ALLOT_UNROLL for (int x = 0; x < kSide; ++x) {
        const bool inside = has_row && left + x >= 0 && left + x < w.x.input;
        d[y * kSide + x] =
            inside ? LoadReals(input + (corner + (y * w.x.input + x) * w.input_channels + channel), zero_point)
                   : hn::Zero(kFloats);
      }
      TransformInput(d + y * kSide, 1);
    }
    for (int x = 0; x < kSide; ++x) {
      TransformInput(d + x, kSide);
      ALLOT_UNROLL for (int y = 0; y < kSide; ++y)
          hn::StoreU(d[y * kSide + x], kFloats, to + (y * kSide + x) * point_stride + channel);
    }
  }
}

// One vector of channels.
template <typename T>
HWY_NOINLINE void WriteSquare(const Winograd& layer, const float* from, Square square, int64_t channel, T* output) {
  constexpr int kSide = Winograd::kInputs;
  const ops::Window2d& w = layer.window;
  const int64_t channels = w.output_channels;
  const int64_t row_size = w.x.output * channels;
  const int64_t height = std::min<int64_t>(Winograd::kOutputs, w.y.output - square.y);
  const int64_t width = std::min<int64_t>(Winograd::kOutputs, w.x.output - square.x);
  const Range<float> range = layer.range;
  const Floats bias = hn::Load(kFloats, layer.biases + channel);
  output += (square.image * w.y.output + square.y) * row_size + square.x * channels + channel;

  Floats m[kSide * kSide];
  for (int x = 0; x < kSide; ++x) {
    ALLOT_UNROLL for (int y = 0; y < kSide; ++y) m[y * kSide + x] = hn::Load(kFloats, from + (y * kSide + x) * kBlock);
    TransformOutput(m + x, kSide);
  }
  for (int y = 0; y < height; ++y) {
    TransformOutput(m + y * kSide, 1);
    for (int x = 0; x < width; ++x) {
      Floats result[] = {m[y * kSide + x] + bias};
      Store<1>(result, range, output + y * row_size + x * channels, 0, std::min(kLanes, channels - channel));
    }
  }
}

// The scratch begins with [point][square][input channel].
void TransformSquares(const Winograd& layer, const Tile& tile, const std::byte* input, float* scratch) {
  ForElementType(layer.type, [&]<typename T>(T) ALLOT_INLINED {
    for (int64_t i = 0; i < tile.rows(); ++i) {
      ReadSquare(layer, reinterpret_cast<const T*>(input), Square(layer, tile.first_row + i),
                 scratch + i * layer.window.input_channels, layer.point_stride());
    }
  });
}

void MultiplySquares(const Winograd& layer, const Tile& tile, std::byte* output, float* scratch) {
  alignas(kAlignment) static constexpr float kNoBiases[kBlock] = {};
  constexpr int64_t kPoints = Winograd::kPoints;
  const int64_t depth = layer.window.input_channels;
  const float* last_weight = layer.weights + RoundUp(layer.window.output_channels, kLanes) * kPoints * depth;
  float* products = scratch + kPoints * layer.point_stride();  // [square][point][channel of the block]
  for (int64_t channel = tile.first_channel; channel < tile.end_channel; channel += kBlock) {
    const int64_t width = RoundUp(std::min(kBlock, tile.end_channel - channel), kLanes);
    const float* weights = layer.weights + channel * kPoints * depth;
    for (int64_t point = 0; point < kPoints; ++point, weights += depth * width) {
      const float* next = weights + depth * width;
      Multiply({.type = DataType::kFloat32,
                .panel = reinterpret_cast<const std::byte*>(scratch + point * layer.point_stride()),
                .panel_stride = depth,
                .rows = tile.rows(),
                .words = depth,
                .weights = reinterpret_cast<const std::byte*>(weights),
                .upcoming = std::as_bytes(std::span(next, std::min(depth * width, last_weight - next))),
                .results = {DataType::kFloat32,
                            reinterpret_cast<std::byte*>(products + point * kBlock),
                            kPoints * kBlock,
                            width / kLanes,
                            width,
                            kNoBiases,
                            {-kInfinity, kInfinity}}});
    }
    ForElementType(layer.type, [&]<typename T>(T) ALLOT_INLINED {
      for (int64_t i = 0; i < tile.rows(); ++i) {
        const Square square(layer, tile.first_row + i);
        for (int64_t lane = 0; lane < width; lane += kLanes)
          WriteSquare(layer, products + i * kPoints * kBlock + lane, square, channel + lane,
                      reinterpret_cast<T*>(output));
      }
    });
  }
}
