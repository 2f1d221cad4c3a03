// Binds arguments to a family's parameters, and makes the model.
#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

#include <randassay/distribution.hpp>

#include "stats/laws/factory.hpp"
#include "stats/laws/moved.hpp"

namespace randassay {
namespace {

bool takes_a_list(const Family& family) {
  return !family.parameters.empty() && family.parameters.back().kind == Parameter::list;
}

// The parameter that a name stands for, or the number of parameters.
std::size_t index_of(const Family& family, const std::string& name) {
  const auto found = std::ranges::find_if(family.parameters, [&](const Parameter& each) {
    return !name.empty() && each.kind != Parameter::list &&
           (name == each.name || name == each.alias || name == each.reciprocal);
  });
  return found - family.parameters.begin();
}

// Probabilities that tell a user's law from any other that an audit could tell it from. They are
// rounded to floats, so that another machine's last digits do not matter.
std::vector<float> sample_probabilities(const Law& law) {
  std::vector<float> sampled;
  const auto sample_at = [&](double x) {
    x = static_cast<float>(x);
    sampled.insert(sampled.end(), {static_cast<float>(x), static_cast<float>(law.cdf(x))});
  };
  for (int i = 1; i < 256; ++i) sample_at(law.quantile(i / 256.0));
  for (int digits = 3; digits <= 9; ++digits) {
    sample_at(law.quantile(std::pow(10, -digits)));
    sample_at(law.upper_quantile(std::pow(10, -digits)));
  }
  if (!law.discrete()) return sampled;
  const double first = law.quantile(1e-15);
  const double last = law.upper_quantile(1e-15);
  for (int k = 0; k < 1 << 16 && first + k <= last; ++k)
    sampled.push_back(static_cast<float>(law.mass(first + k)));
  return sampled;
}

}  // namespace

Distribution::Distribution(const std::string& family, std::vector<long double> parameters,
                           const Named& named)
    : family_(&find_family(family)), name_(family) {
  const std::vector<Parameter>& all = family_->parameters;
  const auto refusal = [&](const std::string& why) {
    return ArgumentError(fmt::format("{}: {}; the form is {}", name_, why, family_->form()));
  };
  if (parameters.size() > all.size() && !takes_a_list(*family_))
    throw refusal("there are too many parameters");
  std::vector<std::optional<long double>> given(parameters.begin(), parameters.end());
  given.resize(std::max(given.size(), all.size()));
  std::optional<long double> loc;
  std::optional<long double> scale;
  for (const auto& [name, value] : named) {
    const std::size_t i = index_of(*family_, name);
    // These two move the whole law, unless they name a parameter that the list has left out.
    const bool moves =
        (name == "loc" || name == "scale") && (i == all.size() || i < parameters.size());
    if (i == all.size() && !moves) throw refusal(fmt::format("it has no parameter '{:.50}'", name));
    std::optional<long double>& slot = moves ? (name == "loc" ? loc : scale) : given[i];
    if (slot) throw refusal((moves ? name : all[i].name) + " is given twice");
    slot = !moves && name == all[i].reciprocal ? 1 / static_cast<double>(value) : value;
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i] && !all[i].standard) throw refusal(all[i].name + " is missing");
    exact_parameters_.push_back(given[i] ? *given[i] : *all[i].standard);
  }
  loc_ = static_cast<double>(loc.value_or(0));
  scale_ = static_cast<double>(scale.value_or(1));
  make_model();
}

Distribution::Distribution(std::string name, std::shared_ptr<const Law> law)
    : name_(std::move(name)), model_(law), law_(law.get()) {
  if (!law) throw ArgumentError("a distribution needs a law");
}

void Distribution::make_model() {
  parameters_.assign(exact_parameters_.begin(), exact_parameters_.end());
  try {
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const bool is_bound =
          i < family_->parameters.size() && family_->parameters[i].kind == Parameter::bound;
      if (std::isnan(parameters_[i]) || (std::isinf(parameters_[i]) && !is_bound))
        throw ArgumentError("parameters must be finite");
    }
    model_ = family_->make({exact_parameters_});
    if (!model_) throw ArgumentError("the family made no model");
    if (loc_ != 0 || scale_ != 1) {
      const auto law = std::dynamic_pointer_cast<const Law>(model_);
      if (!law) throw ArgumentError("only the law of one number takes loc and scale");
      model_ = stats::moved_law(law, loc_, scale_);
    }
    law_ = dynamic_cast<const Law*>(model_.get());
  } catch (const Error& error) {
    throw ArgumentError(fmt::format("{:.200}: {}", to_string(), error.what()));
  }
}

Distribution Distribution::moved(double loc, double scale) const {
  const std::shared_ptr<const Law> own(model_, &law());
  Distribution result = *this;
  const std::shared_ptr<const Law> law = stats::moved_law(own, loc, scale);
  result.model_ = law;
  result.law_ = law.get();
  result.loc_ = loc + scale * loc_;
  result.scale_ = scale * scale_;
  return result;
}

Distribution Distribution::with_parameter(std::size_t index, long double value) const {
  if (index >= parameters_.size())
    throw ArgumentError(fmt::format("{:.200} has no parameter {}", to_string(), index));
  Distribution changed = *this;
  changed.exact_parameters_[index] = value;
  changed.make_model();
  return changed;
}

std::vector<std::string> Distribution::parameter_names() const {
  std::vector<std::string> names;
  if (family_ == nullptr || takes_a_list(*family_)) return names;
  for (const Parameter& each : family_->parameters) names.push_back(each.name);
  return names;
}

void Distribution::refuse_as_law() const {
  throw ArgumentError(
      fmt::format("this needs the law of one number, and {:.200} is none", to_string()));
}

std::uint64_t Distribution::fingerprint() const {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> hash;  // The polynomial of ECMA-182.
  const std::string text = to_string();
  hash.process_bytes(text.data(), text.size());
  if (has_law() && (family_ == nullptr || !stats::is_built_in(*family_))) {
    const std::vector<float> sampled = sample_probabilities(law());
    hash.process_bytes(sampled.data(), sampled.size() * sizeof(float));
  }
  return hash.checksum();
}

}  // namespace randassay
