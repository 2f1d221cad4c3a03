#include "generators/offers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <randassay/detail/nearest.hpp>

namespace randassay::generators {
namespace {

using Offers = std::vector<const Offer*>;

std::string name_of_distribution(const Offer& offer) {
  return offer.distribution.empty() ? "words" : offer.distribution;
}

// What `name` says of the offers, in order, without repeats or blanks.
template <class Name>
std::vector<std::string> distinct(const Offers& offers, Name name) {
  std::vector<std::string> names;
  for (const Offer* offer : offers) {
    std::string each(std::invoke(name, *offer));
    if (!each.empty() && std::ranges::count(names, each) == 0) names.push_back(std::move(each));
  }
  return names;
}

Offers all_offers(const Generator& generator) {
  Offers offers;
  for (const Offer& offer : generator.offers) offers.push_back(&offer);
  return offers;
}

// Keeps the offers that `wanted` accepts, unless that would leave none.
template <class Predicate>
bool narrow(Offers& offers, Predicate wanted) {
  if (std::ranges::none_of(offers, [&](const Offer* offer) { return wanted(*offer); }))
    return false;
  std::erase_if(offers, [&](const Offer* offer) { return !wanted(*offer); });
  return true;
}

// Whether an integer type reaches every value that a run of any length could draw.
bool holds(Type type, const Distribution& distribution) {
  if (is_floating(type)) return true;
  constexpr double kNever = 1e-30;
  const std::string& name = distribution.name();
  const std::vector<long double>& parameters = distribution.exact_parameters();
  const long double lowest = name == "uniform_int" ? parameters[0] : 0;
  long double highest = name == "uniform_int"
                            ? parameters[1]
                            : (distribution.has_law() ? distribution.law().upper_quantile(kNever)
                                                      : parameters[0] - 1);
  // These pass a count of trials in the type of their values.
  if (name.ends_with("binomial")) highest = std::max(highest, parameters[0]);
  return visit(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return lowest >= std::numeric_limits<T>::min() && highest <= std::numeric_limits<T>::max();
    }
    return true;
  });
}

std::string why_unavailable(const Offer& offer, const Request& request) {
  return offer.obstacle ? offer.obstacle(request.device) : "";
}

const Offer& choose_offer(const Generator& generator, const Request& request) {
  const SourceSpec& spec = request.spec;
  const std::string distribution = request.distribution ? request.distribution->name() : "";
  const std::string what = request.distribution ? distribution : "words";
  Offers offers = all_offers(generator);
  const auto lacking = [&](const std::string& wanted, const std::vector<std::string>& others) {
    return Unsupported(
        fmt::format("{} has no {}; it has {}", spec.name, wanted,
                    others.empty() ? "none" : fmt::to_string(fmt::join(others, ", "))));
  };
  const auto samples_it = [&](const Offer& offer) {
    if (offer.distribution.empty() || !request.distribution)
      return offer.distribution.empty() && !request.distribution;
    return request.distribution->is(find_family(offer.distribution));
  };
  if (!narrow(offers, samples_it)) {
    throw lacking(what, distinct(offers, name_of_distribution));
  }
  if (spec.type && !narrow(offers, [&](const Offer& offer) { return offer.type == *spec.type; })) {
    throw lacking(fmt::format("{} {}", name_of(*spec.type), what),
                  distinct(offers, [](const Offer& offer) { return name_of(offer.type); }));
  }
  const bool packed = request.full_words && spec.variant.empty() &&
                      narrow(offers, [](const Offer& offer) { return offer.variant == "packed"; });
  if (!packed &&
      !narrow(offers, [&](const Offer& offer) { return offer.variant == spec.variant; })) {
    const std::vector<std::string> variants = distinct(offers, &Offer::variant);
    throw lacking(fmt::format("variant '{}'{} of {}", spec.variant,
                              detail::did_you_mean(spec.variant, variants), what),
                  variants);
  }
  if (request.distribution && !narrow(offers, [&](const Offer& offer) {
        return holds(offer.type, *request.distribution);
      })) {
    throw Unsupported(fmt::format("{} gives {} as {}, which cannot hold the values of this one",
                                  spec.name, what, name_of(offers.back()->type)));
  }
  narrow(offers, [&](const Offer& offer) { return why_unavailable(offer, request).empty(); });
  return *offers.front();
}

// A quasi-random run is a whole number of points, by default a power of two, and has no seed.
void describe_points(SourceInfo& info, const SourceSpec& spec) {
  if (spec.subsequence != 0) throw Unsupported(spec.name + " has no subsequences");
  if (spec.n && *spec.n % spec.dimensions != 0) {
    throw ArgumentError(fmt::format("{} values are not a whole number of points in {} dimensions",
                                    *spec.n, spec.dimensions));
  }
  info.quasi_random = true;
  info.seed.reset();
  info.dimensions = spec.dimensions;
  info.size = spec.n.value_or(std::bit_floor(kDefaultDraws / spec.dimensions) * spec.dimensions);
  std::erase_if(info.facts, [](const Fact& fact) { return fact.name == "seed"; });
  info.facts.push_back({"dimensions", std::to_string(spec.dimensions)});
}

Offer rounded_offer(const Offer& wide, Type type) {
  Offer offer = wide;
  offer.type = type;
  offer.call += ", rounded from f32";
  offer.rounded = true;
  offer.open = [open = wide.open, type](SourceInfo info, const Request& request) {
    info.type = Type::f32;
    return open_rounded(open(std::move(info), request), type);
  };
  return offer;
}

}  // namespace

void complete_offers(Generator& generator) {
  std::vector<Offer>& offers = generator.offers;
  const std::size_t own = offers.size();
  for (std::size_t i = 0; i < own; ++i) {
    if (offers[i].type != Type::f32) continue;
    for (const Type type : {Type::f16, Type::bf16}) {
      const bool lacking = std::ranges::none_of(offers, [&](const Offer& other) {
        return other.type == type && other.distribution == offers[i].distribution &&
               other.variant == offers[i].variant;
      });
      if (lacking) offers.push_back(rounded_offer(offers[i], type));
    }
  }
  if (generator.open) return;  // Its offers are only what a survey tries.
  constexpr std::size_t kMostNamed = 6;
  const std::vector<std::string> names = distinct(all_offers(generator), name_of_distribution);
  if (names.size() > kMostNamed) {
    generator.summary += fmt::format(": words and {} distributions", names.size() - 1);
  } else if (!names.empty()) {
    generator.summary += fmt::format(": {}", fmt::join(names, ", "));
  }
}

std::unique_ptr<Source> open_offer(const Generator& generator, const Request& request) {
  const Offer& offer = choose_offer(generator, request);
  if (const std::string why = why_unavailable(offer, request); !why.empty()) {
    throw Unsupported(fmt::format("{} cannot run here: {}", offer.call, why));
  }
  SourceInfo info = describe_generator(request, offer.type);
  if (generator.quasi_random) describe_points(info, request.spec);
  if (generator.library) info.facts.insert(info.facts.begin(), {"library", generator.library()});
  info.facts.insert(info.facts.begin(), {"call", offer.call});
  return offer.open(std::move(info), request);
}

}  // namespace randassay::generators
