// The librocrand: and libcurand: families: the libraries' generate calls.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <randassay/detail/nearest.hpp>

#include "generators/bulk.hpp"
#include "generators/libraries/library.hpp"

namespace randassay::generators {
namespace libraries {
namespace {

// Large enough to keep a GPU busy, and the same on the CPU so that the values are too.
constexpr std::uint64_t kCallSize = 1 << 22;
// A call gives each coordinate of its points as one run, so such a run cannot be split into calls.
constexpr std::uint64_t kMostInOneCall = 1 << 28;

struct Engine {
  const char* name;
  int code;
  unsigned word_bits = 32;
  bool in_every_version = true;
  bool slow_to_seed = false;
};

// The parameters that a function takes after its output and its count.
enum class Takes : std::uint8_t { nothing, mean_and_sd, poisson_mean };

struct Function {
  const char* distribution;
  Type type;
  const char* name;
  Takes takes = Takes::nothing;
};

struct Vendor {
  const char* name;
  const Library& (*library)();
  std::vector<Engine> engines;
  std::vector<Function> functions;
  bool narrows_64_bit_words;
  int poisson_switch;
  double largest_poisson_mean;
  int first_quasi_random_code;

  bool is_quasi_random(const Engine& engine) const {
    return engine.code >= first_quasi_random_code;
  }
};

int ordering_code(const std::string& name, bool quasi_random) {
  constexpr std::array<std::string_view, 5> kNames = {"best", "default", "seeded", "legacy",
                                                      "dynamic"};
  constexpr int kBest = 100;
  constexpr int kQuasiDefault = 201;
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw ArgumentError(fmt::format("unknown ordering '{}'{}; there are {}", name,
                                    detail::did_you_mean(name, kNames), fmt::join(kNames, ", ")));
  }
  return quasi_random && name == "default" ? kQuasiDefault
                                           : kBest + static_cast<int>(found - kNames.begin());
}

using Handle = std::shared_ptr<void>;

Handle create(const Library& library, const Engine& engine, bool on_device) {
  const Names& names = library.names();
  void* generator = nullptr;
  library.call(on_device ? names.create : names.create_on_host, &generator, engine.code);
  return {generator, [&library](void* done) { library.status_of(library.names().destroy, done); }};
}

void configure(const Library& library, void* generator, const SourceSpec& spec, bool quasi_random) {
  const Names& names = library.names();
  if (spec.subsequence != 0) throw Unsupported(spec.name + " has no subsequences");
  if (quasi_random) {
    library.call(names.set_dimensions, generator, spec.dimensions);
  } else {
    library.call(names.set_seed, generator, spec.seed);
  }
  if (!spec.ordering.empty()) {
    library.call(names.set_ordering, generator, ordering_code(spec.ordering, quasi_random));
  }
  if (spec.offset != 0) library.call(names.set_offset, generator, spec.offset);
  // Now, and not in the first call, which may be captured in a graph.
  library.call(names.initialize, generator);
}

void check_parameters(const Vendor& vendor, const Request& request, const Function& function) {
  if (!request.distribution) return;
  const std::string& name = request.distribution->name();
  const std::vector<double>& parameters = request.distribution->parameters();
  if (function.takes == Takes::nothing && !is_standard_uniform(request)) {
    throw Unsupported(request.spec.name + " has no uniform but uniform(0,1)");
  }
  if (function.takes == Takes::poisson_mean &&
      !(parameters[0] > 0 && parameters[0] <= vendor.largest_poisson_mean)) {
    throw Unsupported(fmt::format("{} takes Poisson means above 0, up to {}", request.spec.name,
                                  vendor.largest_poisson_mean));
  }
  for (const double parameter : parameters) {
    if (function.type == Type::f16 && static_cast<double>(Half(parameter)) != parameter) {
      throw Unsupported(
          fmt::format("{} takes the parameters of an f16 {} as f16, and {} is not one",
                      request.spec.name, name, parameter));
    }
  }
}

void generate(const Library& library, const Function& function, void* generator,
              const std::vector<double>& parameters, const Call& call) {
  const auto with = [&](auto... arguments) {
    library.call(function.name, generator, call.out, call.count, arguments...);
  };
  if (function.takes == Takes::nothing) return with();
  if (function.takes == Takes::poisson_mean) return with(parameters[0]);
  visit_floating(function.type,
                 [&]<class Real>(Real) { with(Real(parameters[0]), Real(parameters[1])); });
}

std::size_t call_size_for(const SourceInfo& info) {
  const std::uint64_t size = info.size.value_or(kCallSize);
  if (info.dimensions == 1) return size < kCallSize ? size + size % 2 : kCallSize;
  if (size > kMostInOneCall) {
    throw Unsupported(info.name + " makes all dimensions in one call, of 2^28 values at most");
  }
  return size;
}

std::unique_ptr<Source> open_function(const Vendor& vendor, const Engine& engine,
                                      const Function& function, SourceInfo info,
                                      const Request& request) {
  const Library& library = vendor.library();
  check_parameters(vendor, request, function);
  info.on_device = library.chooses_gpu(request.device);
  if (is_standard_uniform(request)) info.bounds = Bounds::open_closed;
  const std::string& ordering = request.spec.ordering;
  if (!ordering.empty()) info.facts.push_back({"ordering", ordering});
  const std::size_t call_size = call_size_for(info);
  info.facts.push_back({"values in a call", std::to_string(call_size)});
  const bool short_index = vendor.is_quasi_random(engine) && engine.word_bits == 32;
  info.contract.farthest_offset = short_index ? UINT32_MAX : UINT64_MAX;
  info.contract.takes_streams = info.on_device;
  info.contract.promises_split_calls = false;
  info.contract.promises_same_words_on_cpu = ordering != "dynamic";
  // Only the guide to rocRAND promises this, in the versions that have host generators.
  info.contract.promises_graphs = library.has("rocrand_create_generator_host_blocking");

  const Handle generator = create(library, engine, info.on_device);
  configure(library, generator.get(), request.spec, vendor.is_quasi_random(engine));
  if (info.on_device) device::synchronize();
  const std::vector<double> parameters =
      request.distribution ? request.distribution->parameters() : std::vector<double>();
  const auto generate_next = [&library, function, generator, parameters,
                              stream = static_cast<void*>(nullptr)](const Call& call) mutable {
    if (call.stream != stream)
      library.call(library.names().set_stream, generator.get(), call.stream);
    stream = call.stream;
    if (call.count != 0) generate(library, function, generator.get(), parameters, call);
  };
  return open_bulk(std::move(info), generate_next, call_size);
}

std::string why_unavailable(const Library& library, const Engine& engine, Device device) {
  std::string why = library.why_no_generators(device);
  if (!why.empty() || engine.in_every_version) return why;
  try {
    create(library, engine, library.chooses_gpu(device));
    return "";
  } catch (const Error& error) {
    return library.version() + " does not have it here (" + error.what() + ")";
  }
}

std::vector<Generator> generators_of(const Vendor& vendor) {
  std::vector<Generator> all;
  for (const Engine& engine : vendor.engines) {
    Generator& generator = all.emplace_back(
        Generator{fmt::format("{}:{}", vendor.name, engine.name), "the library's generate calls"});
    for (const Function& function : vendor.functions) {
      const bool words = *function.distribution == '\0';
      const unsigned bits = 8 * size_of(function.type);
      if (words &&
          (bits > engine.word_bits || (bits < engine.word_bits && !vendor.narrows_64_bit_words))) {
        continue;
      }
      const auto open = [&](SourceInfo info, const Request& request) {
        return open_function(vendor, engine, function, std::move(info), request);
      };
      const auto obstacle = [&](Device) -> std::string {
        return vendor.library().has(function.name) ? "" : "this version lacks it";
      };
      generator.routines.push_back(
          {function.distribution, function.type, "", function.name, open, obstacle});
    }
    generator.edge_cases = poisson_edge_cases({vendor.poisson_switch});
    generator.library = [&] { return vendor.library().version(); };
    generator.obstacle = [&](Device device) {
      return why_unavailable(vendor.library(), engine, device);
    };
    generator.quasi_random = vendor.is_quasi_random(engine);
    generator.has_orderings = true;
    generator.slow_to_seed = engine.slow_to_seed;
  }
  return all;
}

}  // namespace
}  // namespace libraries

