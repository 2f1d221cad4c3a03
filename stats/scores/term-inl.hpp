// Sums of terms that are exact, and so the same in any order. See real.hpp for how this is
// included.

struct TermTotals {
  // The sums stay exact for so many terms, and must then be passed on to a sink.
  static constexpr int kMostTerms = 128;

  RANDASSAY_HOST_DEVICE void add(Real value, Real variance, Real allowed) {
    const Real sd = sqrt(variance);
    const Real weight = kLargestTermSd / max(sd, kLargestTermSd);
    const Real term = max(min(weight * value, kLargestTerm), -kLargestTerm);
    const Real moved = min(weight * allowed, kLargestTermSd);
    const Real kept = weight * weight * variance;
    // What must bound is rounded up, and the allowance covers the rounding of the term.
    sums[kTerms] += rounded(term);
    sums[kSquares] += rounded(term * term + kTermUnit / 2);
    sums[kVariance] += rounded(kept + moved * (1 + 2 * weight * sd + moved) + kTermUnit / 2);
    sums[kAllowed] += rounded(moved + kTermUnit);
    sums[kLostVariance] += rounded((weight * variance - kept) * kTermUnit);
  }

  RANDASSAY_HOST_DEVICE static Real rounded(Real x) {
    return floor(x * (1 / kTermUnit) + 0.5) * kTermUnit;
  }

  Real sums[kTermSums] = {0.0, 0.0, 0.0, 0.0, 0.0};
};
