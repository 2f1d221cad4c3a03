// Every generator that this build has.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <randassay/error.hpp>

#include "sources/source.hpp"

namespace randassay {

// Opens a generator, a plugin, a file or a pipe, by its name.
std::unique_ptr<Source> open_source(const Request& request);

}  // namespace randassay

namespace randassay::generators {

// A request that is well formed, but that this generator does not serve: a type, a variant or a
// parameter that its library does not take. Sweeps pass over these.
struct Unsupported : ArgumentError {
  using ArgumentError::ArgumentError;
};

// Says why something cannot run on a device here, or nothing if it can. Asking may load a library
// or start the GPU.
using Obstacle = std::function<std::string(Device)>;

// One call of a library.
struct Routine {
  std::string distribution;  // Empty for raw words.
  Type type;
  std::string variant;  // Empty for the default.
  std::string call;     // As the report names it.
  // Gets describe_generator()'s description, with the call and the library among its facts.
  std::function<std::unique_ptr<Source>(SourceInfo, const Request&)> open;
  Obstacle obstacle = {};
  // Not a call of its own, but the f32 one with its values rounded. catalog() adds these.
  bool rounded = false;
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

  std::string why_unavailable(Device device = Device::automatic) const {
    return obstacle ? obstacle(device) : "";
  }
};

const std::vector<Generator>& catalog();

// Null if there is none of that name.
const Generator* find_generator(const std::string& name);

// A generator or a plugin, as opposed to a file or a pipe.
bool is_generator(const SourceSpec& spec);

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
SourceInfo describe_generator(const Request& request, Type type);

// Both sides of each mean at which a library's Poisson sampler changes its method.
std::vector<std::string> poisson_edge_cases(const std::vector<int>& means);

// None for raw words.
std::vector<long double> exact_parameters(const Request& request);

// Libraries document the ends of uniform(0,1) alone: shifted or scaled, a value can round to
// either.
bool is_standard_uniform(const Request& request);

}  // namespace randassay::generators
