// Distributions, as small values.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <randassay/family.hpp>
#include <randassay/law.hpp>

namespace randassay {

// A member of a family, with checked parameters, or a user's law that stands alone. Whatever makes
// one throws ArgumentError for parameters that are out of range.
class Distribution {
 public:
  using Named = std::vector<std::pair<std::string, long double>>;

  // A member of the family of that name: parameters in order, and then by name. Those left out get
  // their standard values. `loc` shifts any law of one number, and `scale` stretches a continuous
  // one. A long double holds any 64-bit integer.
  Distribution(const std::string& family, std::vector<long double> parameters,
               const Named& named = {});
  // A law without a family, and so without parameters.
  Distribution(std::string name, std::shared_ptr<const Law> law);

  // Reads the command line's form, such as "normal", "normal(0,1)" or "gamma(2,rate=3)".
  static Distribution parse(std::string_view text);

  // The law of loc + scale * X.
  Distribution moved(double loc, double scale = 1) const;
  // The same, but for one parameter.
  Distribution with_parameter(std::size_t index, long double value) const;

  // Null for a law without one.
  const Family* family() const { return family_; }
  // Whether it is of that family, and neither shifted nor stretched.
  bool is(const Family& family) const { return family_ == &family && loc_ == 0 && scale_ == 1; }

  const std::string& name() const { return name_; }
  const std::vector<double>& parameters() const { return parameters_; }
  const std::vector<long double>& exact_parameters() const { return exact_parameters_; }
  // Empty where the parameters are a list, and for a law without a family.
  std::vector<std::string> parameter_names() const;

  const Model& model() const { return *model_; }
  Shape draw_shape() const { return model_->draw_shape(); }
  bool is_discrete() const { return model_->discrete(); }
  // Whether every value has one and the same Law, which law() then gives. For others it throws.
  bool has_law() const { return law_ != nullptr; }
  const Law& law() const {
    if (law_ == nullptr) refuse_as_law();
    return *law_;
  }

  // What parse() reads, for a member of a family.
  std::string to_string() const;
  // Equal for equal distributions. A user's law is known by its probabilities as well as its name.
  std::uint64_t fingerprint() const;

 private:
  void make_model();
  [[noreturn]] void refuse_as_law() const;

  const Family* family_ = nullptr;
  std::string name_;
  std::vector<long double> exact_parameters_;
  std::vector<double> parameters_;
  double loc_ = 0;
  double scale_ = 1;
  std::shared_ptr<const Model> model_;
  const Law* law_ = nullptr;  // The model, if it is one.
};

// clang-format off
inline Distribution Uniform(double a = 0, double b = 1) { return {"uniform", {a, b}}; }
inline Distribution Normal(double mean = 0, double sd = 1) { return {"normal", {mean, sd}}; }
inline Distribution LogNormal(double mu = 0, double sigma = 1) { return {"lognormal", {mu, sigma}}; }
inline Distribution Exponential(double rate = 1) { return {"exponential", {rate}}; }
inline Distribution Gamma(double shape, double scale = 1) { return {"gamma", {shape, scale}}; }
inline Distribution Beta(double a, double b) { return {"beta", {a, b}}; }
inline Distribution Cauchy(double loc = 0, double scale = 1) { return {"cauchy", {loc, scale}}; }
inline Distribution StudentT(double df) { return {"student_t", {df}}; }
inline Distribution ChiSquared(double df) { return {"chi_squared", {df}}; }
inline Distribution Weibull(double shape, double scale = 1) { return {"weibull", {shape, scale}}; }
inline Distribution Gumbel(double loc = 0, double scale = 1) { return {"gumbel", {loc, scale}}; }
inline Distribution Laplace(double loc = 0, double scale = 1) { return {"laplace", {loc, scale}}; }
inline Distribution UniformInt(long double lo, long double hi) { return {"uniform_int", {lo, hi}}; }
inline Distribution Bernoulli(double p) { return {"bernoulli", {p}}; }
inline Distribution Binomial(long double n, double p) { return {"binomial", {n, p}}; }
inline Distribution Poisson(double mean) { return {"poisson", {mean}}; }
inline Distribution Geometric(double p) { return {"geometric", {p}}; }
inline Distribution NegativeBinomial(double k, double p) { return {"negative_binomial", {k, p}}; }
inline Distribution Permutation(long double length) { return {"permutation", {length}}; }
// clang-format on

inline Distribution TruncatedNormal(double mean, double sd, double lo, double hi) {
  return {"truncated_normal", {mean, sd, lo, hi}};
}

inline Distribution Categorical(const std::vector<double>& weights) {
  return {"categorical", std::vector<long double>(weights.begin(), weights.end())};
}

// A user's own continuous law, whose CDF is called between lo and hi.
Distribution FromCdf(std::string name, std::function<double(double)> cdf, double lo = -HUGE_VAL,
                     double hi = HUGE_VAL);

// A user's own discrete law: P(first + i) is proportional to weights[i].
Distribution FromPmf(std::string name, std::int32_t first, std::vector<double> weights);

// Every family, in the form "normal(mean,sd)".
std::vector<std::string> distribution_names();

}  // namespace randassay
