// What takes an exponential. Part of routines.cc.

// Replaces each z by e^z + addend. e^z is 2^n * e^r with |r| at most ln(2) / 2, where a polynomial is within 1e-7. It
// is 0 below -88 and infinite above 88.4. Highway's Exp takes twice as long, for a range that this has no use for.
template <int Count>
HWY_INLINE void ExpPlus(Floats (&z)[Count], float addend) {
  const auto all = [](float value) ALLOT_INLINED { return hn::Set(kFloats, value); };
  // Each step is done for all the vectors before the next, or the processor would not look far enough ahead.
  const auto for_each = [](const auto& step) ALLOT_INLINED { ALLOT_UNROLL for (int i = 0; i < Count; ++i) step(i); };
  // Adding this rounds to a whole number, and leaves that in the lowest bits, as a float32's exponent.
  const Floats magic = all(0x1.8p23F + 127);
  Floats biased[Count];
  Floats series[Count];
  for_each([&](int i) ALLOT_INLINED { z[i] = Clamp(z[i], {-88, 88.7F}); });
  for_each([&](int i) ALLOT_INLINED { biased[i] = hn::MulAdd(z[i], all(std::numbers::log2e_v<float>), magic); });
  for_each([&](int i)
               ALLOT_INLINED { z[i] = hn::NegMulAdd(biased[i] - magic, all(std::numbers::ln2_v<float>), z[i]); });
  for_each([&](int i) ALLOT_INLINED { series[i] = all(8.2903206e-3F); });
  ALLOT_UNROLL for (const float factor : {4.1897941e-2F, 0.16667636F, 0.49999151F, 0.9999997F, 1.0F})
      for_each([&](int i) ALLOT_INLINED { series[i] = hn::MulAdd(series[i], z[i], all(factor)); });
  for_each([&](int i) ALLOT_INLINED {
    z[i] = hn::MulAdd(series[i], hn::BitCast(kFloats, hn::ShiftLeft<23>(hn::BitCast(kInts, biased[i]))), all(addend));
  });
}

// Replaces each x by 1 / (1 + e^-x), or with `Swish` by x times that.
template <bool Swish, int Count>
HWY_INLINE void Logistic(Floats (&x)[Count]) {
  Floats divisors[Count];
  ALLOT_UNROLL for (int i = 0; i < Count; ++i) divisors[i] = hn::Neg(x[i]);
  ExpPlus(divisors, 1);
  ALLOT_UNROLL for (int i = 0; i < Count; ++i) x[i] = (Swish ? x[i] : hn::Set(kFloats, 1)) / divisors[i];
}

template <typename T>
HWY_NOINLINE void Softmax(const Stage& __restrict stage, const StageRun& __restrict run) {
  constexpr int64_t kStep = kRowVectors * kLanes;
  alignas(kAlignment) float powers[kLongestSoftmax];
  const int64_t width = run.width;
  const int64_t whole = width / kLanes * kLanes;
  const int64_t padded = RoundUp(width, kStep);
  const Floats gain = hn::Set(kFloats, stage.gain);
  const Floats nothing = hn::Set(kFloats, -kInfinity);
  for (int64_t row = 0; row < run.rows; ++row) {
    const T* input = reinterpret_cast<const T*>(run.input) + row * run.stride;
    Floats largest = nothing;
    const auto keep = [&](Floats logits, int64_t i) ALLOT_INLINED {
      largest = hn::Max(largest, logits);
      hn::Store(logits, kFloats, powers + i);
    };
    for (int64_t i = 0; i < whole; i += kLanes) keep(LoadReals(input + i, hn::Zero(kInts)), i);
    if (whole < width)
      keep(hn::IfThenElse(hn::FirstN(kFloats, width - whole), LoadReals(input + whole, hn::Zero(kInts)), nothing),
           whole);
    for (int64_t i = RoundUp(width, kLanes); i < padded; i += kLanes) hn::Store(nothing, kFloats, powers + i);
    largest = hn::MaxOfLanes(kFloats, largest);

    Floats sum = hn::Zero(kFloats);
    for (int64_t first = 0; first < padded; first += kStep) {
      Floats z[kRowVectors];
      ALLOT_UNROLL for (int i = 0; i < kRowVectors; ++i) z[i] =
          (hn::Load(kFloats, powers + first + i * kLanes) - largest) * gain;
      ExpPlus(z, 0);
      ALLOT_UNROLL for (int i = 0; i < kRowVectors; ++i) hn::Store(z[i], kFloats, powers + first + i * kLanes);
      sum += (z[0] + z[1]) + (z[2] + z[3]);
    }

    const Floats share = hn::Set(kFloats, stage.operand_gain) / hn::SumOfLanes(kFloats, sum);
    StoreRow(width, stage.range, reinterpret_cast<T*>(run.output) + row * run.stride,
             [&]<int Count>(int64_t first, Floats(&values)[Count]) ALLOT_INLINED {
               ALLOT_UNROLL for (int i = 0; i < Count; ++i) values[i] =
                   hn::MulAdd(hn::Load(kFloats, powers + first + i * kLanes), share, hn::Set(kFloats, stage.offset));
             });
  }
}

void StepLstm(const LstmStep& step) {
  // tanh(x) is 2 / (1 + e^-2x) - 1.
  const auto tanh = []<int Count>(Floats(&x)[Count]) ALLOT_INLINED {
    ALLOT_UNROLL for (Floats& value : x) value += value;
    Logistic<false>(x);
    ALLOT_UNROLL for (Floats& value : x) value = value + value - hn::Set(kFloats, 1);
  };
  const auto sum = [&]<int Count>(int gate, int64_t first, Floats(&x)[Count]) ALLOT_INLINED {
    ALLOT_UNROLL for (int i = 0; i < Count; ++i) {
      const int64_t at = gate * step.units + first + i * kLanes;
      x[i] = hn::LoadU(kFloats, step.from_input + at) + hn::LoadU(kFloats, step.from_hidden + at);
    }
  };
  StoreRow(step.units, step.cell_range, step.cell, [&]<int Count>(int64_t first, Floats(&cell)[Count]) ALLOT_INLINED {
    Floats gate[Count];
    sum(2, first, cell);
    tanh(cell);
    sum(0, first, gate);
    Logistic<false>(gate);
    ALLOT_UNROLL for (int i = 0; i < Count; ++i) cell[i] *= gate[i];
    sum(1, first, gate);
    Logistic<false>(gate);
    ALLOT_UNROLL for (int i = 0; i < Count; ++i) cell[i] =
        hn::MulAdd(gate[i], hn::LoadU(kFloats, step.cell + first + i * kLanes), cell[i]);
  });
  StoreRow(step.units, {-kInfinity, kInfinity}, step.hidden,
           [&]<int Count>(int64_t first, Floats(&hidden)[Count]) ALLOT_INLINED {
             Floats gate[Count];
             ALLOT_UNROLL for (int i = 0; i < Count; ++i) hidden[i] =
                 hn::LoadU(kFloats, step.cell + first + i * kLanes);
             tanh(hidden);
             sum(3, first, gate);
             Logistic<false>(gate);
             ALLOT_UNROLL for (int i = 0; i < Count; ++i) hidden[i] *= gate[i];
           });
}
