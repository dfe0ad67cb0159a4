// Resizing rows, and searching them. Part of routines.cc.

// Each pixel writes whole vectors, which the next one then corrects.
void BlendColumns(const float* row, std::span<const ops::LinearTap> taps, int64_t channels, float* to) {
  for (const ops::LinearTap& tap : taps) {
    const float* left = row + tap.low * channels;
    const float* right = row + tap.high * channels;
    const Floats along = hn::Set(kFloats, tap.weight);
    const Floats back = hn::Set(kFloats, 1) - along;
    for (int64_t i = 0; i < channels; i += kLanes)
      hn::StoreU(hn::MulAdd(hn::LoadU(kFloats, right + i), along, hn::LoadU(kFloats, left + i) * back), kFloats,
                 to + i);
    to += channels;
  }
}

void BlendRows(const float* upper, const float* lower, float down, int64_t count, DataType type, std::byte* to) {
  const Floats lower_share = hn::Set(kFloats, down);
  const Floats upper_share = hn::Set(kFloats, 1 - down);
  ForElementType(type, [&]<typename T>(T) ALLOT_INLINED {
    using Limits = std::numeric_limits<T>;
    const Range<float> range =
        Limits::is_integer ? Range<float>{Limits::min(), Limits::max()} : Range{-kInfinity, kInfinity};
    StoreRow(count, range, reinterpret_cast<T*>(to),
             [=]<int Count>(int64_t first, Floats(&values)[Count]) ALLOT_INLINED {
               ALLOT_UNROLL for (int i = 0; i < Count; ++i) values[i] =
                   hn::MulAdd(hn::Load(kFloats, lower + first + i * kLanes), lower_share,
                              hn::Load(kFloats, upper + first + i * kLanes) * upper_share);
             });
  });
}

// With its code in the high bits and its position counting down in the low ones, the largest key is the one sought.
template <typename T, typename Index>
void FindLargestAs(const T* codes, int64_t rows, int64_t width, Index* to) {
  constexpr int kPositionBits = 23;
  constexpr int32_t kLastPosition = (1 << kPositionBits) - 1;
  const int64_t whole = (width - 1) / kLanes * kLanes;
  const auto in_last_vector = hn::FirstN(kInts, width - whole);
  const Ints first_positions = hn::Set(kInts, kLastPosition) - hn::Iota(kInts, 0);
  const Ints last_positions = first_positions - hn::Set(kInts, static_cast<int32_t>(whole));
  const auto keys = [](const T* from, Ints positions) ALLOT_INLINED {
    return hn::ShiftLeft<kPositionBits>(hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<T, decltype(kInts)>(), from))) |
           positions;
  };
  for (; rows > 0; --rows, codes += width) {
    Ints best = hn::IfThenElse(in_last_vector, keys(codes + whole, last_positions),
                               hn::Set(kInts, std::numeric_limits<int32_t>::min()));
    Ints positions = first_positions;
    for (int64_t i = 0; i < whole; i += kLanes, positions -= hn::Set(kInts, kLanes))
      best = hn::Max(best, keys(codes + i, positions));
    *to++ = ~hn::GetLane(hn::MaxOfLanes(kInts, best)) & kLastPosition;
  }
}

void FindLargest(DataType type, const std::byte* codes, int64_t rows, int64_t width, DataType index, std::byte* to) {
  const auto as = [&]<typename T>(T) ALLOT_INLINED {
    const T* from = reinterpret_cast<const T*>(codes);
    if (index == DataType::kInt64) return FindLargestAs(from, rows, width, reinterpret_cast<int64_t*>(to));
    FindLargestAs(from, rows, width, reinterpret_cast<int32_t*>(to));
  };
  return type == DataType::kInt8 ? as(int8_t{}) : as(uint8_t{});
}
