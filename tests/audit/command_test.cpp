// The audit, emit and list commands.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include <randassay/device.hpp>

#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

TEST(AuditCommand, APassSaysWhatItWouldHaveCaught) {
  const Outcome run = Shell().run("randassay audit rocrand:xorwow --dist 'normal(0,1)' -n 1e6");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, StartsWith("PASS"));
  EXPECT_THAT(run.out, HasSubstr("a mean off by 0.0094 sd"));  // (7.03 + 2.33) / sqrt(n)
  EXPECT_THAT(run.out, HasSubstr("rocRAND"));
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(Shell().run("randassay audit rocrand:xorwow --dist 'normal(1e39,1)' -n 1e3").out,
              HasSubstr("a constant would pass too"));
}

TEST(AuditCommand, AFailureCanBeRepeatedFromItsReport) {
  const Shell shell;
  const Outcome first =
      shell.run("randassay audit flawed:nan --dist 'normal(0,1)' -n 1000 --json -");
  EXPECT_EQ(first.status, 1);
  const json report = json::parse(first.out);
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_EQ(report["n"], 1000);
  EXPECT_EQ(report["alpha"], 1e-9);
  const Outcome again = shell.run(report["repeat"].get<std::string>() + " --json -");
  EXPECT_EQ(json::parse(again.out)["checks"], report["checks"]);
}

TEST(AuditCommand, ChecksDoNotDependOnThreadsOrOnTheWayIn) {
  const Shell shell;
  const std::string law = " --dist lognormal --type f32 --device cpu";
  const std::string source = " rocrand:philox4x32_10 -n 20000003";
  ASSERT_EQ(shell.run("randassay emit" + source + law + " > x").status, 0);
  const auto checks = [&](const std::string& command) {
    return json::parse(shell.run(command + law + " --json -").out)["checks"];
  };
  const json expected = checks("randassay audit" + source + " --threads 1");
  EXPECT_EQ(checks("randassay audit" + source + " --threads 7"), expected);
  EXPECT_EQ(checks("randassay audit x --threads 2"), expected);
  EXPECT_EQ(checks("cat x | randassay audit -"), expected);
}

// The number of bins follows the length of a short run, which a pipe does not tell.
TEST(AuditCommand, AShortPipeIsJudgedAsItsFileIs) {
  const Shell shell;
  for (const std::string n : {"100", "2049", "4096", "4097", "4098", "70001"}) {
    shell.run("randassay emit rocrand:xorwow --dist normal -o x.f32 -n " + n);
    const std::string options = " --dist normal --type f32 --json -";
    const json piped = json::parse(shell.run("cat x.f32 | randassay audit -" + options).out);
    EXPECT_EQ(piped["n"], std::stoi(n));
    EXPECT_EQ(piped["checks"],
              json::parse(shell.run("randassay audit x.f32" + options).out)["checks"]);
  }
}

TEST(AuditCommand, TooFewValuesAreInconclusive) {
  const Outcome run = Shell().run("randassay audit rocrand:xorwow --dist normal -n 99");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.out, StartsWith("INCONCLUSIVE"));
}

TEST(AuditCommand, BadInputGetsOneLineAndStatus2) {
  const Shell shell;
  shell.write("empty", "");
  shell.write("odd", std::string(401, '\x81'));
  std::vector<std::pair<std::string, std::string>> cases = {
      {"rocrand:xorwow", "needs --dist"},
      {"rocrand:xorwow --dist normal --frobnicate", "--frobnicate"},
      {"rocrand:xorwoo --dist normal", "neither a generator nor a file"},
      {"rocrand:xorwow --dist nornal", "did you mean 'normal'"},
      {"rocrand:xorwow --dist 'normal(0,0)'", "sd must be above 0"},
      {"rocrand:xorwow --dist 'normal(nan,1)'", "must be finite"},
      {"rocrand:xorwow --dist 'normal(0)'", "the form is normal(mean,sd)"},
      {"rocrand:xorwow --dist 'normal(0,1'", "must end with"},
      {"rocrand:xorwow --dist 'uniform(1,x)'", "'x' is not a number"},
      {"rocrand:xorwow --dist 'uniform(2,1)'", "a must be below b"},
      {"rocrand:xorwow --dist normal --json --strict", "--json needs a value"},
      {"odd --type u8 --dist 'poisson(1)' --offset 5", "--offset is for generators"},
      {"odd --type u8 --dist 'poisson(1)' --column 2", "has no columns"},
      {"rocrand:xorwow --dist normal -n 0", "1 or more"},
      {"rocrand:xorwow --dist normal -n -5", "whole number"},
      {"rocrand:xorwow --dist normal -n 2^64", "whole number"},
      {"rocrand:xorwow --dist normal -n 2^60", "at most"},
      {"rocrand:xorwow --dist normal --alpha 1", "between 0 and 1"},
      {"rocrand:xorwow --dist normal --tolerance -1", "0 or more"},
      {"rocrand:xorwow --dist normal --threads 0", "1 or more"},
      {"rocrand:xorwow --dist normal --type f33", "unknown type"},
      {"rocrand:xorwow --dist normal --bounds ajar", "closed-open"},
      {"missing --dist normal --type f32", "No such file"},
      {"empty --dist normal --type f32", "empty"},
      {"- --dist normal --type f32", "standard input"},
      {"odd --dist normal --type f32", "middle of a value"},
      {"odd --dist normal --type f32 -n 1000", "fewer than"},
      {"odd --dist normal --type i8", "continuous"},
  };
  if (!device::available())
    cases.emplace_back("rocrand:xorwow --dist normal --device gpu", "cannot use a GPU: ");
  for (const auto& [arguments, words] : cases) {
    const Outcome run = shell.run("randassay audit " + arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_EQ(run.out, "") << arguments;
    EXPECT_THAT(run.err, HasSubstr(words)) << arguments;
    EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
  }
}

// Philox4x32-10 of a zero counter and key, from Salmon, Moraes, Dror and Shaw (SC 2011).
TEST(EmitCommand, GivesPhiloxsKnownAnswer) {
  const Outcome run = Shell().run("randassay emit rocrand:philox4x32_10 --seed 0 -n 4");
  std::uint32_t words[4];
  ASSERT_EQ(run.out.size(), sizeof words);
  std::memcpy(words, run.out.data(), sizeof words);
  EXPECT_THAT(words, testing::ElementsAre(0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8));
}

TEST(ListCommand, NamesGeneratorsDistributionsAndDevices) {
  const Outcome run = Shell().run("randassay list");
  EXPECT_EQ(run.status, 0);
  for (const char* words : {"rocrand:mrg32k3a", "flawed:nan", "lognormal(mu,sigma)", "gpu"}) {
    EXPECT_THAT(run.out, HasSubstr(words));
  }
}

}  // namespace
}  // namespace randassay::tests
