// Words that an engine's authors, or its standard, have published.
#include <fmt/core.h>

#include <array>
#include <string_view>

#include "commands/contracts/subject.hpp"

namespace randassay::commands::contract {
namespace {

struct Answer {
  std::string_view family;  // Empty: any library that has the engine.
  std::string_view engine;
  std::uint64_t seed;
  std::size_t first;
  std::vector<std::uint64_t> words;
  std::string_view source;
};

// The first that matches is taken.
std::vector<Answer> published_answers() {
  constexpr std::string_view kRandom123 = "Random123's test vector";  // Key 0, counter 0.
  constexpr std::string_view kStandard = "the C++ standard";          // [rand.predef]
  constexpr std::string_view kThrust = "Thrust's documentation";
  constexpr std::uint64_t kRanluxSeed = 19780503;
  // clang-format off
  return {
      {"", "philox4x32_10", 0, 0, {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}, kRandom123},
      {"", "philox2x32_10", 0, 0, {0xFF1DAE59, 0x6CD10DF2}, kRandom123},
      {"", "philox2x64_10", 0, 0, {0xCA00A0459843D731, 0x66C24222C9A845B5}, kRandom123},
      {"", "philox4x64_10", 0, 0, {0x16554D9ECA36314C, 0xDB20FE9D672D0FDC,
                                   0xD7E772CEE186176B, 0x7E68B68AEC7BA23B}, kRandom123},
      {"", "threefry2x32_20", 0, 0, {0x6B200159, 0x99BA4EFE}, kRandom123},
      {"", "threefry4x32_20", 0, 0, {0x9C6CA96A, 0xE17EAE66, 0xFC10ECD4, 0x5256A7D8}, kRandom123},
      {"", "threefry2x64_20", 0, 0, {0xC2B6E3A8C2C69865, 0x6F81ED42F350084D}, kRandom123},
      {"", "threefry4x64_20", 0, 0, {0x09218EBDE6C85537, 0x55941F5266D86105,
                                     0x4BD25E16282434DC, 0xEE29EC846BD2E40B}, kRandom123},
      {"thrust", "ranlux48_base", kRanluxSeed, 9999, {192113843633948}, kThrust},
      {"thrust", "ranlux48", kRanluxSeed, 9999, {88229545517833}, kThrust},
      {"thrust", "taus88", 341, 9999, {3535848941}, kThrust},
      {"std", "mt19937", 5489, 9999, {4123659995}, kStandard},
      {"std", "mt19937_64", 5489, 9999, {9981545732273789042U}, kStandard},
      {"", "minstd_rand0", 1, 9999, {1043618065}, kStandard},
      {"", "minstd_rand", 1, 9999, {399268537}, kStandard},
      {"", "ranlux24_base", kRanluxSeed, 9999, {7937952}, kStandard},
      {"", "ranlux48_base", kRanluxSeed, 9999, {61839128582725}, kStandard},
      {"", "ranlux24", kRanluxSeed, 9999, {9901578}, kStandard},
      {"", "ranlux48", kRanluxSeed, 9999, {249142670248501}, kStandard},
      {"", "knuth_b", 1, 9999, {1112339016}, kStandard},
  };
  // clang-format on
}

Finding check_answer(Subject& subject, const Answer& answer) {
  Request request = subject.main();
  request.spec.seed = answer.seed;
  const Values drawn = subject.draw(request, answer.first + answer.words.size());
  for (std::size_t i = answer.first; i < drawn.size(); ++i) {
    if (drawn[i] != answer.words[i - answer.first]) {
      return broken(fmt::format("word {} of seed {} is {:#x}, where {} has {:#x}", i, answer.seed,
                                drawn[i], answer.source, answer.words[i - answer.first]));
    }
  }
  return kept(fmt::format("seed {} agrees with {}", answer.seed, answer.source));
}

// Points 0 to 7 of the first two coordinates, in Gray-code order and in eighths.
Finding check_sobol(Subject& subject) {
  constexpr std::array<std::uint64_t, 16> kEighths = {0, 4, 6, 2, 3, 7, 5, 1,
                                                      0, 4, 2, 6, 3, 7, 1, 5};
  Request request = subject.main();
  request.spec.dimensions = 2;
  const Values drawn = subject.draw(request, kEighths.size());
  for (std::size_t i = 0; i < kEighths.size(); ++i) {
    if (drawn[i] != kEighths[i] << (8 * drawn.width - 3)) {
      return broken(fmt::format("coordinate {} of point {} is {:#x}, where Sobol's is {}/8", i / 8,
                                i % 8, drawn[i], kEighths[i]));
    }
  }
  return kept("the first 8 points in 2 dimensions are Sobol's");
}

}  // namespace

Finding known_answers(Subject& subject) {
  const std::string_view name = subject.main().spec.name;
  const std::string_view family = name.substr(0, name.find(':'));
  const std::string_view engine = name.substr(name.find(':') + 1);
  if (subject.main().distribution) return unjudged("it gives no raw words");
  if (engine.starts_with("sobol")) return check_sobol(subject);
  for (const Answer& answer : published_answers()) {
    if (answer.engine == engine && (answer.family.empty() || answer.family == family)) {
      return check_answer(subject, answer);
    }
  }
  return unjudged("none is on file for this engine with its library's seeding");
}

}  // namespace randassay::commands::contract
