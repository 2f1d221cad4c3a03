// The curand: family: cuRAND's kernel API, on the host as well as the device.
#include "generators/catalog.hpp"

#if defined(RANDASSAY_BACKEND_NVIDIA) && __has_include(<curand_kernel.h>)

#include <algorithm>
#include <string>

#include "generators/kernel_api/layouts.hpp"
#include "generators/libraries/library.hpp"

#define QUALIFIERS static __forceinline__ __host__ __device__
// Without this, the inverse normal CDF is 0 on the host. nvcc supplies the host's erfcinv.
#define HOST_HAVE_ERFCINVF

// MTGP32 leaves it to its caller to say what the host's block is: it is one thread.
#ifndef __CUDA_ARCH__
#define blockDim randassay_host_block
#define threadIdx randassay_host_thread
#endif
#include <curand_kernel.h>
#ifndef __CUDA_ARCH__
const dim3 blockDim{1, 1, 1};
const uint3 threadIdx{0, 0, 0};
#undef blockDim
#undef threadIdx
#endif

#include <curand_mtgp32_host.h>

namespace randassay::generators {
namespace cu {

namespace api = kernel_api;

RANDASSAY_OVERLOADS(Word, curand);
RANDASSAY_OVERLOADS(Word4, curand4);
RANDASSAY_OVERLOADS(Uniform, curand_uniform);
RANDASSAY_OVERLOADS(Uniform4, curand_uniform4);
RANDASSAY_OVERLOADS(UniformDouble, curand_uniform_double);
RANDASSAY_OVERLOADS(UniformDouble2, curand_uniform2_double);
RANDASSAY_OVERLOADS(UniformDouble4, curand_uniform4_double);
RANDASSAY_OVERLOADS(Normal, curand_normal);
RANDASSAY_OVERLOADS(Normal2, curand_normal2);
RANDASSAY_OVERLOADS(Normal4, curand_normal4);
RANDASSAY_OVERLOADS(NormalDouble, curand_normal_double);
RANDASSAY_OVERLOADS(NormalDouble2, curand_normal2_double);
RANDASSAY_OVERLOADS(NormalDouble4, curand_normal4_double);
RANDASSAY_OVERLOADS(LogNormal, curand_log_normal);
RANDASSAY_OVERLOADS(LogNormal2, curand_log_normal2);
RANDASSAY_OVERLOADS(LogNormal4, curand_log_normal4);
RANDASSAY_OVERLOADS(LogNormalDouble, curand_log_normal_double);
RANDASSAY_OVERLOADS(LogNormalDouble2, curand_log_normal2_double);
RANDASSAY_OVERLOADS(LogNormalDouble4, curand_log_normal4_double);
RANDASSAY_OVERLOADS(Poisson, curand_poisson);
RANDASSAY_OVERLOADS(Poisson4, curand_poisson4);
RANDASSAY_OVERLOADS(Discrete, curand_discrete);
RANDASSAY_OVERLOADS(Discrete4, curand_discrete4);

struct Tables {
  using Handle = curandDiscreteDistribution_t;

  static std::vector<std::pair<const char*, Obstacle>> distributions() {
    return {{"poisson", [](Device device) { return libraries::curand().why_no_tables(device); }}};
  }

  static std::shared_ptr<void> build(const Request& request, SourceInfo& /*info*/) {
    return libraries::curand().build_table(request.distribution.value());
  }
};

using Calls = api::CallList<
    api::Words<Word4>, api::Words<Word>, api::Uniform<Uniform>, api::Uniform<Uniform4>,
    api::Uniform<UniformDouble>, api::Uniform<UniformDouble2>, api::Uniform<UniformDouble4>,
    api::Normal<Normal>, api::Normal<Normal2>, api::Normal<Normal4>, api::Normal<NormalDouble>,
    api::Normal<NormalDouble2>, api::Normal<NormalDouble4>, api::LogNormal<LogNormal, float>,
    api::LogNormal<LogNormal2, float>, api::LogNormal<LogNormal4, float>,
    api::LogNormal<LogNormalDouble, double>, api::LogNormal<LogNormalDouble2, double>,
    api::LogNormal<LogNormalDouble4, double>, api::Poisson<Poisson>, api::Poisson<Poisson4>,
    api::Discrete<Discrete, Tables>, api::Discrete<Discrete4, Tables>>;

struct Init {
  // One copy for all of an engine's kernels: the jumps are most of their code.
  template <class State>
  __attribute__((noinline)) RANDASSAY_HOST_DEVICE static State at(std::uint64_t seed,
                                                                  std::uint64_t subsequence,
                                                                  std::uint64_t offset) {
    State state;
    curand_init(seed, subsequence, offset, &state);
    return state;
  }
};

struct Mtgp32 {
  using State = curandStateMtgp32_t;
  struct Block {
    State state;
    mtgp32_kernel_params_t parameters;
  };
  static constexpr unsigned kParameterSets = CURAND_NUM_MTGP32_PARAMS;
  static constexpr bool kRunsOnHost = true;

