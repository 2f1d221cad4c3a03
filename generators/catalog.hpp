// Every generator that this build has.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <randassay/catalog.hpp>
#include <randassay/error.hpp>

#include "sources/source.hpp"

namespace randassay {

// Opens a generator, a plugin, a file or a pipe, by its name.
std::unique_ptr<Source> open_source(const Request& request);

}  // namespace randassay

namespace randassay::generators {

// A request that is well formed, but that this generator does not serve: a type, a variant or a
// parameter that its library does not take. `survey` and `contracts` pass over these.
struct Unsupported : ArgumentError {
  using ArgumentError::ArgumentError;
};

// Says why something cannot run on a device here, or nothing if it can. Asking may load a library
// or start the GPU.
using Obstacle = std::function<std::string(Device)>;

// Whether a sampler can be given it as its family's name and a list of numbers. That is not so for
// a user's law, for one that is moved, or for one with text or a large array among its arguments.
bool is_plain(const Distribution& distribution);

// One function of a library, which samples one family of distributions in one type.
struct Routine {
  std::string distribution;  // The name of a built-in family. Empty for raw words.
  Type type;
  std::string variant;  // Empty for the default.
  std::string call;     // The function, as the report names it.
  // Gets describe_generator()'s description, with the call and the library among its facts.
  std::function<std::unique_ptr<Source>(SourceInfo, const Request&)> open;
  Obstacle obstacle = {};
  // The ends that the library documents, whatever the parameters are.
  std::optional<Bounds> bounds = {};
  // Whether it takes its first parameter, such as a binomial's trials, in the type of its values.
  bool takes_count_in_type = false;
  // Not a function of its own, but the f32 one with its values rounded. catalog() adds these.
  bool rounded = false;

  bool samples(const Distribution& asked) const {
    return !distribution.empty() && asked.is(find_family(distribution)) && is_plain(asked);
  }
  bool samples(const std::optional<Distribution>& asked) const {
    return asked ? samples(*asked) : distribution.empty();
  }
  std::string why_unavailable(Device device) const { return obstacle ? obstacle(device) : ""; }
};

// It has either `routines`, or an `open` that serves every request. Use it through open_source().
struct Generator {
  std::string name;  // family:engine
  std::string summary;
  std::function<std::unique_ptr<Source>(const Request&)> open = {};
  // A distribution's default type is that of its first routine that can hold its values.
  std::vector<Routine> routines = {};
  // Distributions just on either side of each change of algorithm, such as "poisson(64)".
  std::vector<std::string> edge_cases = {};
  // The library's name and version.
  std::function<std::string()> library = {};
  Obstacle obstacle = {};
  bool quasi_random = false;
  bool has_orderings = false;
  bool slow_to_seed = false;  // On the CPU, where that takes about a second or more.
  // It shares its samplers with an engine that is more widely used, so a survey of everything
  // leaves it out.
  bool secondary = false;
  // One of our own, which a survey leaves out unless it is asked for. catalog() sets this.
  bool is_control = false;

  std::string family() const { return name.substr(0, name.find(':')); }
  std::string why_unavailable(Device device = Device::automatic) const {
    return obstacle ? obstacle(device) : "";
  }
};

const std::vector<Generator>& catalog();

// Null if there is none of that name.
const Generator* find_generator(const std::string& name);

// Throws, with the nearest name, if that of a file which does not exist was meant for a generator.
void refuse_unknown_name(const std::string& name);

// The tables that catalog() joins.
std::vector<Generator> rocrand_generators();
std::vector<Generator> librocrand_generators();
std::vector<Generator> curand_generators();
std::vector<Generator> libcurand_generators();
std::vector<Generator> std_generators();
std::vector<Generator> thrust_generators();
std::vector<Generator> random123_generators();
std::vector<Generator> flawed_calls();
std::vector<Generator> flawed_samplers();
std::vector<Generator> word_generators();

// Marks all but the named engines as secondary.
std::vector<Generator> with_main_engines(const std::vector<std::string>& engines,
                                         std::vector<Generator> family);

// Stands for a family that this build lacks, under the name "family:*".
Generator missing_family(const std::string& family, const std::string& why);

// What plugin:PATH opens.
std::unique_ptr<Source> open_plugin(const std::string& path, const Request& request);

// What all generators say of themselves: the name, the number of values and the seed.
SourceInfo describe_generator(const Request& request, Type type, bool has_seed = true);

// Both sides of each mean at which a library's Poisson sampler changes its method.
std::vector<std::string> poisson_edge_cases(const std::vector<int>& means);

// None for raw words.
std::vector<long double> exact_parameters(const Request& request);

// Libraries document the ends of uniform(0,1) alone: shifted or scaled, a value can round to
// either.
bool is_standard_uniform(const Request& request);

}  // namespace randassay::generators
