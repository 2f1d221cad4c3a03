// Lists the sound makes of a law: every way to take the steps of its recipes, with each operand
// exact or rounded, and each intermediate result in float or in the type.
#include <algorithm>
#include <cmath>
#include <utility>

#include <randassay/error.hpp>

#include "stats/checks/make.hpp"

namespace randassay::stats {
namespace {

// A sampler may make a 16-bit value from a 16-bit word.
constexpr int kWordBits = 16;

bool changes_nothing(const Step& step) {
  if (step.kind == Step::add) return step.operand() == 0;
  return (step.kind == Step::multiply || step.kind == Step::power) && step.operand() == 1;
}

// A value of the type that is scaled by a power of two is one still.
bool is_exact(const Operation& operation) {
  int exponent = 0;
  return operation.kind == Step::multiply &&
         std::abs(std::frexp(operation.operand, &exponent)) == 0.5;
}

// The exact operand first, and then what it becomes if it, or what it is computed from, is rounded.
std::vector<double> operands_of(const Step& step, const Recipe& recipe, const Format& format) {
  std::vector<double> all = {step.operand()};
  if (step.kind == Step::exponential || step.kind == Step::logarithm) return all;
  const auto add = [&](double operand) {
    const bool usable = std::isfinite(operand) && (operand != 0 || step.kind == Step::add);
    if (usable && std::ranges::count(all, operand) == 0) all.push_back(operand);
  };
  add(format.round(step.operand()));
  // A width comes from two ends. A scale may be given as a rate, and an exponent as a shape.
  const double computed = recipe.standard == Recipe::uniform || step.kind == Step::add
                              ? format.round(step.parameter) - format.round(step.subtrahend)
                              : 1 / format.round(1 / step.operand());
  add(computed);
  if (std::isfinite(computed)) add(format.round(computed));
  return all;
}

// Each way to take the steps of one recipe.
std::vector<Make> chains_of(const Recipe& recipe, const Format& format) {
  std::vector<Make> chains(1);
  for (const Step& step : recipe.steps) {
    if (changes_nothing(step)) continue;
    const std::vector<double> operands = operands_of(step, recipe, format);
    std::vector<Make> longer;
    for (const Make& chain : chains) {
      std::vector<Narrowing> inputs = {Narrowing::none};
      if (chain.operations.empty() || !is_exact(chain.operations.back()))
        inputs.push_back(Narrowing::nearest);
      if (chain.operations.empty() && recipe.standard == Recipe::combined)
        inputs.push_back(Narrowing::either_neighbour);
      for (const double operand : operands) {
        for (const Narrowing input : inputs) {
          longer.push_back(chain);
          longer.back().operations.push_back({input, step.kind, operand});
          longer.back().rounds_operands = chain.rounds_operands || operand != operands[0];
        }
      }
    }
    chains = std::move(longer);
  }
  return chains;
}

// The distribution with each parameter rounded to the type, if that is another one.
std::optional<Distribution> with_rounded_parameters(const BinnedLaw& bins) {
  Distribution rounded = bins.distribution();
  try {
    for (std::size_t i = 0; i < rounded.parameter_names().size(); ++i) {
      const double value = rounded.parameters()[i];
      if (bins.format().round(value) != value)
        rounded = rounded.with_parameter(i, bins.format().round(value));
    }
  } catch (const ArgumentError&) {
    return std::nullopt;
  }
  if (rounded.parameters() == bins.distribution().parameters()) return std::nullopt;
  return rounded;
}

bool depends_on_parameters(const Recipe& recipe) {
  return recipe.standard == Recipe::shaped || recipe.standard == Recipe::combined;
}

class Catalogue {
 public:
  Catalogue(const BinnedLaw& bins, std::optional<int> resolution)
      : bins_(bins), fewest_bits_(resolution.value_or(0)) {}

  // The makes of one recipe, whose standard draw is that of `rounded_law` if there is one.
  void add_recipe(std::size_t index, const std::shared_ptr<const BinnedLaw>& rounded_law) {
    const Recipe recipe = recipes_of(bins_.law())[index];
    const std::vector<Step> exact_steps =
        rounded_law ? recipes_of(rounded_law->law())[index].steps : recipe.steps;
    for (Make& chain : chains_of(recipe, bins_.format())) {
      chain.rounded_law = rounded_law;
      chain.exact_steps = exact_steps;
      // Computed in float, a later recipe gives what the first does.
      if (chain.narrows_early()) {
        makes_.push_back(chain);
      } else if (index == 0) {
        add_last_steps(chain, recipe);
      }
      if (recipe.standard == Recipe::uniform) add_uniforms(chain);
    }
  }

