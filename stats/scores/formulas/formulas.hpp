// The built-in families that have formulas, which score in vectors on the host and in kernels on
// the GPU. Any other law of one number is scored through its Law, on the host and several times
// slower.
//
// A formula is a struct in one of the files that formula-inl.hpp includes. It has what
// value-inl.hpp asks of a law, and:
//   a constructor   from the family's parameters, in their order
//   valid()         whether they are in range
//   term(), kTermOf if x less its mean is the likelihood score of a parameter: how, and of which
#pragma once

#include "stats/scores/draws.hpp"
#include "stats/scores/precision.hpp"
#include "stats/scores/sink.hpp"

// clang-format off
#define RANDASSAY_FOR_EACH_FORMULA(FORMULA) \
  FORMULA(uniform, UniformFormula) \
  FORMULA(normal, NormalFormula) \
  FORMULA(lognormal, LogNormalFormula) \
  FORMULA(exponential, ExponentialFormula) \
  FORMULA(gamma, GammaFormula) \
  FORMULA(chi_squared, ChiSquaredFormula) \
  FORMULA(beta, BetaFormula) \
  FORMULA(cauchy, CauchyFormula) \
  FORMULA(student_t, StudentFormula) \
  FORMULA(weibull, WeibullFormula) \
  FORMULA(gumbel, GumbelFormula) \
  FORMULA(laplace, LaplaceFormula) \
  FORMULA(truncated_normal, TruncatedNormalFormula) \
  FORMULA(logistic, LogisticFormula) \
  FORMULA(pareto, ParetoFormula) \
  FORMULA(triangular, TriangularFormula) \
  FORMULA(wald, WaldFormula) \
  FORMULA(inverse_gamma, InverseGammaFormula) \
  FORMULA(f, FFormula) \
  FORMULA(von_mises, VonMisesFormula) \
  FORMULA(hypergeometric, HypergeometricFormula) \
  FORMULA(zipf, ZipfFormula) \
  FORMULA(uniform_int, UniformIntFormula) \
  FORMULA(bernoulli, BernoulliFormula) \
  FORMULA(binomial, BinomialFormula) \
  FORMULA(poisson, PoissonFormula) \
  FORMULA(geometric, GeometricFormula) \
  FORMULA(negative_binomial, NegativeBinomialFormula)
// clang-format on

namespace randassay::stats {

inline constexpr int kMostFormulaArguments = 4;
inline constexpr int kMostFormulaOperands = kMostFormulaArguments + 2;

// The arguments, and then loc and scale.
RANDASSAY_HOST_DEVICE inline const Operand& formula_operand(const Draws& draws, int k) {
  if (k < kMostFormulaArguments) return draws.arguments[k];
  return k == kMostFormulaArguments ? draws.loc : draws.scale;
}

// What scoring a block needs besides the block and its sink.
struct FormulaTask {
  int formula;  // Its place in the list above.
  Precision precision;
  int tables[kMostFormulaOperands];  // Where each operand's bands are counted, or -1.
};

void score_in_vectors(const FormulaTask& task, const Draws& draws, const Sink& sink);
void score_on_device(const FormulaTask& task, const Draws& draws, const Sink& sink);

}  // namespace randassay::stats
