// Elementwise operators. Part of routines.cc.

// combine(inputs, operands) gets arrays of vectors, less their zero points, and leaves its results in the first.
template <typename T, typename Combine>
HWY_NOINLINE void Map(const Stage& stage, const StageRun& __restrict run, Combine combine) {
  const Ints zero_point = hn::Set(kInts, stage.input_zero_point);
  const Ints operand_zero_point = hn::Set(kInts, stage.operand_zero_point);
  const Range<float> range = stage.range;
  const int64_t advances = run.operand_is_scalar ? 0 : ~int64_t{0};
  T repeated[kRowVectors * kLanes];
  for (int64_t row = 0; row < run.rows; ++row) {
    const T* input = reinterpret_cast<const T*>(run.input) + row * run.stride;
    const T* operand = reinterpret_cast<const T*>(run.operand) + row * run.operand_stride;
    if (run.operand_is_scalar) {
      std::ranges::fill(repeated, *operand);
      operand = repeated;
    }
    StoreRow(run.width, range, reinterpret_cast<T*>(run.output) + row * run.stride,
             [&]<int Count>(int64_t first, Floats(&values)[Count]) ALLOT_INLINED {
               Floats operands[Count];
               ALLOT_UNROLL for (int i = 0; i < Count; ++i) {
                 values[i] = LoadReals(input + first + i * kLanes, zero_point);
                 operands[i] = LoadReals(operand + (first & advances) + i * kLanes, operand_zero_point);
               }
               combine(values, operands);
             });
  }
}

template <typename T, typename Function>
HWY_INLINE void MapEach(const Stage& stage, const StageRun& run, Function function) {
  Map<T>(stage, run, [=]<int Count>(Floats(&x)[Count], const Floats(&y)[Count]) ALLOT_INLINED {
    ALLOT_UNROLL for (int i = 0; i < Count; ++i) x[i] = function(x[i], y[i]);
  });
}

// A shuffle looks up 16 entries by the low bits of an index, and gives 0 for a negative one. So as a code is counted
// down by 16s, all the parts of the table up to its own answer, and their differences add up to its entry.
HWY_NOINLINE void LookUp(const Stage& stage, const StageRun& __restrict run) {
  constexpr hn::ScalableTag<int8_t> kBytes;
  constexpr int64_t kStep = hn::MaxLanes(kBytes);
  const auto* table = reinterpret_cast<const int8_t*>(stage.table.data());
  for (int64_t row = 0; row < run.rows; ++row) {
    const auto* input = reinterpret_cast<const int8_t*>(run.input) + row * run.stride;
    auto* output = reinterpret_cast<int8_t*>(run.output) + row * run.stride;
    for (int64_t i = 0; i < run.width; i += kStep) {
      auto low = hn::LoadU(kBytes, input + i);
      auto high = low ^ hn::Set(kBytes, -128);
      auto result = hn::Zero(kBytes);
      ALLOT_UNROLL for (int64_t part = 0; part < 8; ++part) {
        result ^= hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, table + part * 16), low) ^
                  hn::TableLookupBytesOr0(hn::LoadDup128(kBytes, table + 128 + part * 16), high);
        low = hn::SaturatedSub(low, hn::Set(kBytes, 16));
        high = hn::SaturatedSub(high, hn::Set(kBytes, 16));
      }
      const int64_t rest = std::min(kStep, run.width - i);
      StoreRest<kStep>(output + i, rest, [&](int8_t* place) ALLOT_INLINED { StoreFirst(result, kBytes, place, rest); });
    }
  }
}

void ApplyStage(const Stage& stage, const StageRun& run) {
  using enum Stage::Kind;
  const Floats gain = hn::Set(kFloats, stage.gain);
  const Floats operand_gain = hn::Set(kFloats, stage.operand_gain);
  const Floats offset = hn::Set(kFloats, stage.offset);
  const auto map_reals = [&](auto function) ALLOT_INLINED { MapEach<float>(stage, run, function); };
  const auto map_any = [&](auto of_reals, auto of_codes) ALLOT_INLINED {
    if (stage.type == DataType::kFloat32) return map_reals(of_reals);
    return stage.type == DataType::kInt8 ? MapEach<int8_t>(stage, run, of_codes)
                                         : MapEach<uint8_t>(stage, run, of_codes);
  };
  switch (stage.kind) {
    case kTable:
      return LookUp(stage, run);
    case kSum:
      return map_any([=](Floats x, Floats y) ALLOT_INLINED { return hn::MulAdd(x, gain, y * operand_gain); },
                     [=](Floats x, Floats y)
                         ALLOT_INLINED { return hn::MulAdd(x, gain, hn::MulAdd(y, operand_gain, offset)); });
    case kProduct:
      return map_any([](Floats x, Floats y) ALLOT_INLINED { return x * y; },
                     [=](Floats x, Floats y) ALLOT_INLINED { return hn::MulAdd(x * y, gain, offset); });
    case kSoftmax:
      if (stage.type == DataType::kFloat32) return Softmax<float>(stage, run);
      return stage.type == DataType::kInt8 ? Softmax<int8_t>(stage, run) : Softmax<uint8_t>(stage, run);
    case kPRelu:
      return map_reals([](Floats x, Floats y) ALLOT_INLINED { return hn::IfNegativeThenElse(x, x * y, x); });
    case kLeakyRelu:
      return map_reals([=](Floats x, Floats) ALLOT_INLINED { return hn::IfNegativeThenElse(x, x * gain, x); });
    case kHardSwish:
      return map_reals([](Floats x, Floats) ALLOT_INLINED {
        return x * Clamp(hn::MulAdd(x, hn::Set(kFloats, 1.0F / 6), hn::Set(kFloats, 0.5F)), {0, 1});
      });
    case kLogistic:
      return Map<float>(stage, run, [](auto& x, const auto&) ALLOT_INLINED { Logistic<false>(x); });
    case kQuotient:
      return map_reals([](Floats x, Floats y) ALLOT_INLINED { return x / y; });
    case kSquaredDifference:
      return map_reals([](Floats x, Floats y) ALLOT_INLINED { return (x - y) * (x - y); });
    case kRoot:
      return map_reals([](Floats x, Floats) ALLOT_INLINED { return hn::Sqrt(x); });
    case kReciprocalRoot:
      return map_reals([](Floats x, Floats) ALLOT_INLINED { return hn::Set(kFloats, 1) / hn::Sqrt(x); });
    case kCenter:
      return Normalize<true>(stage, run);
    case kNormalize:
      return Normalize<false>(stage, run);
    case kSwish:
      return Map<float>(stage, run, [](auto& x, const auto&) ALLOT_INLINED { Logistic<true>(x); });
  }
}