using libraries::Takes;

std::vector<Generator> librocrand_generators() {
  static const libraries::Vendor kVendor{
      .name = "librocrand",
      .library = libraries::rocrand,
      .engines =
          {
              {"philox4x32_10", 404},
              {"xorwow", 401},
              {"mrg32k3a", 402},
              {"mtgp32", 403},
              {"sobol32", 501},
              {"sobol64", 504, 64},
              {"mrg31k3p", 405, 32, false},
              {"lfsr113", 406, 32, false},
              {.name = "mt19937", .code = 407, .in_every_version = false, .slow_to_seed = true},
              {"threefry2x32_20", 408, 32, false},
              {"threefry2x64_20", 409, 64, false},
              {"threefry4x32_20", 410, 32, false},
              {"threefry4x64_20", 411, 64, false},
              {"scrambled_sobol32", 502, 32, false},
              {"scrambled_sobol64", 505, 64, false},
          },
      .functions =
          {
              {"", Type::u64, "rocrand_generate_long_long"},
              {"", Type::u32, "rocrand_generate"},
              {"", Type::u16, "rocrand_generate_short"},
              {"", Type::u8, "rocrand_generate_char"},
              {"uniform", Type::f32, "rocrand_generate_uniform"},
              {"uniform", Type::f64, "rocrand_generate_uniform_double"},
              {"uniform", Type::f16, "rocrand_generate_uniform_half"},
              {"normal", Type::f32, "rocrand_generate_normal", Takes::mean_and_sd},
              {"normal", Type::f64, "rocrand_generate_normal_double", Takes::mean_and_sd},
              {"normal", Type::f16, "rocrand_generate_normal_half", Takes::mean_and_sd},
              {"lognormal", Type::f32, "rocrand_generate_log_normal", Takes::mean_and_sd},
              {"lognormal", Type::f64, "rocrand_generate_log_normal_double", Takes::mean_and_sd},
              {"lognormal", Type::f16, "rocrand_generate_log_normal_half", Takes::mean_and_sd},
              {"poisson", Type::u32, "rocrand_generate_poisson", Takes::poisson_mean},
          },
      .narrows_64_bit_words = true,
      .poisson_switch = 4000,
      .largest_poisson_mean = UINT32_MAX,
      .first_quasi_random_code = 500,
  };
  return generators_of(kVendor);
}

