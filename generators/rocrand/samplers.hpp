// rocRAND's calls (see generators/kernel_api/calls.hpp), and how its engines start. For .hip files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <randassay/float16.hpp>

#include "generators/kernel_api/layouts.hpp"
#include "generators/rocrand/kernel_api.hpp"

namespace randassay::generators::roc {

namespace api = kernel_api;

RANDASSAY_OVERLOADS(Word, rocrand);
RANDASSAY_OVERLOADS(Word2, rocrand2);
RANDASSAY_OVERLOADS(Word4, rocrand4);
RANDASSAY_OVERLOADS(Uniform, rocrand_uniform);
RANDASSAY_OVERLOADS(Uniform2, rocrand_uniform2);
RANDASSAY_OVERLOADS(Uniform4, rocrand_uniform4);
RANDASSAY_OVERLOADS(UniformDouble, rocrand_uniform_double);
RANDASSAY_OVERLOADS(UniformDouble2, rocrand_uniform_double2);
RANDASSAY_OVERLOADS(UniformDouble4, rocrand_uniform_double4);
RANDASSAY_OVERLOADS(Normal, rocrand_normal);
RANDASSAY_OVERLOADS(Normal2, rocrand_normal2);
RANDASSAY_OVERLOADS(Normal4, rocrand_normal4);
RANDASSAY_OVERLOADS(NormalDouble, rocrand_normal_double);
RANDASSAY_OVERLOADS(NormalDouble2, rocrand_normal_double2);
RANDASSAY_OVERLOADS(NormalDouble4, rocrand_normal_double4);
RANDASSAY_OVERLOADS(LogNormal, rocrand_log_normal);
RANDASSAY_OVERLOADS(LogNormal2, rocrand_log_normal2);
RANDASSAY_OVERLOADS(LogNormal4, rocrand_log_normal4);
RANDASSAY_OVERLOADS(LogNormalDouble, rocrand_log_normal_double);
RANDASSAY_OVERLOADS(LogNormalDouble2, rocrand_log_normal_double2);
RANDASSAY_OVERLOADS(LogNormalDouble4, rocrand_log_normal_double4);
RANDASSAY_OVERLOADS(Poisson, rocrand_poisson);
RANDASSAY_OVERLOADS(Poisson4, rocrand_poisson4);
RANDASSAY_OVERLOADS(Discrete, rocrand_discrete);
RANDASSAY_OVERLOADS(Discrete4, rocrand_discrete4);

// The kernel headers hold the transforms that the library's generate calls use for halves: two
// values from each 32-bit word. They have no public name.
struct HalfPair {
  Half x;
  Half y;
};

template <class State>
concept has_32_bit_words = sizeof(Word::call(std::declval<State*>())) == 4;

struct HalfUniform : api::Uniform<Word> {
  static constexpr const char* name() { return "uniform_distribution_half"; }

  template <has_32_bit_words State>
  RANDASSAY_HOST_DEVICE static HalfPair make(State* state, const api::Arguments& /*arguments*/) {
    using rocrand_device::detail::uniform_distribution_half;
    const std::uint32_t word = rocrand(state);
    return {bit_cast<Half>(uniform_distribution_half(static_cast<std::uint16_t>(word))),
            bit_cast<Half>(uniform_distribution_half(static_cast<std::uint16_t>(word >> 16)))};
  }

  RANDASSAY_HOST_DEVICE static Half finish(Half u, const api::Arguments& ends) {
    return Half(Uniform::finish(static_cast<float>(u), ends));
  }
};

template <bool kExponential>
struct HalfNormal {
  static constexpr const char* kDistribution = kExponential ? "lognormal" : "normal";
  static constexpr const char* kVariant = kDistribution;

  static constexpr const char* name() {
    return kExponential ? "exp of normal_distribution_half2" : "normal_distribution_half2";
  }

  template <has_32_bit_words State>
  RANDASSAY_HOST_DEVICE static HalfPair make(State* state, const api::Arguments& /*arguments*/) {
    return bit_cast<HalfPair>(rocrand_device::detail::normal_distribution_half2(rocrand(state)));
  }

