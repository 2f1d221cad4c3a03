// Distributions, as small values.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <randassay/argument.hpp>
#include <randassay/family.hpp>
#include <randassay/law.hpp>

namespace randassay {

// A member of a family, with checked parameters, or a user's law that stands alone. Whatever makes
// one throws ArgumentError for parameters that are out of range.
//
// An argument may be an array, with a value for each draw. Such arrays are broadcast against each
// other and against the draws as NumPy does it, and their values are checked as an audit reads
// them.
class Distribution {
 public:
  using Named = std::vector<std::pair<std::string, Argument>>;

  // A member of the family of that name: arguments in order, and then by name. Those left out get
  // their standard values. `loc` shifts any law of one number, and `scale` stretches a continuous
  // one.
  static Distribution of(const std::string& family, const std::vector<Argument>& arguments,
                         const Named& named = {});
  Distribution(const std::string& family, const std::vector<long double>& parameters,
               const Named& named = {});
  // A law without a family, and so without parameters.
  Distribution(std::string name, std::shared_ptr<const Law> law);

  // Reads the command line's form, such as "normal", "gamma(2,rate=3)" or "poisson(@means.npy)".
  static Distribution parse(std::string_view text);

  // The law of loc + scale * X.
  Distribution moved(const Argument& loc, const Argument& scale = 1) const;
  // The same, but for one of the family's parameters.
  Distribution with_parameter(std::size_t index, const Argument& value) const;

  // Null for a law without one.
  const Family* family() const { return family_; }
  // Whether it is of that family, the same for every draw, and neither shifted nor stretched.
  bool is(const Family& family) const { return family_ == &family && !varies() && !is_moved(); }
  bool is_moved() const { return loc_.number() != 0 || scale_.number() != 1; }

  const std::string& name() const { return name_; }
  // One for each of the family's parameters.
  const std::vector<Argument>& arguments() const { return arguments_; }
  const Argument& loc() const { return loc_; }
  const Argument& scale() const { return scale_; }
  // The arguments as numbers, as Parameters::exact describes them.
  const std::vector<double>& parameters() const { return parameters_; }
  const std::vector<long double>& exact_parameters() const { return exact_parameters_; }
  // Empty unless each of the family's parameters is one number, and for a law without a family.
  std::vector<std::string> parameter_names() const;

  // The axes along which the arguments vary from draw to draw, broadcast against each other.
  const Shape& batch_shape() const { return batch_shape_; }
  bool varies() const { return !batch_shape_.empty(); }
  // The distribution of one draw, by its row-major number in batch_shape(). It throws, naming the
  // place, if the arguments there are out of range.
  Distribution at(std::uint64_t draw) const;

  // What the family made, before loc and scale. A law of one number that varies has its first's.
  const Model& model() const { return *model_; }
  Shape draw_shape() const { return model_->draw_shape(); }
  bool is_discrete() const { return model_->discrete(); }
  // Whether every value has one and the same Law, which law() then gives. For others it throws.
  bool has_law() const { return law_ != nullptr; }
  const Law& law() const {
    if (law_ == nullptr) refuse_as_law();
    return *law_;
  }

  // What parse() reads, for a member of a family whose large arrays are from files.
  std::string to_string() const;
  // Equal for equal distributions. It reads all their arrays. A user's law is known by its
  // probabilities as well as its name.
  std::uint64_t fingerprint() const;

 private:
  explicit Distribution(const Family& family) : family_(&family), name_(family.name) {}
  void complete();
  void list_numbers();
  void make_model();
  [[noreturn]] void refuse_as_law() const;