std::vector<Generator> libcurand_generators() {
  static const libraries::Vendor kVendor{
      .name = "libcurand",
      .library = libraries::curand,
      .engines =
          {
              {"philox4x32_10", 161},
              {"xorwow", 101},
              {.name = "mrg32k3a", .code = 121, .slow_to_seed = true},
              {"mtgp32", 141},
              {.name = "mt19937", .code = 142, .slow_to_seed = true},
              {"sobol32", 201},
              {"sobol64", 203, 64},
              {"scrambled_sobol32", 202},
              {"scrambled_sobol64", 204, 64},
          },
      .functions =
          {
              {"", Type::u64, "curandGenerateLongLong"},
              {"", Type::u32, "curandGenerate"},
              {"uniform", Type::f32, "curandGenerateUniform"},
              {"uniform", Type::f64, "curandGenerateUniformDouble"},
              {"normal", Type::f32, "curandGenerateNormal", Takes::mean_and_sd},
              {"normal", Type::f64, "curandGenerateNormalDouble", Takes::mean_and_sd},
              {"lognormal", Type::f32, "curandGenerateLogNormal", Takes::mean_and_sd},
              {"lognormal", Type::f64, "curandGenerateLogNormalDouble", Takes::mean_and_sd},
              {"poisson", Type::u32, "curandGeneratePoisson", Takes::poisson_mean},
          },
      .narrows_64_bit_words = false,
      .poisson_switch = 2000,
      .largest_poisson_mean = 400000,
      .first_quasi_random_code = 200,
  };
  return with_main_engines({"philox4x32_10", "xorwow", "mrg32k3a", "sobol32"},
                           generators_of(kVendor));
}

}  // namespace randassay::generators
