// What a generator may be asked for: which laws reach its samplers, and where it may be read.
#include <gmock/gmock.h>

#include <randassay/randassay.hpp>

#include "tests/generators/drawing.hpp"

namespace randassay::tests {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Samplers, OfALibraryGetNoLawThatOnlySharesTheirName) {
  const std::vector<Distribution> impostors = {FromPmf("poisson", 0, {1, 2, 3}),
                                               FromPmf("uniform_int", 0, {1, 2}),
                                               FromCdf(
                                                   "normal", [](double x) { return x; }, 0, 1),
                                               Poisson(3).moved(1),
                                               Normal(std::vector{0.0, 1.0}),
                                               Exponential().moved(0, 2),
                                               Distribution::parse("permutation(4,loc=1)")};
  for (const generators::Generator& generator : generators::catalog()) {
    if (generator.is_control || !generator.why_unavailable(Device::cpu).empty()) continue;
    for (const Distribution& impostor : impostors) {
      EXPECT_THROW(open_source({SourceSpec(generator.name), impostor, Device::cpu}),
                   generators::Unsupported)
          << generator.name << ", " << impostor.name();
    }
  }
  EXPECT_THROW(open_source({SourceSpec("flawed:poisson_by_products"), impostors[0]}),
               generators::Unsupported);
  EXPECT_THROW(open_source({SourceSpec("plugin:any.so"), impostors[2]}), generators::Unsupported);
  EXPECT_THAT([&] { audit(SourceSpec("std:mt19937"), impostors[0]); },
              ThrowsMessage<ArgumentError>(HasSubstr("no sampler for the user's law 'poisson'")));
}

TEST(Samplers, OfOurOwnTakeAUsersFamily) {
  add_family({"power_of_uniform", {{"k"}}, [](Parameters given) {
                const auto law = std::make_shared<Distribution>(FromCdf(
                    "power", [k = given[0]](double x) { return std::pow(x, k); }, 0, 1));
                return std::shared_ptr<const Model>(law, &law->model());
              }});
  const Distribution own = Distribution::parse("power_of_uniform(3,loc=1)");
  const auto verdict = [&](const char* name) {
    SourceSpec spec(name);
    spec.n = 2000;
    return audit(spec, own).verdict;
  };
  EXPECT_EQ(verdict("reference:inverse_cdf"), Verdict::pass);
  EXPECT_EQ(verdict("flawed:nan"), Verdict::fail);

  SourceSpec rows("reference:inverse_cdf");
  rows.n = 2000;
  EXPECT_TRUE(audit(rows, Distribution::parse("permutation(4,loc=1)")).passed());
}

TEST(Samplers, GetTheFirstTypeThatHoldsTheLaw) {
  for (const auto& [law, type] : {std::pair{"uniform_int(-5,5)", Type::i32},
                                  {"uniform_int(0,2147483648)", Type::u32},
                                  {"uniform_int(1,9223372036854775807)", Type::i64},
                                  {"uniform_int(1,9223372036854775808)", Type::u64},
                                  {"uniform_int(0,18446744073709551615)", Type::u64},
                                  {"binomial(5000000000,1e-9)", Type::i64}}) {
    EXPECT_EQ(open_source(request_for("std:mt19937", law))->info().type, type) << law;
  }
}

TEST(SequentialSources, CannotBeReadOutOfOrder) {
  const auto source = open_source(request_for("std:mt19937"));
  std::uint32_t words[4];
  EXPECT_THROW(source->read(1, 4, words), ArgumentError);
  source->read(0, 4, words);
  EXPECT_THROW(source->read(0, 4, words), ArgumentError);
  EXPECT_EQ(source->read(4, 4, words).size(), 4);
}

class Sobol : public testing::TestWithParam<const char*> {};

TEST_P(Sobol, PassesFromAnyOffsetInAnyDimensions) {
  SKIP_WITHOUT_GENERATOR(GetParam(), Device::automatic);
  for (const auto& [offset, dimensions, points] :
       {std::tuple{1, 1, 4096}, {0, 2, 1001}, {12345, 3, 70'001}, {1 << 30, 5, 333}}) {
    SourceSpec spec(GetParam());
    spec.offset = offset;
    spec.dimensions = dimensions;
    spec.n = dimensions * points;
    const Report report = audit(spec, Uniform());
    EXPECT_TRUE(report.passed()) << report;
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Sobol,
                         testing::Values("libcurand:sobol32", "libcurand:scrambled_sobol64",
                                         "librocrand:sobol32", "rocrand:sobol64"));

TEST(Catalogue, TellsGeneratorsFromFiles) {
  const std::vector<GeneratorInfo> all = list_generators(Device::cpu);
  const auto sobol = std::ranges::find(all, "reference:sobol", &GeneratorInfo::name);
  ASSERT_NE(sobol, all.end());
  EXPECT_TRUE(sobol->quasi_random && sobol->is_control && sobol->why_unavailable.empty());
  for (const auto& [name, generated, path] : {std::tuple{"std:mt19937", true, ""},
                                              {"plugin:a.so", true, "a.so"},
                                              {"std", false, "std"},
                                              {"stdin.txt", false, "stdin.txt"},
                                              {"stdin32", false, "/dev/stdin"}}) {
    EXPECT_EQ(is_generator(SourceSpec(name)), generated) << name;
    EXPECT_EQ(input_path(SourceSpec(name)), path);
  }
}

}  // namespace
}  // namespace randassay::tests
