// Part of routines.cc.

// A square of 128-bit rows. Interleaving its first half with its second, once for each bit of an index, transposes it.
template <typename T>
HWY_INLINE void TransposeSquare(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step) {
  constexpr hn::Full128<T> kRow;
  constexpr int kSide = hn::MaxLanes(kRow);
  hn::Vec<decltype(kRow)> rows[kSide];
  ALLOT_UNROLL for (int i = 0; i < kSide; ++i) rows[i] =
      hn::LoadU(kRow, reinterpret_cast<const T*>(from + i * from_step));
  ALLOT_UNROLL for (int bit = 1; bit < kSide; bit *= 2) {
    hn::Vec<decltype(kRow)> mixed[kSide];
    ALLOT_UNROLL for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(kRow, rows[i], rows[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(kRow, rows[i], rows[i + kSide / 2]);
    }
    ALLOT_UNROLL for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
  }
  ALLOT_UNROLL for (int i = 0; i < kSide; ++i) hn::StoreU(rows[i], kRow, reinterpret_cast<T*>(to + i * to_step));
}

template <typename T>
void TransposeAs(const Transposition& job) {
  constexpr int64_t kSize = sizeof(T);
  constexpr int64_t kSide = 16 / kSize;
  constexpr int64_t kInLine = kAlignment / kSize;
  const Transposition t = job;
  if (t.rows < kSide || t.columns < kSide) {
    for (int64_t y = 0; y < t.rows && t.rows <= t.columns; ++y)
      CopyRows(t.from + y * t.from_step, kSize, t.to + y * kSize, t.to_step, t.columns, kSize);
    for (int64_t x = 0; x < t.columns && t.rows > t.columns; ++x)
      CopyRows(t.from + x * kSize, t.from_step, t.to + x * t.to_step, kSize, t.rows, kSize);
    return;
  }
  // Whole cache lines are read and written before it moves on. A last square overlaps the one before.
  for (int64_t top = 0; top < t.rows; top += kInLine) {
    for (int64_t left = 0; left < t.columns; left += kInLine) {
      for (int64_t row = top; row < std::min(top + kInLine, t.rows); row += kSide) {
        const int64_t y = std::min(row, t.rows - kSide);
        for (int64_t column = left; column < std::min(left + kInLine, t.columns); column += kSide) {
          const int64_t x = std::min(column, t.columns - kSide);
          TransposeSquare<T>(t.from + y * t.from_step + x * kSize, t.from_step, t.to + x * t.to_step + y * kSize,
                             t.to_step);
        }
      }
    }
  }
}

void Transpose(const Transposition& job) {
  (job.element_bytes == 4   ? TransposeAs<uint32_t>
   : job.element_bytes == 2 ? TransposeAs<uint16_t>
                            : TransposeAs<uint8_t>)(job);
}
