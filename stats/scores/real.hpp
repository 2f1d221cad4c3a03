// The numbers that the files named *-inl.hpp compute with.
//
// Each such file is written once, without branches on its numbers, and is included wherever `Real`,
// `Mask` and the functions below are defined: here for one double, on the host and in kernels, and
// in lanes-inl.hpp for a vector of them.
#pragma once

#include <cmath>
#include <cstdint>

#include <randassay/portability.hpp>

// Masks are joined by & and |, as those of vectors must be.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif

// For a large function or the body of a loop, which is to be compiled once.
#define RANDASSAY_NOINLINE __attribute__((noinline))
#if defined(__CUDACC__) || defined(__HIP__)
#define RANDASSAY_NO_UNROLL _Pragma("unroll 1")
#else
#define RANDASSAY_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace randassay::stats::scalar {

using Real = double;
using Mask = bool;

// clang-format off
RANDASSAY_HOST_DEVICE inline Real select(Mask mask, Real yes, Real no) { return mask ? yes : no; }
RANDASSAY_HOST_DEVICE inline bool any(Mask mask) { return mask; }
RANDASSAY_HOST_DEVICE inline Real min(Real a, Real b) { return a < b ? a : b; }
RANDASSAY_HOST_DEVICE inline Real max(Real a, Real b) { return a > b ? a : b; }
RANDASSAY_HOST_DEVICE inline Real abs(Real x) { return ::fabs(x); }
RANDASSAY_HOST_DEVICE inline Real floor(Real x) { return ::floor(x); }
RANDASSAY_HOST_DEVICE inline Real sqrt(Real x) { return ::sqrt(x); }
RANDASSAY_HOST_DEVICE inline Real atan(Real x) { return ::atan(x); }
// For arguments whose results are finite.
RANDASSAY_HOST_DEVICE inline Real exp_within(Real x) { return ::exp(x); }
RANDASSAY_HOST_DEVICE inline Real log_within(Real x) { return ::log(x); }
RANDASSAY_HOST_DEVICE inline Real log1p_within(Real x) { return ::log1p(x); }
// clang-format on

// The largest power of two that is at most x, which must not be negative. It is 0 for a subnormal.
RANDASSAY_HOST_DEVICE inline Real octave_of(Real x) {
  return bit_cast<double>(bit_cast<std::uint64_t>(x) & 0x7FF0000000000000U);
}

}  // namespace randassay::stats::scalar
