// The three ways in which kernel APIs lay their engines out (see routines.hpp). For .hip files.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "generators/bulk.hpp"
#include "generators/kernel_api/routines.hpp"
#include "generators/segments.hpp"

namespace randassay::generators::kernel_api {

template <class Call>
inline constexpr bool is_words = false;
template <class Function>
inline constexpr bool is_words<Words<Function>> = true;

// Segment k of a distribution is subsequence k, as if thread k of a user's kernel drew it. Words
// are one unbroken stream, reached by offsets. Init::at<State>(seed, subsequence, offset) starts
// an engine.
template <class Init, class State, class Call>
struct Sampler : Drawing<State, Call> {
  static constexpr bool kSameEverywhere = is_words<Call>;

  std::uint64_t seed;
  std::uint64_t subsequence;
  std::uint64_t offset;

  RANDASSAY_HOST_DEVICE State open(std::uint64_t segment) const {
    return Init::template at<State>(seed, subsequence + (is_words<Call> ? 0 : segment),
                                    offset + (is_words<Call> ? segment * kSegment : 0));
  }
};

template <class Init, class EngineState>
struct BySubsequence {
  using State = EngineState;
  static constexpr int kWidestCall = 4;

  template <class Call>
  static std::unique_ptr<Source> open(SourceInfo info, const Request& request,
                                      const Prepared& prepared) {
    const SourceSpec& spec = request.spec;
    using Made = Sampler<Init, State, Call>;
    return std::make_unique<SamplerSource<Made>>(
        std::move(info), Made{{prepared.arguments}, spec.seed, spec.subsequence, spec.offset},
        prepared.table);
  }
};

// One coordinate of a Sobol sequence.
template <class Word>
struct Directions {
  Word vectors[8 * sizeof(Word)];
  Word scramble;
};

template <class Engine, class Call>
struct PointSampler : Drawing<typename Engine::State, Call> {
  static constexpr bool kSameEverywhere = is_words<Call>;

  Directions<typename Engine::Word> directions;
  std::uint64_t offset;

  RANDASSAY_HOST_DEVICE typename Engine::State open(std::uint64_t segment) const {
    return Engine::at(directions, offset + segment * kSegment);
  }
};

using OpenCoordinate = std::function<std::unique_ptr<Source>(SourceInfo, unsigned dimension)>;

// Joins the coordinates, one after another. The engine can reach points 0 ... last_point.
std::unique_ptr<Source> open_points(SourceInfo info, const SourceSpec& spec,
                                    std::uint64_t last_point, OpenCoordinate open_coordinate);

// The Engine has State, Word, kLastPoint, directions(dimension) and at(directions, point).
template <class Engine>
struct ByCoordinate {
  using State = typename Engine::State;
  static constexpr int kWidestCall = 1;  // A pair would take two points for one.

  template <class Call>
  static std::unique_ptr<Source> open(SourceInfo info, const Request& request,
                                      const Prepared& prepared) {
    using Made = PointSampler<Engine, Call>;
    const auto open_coordinate = [prepared, offset = request.spec.offset](
                                     SourceInfo part,
                                     unsigned dimension) -> std::unique_ptr<Source> {
      return std::make_unique<SamplerSource<Made>>(
          std::move(part), Made{{prepared.arguments}, Engine::directions(dimension), offset},
          prepared.table);
    };
    return open_points(std::move(info), request.spec, Engine::kLastPoint, open_coordinate);
  }
};

// MTGP32: the threads of a block share one state, and each call steps it once for each of them.
// The host is a block of one. Value i is then step i, for any number of threads up to 256.
template <class Engine, class Call>
RANDASSAY_HOST_DEVICE void draw_in_block(typename Engine::Block* block, const Arguments& arguments,
                                         std::size_t thread, std::size_t threads, std::size_t count,
                                         void* out) {
  using Drawn = Drawing<typename Engine::State, Call>;
  typename Engine::State& state = Engine::state_of(*block);
  for (std::size_t i = thread; i < count; i += threads) {
    typename Drawn::Value value[1];
    Drawn{arguments}.draw(state, value);
    static_cast<typename Drawn::Value*>(out)[i] = value[0];
  }
}

template <class Engine, class Call>
__global__ void fill_from_block(typename Engine::Block* block, Arguments arguments,
                                std::size_t count, void* out) {
  draw_in_block<Engine, Call>(block, arguments, threadIdx.x, blockDim.x, count, out);
}

// Fills `count` values, a multiple of `threads`, from a block's memory.
using FillFromBlock =
    std::function<void(void* block, unsigned threads, std::size_t count, void* out)>;

std::unique_ptr<Source> open_block(SourceInfo info, const SourceSpec& spec, View seeded,
                                   FillFromBlock fill);

// The Engine has State, Block (all the memory that a state needs), state_of(Block&), kRunsOnHost,
// and kParameterSets, of which seed(Block&, seed, set) takes the one that the subsequence names.
template <class Engine>
struct ByBlock {
  using State = typename Engine::State;
  using Block = typename Engine::Block;
  static constexpr int kWidestCall = 1;

  template <class Call>
  static std::unique_ptr<Source> open(SourceInfo info, const Request& request,
                                      const Prepared& prepared) {
    const SourceSpec& spec = request.spec;
    if (spec.subsequence >= Engine::kParameterSets) {
      throw Unsupported(spec.name + " has " + std::to_string(Engine::kParameterSets) +
                        " subsequences, one for each set of parameters");
    }
    const auto seeded = std::make_unique<Block>();
    Engine::seed(*seeded, spec.seed, static_cast<int>(spec.subsequence));
    const auto fill = [prepared, on_device = info.on_device](void* memory, unsigned threads,
                                                             std::size_t count, void* out) {
      auto* block = static_cast<Block*>(memory);
      if (on_device) {
        device::launch(fill_from_block<Engine, Call>, {1, threads}, block, prepared.arguments,
                       count, out);
      } else if constexpr (Engine::kRunsOnHost) {
        draw_in_block<Engine, Call>(block, prepared.arguments, 0, 1, count, out);
      }
    };
    return open_block(std::move(info), spec, {seeded.get(), sizeof(Block), Type::u8}, fill);
  }
};

// The seed that both libraries give to the state of parameter set `set`.
inline unsigned mtgp32_seed(std::uint64_t seed, int set) {
  return static_cast<unsigned>(seed ^ seed >> 32) + set + 1;
}

}  // namespace randassay::generators::kernel_api