  const Family* family_ = nullptr;
  std::string name_;
  std::vector<Argument> arguments_;
  Argument loc_ = 0;
  Argument scale_ = 1;
  // The rest follows from those.
  std::vector<long double> exact_parameters_;
  std::vector<double> parameters_;
  Shape batch_shape_;
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Law> law_;
};

// clang-format off
// Continuous laws of one number.
inline Distribution Uniform(const Argument& a = 0, const Argument& b = 1) { return Distribution::of("uniform", {a, b}); }
inline Distribution Normal(const Argument& mean = 0, const Argument& sd = 1) { return Distribution::of("normal", {mean, sd}); }
inline Distribution LogNormal(const Argument& mu = 0, const Argument& sigma = 1) { return Distribution::of("lognormal", {mu, sigma}); }
inline Distribution Exponential(const Argument& rate = 1) { return Distribution::of("exponential", {rate}); }
inline Distribution Gamma(const Argument& shape, const Argument& scale = 1) { return Distribution::of("gamma", {shape, scale}); }
inline Distribution InverseGamma(const Argument& shape, const Argument& scale = 1) { return Distribution::of("inverse_gamma", {shape, scale}); }
inline Distribution Beta(const Argument& a, const Argument& b) { return Distribution::of("beta", {a, b}); }
inline Distribution Cauchy(const Argument& loc = 0, const Argument& scale = 1) { return Distribution::of("cauchy", {loc, scale}); }
inline Distribution StudentT(const Argument& df) { return Distribution::of("student_t", {df}); }
inline Distribution ChiSquared(const Argument& df) { return Distribution::of("chi_squared", {df}); }
inline Distribution F(const Argument& df1, const Argument& df2) { return Distribution::of("f", {df1, df2}); }
inline Distribution Weibull(const Argument& shape, const Argument& scale = 1) { return Distribution::of("weibull", {shape, scale}); }
inline Distribution Pareto(const Argument& shape, const Argument& scale = 1) { return Distribution::of("pareto", {shape, scale}); }
inline Distribution Gumbel(const Argument& loc = 0, const Argument& scale = 1) { return Distribution::of("gumbel", {loc, scale}); }
inline Distribution Laplace(const Argument& loc = 0, const Argument& scale = 1) { return Distribution::of("laplace", {loc, scale}); }
inline Distribution Logistic(const Argument& loc = 0, const Argument& scale = 1) { return Distribution::of("logistic", {loc, scale}); }
inline Distribution Wald(const Argument& mean, const Argument& shape) { return Distribution::of("wald", {mean, shape}); }
inline Distribution VonMises(const Argument& mean, const Argument& kappa) { return Distribution::of("von_mises", {mean, kappa}); }
inline Distribution Triangular(const Argument& lo, const Argument& mode, const Argument& hi) { return Distribution::of("triangular", {lo, mode, hi}); }
inline Distribution TruncatedNormal(const Argument& mean, const Argument& sd, const Argument& lo, const Argument& hi) { return Distribution::of("truncated_normal", {mean, sd, lo, hi}); }

// Discrete laws of one number.
inline Distribution UniformInt(const Argument& lo, const Argument& hi) { return Distribution::of("uniform_int", {lo, hi}); }
inline Distribution Bernoulli(const Argument& p) { return Distribution::of("bernoulli", {p}); }
inline Distribution Binomial(const Argument& n, const Argument& p) { return Distribution::of("binomial", {n, p}); }
inline Distribution Poisson(const Argument& mean) { return Distribution::of("poisson", {mean}); }
inline Distribution Geometric(const Argument& p) { return Distribution::of("geometric", {p}); }
inline Distribution NegativeBinomial(const Argument& k, const Argument& p) { return Distribution::of("negative_binomial", {k, p}); }
inline Distribution Hypergeometric(const Argument& good, const Argument& bad, const Argument& draws) { return Distribution::of("hypergeometric", {good, bad, draws}); }
inline Distribution Zipf(const Argument& exponent) { return Distribution::of("zipf", {exponent}); }

// Draws that fill the last axis, or the last two.
inline Distribution Permutation(const Argument& length) { return Distribution::of("permutation", {length}); }
inline Distribution Subset(const Argument& n, const Argument& k) { return Distribution::of("subset", {n, k}); }
inline Distribution Sphere(const Argument& d) { return Distribution::of("sphere", {d}); }
inline Distribution Orthogonal(const Argument& d) { return Distribution::of("orthogonal", {d}); }
// clang-format on

// An argument for a vector or a matrix, which may also be written as a list of numbers in braces.
class ArrayArgument : public Argument {
 public:
  template <class Values, std::enable_if_t<std::is_convertible_v<Values, Argument>, int> = 0>
  ArrayArgument(Values&& values)  // NOLINT(bugprone-forwarding-reference-overload)
      : Argument(std::forward<Values>(values)) {}
  ArrayArgument(std::initializer_list<double> values) : Argument(std::vector<double>(values)) {}
};

// Class numbers. The last axis of the weights, or of the logits, is the classes.
inline Distribution Categorical(const std::vector<double>& weights) {
  return Distribution::of("categorical", {weights});
}
template <class Weights, std::enable_if_t<std::is_convertible_v<Weights, Argument>, int> = 0>
Distribution Categorical(Weights&& weights) {
  return Distribution::of("categorical", {Argument(std::forward<Weights>(weights))});
}
inline Distribution Logits(const ArrayArgument& logits, const Argument& temperature = 1,
                           const Argument& top_k = 0, const Argument& top_p = 1,
                           const Argument& min_p = 0) {
  return Distribution::of("logits", {logits, temperature, top_k, top_p, min_p});
}
inline Distribution WithoutReplacement(const ArrayArgument& weights, const Argument& k) {
  return Distribution::of("without_replacement", {weights, k});
}

inline Distribution MultivariateNormal(const ArrayArgument& mean, const Argument& covariance) {
  return Distribution::of("multivariate_normal", {mean, covariance});
}
inline Distribution MultivariateT(const Argument& df, const ArrayArgument& loc,
                                  const Argument& shape) {
  return Distribution::of("multivariate_t", {df, loc, shape});
}
inline Distribution Dirichlet(const ArrayArgument& a) { return Distribution::of("dirichlet", {a}); }
inline Distribution Multinomial(const Argument& n, const ArrayArgument& p) {
  return Distribution::of("multinomial", {n, p});
}

// A density that is written as a formula in x. It need not be normalised.
inline Distribution Pdf(const std::string& formula, double lo = -HUGE_VAL, double hi = HUGE_VAL) {
  return Distribution::of("pdf", {formula, lo, hi});
}

// A user's own continuous law, whose CDF or density is called between lo and hi. The density need
// not be normalised.
Distribution FromCdf(std::string name, std::function<double(double)> cdf, double lo = -HUGE_VAL,
                     double hi = HUGE_VAL);
Distribution FromPdf(std::string name, std::function<double(double)> density, double lo = -HUGE_VAL,
                     double hi = HUGE_VAL);

// A user's own discrete law: P(first + i) is proportional to weights[i].
Distribution FromPmf(std::string name, std::int32_t first, std::vector<double> weights);

// Every family, in the form "normal(mean,sd)".
std::vector<std::string> distribution_names();

}  // namespace randassay
