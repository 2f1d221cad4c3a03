#include "generators/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include <randassay/detail/nearest.hpp>

#include "generators/routines.hpp"
#include "sources/files/files.hpp"
#include "sources/shaped.hpp"

namespace randassay::generators {
namespace {

std::vector<Generator> join_tables() {
  std::vector<Generator> all;
  for (const auto table : {
           rocrand_generators,
           librocrand_generators,
           curand_generators,
           libcurand_generators,
           std_generators,
           thrust_generators,
           random123_generators,
           word_generators,
           flawed_samplers,
           flawed_calls,
       }) {
    for (Generator& generator : table()) {
      complete_routines(generator);
      all.push_back(std::move(generator));
    }
  }
  return all;
}

std::unique_ptr<Source> open_generator(const Generator& generator, const Request& request) {
  const SourceSpec& spec = request.spec;
  if (const std::string why = generator.why_unavailable(request.device); !why.empty()) {
    throw ArgumentError(fmt::format("{} cannot run here: {}", spec.name, why));
  }
  if (!spec.ordering.empty() && !generator.has_orderings) {
    throw Unsupported(spec.name + " has no orderings");
  }
  if (spec.dimensions == 0 || spec.dimensions > kMostDimensions) {
    throw ArgumentError(fmt::format("dimensions must lie between 1 and {}", kMostDimensions));
  }
  if (spec.dimensions != 1 && !generator.quasi_random) {
    throw Unsupported(spec.name + " is not quasi-random, and so has no dimensions");
  }
  return generator.open ? generator.open(request) : open_routine(generator, request);
}

}  // namespace

const std::vector<Generator>& catalog() {
  static const std::vector<Generator> all = join_tables();
  return all;
}

const Generator* find_generator(const std::string& name) {
  const std::string family = name.substr(0, name.find(':')) + ":*";
  for (const Generator& generator : catalog()) {
    if (generator.name == name || generator.name == family) return &generator;
  }
  return nullptr;
}

bool is_generator(const SourceSpec& spec) {
  const bool has_family = spec.name.find(':') != std::string::npos;
  return spec.name.starts_with("plugin:") || (has_family && find_generator(spec.name) != nullptr);
}

std::vector<Generator> with_main_engines(const std::vector<std::string>& engines,
                                         std::vector<Generator> family) {
  for (Generator& generator : family) {
    generator.secondary =
        std::ranges::count(engines, generator.name.substr(generator.name.find(':') + 1)) == 0;
  }
  return family;
}

Generator missing_family(const std::string& family, const std::string& why) {
  Generator generator{family + ":*", why};
  generator.obstacle = [why](Device) { return why; };
  return generator;
}

SourceInfo describe_generator(const Request& request, Type type) {
  const SourceSpec& spec = request.spec;
  SourceInfo info;
  info.name = spec.name;
  info.type = type;
  info.size = spec.n.value_or(kDefaultDraws);
  info.generated = true;
  info.seed = spec.seed;
  info.facts.push_back({"seed", std::to_string(spec.seed)});
  if (spec.subsequence != 0)
    info.facts.push_back({"subsequence", std::to_string(spec.subsequence)});
  if (spec.offset != 0) info.facts.push_back({"offset", std::to_string(spec.offset)});
  return info;
}

std::vector<std::string> poisson_edge_cases(const std::vector<int>& means) {
  std::vector<std::string> sides;
  for (const int mean : means) {
    for (const int side : {mean - 1, mean + 1}) sides.push_back(fmt::format("poisson({})", side));
  }
  return sides;
}

std::vector<long double> exact_parameters(const Request& request) {
  if (!request.distribution) return {};
  return request.distribution->exact_parameters();
}

bool is_standard_uniform(const Request& request) {
  return request.distribution && request.distribution->name() == "uniform" &&
         request.distribution->parameters() == std::vector<double>{0, 1};
}

namespace {

std::unique_ptr<Source> open_by_name(const Request& request) {
  const std::string& name = request.spec.name;
  constexpr std::string_view kPlugin = "plugin:";
  if (name.starts_with(kPlugin)) return open_plugin(name.substr(kPlugin.size()), request);
  const bool has_family = name.find(':') != std::string::npos;
  if (const Generator* generator = has_family ? find_generator(name) : nullptr) {
    return open_generator(*generator, request);
  }
  std::error_code ignored;
  if (name != "-" && !name.starts_with("stdin") && !std::filesystem::exists(name, ignored)) {
    std::vector<std::string> names;
    for (const Generator& generator : catalog()) names.push_back(generator.name);
    const std::string near = detail::did_you_mean(name, names);
    if (has_family || !near.empty()) {
      throw ArgumentError(fmt::format(
          "'{}'{} is neither a generator nor a file; see `randassay list`", name, near));
    }
  }
  return files::open_file(request);
}

}  // namespace
}  // namespace randassay::generators

std::unique_ptr<randassay::Source> randassay::open_source(const Request& request) {
  return open_shaped(request, generators::is_generator(request.spec), generators::open_by_name);
}
