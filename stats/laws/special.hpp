// The incomplete gamma and beta functions, for any shapes, with both tails.
//
// Small shapes go to Boost.Math. For large ones it slows down and then throws, and Temme's uniform
// expansion (SIAM J. Math. Anal. 10, 1979, and 18, 1987) takes over, with an error under 1e-9.
#pragma once

namespace randassay::stats {

enum class Tail : bool { lower, upper };

// P(X <= x) or P(X > x), for a gamma(a) and for a beta(a,b). y is 1 - x, computed by the caller
// without cancellation.
double gamma_tail(Tail tail, double a, double x);
double beta_tail(Tail tail, double a, double b, double x, double y);

// From this shape on, two terms of the expansion are good to 1e-9.
inline constexpr double kLargeShape = 2000;

// The same for large shapes, from how far x lies beyond the centre: x - a for the gamma, and
// x (a + b) - a for the beta. Beyond 2^53 only the caller can compute that without losing digits.
double large_gamma_tail(Tail tail, double a, double excess);
double large_beta_tail(Tail tail, double a, double b, double excess);

// The parts of such expansions. A shape contributes this to the exponent, where the count is
// `excess` above it. `root` is the signed square root of twice the exponent, and the correction is
// added to the lower tail, in units of the normal density there.
double shape_exponent(double shape, double excess);
double corrected_normal_tail(Tail tail, double root, double correction);

double log_gamma(double x);

}  // namespace randassay::stats