  RANDASSAY_HOST_DEVICE static State& state_of(Block& block) {
    block.state.k = &block.parameters;
    return block.state;
  }

  // As curandMakeMTGP32Constants and curandMakeMTGP32KernelState do, which write to a GPU only.
  static void seed(Block& block, std::uint64_t seed, int set) {
    const mtgp32_params_fast_t& chosen = mtgp32dc_params_fast_11213[set];
    mtgp32_init_state(block.state.s, &chosen, api::mtgp32_seed(seed, set));
    block.state.offset = 0;
    block.state.pIdx = set;
    mtgp32_kernel_params_t& all = block.parameters;
    all.mask[0] = chosen.mask;
    all.pos_tbl[set] = chosen.pos;
    all.sh1_tbl[set] = chosen.sh1;
    all.sh2_tbl[set] = chosen.sh2;
    std::copy_n(chosen.tbl, TBL_SIZE, all.param_tbl[set]);
    std::copy_n(chosen.tmp_tbl, TBL_SIZE, all.temper_tbl[set]);
    std::copy_n(chosen.flt_tmp_tbl, TBL_SIZE, all.single_temper_tbl[set]);
  }
};

template <class EngineState, class EngineWord, bool kScrambled>
struct Sobol {
  using State = EngineState;
  using Word = EngineWord;
  static constexpr std::uint64_t kLastPoint = ~Word{0};

  static api::Directions<Word> directions(unsigned dimension) {
    api::Directions<Word> directions{};
    libraries::curand().copy_directions(8 * sizeof(Word), kScrambled, dimension, directions.vectors,
                                        &directions.scramble);
    return directions;
  }

  __attribute__((noinline)) RANDASSAY_HOST_DEVICE static State at(api::Directions<Word> directions,
                                                                  std::uint64_t point) {
    State state;
    if constexpr (kScrambled) {
      curand_init(directions.vectors, directions.scramble, static_cast<Word>(point), &state);
    } else {
      curand_init(directions.vectors, static_cast<Word>(point), &state);
    }
    return state;
  }
};

std::string library_version() {
  return "cuRAND " + std::to_string(CURAND_VER_MAJOR) + "." + std::to_string(CURAND_VER_MINOR) +
         "." + std::to_string(CURAND_VER_PATCH);
}

template <class Layout>
Generator engine(const std::string& name, const std::vector<int>& poisson_means) {
  Generator generator{"curand:" + name, library_version() + " kernel API"};
  generator.routines = api::routines_of<Layout>(Calls{});
  generator.edge_cases = poisson_edge_cases(poisson_means);
  generator.library = library_version;
  return generator;
}

// Poisson is by products, by rejection, and then a rounded normal.
template <class State>
Generator pseudo(const std::string& name) {
  return engine<api::BySubsequence<Init, State>>(name, {64, 4000});
}

// With one word for each value, it is by inversion, and then a rounded normal.
constexpr int kInversionEnds = 1000;

template <class State, class Word, bool kScrambled = false>
Generator sobol(const std::string& name) {
  Generator generator =
      engine<api::ByCoordinate<Sobol<State, Word, kScrambled>>>(name, {kInversionEnds});
  generator.quasi_random = true;
  generator.obstacle = [](Device) { return libraries::curand().why_no_directions(); };
  return generator;
}

}  // namespace cu

std::vector<Generator> curand_generators() {
  std::vector<Generator> all = {
      cu::pseudo<curandStatePhilox4_32_10_t>("philox4x32_10"),
      cu::pseudo<curandStateXORWOW_t>("xorwow"),
      cu::pseudo<curandStateMRG32k3a_t>("mrg32k3a"),
      cu::engine<kernel_api::ByBlock<cu::Mtgp32>>("mtgp32", {cu::kInversionEnds}),
      cu::sobol<curandStateSobol32_t, unsigned>("sobol32"),
      cu::sobol<curandStateSobol64_t, unsigned long long>("sobol64"),
      cu::sobol<curandStateScrambledSobol32_t, unsigned, true>("scrambled_sobol32"),
      cu::sobol<curandStateScrambledSobol64_t, unsigned long long, true>("scrambled_sobol64"),
  };
  return with_main_engines({"philox4x32_10", "xorwow", "mrg32k3a", "mtgp32", "sobol32"},
                           std::move(all));
}

}  // namespace randassay::generators

#else

std::vector<randassay::generators::Generator> randassay::generators::curand_generators() {
  return {missing_family("curand", "it needs the nvidia back end, and cuRAND's headers")};
}

#endif
