// Gathering panels. Part of routines.cc.

template <typename T>
using PanelElement = std::conditional_t<std::is_same_v<T, float>, float, int16_t>;
template <typename T>
constexpr int64_t kPanelLanes = std::min(kLanes * 4, Patches::kCopiedBytes) / int64_t{sizeof(PanelElement<T>)};

template <int64_t Lanes, typename T>
HWY_INLINE void CopyVector(const T* from, int32_t zero_point, PanelElement<T>* to) {
  constexpr hn::FixedTag<PanelElement<T>, Lanes> kPanel;
  const auto elements = hn::LoadU(hn::Rebind<T, decltype(kPanel)>(), from);
  if constexpr (sizeof(T) == 1) {
    hn::StoreU(hn::Sub(hn::PromoteTo(kPanel, elements), hn::Set(kPanel, static_cast<int16_t>(zero_point))), kPanel, to);
  } else {
    hn::StoreU(elements, kPanel, to);
  }
}

// Writes up to a vector too many.
template <typename T, int64_t Lanes = kPanelLanes<T>>
HWY_INLINE void CopyToPanel(const T* from, int64_t count, int32_t zero_point, PanelElement<T>* to) {
  for (int64_t i = 0; i < count; i += Lanes) CopyVector<Lanes>(from + i, zero_point, to + i);
}

// The patch of one pixel that reaches into the padding, or has gaps.
template <typename T>
void GatherEdge(const Patches& patches, const T* image, int64_t top, int64_t left, PanelElement<T>* to) {
  const ops::Window2d& w = patches.window;
  const int64_t channels = w.input_channels;
  for (int64_t y = top; y < top + w.y.span(); y += w.y.dilation) {
    const bool has_row = y >= 0 && y < w.y.input;
    for (int64_t tap = 0, taps = 0; tap < w.x.filter; tap += taps, to += taps * channels) {
      const int64_t x = left + tap * w.x.dilation;
      const bool inside = has_row && x >= 0 && x < w.x.input;
      const int64_t alike = inside ? w.x.input - x : has_row && x < 0 ? -x : w.x.filter;
      taps = w.x.dilation == 1 ? std::min(alike, w.x.filter - tap) : 1;
      if (inside) {
        CopyToPanel(image + (y * w.x.input + x) * channels, taps * channels, patches.zero_point, to);
      } else {
        std::fill_n(to, taps * channels, PanelElement<T>());
      }
    }
  }
}

// The patches of neighbouring pixels that reach into no padding at their sides.
template <typename T>
void GatherRun(const Patches& patches, const T* image, int64_t top, int64_t left, int64_t pixels, PanelElement<T>* to) {
  const ops::Window2d w = patches.window;
  const int32_t zero_point = patches.zero_point;
  const int64_t stride = patches.stride();
  const int64_t step = w.x.stride * w.input_channels;
  const int64_t length = w.x.filter * w.input_channels;
  for (int64_t y = top; y < top + w.y.span(); y += w.y.dilation, to += length) {
    if (y < 0 || y >= w.y.input) {
      for (int64_t x = 0; x < pixels; ++x) std::fill_n(to + x * stride, length, PanelElement<T>());
      continue;
    }
    const T* from = image + (y * w.x.input + left) * w.input_channels;
    if (length > 4 * kPanelLanes<T>) {
      for (int64_t x = 0; x < pixels; ++x) CopyToPanel(from + x * step, length, zero_point, to + x * stride);
      continue;
    }
    // With few channels, as in a first layer, the longer loop is the inner one.
    for (int64_t i = 0; i < length; i += kPanelLanes<T>) {
      for (int64_t x = 0; x < pixels; ++x)
        CopyVector<kPanelLanes<T>>(from + x * step + i, zero_point, to + x * stride + i);
    }
  }
}

template <typename T>
void GatherAs(const Patches& patches, const T* input, int64_t first, int64_t count, PanelElement<T>* panel) {
  const ops::Window2d& w = patches.window;
  const int64_t image_size = w.y.input * w.x.input * w.input_channels;
  const int64_t room = w.x.input + w.x.pad_before - w.x.filter;
  const int64_t inner_end = w.x.dilation == 1 && room >= 0 ? std::min(room / w.x.stride + 1, w.x.output) : 0;
  const T* image = input + first / w.x.output / w.y.output * image_size;
  int64_t y = first / w.x.output % w.y.output;
  for (int64_t x = first % w.x.output, pixels = 0; count > 0; count -= pixels, panel += pixels * patches.stride()) {
    const bool is_inner = w.x.origin(x) >= 0 && x < inner_end;
    pixels = is_inner ? std::min(count, inner_end - x) : 1;
    if (is_inner) {
      GatherRun(patches, image, w.y.origin(y), w.x.origin(x), pixels, panel);
    } else {
      GatherEdge(patches, image, w.y.origin(y), w.x.origin(x), panel);
    }
    x += pixels;
    if (x < w.x.output) continue;
    x = 0;
    if (++y < w.y.output) continue;
    y = 0;
    image += image_size;
  }
}

void Gather(const Patches& patches, const std::byte* input, int64_t first, int64_t count, std::byte* panel) {
  ForElementType(patches.type, [&]<typename T>(T) ALLOT_INLINED {
    GatherAs(patches, reinterpret_cast<const T*>(input), first, count, reinterpret_cast<PanelElement<T>*>(panel));
  });
}

void Widen(DataType type, int32_t zero_point, const std::byte* codes, int64_t count, std::byte* to) {
  ForElementType(type, [&]<typename T>(T) ALLOT_INLINED {
    constexpr int64_t kWholeVector = kLanes * sizeof(float) / sizeof(PanelElement<T>);
    CopyToPanel<T, kWholeVector>(reinterpret_cast<const T*>(codes), count, zero_point,
                                 reinterpret_cast<PanelElement<T>*>(to));
  });
}
