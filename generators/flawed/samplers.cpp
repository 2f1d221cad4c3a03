// The flawed: samplers as sources, and the sound one that they are made from.
#include <fmt/format.h>

#include <charconv>
#include <limits>
#include <utility>

#include "generators/catalog.hpp"
#include "generators/flawed/draw.hpp"
#include "generators/flawed/quasi_random.hpp"

namespace randassay::generators {
namespace {

using flawed::Control;
using flawed::Draw;

// An integer type takes the nearest value that it has, and its largest for a NaN.
template <class T>
T narrow(double x, long double origin) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    const long double whole = origin + x;
    if (!(whole < Limits::max())) return Limits::max();
    return whole < Limits::min() ? Limits::min() : static_cast<T>(whole);
  } else {
    return static_cast<T>(origin == 0 ? x : static_cast<double>(origin + x));
  }
}

// What a control samples: the distribution, or where doubles cannot hold its whole numbers, their
// distance from an origin.
struct Sampled {
  Distribution distribution;
  long double origin = 0;
};

Sampled sampled_by(const Control& control, const Distribution& distribution) {
  // A control of one distribution works from the parameters.
  const bool inverts = control.example.empty() && distribution.has_law();
  const auto relative = inverts ? distribution.law().relative() : std::nullopt;
  if (!relative) return {distribution};
  return {{distribution.name(), relative->law}, relative->origin};
}

// Throws unless the values of an integer type come out exactly, but for one in 10^15.
void require_exact_integers(const std::string& name, const Sampled& sampled, Type type) {
  const Law& law = sampled.distribution.law();
  const double low = law.quantile(1e-15);
  const double high = law.upper_quantile(1e-15);
  // A uniform of 52 bits gives each of 2^48 values its share, to within a sixteenth.
  if (std::max(-low, high) > 0x1p53 || law.upper_quantile(0.25) - law.quantile(0.25) > 0x1p47) {
    throw Unsupported(fmt::format(
        "{} samples through doubles, which cannot give each of so many whole numbers its share",
        name));
  }
  visit(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (sampled.origin + low >= Limits::min() && sampled.origin + high <= Limits::max()) return;
      throw Unsupported(fmt::format("{} cannot hold the values that {} would give, {} to {}",
                                    name_of(type), name, sampled.origin + low,
                                    sampled.origin + high));
    }
  });
}

class ControlSource final : public Source {
 public:
  ControlSource(SourceInfo info, const Control& control, const Request& request, int variant)
      : Source(std::move(info)),
        sampled_(sampled_by(control, *request.distribution)),
        sample_(control.sample),
        key_(Draw::mix(Draw::mix(request.spec.seed) + request.spec.subsequence)),
        offset_(request.spec.offset),
        variant_(variant) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    const Draw start{sampled_.distribution, key_, 0, *info().size, variant_};
    visit(info().type, [&]<class T>(T) {
      for (std::size_t i = 0; i < count; ++i) {
        static_cast<T*>(scratch)[i] =
            narrow<T>(sample_(start.at(offset_ + first + i)), sampled_.origin);
      }
    });
    return {scratch, count, info().type};
  }

 private:
  Sampled sampled_;
  double (*sample_)(const Draw&);
  std::uint64_t key_;
  std::uint64_t offset_;
  int variant_;
};

int read_variant(const Control& control, const SourceSpec& spec) {
  if (spec.variant.empty()) return control.variant;
  if (control.variant == 0) throw ArgumentError(fmt::format("{} has no variants", spec.name));
  int variant = 0;
  const char* last = spec.variant.data() + spec.variant.size();
  if (std::from_chars(spec.variant.data(), last, variant).ptr != last || variant < 1) {
    throw ArgumentError(fmt::format("the variant of {} is a whole number, 1 or more", spec.name));
  }
  return variant;
}

std::string distribution_of(const Control& control) {
  return std::string(control.example.substr(0, control.example.find('(')));
}

std::unique_ptr<Source> open_control(const Control& control, const Request& request) {
  const SourceSpec& spec = request.spec;
  if (!request.distribution)
    throw Unsupported(fmt::format("{} needs --dist: it has no words", spec.name));
  const Distribution& distribution = *request.distribution;
  if (!control.example.empty() && distribution.name() != distribution_of(control)) {
    throw Unsupported(fmt::format("{} samples only the likes of {}", spec.name, control.example));
  }
  if (!distribution.has_law() && distribution.name() != "permutation")
    throw Unsupported(
        fmt::format("{} does not sample {:.200}", spec.name, distribution.to_string()));
  Type type = control.type.value_or(Type::f32);
  if (distribution.is_discrete()) {
    const bool is_signed = !distribution.has_law() || distribution.law().quantile(0) < 0;
    type = is_signed ? Type::i64 : Type::u64;
  }
  type = spec.type.value_or(type);
  if (distribution.has_law() && distribution.is_discrete() && !is_floating(type))
    require_exact_integers(spec.name, sampled_by(control, distribution), type);
  SourceInfo info = describe_generator(request, type);
  info.bounds = control.claimed_bounds;
  return std::make_unique<ControlSource>(std::move(info), control, request,
                                         read_variant(control, spec));
}

Generator make_generator(std::string_view family, const Control& control) {
  Generator generator{fmt::format("{}:{}", family, control.name), std::string(control.summary)};
  if (control.variant != 0) generator.summary += fmt::format(" [{}]", control.variant);
  generator.open = [control](const Request& request) { return open_control(control, request); };
  // What a survey tries.
  std::string distribution = "normal";
  if (!control.example.empty()) {
    generator.summary = fmt::format("{}: {}", control.example, control.summary);
    generator.edge_cases = {std::string(control.example)};
    distribution = distribution_of(control);
  }
  generator.routines = {{distribution, control.type.value_or(Type::f64), "", "", nullptr}};
  return generator;
}

double sound(const Draw& draw) {
  return !draw.distribution.has_law() ? flawed::sound_shuffle(draw) : draw.sound();
}

}  // namespace

std::vector<Generator> flawed_samplers() {
  std::vector<Generator> all = quasi_random_controls();
  all.push_back(make_generator("reference",
                               {"inverse_cdf", "a sound sampler of any distribution", "", sound}));
  for (const auto table : {flawed::general_controls, flawed::classic_controls}) {
    for (const Control& control : table()) all.push_back(make_generator("flawed", control));
  }
  return all;
}

}  // namespace randassay::generators
