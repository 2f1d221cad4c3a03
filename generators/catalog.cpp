#include "generators/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <tuple>

#include <randassay/detail/nearest.hpp>

#include "generators/routines.hpp"
#include "sources/files/files.hpp"
#include "sources/shaped.hpp"

namespace randassay::generators {
namespace {

constexpr std::string_view kPlugin = "plugin:";

std::vector<Generator> join_tables() {
  std::vector<Generator> all;
  const auto add = [&](auto table, bool are_controls = false) {
    for (Generator& generator : table()) {
      complete_routines(generator);
      generator.is_control = are_controls;
      all.push_back(std::move(generator));
    }
  };
  for (const auto table : {
           rocrand_generators,
           librocrand_generators,
           curand_generators,
           libcurand_generators,
           std_generators,
           thrust_generators,
           random123_generators,
       }) {
    add(table);
  }
  for (const auto table : {word_generators, flawed_samplers, flawed_calls}) add(table, true);
  return all;
}

std::optional<std::string> plugin_path(const std::string& name) {
  return name.starts_with(kPlugin) ? std::optional(name.substr(kPlugin.size())) : std::nullopt;
}

// Throws for an option that only the other kind of source can follow.
void refuse_foreign_options(const SourceSpec& spec) {
  const bool generated = is_generator(spec);
  for (const auto& [option, is_for_generators, is_given] : {
           std::tuple{"--seed", true, spec.seed != kDefaultSeed},
           {"a subsequence", true, spec.subsequence != 0},
           {"--offset", true, spec.offset != 0},
           {"--variant", true, !spec.variant.empty()},
           {"--ordering", true, !spec.ordering.empty()},
           {"--dimensions", true, spec.dimensions != 1},
           {"--column", false, !spec.column.empty()},
           {"--decimal", false, spec.decimal.has_value()},
           {"--skip", false, spec.skip.has_value()},
       }) {
    if (!is_given || is_for_generators == generated) continue;
    throw ArgumentError(fmt::format("{} is for {}, and '{}' is none", option,
                                    generated ? "files" : "generators", spec.name));
  }
}

std::unique_ptr<Source> open_generator(const Generator& generator, const Request& request) {
  const SourceSpec& spec = request.spec;
  if (const std::string why = generator.why_unavailable(request.device); !why.empty()) {
    throw DeviceError(fmt::format("{} cannot run here: {}", spec.name, why));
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

std::unique_ptr<Source> open_by_name(const Request& request) {
  const std::string& name = request.spec.name;
  if (const Generator* generator = find_generator(name)) return open_generator(*generator, request);
  const std::optional<std::string> path = plugin_path(name);
  if (!path) return files::open_file(request);
  const Generator plugin{name, "", [&](const Request& asked) { return open_plugin(*path, asked); }};
  return open_generator(plugin, request);
}

}  // namespace

const std::vector<Generator>& catalog() {
  static const std::vector<Generator> all = join_tables();
  return all;
}

const Generator* find_generator(const std::string& name) {
  // A name without a family is a file's, and needs no catalogue to be built.
  if (name.find(':') == std::string::npos) return nullptr;
  for (const std::string& key : {name, name.substr(0, name.find(':')) + ":*"}) {
    const auto found = std::ranges::find(catalog(), key, &Generator::name);
    if (found != catalog().end()) return &*found;
  }
  return nullptr;
}

void refuse_unknown_name(const std::string& name) {
  std::error_code ignored;
  if (files::is_standard_input(name) || std::filesystem::exists(name, ignored)) return;
  std::vector<std::string> names;
  for (const Generator& generator : catalog()) names.push_back(generator.name);
  const std::string near = detail::did_you_mean(name, names);
  if (name.find(':') == std::string::npos && near.empty()) return;
  throw ArgumentError(
      fmt::format("'{}'{} is neither a generator nor a file; see `randassay list`", name, near));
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

SourceInfo describe_generator(const Request& request, Type type, bool has_seed) {
  const SourceSpec& spec = request.spec;
  SourceInfo info;
  info.name = spec.name;
  info.type = type;
  info.size = spec.n.value_or(kDefaultDraws);
  info.generated = true;
  if (has_seed) info.seed = spec.seed;
  if (has_seed) info.facts.push_back({"seed", std::to_string(spec.seed)});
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

bool is_plain(const Distribution& distribution) {
  const Family* family = distribution.family();
  if (family == nullptr || !distribution.is(*family)) return false;
  for (std::size_t i = 0; i < family->parameters.size(); ++i) {
    const Parameter& each = family->parameters[i];
    if (each.kind == Parameter::keyword && distribution.arguments()[i].number() != each.standard)
      return false;
  }
  return std::ranges::none_of(distribution.parameters(), [](double x) { return std::isnan(x); });
}

bool is_standard_uniform(const Request& request) {
  return request.distribution && request.distribution->is(find_family("uniform")) &&
         request.distribution->parameters() == std::vector<double>{0, 1};
}

}  // namespace randassay::generators

namespace randassay {

std::vector<GeneratorInfo> list_generators(Device device) {
  std::vector<GeneratorInfo> all;
  for (const generators::Generator& each : generators::catalog()) {
    all.push_back({each.name, each.summary, each.why_unavailable(device), each.quasi_random,
                   each.is_control});
  }
  return all;
}

bool is_generator(const SourceSpec& source) {
  return generators::plugin_path(source.name) || generators::find_generator(source.name) != nullptr;
}

std::string input_path(const SourceSpec& source) {
  if (is_generator(source)) return generators::plugin_path(source.name).value_or("");
  return files::is_standard_input(source.name) ? std::string(kStandardInput) : source.name;
}

std::unique_ptr<Source> open_source(const Request& request) {
  const bool generated = is_generator(request.spec);
  if (!generated) generators::refuse_unknown_name(request.spec.name);
  generators::refuse_foreign_options(request.spec);
  return open_shaped(request, generated, generators::open_by_name);
}

}  // namespace randassay