  std::vector<Make> simplest_first() && {
    std::ranges::stable_sort(makes_, {}, [](const Make& make) {
      const auto narrowings = std::ranges::count_if(
          make.operations, [](const Operation& each) { return each.input != Narrowing::none; });
      return narrowings + int{make.rounds_operands} + int{make.rounded_law != nullptr} +
             int{make.grid.has_value()} + int{make.wrap.has_value()};
    });
    return std::move(makes_);
  }

 private:
  Make& add(const Make& make) { return makes_.emplace_back(make); }

  // The ways to end a chain that stays in float.
  void add_last_steps(const Make& chain, const Recipe& recipe) {
    add(chain);
    add(chain).last = Narrowing::toward_zero;
    const Format& format = bins_.format();
    const std::int64_t lowest = format.nearest(bins_.law().quantile(0));
    const std::int64_t highest = format.nearest(bins_.law().upper_quantile(0));
    const bool bounded = std::abs(highest) <= format.last();
    if (bounded && highest - lowest > 1) add(chain).avoided = Make::Avoided::upper_end;
    if (std::abs(lowest) <= format.last() && highest - lowest > 2)
      add(chain).avoided = Make::Avoided::both_ends;
    if (recipe.standard == Recipe::combined && chain.operations.empty())
      add(chain).last = Narrowing::either_neighbour;
    if (recipe.standard == Recipe::uniform && bounded && !chain.operations.empty()) {
      const Threshold from = chain.standard_threshold(bins_, highest, 0);
      const Threshold to = chain.standard_threshold(bins_, highest + 1, 0);
      if (from.low > 0 && from.high < 1) {
        add(chain).wrap = {from.high, std::min(1.0, to.low) - from.high,
                           std::min(1.0, to.high) - from.low};
      }
    }
  }

  // The same chain from each standard uniform that is not simply a float.
  void add_uniforms(const Make& chain) {
    const bool narrows = chain.operations.empty() || chain.operations[0].input != Narrowing::none;
    if (narrows) {
      const double rounds_to_1 = bins_.format().roundoff().output / 2;
      add(chain).wrap = {1 - rounds_to_1, rounds_to_1, rounds_to_1};
    }
    if (fewest_bits_ <= kWordBits) add(chain).grid = {.bits = kWordBits, .or_finer = true};
    // The type's own grids need no narrowing: that of [1/2, 1), and that of [1, 2) less 1.
    if (narrows && !chain.operations.empty()) return;
    const int fraction = bins_.format().fraction_bits();
    for (const int bits : {fraction + 1, fraction}) {
      if (bits < fewest_bits_) continue;
      add(chain).grid = {bits};
      add(chain).grid = {.bits = bits, .offset = 1};
      add(chain).grid = {.bits = bits, .shift = 0.5};
    }
    if (fraction >= fewest_bits_) add(chain).grid = {.bits = fraction, .offset = 0.5};
  }

  const BinnedLaw& bins_;
  int fewest_bits_;
  std::vector<Make> makes_;
};

}  // namespace

bool has_makes(const BinnedLaw& bins) {
  if (size_of(bins.format().type()) != 2) return false;
  const double exact_below = std::ldexp(2, bins.format().fraction_bits());
  return !bins.law().discrete() || bins.law().cdf(-exact_below) > 1e-18 ||
         bins.law().survival(exact_below) > 1e-18;
}

std::vector<Make> sound_makes(const BinnedLaw& bins, std::optional<int> resolution) {
  if (bins.law().discrete()) return {{}, {.last = Narrowing::toward_zero}};
  Catalogue catalogue(bins, resolution);
  const std::vector<Recipe> recipes = recipes_of(bins.law());
  for (std::size_t i = 0; i < recipes.size(); ++i) catalogue.add_recipe(i, nullptr);
  if (depends_on_parameters(recipes[0])) {
    if (const std::optional<Distribution> rounded = with_rounded_parameters(bins))
      catalogue.add_recipe(0, std::make_shared<BinnedLaw>(bins.for_law(*rounded)));
  }
  return std::move(catalogue).simplest_first();
}

std::optional<Make> spanning_make(const BinnedLaw& bins) {
  const Recipe recipe = recipes_of(bins.law())[0];
  if (bins.law().discrete() || recipe.standard == Recipe::uniform ||
      (depends_on_parameters(recipe) && with_rounded_parameters(bins))) {
    return std::nullopt;
  }
  Make widest{.exact_steps = recipe.steps, .last = Narrowing::either_neighbour};
  for (const Step& step : recipe.steps) {
    if (changes_nothing(step)) continue;
    double spread = 0;
    for (const double operand : operands_of(step, recipe, bins.format()))
      spread = std::max(spread, std::abs(operand - step.operand()));
    widest.operations.push_back({Narrowing::either_neighbour, step.kind, step.operand(), spread});
  }
  return widest;
}

}  // namespace randassay::stats
