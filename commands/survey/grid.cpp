#include "commands/survey/grid.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "generators/catalog.hpp"

namespace randassay::commands {
namespace {

using generators::Generator;
using generators::Routine;

// For each distribution, ordinary parameters first, and then extreme ones. A generator adds those
// on both sides of each change of its algorithm.
constexpr const char* kParameters[] = {
    "uniform(0,1)",
    "uniform(100,101)",
    "normal(0,1)",
    "normal(1000,0.01)",
    "lognormal(0,1)",
    "lognormal(0,3)",
    "exponential(1)",
    "gamma(2.5,1)",
    "gamma(0.01,1)",
    "beta(2,5)",
    "beta(0.01,0.01)",
    "cauchy(0,1)",
    "student_t(5)",
    "student_t(1)",
    "chi_squared(3)",
    "weibull(1.5,1)",
    "gumbel(0,1)",
    "laplace(0,1)",
    "truncated_normal(0,1,-1,2)",
    "uniform_int(1,6)",
    "uniform_int(0,201326591)",
    "uniform_int(0,2999999999)",
    "uniform_int(0,13835058055282163711)",
    "bernoulli(0.3)",
    "binomial(20,0.3)",
    "binomial(1073741824,0.5)",
    "poisson(5)",
    "poisson(1e-06)",
    "poisson(100)",
    "poisson(1000000000)",
    "geometric(0.1)",
    "negative_binomial(5,0.3)",
    "categorical(1,0,2,5,0.01)",
    "permutation(5)",
    "permutation(16)",
};

bool matches(const std::string& pattern, const std::string& name) {
  std::istringstream words(pattern);
  for (std::string word; words >> word;) {
    if (::fnmatch(("*[ :]" + word + "*").c_str(), (" " + name).c_str(), 0) != 0) return false;
  }
  return true;
}

bool is_hidden_control(const std::string& pattern, const std::string& generator) {
  const std::string family = generator.substr(0, generator.find(':'));
  return (family == "flawed" || family == "reference") && pattern.find(family) == std::string::npos;
}

// A variant differs from the default in how values are grouped, so it gets the first parameters
// only.
std::vector<std::string> parameters_for(const Generator& generator, const Routine& routine) {
  std::vector<std::string> all(std::begin(kParameters), std::end(kParameters));
  all.insert(all.end(), generator.edge_cases.begin(), generator.edge_cases.end());
  std::vector<std::string> chosen;
  for (const std::string& text : all) {
    if (!text.starts_with(routine.distribution + "(")) continue;
    const std::string written = Distribution::parse(text).to_string();
    if (std::ranges::count(chosen, written) == 0) chosen.push_back(written);
    if (!routine.variant.empty()) break;
  }
  return chosen;
}

}  // namespace

std::string GridCell::name() const {
  return fmt::format("{} {} {}{}{}", generator, distribution, name_of(type),
                     variant.empty() ? "" : " ", variant);
}

Grid make_grid(const std::string& pattern, Device device) {
  Grid grid;
  std::map<std::string, std::set<std::string>> left_out;
  int secondary = 0;
  for (const Generator& generator : generators::catalog()) {
    if (is_hidden_control(pattern, generator.name)) continue;
    if (generator.secondary && pattern.empty()) {
      ++secondary;
      continue;
    }
    for (const Routine& routine : generator.routines) {
      if (routine.distribution.empty() || routine.rounded) continue;
      for (const std::string& distribution : parameters_for(generator, routine)) {
        const GridCell cell{generator.name, distribution, routine.type, routine.variant};
        if (!matches(pattern, cell.name())) continue;
        std::string obstacle = generator.why_unavailable(device);
        if (obstacle.empty() && routine.obstacle) obstacle = routine.obstacle(device);
        if (obstacle.empty()) {
          grid.cells.push_back(cell);
        } else {
          left_out[obstacle].insert(generator.name);
        }
      }
    }
  }
  for (const auto& [reason, names] : left_out) {
    grid.notes.push_back(
        fmt::format("cells were left out, since {}: those of {}", reason, fmt::join(names, ", ")));
  }
  if (secondary != 0) {
    grid.notes.push_back(
        fmt::format("{} engines share their samplers with these, and were left out; the pattern "
                    "'*' takes them too",
                    secondary));
  }
  return grid;
}

}  // namespace randassay::commands
