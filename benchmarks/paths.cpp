// Times every function of the library on one thread, from tiny inputs to large ones, in
// milliseconds. The last column is the most that ten times the input has cost.
//   bench_paths [WORD]   only the paths whose name holds that word
#include <fmt/ranges.h>

#include <array>
#include <map>
#include <random>
#include <string>

#include <randassay/randassay.hpp>

#include "benchmarks/timing.hpp"
#include "generators/catalog.hpp"

namespace {

using namespace randassay;

constexpr std::array<std::size_t, 5> kSizes = {1000, 10'000, 100'000, 1'000'000, 10'000'000};

struct Path {
  std::string name;
  std::string generator;
  std::string distribution;
  Type type;
  // Gets two samples of one size.
  std::function<void(View, View, const Distribution&)> run;
};

template <class Kind = Options>
Kind on_one_thread() {
  Kind options;
  options.threads = 1;
  options.device = Device::cpu;
  return options;
}

void run_audit(View x, View /*y*/, const Distribution& law) { audit(x, law, on_one_thread()); }
void run_compare(View x, View y, const Distribution& /*law*/) { compare(x, y, on_one_thread()); }

void add_audits(std::vector<Path>& paths) {
  const auto add = [&](const std::string& distribution, Type type,
                       const char* generator = "std:mt19937_64") {
    paths.push_back({"audit", generator, distribution, type, run_audit});
  };
  for (const Type type : {Type::f32, Type::f64, Type::f16, Type::bf16}) add("normal(0,1)", type);
  for (const char* law : {"uniform(0,1)", "lognormal(0,3)", "exponential(1)", "gamma(2.5,1)",
                          "gamma(0.01,1)", "gamma(5e4,1)", "cauchy(0,1)", "student_t(5)",
                          "chi_squared(3)", "weibull(1.5,1)", "gumbel(0,1)"}) {
    add(law, Type::f32);
  }
  for (const char* law : {"beta(2,5)", "beta(0.01,0.01)", "beta(3e4,5e4)", "laplace(0,1)",
                          "truncated_normal(0,1,-1,2)"}) {
    add(law, Type::f32, "reference:inverse_cdf");
  }
  for (const char* law :
       {"uniform_int(1,6)", "uniform_int(0,2e9)", "binomial(20,0.3)", "binomial(1e5,0.3)",
        "binomial(1e9,0.5)", "poisson(1e-6)", "poisson(5)", "poisson(1e4)", "poisson(1e9)",
        "geometric(1e-4)", "negative_binomial(5,0.3)", "categorical(1,0,2,5)", "permutation(10)"}) {
    add(law, Type::i32);
  }
  add("uniform_int(0,255)", Type::u8, "reference:inverse_cdf");
  add("uniform_int(0,65535)", Type::u16, "reference:inverse_cdf");
  add("uniform_int(0,18446744073709551615)", Type::u64);
  add("poisson(5)", Type::i64);
  add("bernoulli(0.3)", Type::u8);
}

std::vector<Path> all_paths() {
  std::vector<Path> paths;
  add_audits(paths);
  using Law = const Distribution&;
  const std::pair<const char*, decltype(Path::run)> tests[] = {
      {"compare", run_compare},
      {"compare_exactly", [](View x, View, Law) { compare_exactly(x, x, on_one_thread()); }},
      {"ks_test, two samples",
       [](View x, View y, Law) { ks_test(x, y, Alternative::two_sided, 1); }},
      {"ks_test, lopsided",
       [](View x, View y, Law) {
         ks_test(x, y.subview(0, y.size() / 7), Alternative::two_sided, 1);
       }},
      {"ks_test", [](View x, View, Law law) { ks_test(x, law); }},
      {"anderson_darling_test, two", [](View x, View y, Law) { anderson_darling_test(x, y); }},
      {"anderson_darling_test", [](View x, View, Law law) { anderson_darling_test(x, law); }},
      {"cramer_von_mises_test, two", [](View x, View y, Law) { cramer_von_mises_test(x, y); }},
      {"cramer_von_mises_test", [](View x, View, Law law) { cramer_von_mises_test(x, law); }},
      {"Edf", [](View x, View, Law) { static_cast<void>(Edf(x)); }},
      {"Edf, at as many points", [](View x, View y, Law) { static_cast<void>(Edf(x)(y)); }},
      {"Moments", [](View x, View, Law) { static_cast<void>(Moments(x)); }},
      {"edf_band_gate", [](View x, View, Law law) { edf_band_gate(x, law, on_one_thread()); }},
      {"moments_gate", [](View x, View, Law law) { moments_gate(x, law, on_one_thread()); }},
  };
  for (const auto& [name, run] : tests) {
    paths.push_back({name, "std:mt19937_64", "normal(0,1)", Type::f64, run});
    paths.push_back({name, "std:mt19937_64", "gamma(2.5,1)", Type::f16, run});
    paths.push_back({name, "std:mt19937_64", "poisson(5)", Type::i32, run});
  }
  for (const Type type : {Type::u8, Type::u32, Type::u64}) {
    paths.push_back({"bits", "reference:sfc64", "", type,
                     [](View x, View, Law) { bits(x, on_one_thread<BitsOptions>()); }});
  }
  return paths;
}

// Values of a generator that inverts the CDF are slow to make, so they are drawn again from a pool.
std::vector<std::uint64_t> make_values(const Path& path, const std::optional<Distribution>& law) {
  const bool pooled =
      path.generator == "reference:inverse_cdf" && path.distribution.starts_with("beta");
  const std::size_t count = 2 * kSizes.back();
  SourceSpec spec(path.generator);
  spec.n = pooled ? 1 << 16 : count;
  if (law) spec.type = path.type;
  std::vector<std::uint64_t> memory(count);
  open_source({spec, law, Device::cpu})->read(0, *spec.n, memory.data());
  std::mt19937 engine;
  auto* floats = reinterpret_cast<float*>(memory.data());
  for (std::size_t i = *spec.n; i < count; ++i) floats[i] = floats[engine() % *spec.n];
  return memory;
}

void time_path(const Path& path, const std::string& label) {
  const auto law = path.distribution.empty()
                       ? std::nullopt
                       : std::optional(Distribution::parse(path.distribution));
  const std::vector<std::uint64_t> memory = make_values(path, law);
  const View values(memory.data(), 2 * kSizes.back(), path.type);
  const Distribution distribution = law.value_or(Uniform());
  fmt::print("{:52.52}", label);
  double before = HUGE_VAL;
  double growth = 0;
  for (const std::size_t n : kSizes) {
    // Each run gets values that neither the caches nor the branch predictor have just seen.
    std::size_t first = 0;
    const double seconds = benchmarks::median_seconds(
        [&] {
          path.run(values.subview(first, n), values.subview(kSizes.back() + first, n),
                   distribution);
          first = (first + n) % kSizes.back();
        },
        5);
    growth = std::max(growth, seconds / before);
    before = seconds;
    fmt::print("{:10.3f}", 1e3 * seconds);
  }
  fmt::print("{:8.1f}\n", growth);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  fmt::print("{:52}{:10}{:>8}\n", "", fmt::join(kSizes, ""), "growth");
  for (const Path& path : all_paths()) {
    const std::string label =
        fmt::format("{}: {} {}", path.name, path.distribution, name_of(path.type));
    if (argc < 2 || label.find(argv[1]) != std::string::npos) time_path(path, label);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
