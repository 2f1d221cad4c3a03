// The sequence is a polynomial f, and its autocorrelation is f(t) times the conjugate of f(1 / t).
// That is computed modulo t^n - i, which keeps the lags that wrap round apart in the imaginary
// part. The modulus is halved again and again, as t^2m - w^2 = (t^m - w)(t^m + w) (Bernstein,
// "Multidigit multiplication for mathematicians", 2001). This is a fast Fourier transform and its
// inverse, but each pass has one twiddle factor and nothing is reordered, so every loop is a plain
// vector loop.
#include "stats/order/autocorrelation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>

#include "support/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/order/autocorrelation.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace randassay::stats::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Polynomials of this length are multiplied term by term.
constexpr std::size_t kLeaf = 16;
const hn::CappedTag<float, kLeaf> d;

struct Complex {
  hn::Vec<decltype(d)> re;
  hn::Vec<decltype(d)> im;
};

// Complex numbers, as an array of real parts and one of imaginary parts.
struct Split {
  float* re;
  float* im;

  Split from(std::size_t at) const { return {re + at, im + at}; }
  Complex load(std::size_t at) const { return {hn::LoadU(d, re + at), hn::LoadU(d, im + at)}; }
  void store(std::size_t at, const Complex& z) const {
    hn::StoreU(z.re, d, re + at);
    hn::StoreU(z.im, d, im + at);
  }
};

HWY_INLINE Complex broadcast(double re, double im) {
  return {hn::Set(d, static_cast<float>(re)), hn::Set(d, static_cast<float>(im))};
}
HWY_INLINE Complex operator+(const Complex& a, const Complex& b) {
  return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
}
HWY_INLINE Complex operator-(const Complex& a, const Complex& b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}
HWY_INLINE Complex operator*(const Complex& a, const Complex& b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)),
          hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
}

// A square root of a number on the unit circle.
std::complex<double> unit_root(std::complex<double> w) {
  const double larger = std::sqrt((1 + std::abs(w.real())) / 2);
  const double smaller = w.imag() / (2 * larger);
  return w.real() >= 0 ? std::complex(larger, smaller) : std::complex(smaller, larger);
}

void correlate_leaf(Split f, std::complex<double> w) {
  HWY_ALIGN float re[2 * kLeaf];
  HWY_ALIGN float im[2 * kLeaf];
  const Split continued{re, im};  // Term j stands for term j + kLeaf too, once divided by w.
  for (std::size_t at = 0; at < kLeaf; at += hn::Lanes(d)) {
    continued.store(at, f.load(at));
    continued.store(kLeaf + at, broadcast(w.real(), -w.imag()) * f.load(at));
  }
  for (std::size_t lag = 0; lag < kLeaf; lag += hn::Lanes(d)) {
    // Four sums, so that none waits for the step before.
    auto re_re = hn::Zero(d), im_im = hn::Zero(d), re_im = hn::Zero(d), im_re = hn::Zero(d);
    for (std::size_t j = 0; j < kLeaf; ++j) {
      const Complex later = continued.load(j + lag);
      re_re = hn::MulAdd(hn::Set(d, re[j]), later.re, re_re);
      im_im = hn::MulAdd(hn::Set(d, im[j]), later.im, im_im);
      re_im = hn::MulAdd(hn::Set(d, re[j]), later.im, re_im);
      im_re = hn::MulAdd(hn::Set(d, im[j]), later.re, im_re);
    }
    f.store(lag, {hn::Add(re_re, im_im), hn::Sub(re_im, im_re)});
  }
}

}  // namespace

// Replaces f by size / kLeaf times its autocorrelation modulo t^size - w.
// NOLINTNEXTLINE(misc-definitions-in-headers, misc-no-recursion): it is included for each target.
void correlate(float* re, float* im, std::size_t size, std::complex<double> w) {
  const Split low{re, im};
  if (size == kLeaf) return correlate_leaf(low, w);
  const std::size_t half = size / 2;
  const Split high = low.from(half);
  const std::complex<double> root = unit_root(w);
  for (std::size_t at = 0; at < half; at += hn::Lanes(d)) {
    const Complex a = low.load(at);
    const Complex b = broadcast(root.real(), root.imag()) * high.load(at);
    low.store(at, a + b);
    high.store(at, a - b);
  }
  correlate(low.re, low.im, half, root);
  correlate(high.re, high.im, half, -root);
  for (std::size_t at = 0; at < half; at += hn::Lanes(d)) {
    const Complex a = low.load(at);
    const Complex b = high.load(at);
    low.store(at, a + b);
    high.store(at, broadcast(root.real(), -root.imag()) * (a - b));
  }
}

}  // namespace randassay::stats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace randassay::stats {

HWY_EXPORT(correlate);

std::vector<float> autocorrelation(std::vector<float> x) {
  constexpr std::size_t kLeaf = 16;
  const std::size_t length = x.size();
  const std::size_t size = std::bit_ceil(std::max(length, kLeaf));
  x.resize(size);
  std::vector<float> imaginary(size);
  HWY_DYNAMIC_DISPATCH(correlate)(x.data(), imaginary.data(), size, {0, 1});
  x.resize(length);
  const float scale = static_cast<float>(kLeaf) / static_cast<float>(size);
  for (float& sum : x) sum *= scale;
  return x;
}

}  // namespace randassay::stats
#endif
