// The thrust: family: Thrust's engines with its distributions and its shuffle. A run is one
// unbroken stream on either device. The GPU's threads each jump to their place in it; if the engine
// cannot jump, the host steps it there for them.
#include "generators/catalog.hpp"

#if defined(RANDASSAY_BACKEND_NVIDIA) && __has_include(<thrust/shuffle.h>)

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/shuffle.h>
#include <thrust/version.h>

#include <algorithm>
#include <bit>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <randassay/kernel.hpp>

#include "generators/bulk.hpp"
#include "generators/segments.hpp"
#include "sources/skipping.hpp"

namespace randassay::generators {
namespace {

using Parameters = std::vector<long double>;

// A draw writes one row of `length` values, from the same number of words every time.
template <class Engine>
struct Raw {
  using Value = typename Engine::result_type;
  static constexpr std::size_t length = 1;

  explicit Raw(const Parameters& /*parameters*/) {}
  RANDASSAY_HOST_DEVICE void operator()(Engine& engine, Value* out) { *out = engine(); }
};

template <class Sampler>
struct Sampled {
  using Value = typename Sampler::result_type;
  static constexpr std::size_t length = 1;
  Sampler sampler;

  explicit Sampled(const Parameters& parameters)
      : sampler(static_cast<Value>(parameters[0]), static_cast<Value>(parameters[1])) {}

  template <class Engine>
  RANDASSAY_HOST_DEVICE void operator()(Engine& engine, Value* out) {
    *out = sampler(engine);
  }
};

// thrust::shuffle is this call on a copy of its input, for which a GPU thread would need the heap.
struct Shuffled {
  using Value = std::int32_t;
  std::size_t length;

  explicit Shuffled(const Parameters& parameters)
      : length(static_cast<std::size_t>(parameters[0])) {}

  template <class Engine>
  RANDASSAY_HOST_DEVICE void operator()(Engine& engine, Value* out) {
    const thrust::counting_iterator<Value> identity(0);
    thrust::shuffle_copy(thrust::seq, identity, identity + length, out, engine);
  }
};

template <class Engine, class Draw>
RANDASSAY_HOST_DEVICE void draw_rows(Engine& engine, Draw draw, std::size_t first, std::size_t end,
                                     typename Draw::Value* out) {
  RANDASSAY_DO_NOT_UNROLL
  for (std::size_t row = first; row < end; ++row) draw(engine, out + row * draw.length);
}

template <class Engine, class Draw>
__global__ void fill_rows(const Engine* starts, Draw draw, std::size_t rows_each, std::size_t rows,
                          typename Draw::Value* out) {
  const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::size_t first = thread * rows_each;
  if (first >= rows) return;
  Engine engine = starts[thread];
  draw_rows(engine, draw, first, first + rows_each < rows ? first + rows_each : rows, out);
}

// Counted, since it differs between versions.
template <class Engine, class Draw>
std::uint64_t words_in_row(const Draw& draw) {
  constexpr std::uint64_t kMost = 1 << 16;
  Engine drawn;
  Engine stepped;
  std::vector<typename Draw::Value> row(draw.length);
  draw_rows(drawn, draw, 0, 1, row.data());
  for (std::uint64_t words = 0; words < kMost; ++words, stepped()) {
    if (stepped == drawn) return words;
  }
  throw Unsupported("this version of Thrust draws too many words for a value to run on the GPU");
}

template <class Engine, class Draw>
Generate on_gpu(Engine engine, Draw draw) {
  return [engine, draw, words = words_in_row<Engine>(draw)](const Call& call) mutable {
    constexpr std::size_t kValuesEach = 256;
    const std::size_t rows = call.count / draw.length;
    const std::size_t rows_each = std::max<std::size_t>(1, kValuesEach / draw.length);
    std::vector<Engine> starts;
    for (std::size_t row = 0; row < rows; row += rows_each) {
      starts.push_back(engine);
      engine.discard(std::min(rows_each, rows - row) * words);
    }
    if (starts.empty()) return;
    const Buffer<Engine> on_device(starts);
    const unsigned threads = call.threads != 0 ? call.threads : 64;
    device::launch(fill_rows<Engine, Draw>, {device::blocks_for(starts.size(), threads), threads},
                   on_device.data(), draw, rows_each, rows,
                   static_cast<typename Draw::Value*>(call.out));
    device::synchronize();
  };
}

template <class Engine>
constexpr bool kJumps = requires {
  Engine::multiplier;
};

// A sampler, as segments.hpp takes it, for single values from an engine that jumps.
template <class Engine, class Draw>
struct Jumping {
  using Value = typename Draw::Value;
  static constexpr int kStep = 1;

  Engine engine;
  mutable Draw draw_one;  // Thrust's calls are not const, though these change nothing.
  std::uint64_t words_in_value;

