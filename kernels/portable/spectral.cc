#include "core/ops/spectral.h"

#include <complex>
#include <numbers>

#include "core/ops/checks.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/scratch.h"

namespace allot::kernels {
namespace {

using Complex = std::complex<double>;

// Without the search for infinities that makes operator* several times slower.
Complex Times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// The radix-2 transform, for lengths that are powers of two.
class Fourier {
 public:
  static Result<Fourier> UpTo(int64_t longest) {
    ALLOT_ASSIGN(Buffer buffer, Buffer::Allocate(longest / 2 * sizeof(Complex)));
    const std::span<Complex> roots = buffer.as<Complex>();
    for (size_t i = 0; i < roots.size(); ++i) {
      roots[i] = std::polar(1.0, -std::numbers::pi * static_cast<double>(i) / static_cast<double>(roots.size()));
    }
    return Fourier(Bytes(std::move(buffer)));
  }

  // Transforms `length` points, `stride` apart, in place.
  void operator()(Complex* points, int64_t length, int64_t stride) const {
    for (int64_t i = 1, mirrored = 0; i < length; ++i) {
      int64_t bit = length / 2;
      for (; (mirrored & bit) != 0; bit /= 2) mirrored ^= bit;
      mirrored |= bit;
      if (i < mirrored) std::swap(points[i * stride], points[mirrored * stride]);
    }
    const std::span<const Complex> roots = roots_.as<Complex>();
    for (int64_t half = 1; half < length; half *= 2) {
      const int64_t root_step = std::ssize(roots) / half;
      for (int64_t first = 0; first < length; first += 2 * half) {
        for (int64_t i = 0; i < half; ++i) {
          Complex& even = points[(first + i) * stride];
          Complex& odd = points[(first + i + half) * stride];
          const Complex turned = Times(odd, roots[i * root_step]);
          odd = even - turned;
          even += turned;
        }
      }
    }
  }

  // Transforms `length` real values, two to a point, into their length / 2 + 1 bins. The even and the odd values go
  // through one transform of half the length, and are then told apart by its symmetry.
  void OfReals(Complex* points, int64_t length) const {
    if (length == 1) return;
    const int64_t half = length / 2;
    (*this)(points, half, 1);
    points[half] = points[0].real() - points[0].imag();
    points[0] = points[0].real() + points[0].imag();
    const std::span<const Complex> roots = roots_.as<Complex>();
    const int64_t root_step = std::ssize(roots) / half;
    for (int64_t i = 1; 2 * i <= half; ++i) {
      const Complex mirrored = std::conj(points[half - i]);
      const Complex even = (points[i] + mirrored) * 0.5;
      const Complex odd = Times(Times(points[i] - mirrored, {0, -0.5}), roots[i * root_step]);
      points[i] = even + odd;
      points[half - i] = std::conj(even - odd);
    }
  }

 private:
  explicit Fourier(Bytes roots) : roots_(std::move(roots)) {}

  Bytes roots_;  // Of unity: half a turn, clockwise.
};

Result<Kernel> PrepareRfft2d(const NodeView& node) {
  const Shape& shape = node.input().shape;
  const int64_t matrices = ElementCount(shape, 0, shape.size() - 2);
  const int64_t input_height = shape.end()[-2];
  const int64_t input_width = shape.back();
  const int64_t height = node.input(1).Integers()[0];
  const int64_t width = node.input(1).Integers()[1];
  const int64_t bins = node.output().shape.back();
  ALLOT_ASSIGN(const Fourier transform, Fourier::UpTo(std::max(height, width)));
  ScratchPlan scratch;
  const auto spectrum_scratch = scratch.Reserve<Complex>(height * bins);

  const auto run = [=](const Buffers& buffers) {
    Complex* spectrum = spectrum_scratch.in(buffers).data();
    auto* output = buffers.out<std::complex<float>>();
    for (int64_t matrix = 0; matrix < matrices; ++matrix) {
      for (int64_t y = 0; y < height; ++y) {
        Complex* row = spectrum + y * bins;
        std::fill_n(row, bins, Complex());
        if (y >= input_height) continue;
        std::copy_n(buffers.in<float>() + (matrix * input_height + y) * input_width, std::min(width, input_width),
                    reinterpret_cast<double*>(row));
        transform.OfReals(row, width);
      }
      for (int64_t x = 0; x < bins && height > 1; ++x) transform(spectrum + x, height, bins);
      for (int64_t i = 0; i < height * bins; ++i) *output++ = std::complex<float>(spectrum[i]);
    }
  };
  return MakeKernel(run, scratch.bytes());
}

// A double holds the square of any float, which is all that the slower std::abs takes care of.
float Magnitude(std::complex<float> z) { return static_cast<float>(std::sqrt(std::norm(Complex(z)))); }
double Magnitude(Complex z) { return std::abs(z); }

template <typename Function>
Operator ComplexToReal(std::string name, Function function) {
  return {ops::ComplexToReal(std::move(name)),
          {Precision::kComplex64, Precision::kComplex128},
          [function](const NodeView& node) -> Result<Kernel> {
            if (node.input().type == DataType::kComplex64) return Mapping<std::complex<float>, float>(node, function);
            return Mapping<std::complex<double>, double>(node, function);
          }};
}

}  // namespace

ALLOT_OPERATOR("RFFT2D", {ops::Rfft2d(), kFloat, PrepareRfft2d});
ALLOT_OPERATOR("REAL", ComplexToReal(name, [](auto z) { return z.real(); }));
ALLOT_OPERATOR("IMAG", ComplexToReal(name, [](auto z) { return z.imag(); }));
ALLOT_OPERATOR("COMPLEX_ABS", ComplexToReal(name, [](auto z) { return Magnitude(z); }));

}  // namespace allot::kernels