  RANDASSAY_HOST_DEVICE static Half finish(Half z, const api::Arguments& arguments) {
    const float x = api::Normal<Normal>::finish(static_cast<float>(z), arguments);
    return Half(kExponential ? expf(x) : x);
  }
};

struct Tables {
  using Handle = rocrand_discrete_distribution;
  static std::vector<std::pair<const char*, Obstacle>> distributions();
  static std::shared_ptr<void> build(const Request& request, SourceInfo& info);
};

// The first that an engine has of each distribution and type is its default.
using Calls =
    api::CallList<api::Words<Word4>, api::Words<Word>, api::Words<Word2>, api::Uniform<Uniform>,
                  api::Uniform<Uniform2>, api::Uniform<Uniform4>, api::Uniform<UniformDouble>,
                  api::Uniform<UniformDouble2>, api::Uniform<UniformDouble4>, HalfUniform,
                  api::Normal<Normal>, api::Normal<Normal2>, api::Normal<Normal4>,
                  api::Normal<NormalDouble>, api::Normal<NormalDouble2>, api::Normal<NormalDouble4>,
                  HalfNormal<false>, api::LogNormal<LogNormal, float>,
                  api::LogNormal<LogNormal2, float>, api::LogNormal<LogNormal4, float>,
                  api::LogNormal<LogNormalDouble, double>, api::LogNormal<LogNormalDouble2, double>,
                  api::LogNormal<LogNormalDouble4, double>, HalfNormal<true>, api::Poisson<Poisson>,
                  api::Poisson<Poisson4>, api::Discrete<Discrete, Tables>,
                  api::Discrete<Discrete4, Tables>>;

struct Init {
  template <class State>
  RANDASSAY_HOST_DEVICE static State at(std::uint64_t seed, std::uint64_t subsequence,
                                        std::uint64_t offset) {
    if constexpr (std::is_same_v<State, rocrand_state_philox4x32_10>) {
      return State(seed, subsequence, offset);
    } else {
      return jump<State>(seed, subsequence, offset);
    }
  }

  // One copy for all of an engine's kernels: the jumps are most of their code.
  template <class State>
  __attribute__((noinline)) RANDASSAY_HOST_DEVICE static State jump(std::uint64_t seed,
                                                                    std::uint64_t subsequence,
                                                                    std::uint64_t offset) {
    if constexpr (std::is_constructible_v<State, std::uint64_t, std::uint64_t, std::uint64_t>) {
      return State(seed, subsequence, offset);
    } else {
      // LFSR113 takes its four registers for a seed, each 128 or more. They come from Philox, since
      // a weaker mix would show in `streams` as a fault of the engine.
      rocrand_state_philox4x32_10 mixer(seed, 0, 0);
      const uint4 words = rocrand4(&mixer);
      return State(uint4{words.x | 128U, words.y | 128U, words.z | 128U, words.w | 128U},
                   static_cast<unsigned>(subsequence), offset);
    }
  }
};

template <class State, class Call>
using Sampler = api::Sampler<Init, State, Call>;

template <class Real>
using UniformCall = api::Uniform<std::conditional_t<sizeof(Real) == 4, Uniform, UniformDouble>>;

template <class Real>
using NormalCall = api::Normal<std::conditional_t<sizeof(Real) == 4, Normal, NormalDouble>>;

template <class Layout>
Generator engine(const std::string& name, const std::vector<int>& poisson_means) {
  Generator generator{"rocrand:" + name, library_version() + " kernel API"};
  generator.routines = api::routines_of<Layout>(Calls{});
  generator.edge_cases = poisson_edge_cases(poisson_means);
  generator.library = library_version;
  return generator;
}

// MTGP32 and the Sobol engines.
std::vector<Generator> table_driven_engines();

}  // namespace randassay::generators::roc

namespace randassay::generators::kernel_api {

template <>
inline constexpr bool is_unrolled<roc::UniformCall<float>> = true;
template <>
inline constexpr bool is_unrolled<roc::NormalCall<float>> = true;

}  // namespace randassay::generators::kernel_api
