// Depthwise convolutions. Part of routines.cc. They read float32, so that one loop serves every type and window.

// One row of the output, and all that its strips share. Steps are in floats.
struct DepthwiseRow {
  const float* weights;  // Of the first row of taps that is inside the input.
  int64_t tap_rows;
  int64_t tap_columns;
  int64_t row_step;
  int64_t column_step;
  int64_t pixel_step;
  int64_t width;
  Results results;
};

// One column of taps, for the pixels that `inside` has a bit for.
template <int Vectors, int Count>
HWY_INLINE void AddColumn(const DepthwiseRow& row, const float* values, const int64_t* offsets, const float* weights,
                          unsigned inside, Floats (&sums)[Count]) {
  ALLOT_NO_UNROLL for (int64_t y = row.tap_rows; y > 0;
                       --y, values = InRegister(values + row.row_step), weights += row.tap_columns * Vectors * kLanes) {
    Floats factors[Vectors];
    ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) factors[i] = hn::Load(kFloats, weights + i * kLanes);
    ALLOT_UNROLL for (int pixel = 0; pixel < Count / Vectors; ++pixel) {
      if ((inside >> pixel & 1) == 0) continue;
      ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) {
        Floats& sum = sums[pixel * Vectors + i];
        sum = hn::MulAdd(hn::LoadU(kFloats, values + offsets[pixel] + i * kLanes), factors[i], sum);
      }
    }
  }
}

template <typename T, int Pixels, int Vectors>
HWY_INLINE void ConvolveStrip(const DepthwiseRow& row, const float* values, const uint8_t* inside, T* output) {
  constexpr unsigned kAll = (1U << Pixels) - 1;
  Floats sums[Pixels * Vectors];
  ALLOT_UNROLL for (int i = 0; i < Pixels * Vectors; ++i) sums[i] =
      hn::Load(kFloats, row.results.biases + i % Vectors * kLanes);
  int64_t offsets[Pixels] = {};
  ALLOT_UNROLL for (int i = 1; i < Pixels; ++i) offsets[i] = InRegister(i * row.pixel_step);
  const float* weights = row.weights;
  for (int64_t x = row.tap_columns; x > 0;
       --x, values += row.column_step, weights += Vectors * kLanes, inside += row.width) {
    if ((*inside & kAll) == kAll) {
      AddColumn<Vectors>(row, values, offsets, weights, kAll, sums);
    } else {
      AddColumn<Vectors>(row, values, offsets, weights, *inside, sums);
    }
  }
  Store<Vectors>(sums, row.results.range, output, row.results.stride, row.results.width);
}

template <typename T, int Vectors>
HWY_NOINLINE void ConvolveRow(const DepthwiseRow& __restrict row, const float* values, const uint8_t* inside,
                              T* output) {
  int64_t pixels = row.width;
  // Seven pixels of two vectors and their weights fill x86's sixteen registers, and seven divides most widths.
  const auto take = [&](auto count) ALLOT_INLINED {
    for (; pixels == count || pixels >= count + (count > 3 ? 3 : 0);
         pixels -= count, values += count * row.pixel_step, inside += count, output += count * row.results.stride) {
      ConvolveStrip<T, count, Vectors>(row, values, inside, output);
    }
  };
  take(kCount<7>);
  take(kCount<4>);
  take(kCount<3>);
  take(kCount<1>);
}

void ConvolveDepthwise(const DepthwiseRows& rows) {
  const ops::Window2d& w = *rows.window;
  const int64_t row_size = w.x.input * rows.source_stride;
  DepthwiseRow row = {.tap_columns = w.x.filter,
                      .row_step = w.y.dilation * row_size,
                      .column_step = w.x.dilation * rows.source_stride,
                      .pixel_step = w.x.stride * rows.source_stride,
                      .width = w.x.output,
                      .results = rows.results};
  ForElementType(rows.results.type, [&]<typename T>(T) ALLOT_INLINED {
    auto* output = reinterpret_cast<T*>(rows.results.data);
    for (int64_t y = rows.first_row; y < rows.end_row; ++y, output += w.x.output * rows.results.stride) {
      const bool is_inner = w.y.origin(y) >= 0 && w.y.origin(y) + w.y.span() <= w.y.input;
      const int64_t first_tap = is_inner ? 0 : std::min(w.y.first_tap(y), w.y.filter);
      row.tap_rows = (is_inner ? w.y.filter : w.y.end_tap(y)) - first_tap;
      row.weights = rows.weights + first_tap * w.x.filter * rows.results.vectors * kLanes;
      const float* values = rows.source + ((w.y.origin(y) + first_tap * w.y.dilation - rows.source_row) * row_size -
                                           w.x.pad_before * rows.source_stride);
      (rows.results.vectors == 2 ? ConvolveRow<T, 2> : ConvolveRow<T, 1>)(row, values, rows.inside, output);
    }
  });
}
