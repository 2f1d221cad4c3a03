#include "generators/routines.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <randassay/detail/nearest.hpp>

namespace randassay::generators {
namespace {

using Routines = std::vector<const Routine*>;

std::string name_of_distribution(const Routine& routine) {
  return routine.distribution.empty() ? "words" : routine.distribution;
}

// What `name` says of the routines, in order, without repeats or blanks.
template <class Name>
std::vector<std::string> distinct(const Routines& routines, Name name) {
  std::vector<std::string> names;
  for (const Routine* routine : routines) {
    std::string each(std::invoke(name, *routine));
    if (!each.empty() && std::ranges::count(names, each) == 0) names.push_back(std::move(each));
  }
  return names;
}

Routines all_routines(const Generator& generator) {
  Routines routines;
  for (const Routine& routine : generator.routines) routines.push_back(&routine);
  return routines;
}

// Keeps the routines that `wanted` accepts, unless that would leave none.
template <class Predicate>
bool narrow(Routines& routines, Predicate wanted) {
  if (std::ranges::none_of(routines, [&](const Routine* routine) { return wanted(*routine); }))
    return false;
  std::erase_if(routines, [&](const Routine* routine) { return !wanted(*routine); });
  return true;
}

// Whether a routine's type reaches every value that a run of any length could draw.
bool holds(const Routine& routine, const Distribution& distribution) {
  if (is_floating(routine.type)) return true;
  constexpr double kNever = 1e-30;
  // Without a law it is a permutation, of the numbers from 0.
  long double lowest = 0;
  long double highest = count_of(distribution.draw_shape()) - 1;
  if (distribution.has_law()) {
    const std::optional<Law::Relative> relative = distribution.law().relative();
    const Law& law = relative ? *relative->law : distribution.law();
    const long double origin = relative ? relative->origin : 0;
    lowest = origin + law.quantile(kNever);
    highest = origin + law.upper_quantile(kNever);
    // Doubles round the ends of a range of 64 bits.
    if (relative && law.upper_quantile(kNever) == law.upper_quantile(0)) highest = relative->last;
  }
  if (routine.takes_count_in_type) highest = std::max(highest, distribution.exact_parameters()[0]);
  return visit(routine.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return lowest >= std::numeric_limits<T>::min() && highest <= std::numeric_limits<T>::max();
    }
    return true;
  });
}

// What was asked for, in the words of an error.
std::string describe(const std::optional<Distribution>& distribution) {
  if (!distribution) return "words";
  const Family* family = distribution->family();
  if (family == nullptr)
    return fmt::format("sampler for the user's law '{}'", distribution->name());
  return family->name + (is_plain(*distribution) ? "" : " that is moved, or that has such arrays");
}

const Routine& choose_routine(const Generator& generator, const Request& request) {
  const SourceSpec& spec = request.spec;
  const std::string what = describe(request.distribution);
  Routines routines = all_routines(generator);
  const auto lacking = [&](const std::string& wanted, const std::vector<std::string>& others) {
    return Unsupported(
        fmt::format("{} has no {}; it has {}", spec.name, wanted,
                    others.empty() ? "none" : fmt::to_string(fmt::join(others, ", "))));
  };
  if (!narrow(routines, [&](const Routine& each) { return each.samples(request.distribution); })) {
    throw lacking(what, distinct(routines, name_of_distribution));
  }
  if (spec.type &&
      !narrow(routines, [&](const Routine& routine) { return routine.type == *spec.type; })) {
    throw lacking(fmt::format("{} {}", name_of(*spec.type), what),
                  distinct(routines, [](const Routine& routine) { return name_of(routine.type); }));
  }
  const bool packed =
      request.full_words && spec.variant.empty() &&
      narrow(routines, [](const Routine& routine) { return routine.variant == "packed"; });
  if (!packed &&
      !narrow(routines, [&](const Routine& routine) { return routine.variant == spec.variant; })) {
    const std::vector<std::string> variants = distinct(routines, &Routine::variant);
    throw lacking(fmt::format("variant '{}'{} of {}", spec.variant,
                              detail::did_you_mean(spec.variant, variants), what),
                  variants);
  }
  if (request.distribution && !narrow(routines, [&](const Routine& routine) {
        return holds(routine, *request.distribution);
      })) {
    throw Unsupported(fmt::format("{} gives {} as {}, which cannot hold the values of this one",
                                  spec.name, what, name_of(routines.back()->type)));
  }
  narrow(routines,
         [&](const Routine& routine) { return routine.why_unavailable(request.device).empty(); });
  return *routines.front();
}

// A quasi-random run is a whole number of points, by default a power of two.
void describe_points(SourceInfo& info, const SourceSpec& spec) {
  if (spec.subsequence != 0) throw Unsupported(spec.name + " has no subsequences");
  if (spec.n && *spec.n % spec.dimensions != 0) {
    throw ArgumentError(fmt::format("{} values are not a whole number of points in {} dimensions",
                                    *spec.n, spec.dimensions));
  }
  info.quasi_random = true;
  info.dimensions = spec.dimensions;
  info.size = spec.n.value_or(std::bit_floor(kDefaultDraws / spec.dimensions) * spec.dimensions);
  info.facts.push_back({"dimensions", std::to_string(spec.dimensions)});
}

Routine rounded_routine(const Routine& wide, Type type) {
  Routine routine = wide;
  routine.type = type;
  routine.call += ", rounded from f32";
  routine.rounded = true;
  routine.open = [open = wide.open, type](SourceInfo info, const Request& request) {
    info.type = Type::f32;
    return open_rounded(open(std::move(info), request), type);
  };
  return routine;
}

}  // namespace

void complete_routines(Generator& generator) {
  std::vector<Routine>& routines = generator.routines;
  const std::size_t own = routines.size();
  for (std::size_t i = 0; i < own; ++i) {
    if (routines[i].type != Type::f32) continue;
    for (const Type type : {Type::f16, Type::bf16}) {
      const bool lacking = std::ranges::none_of(routines, [&](const Routine& other) {
        return other.type == type && other.distribution == routines[i].distribution &&
               other.variant == routines[i].variant;
      });
      if (lacking) routines.push_back(rounded_routine(routines[i], type));
    }
  }
  if (generator.open) return;  // Its routines are only what a survey tries.
  constexpr std::size_t kMostNamed = 6;
  const std::vector<std::string> names = distinct(all_routines(generator), name_of_distribution);
  if (names.size() > kMostNamed) {
    generator.summary += fmt::format(": words and {} distributions", names.size() - 1);
  } else if (!names.empty()) {
    generator.summary += fmt::format(": {}", fmt::join(names, ", "));
  }
}

std::unique_ptr<Source> open_routine(const Generator& generator, const Request& request) {
  const Routine& routine = choose_routine(generator, request);
  if (const std::string why = routine.why_unavailable(request.device); !why.empty()) {
    throw Unsupported(fmt::format("{} cannot run here: {}", routine.call, why));
  }
  SourceInfo info = describe_generator(request, routine.type, !generator.quasi_random);
  info.routine = routine.call;
  info.bounds = routine.bounds;
  if (generator.quasi_random) describe_points(info, request.spec);
  if (generator.library) info.facts.insert(info.facts.begin(), {"library", generator.library()});
  info.facts.insert(info.facts.begin(), {"call", routine.call});
  return routine.open(std::move(info), request);
}

}  // namespace randassay::generators