  RANDASSAY_HOST_DEVICE Engine open(std::uint64_t segment) const {
    Engine jumped = engine;
    jumped.discard(segment * kSegment * words_in_value);
    return jumped;
  }
  RANDASSAY_HOST_DEVICE void draw(Engine& stream, Value (&out)[1]) const { draw_one(stream, out); }
};

template <class Engine, class Draw>
requires(kJumps<Engine> && !std::is_same_v<Draw, Shuffled>) Generate
    on_gpu(Engine engine, Draw draw) {
  return [next = Jumping<Engine, Draw>{engine, draw, words_in_row<Engine>(draw)}](
             const Call& call) mutable {
    launch_segments(next, {0, call.count, call.out, call.threads});
    next.engine.discard(call.count * next.words_in_value);
  };
}

template <class Engine, class Draw>
std::unique_ptr<Source> open_draw(SourceInfo info, const Request& request) {
  check_serial_start(request.spec, kJumps<Engine>);
  info.on_device = uses_gpu(request.device);
  info.contract.takes_threads = info.on_device;
  if (kJumps<Engine>) info.contract.farthest_offset = UINT64_MAX;
  Engine engine(static_cast<typename Engine::result_type>(request.spec.seed));
  if (kJumps<Engine>) {
    engine.discard(request.spec.offset);
  } else {
    skip_in_steps(request.spec.offset, [&](std::uint64_t words) { engine.discard(words); });
  }
  const Draw draw(exact_parameters(request));
  Generate generate = [engine, draw](const Call& call) mutable {
    draw_rows(engine, draw, 0, call.count / draw.length,
              static_cast<typename Draw::Value*>(call.out));
  };
  if (info.on_device) generate = on_gpu(engine, draw);
  // Calls make whole rows.
  const std::size_t values =
      std::min<std::uint64_t>(*info.size, info.on_device ? 1 << 22 : 1 << 14);
  const std::size_t call_size = draw.length == 1 ? 0 : (values / draw.length + 1) * draw.length;
  return open_bulk(std::move(info), std::move(generate), call_size);
}

template <class Engine, class Draw>
Routine routine(const char* distribution, const char* call) {
  return {distribution, type_of<typename Draw::Value>(), "", call, open_draw<Engine, Draw>};
}

template <class Engine, class Real>
void add_real(std::vector<Routine>& routines) {
  routines.push_back(routine<Engine, Sampled<thrust::uniform_real_distribution<Real>>>(
      "uniform", "thrust::uniform_real_distribution"));
  routines.back().bounds = Bounds::closed_open;
  routines.push_back(routine<Engine, Sampled<thrust::normal_distribution<Real>>>(
      "normal", "thrust::normal_distribution"));
}

template <class Engine, class... Integers>
void add_whole(std::vector<Routine>& routines) {
  (routines.push_back(routine<Engine, Sampled<thrust::uniform_int_distribution<Integers>>>(
       "uniform_int", "thrust::uniform_int_distribution")),
   ...);
}

std::string library_version() {
  return "Thrust " + std::to_string(THRUST_MAJOR_VERSION) + "." +
         std::to_string(THRUST_MINOR_VERSION) + "." + std::to_string(THRUST_SUBMINOR_VERSION);
}

template <class Engine>
Generator engine(const std::string& name) {
  Generator generator{"thrust:" + name, library_version()};
  std::vector<Routine>& routines = generator.routines;
  routines.push_back(routine<Engine, Raw<Engine>>("", "operator()"));
  add_real<Engine, float>(routines);
  add_real<Engine, double>(routines);
  add_whole<Engine, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(routines);
  routines.push_back(routine<Engine, Shuffled>("permutation", "thrust::shuffle_copy"));
  constexpr unsigned kBits = std::bit_width(Engine::max);
  if (kBits % 32 != 0) routines.push_back(packed_routine(routines.front(), kBits));
  // The shuffle's cipher works on the next power of two, from 16 up.
  generator.edge_cases = {"permutation(15)", "permutation(16)", "permutation(17)"};
  generator.library = library_version;
  return generator;
}

}  // namespace

std::vector<Generator> thrust_generators() {
  std::vector<Generator> all = {
      engine<thrust::default_random_engine>("default_random_engine"),
      engine<thrust::minstd_rand0>("minstd_rand0"),
      engine<thrust::minstd_rand>("minstd_rand"),
      engine<thrust::ranlux24_base>("ranlux24_base"),
      engine<thrust::ranlux48_base>("ranlux48_base"),
      engine<thrust::ranlux24>("ranlux24"),
      engine<thrust::ranlux48>("ranlux48"),
      engine<thrust::taus88>("taus88"),
  };
  return with_main_engines({"minstd_rand"}, std::move(all));
}

}  // namespace randassay::generators

#else

std::vector<randassay::generators::Generator> randassay::generators::thrust_generators() {
  return {missing_family("thrust", "it needs the nvidia back end, and Thrust's headers")};
}

#endif
