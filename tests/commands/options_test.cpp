// An option is followed or refused, `stop` means one thing, and no output costs a user anything.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <randassay/emit.hpp>
#include <randassay/randassay.hpp>

#include "support/locked_file.hpp"
#include "tests/compare/samples.hpp"
#include "tests/shell.hpp"

namespace randassay::tests {
namespace {

using testing::HasSubstr;

constexpr const char* kEmit = "randassay emit rocrand:xorwow --dist normal -n 1000 ";

void expect_error(const Shell& shell, const std::string& command, const std::string& words) {
  const Outcome run = shell.run(command);
  EXPECT_EQ(run.status, 2) << command;
  EXPECT_THAT(run.err, HasSubstr(words)) << command;
  EXPECT_EQ(std::ranges::count(run.err, '\n'), 1) << run.err;
}

TEST(Options, TakeAPowerWithATermAdded) {
  const Shell shell;
  const auto seed = [&](const std::string& text) {
    return from_json(shell.run("randassay bits reference:sfc64 -n 8 --json - --seed " + text).out)
        .seed;
  };
  EXPECT_EQ(seed("2^64-1"), UINT64_MAX);
  EXPECT_EQ(seed("2^32+5"), 4294967301);
  for (const std::string bad : {"2^64", "2^64+0", "2^3-9", "2^3--1", "2^3-", "2^200-1", "2^-1"})
    expect_error(shell, kEmit + ("--seed " + bad), "whole number");
}

TEST(Options, ThatDoNotApplyAreRefused) {
  const Shell shell;
  shell.run(kEmit + std::string("-o a.npy; seq 1000 > n.txt"));
  for (const auto& [arguments, words] : std::vector<std::pair<std::string, std::string>>{
           {"audit a.npy --dist normal --seed 1", "--seed is for generators"},
           {"audit rocrand:xorwoo --dist normal --seed 3", "did you mean"},
           {"audit rocrand:xorwow --dist normal --column 2", "--column is for files"},
           {"audit plugin:x.so --dist normal --ordering best", "has no orderings"},
           {"audit plugin:x.so --dist 'poisson(3,loc=2)'", "for the plain poisson"},
           {"compare a.npy a.npy --dist normal", "neither source is one"},
           {"compare a.npy a.npy --seed-b 2", "--seed is for generators"},
           {"compare rocrand:xorwow a.npy --dist normal --offset-b 2",
            "--offset is for generators"},
           {"compare a.npy a.npy --exact --alpha 0.1", "takes no alpha"},
           {"compare a.npy a.npy --exact --max-memory 1G", "takes no --max-memory"},
       }) {
    expect_error(shell, "randassay " + arguments, words);
  }
  // An option that both sources are given is for the one that can follow it.
  EXPECT_EQ(shell
                .run("randassay compare n.txt std:mt19937 --dist 'uniform_int(1,1000)' -n 1000 "
                     "--seed 5 --column 1")
                .status,
            0);
  for (const char* most : {"18446744073709551615", "1T", "1"}) {
    EXPECT_EQ(shell.run(std::string("randassay compare a.npy a.npy --max-memory ") + most).status,
              0)
        << most;
  }
  EXPECT_EQ(shell.run("randassay compare n.txt n.txt --max-memory 2^64-1").status, 0);
}

TEST(Options, AreRefusedByEachFunctionThatDoesNotFollowThem) {
  const Sample values(200, 0.5);
  const Transform transform = find_transform("rocrand:uniform");
  Options options;
  options.tolerance = 0.1;
  EXPECT_THROW(compare_exactly(values, values, options), ArgumentError);
  EXPECT_THROW(moments_gate(values, Uniform(), options), ArgumentError);
  EXPECT_THROW(take_census(transform, options), ArgumentError);
  EXPECT_THROW(contracts(SourceSpec("std:mt19937"), {}, options), ArgumentError);
  EXPECT_THROW(emit(SourceSpec("std:mt19937"), {}, EmitFormat::raw, {}, options), ArgumentError);
  EXPECT_TRUE(ks_gate(values, values, options).passed());
}

TEST(Stop, GivesAnInterruptedReportOrThrows) {
  const std::atomic<bool> stop = true;
  Options options;
  options.stop = &stop;
  const Sample values(200, 0.5);
  const SourceSpec generator("std:mt19937");
  const Transform transform = find_transform("rocrand:uniform");
  for (const Report& report :
       {compare(values, values, options), compare_exactly(values, values, options),
        compare({generator, generator}, options), compare_exactly({generator, generator}, options),
        ks_gate(values, values, options), contracts(generator, {}, options),
        exhaust(transform, options), audit(SourceSpec("reference:sobol"), Uniform(), options)}) {
    EXPECT_TRUE(report.interrupted) << report;
    EXPECT_EQ(report.verdict, Verdict::inconclusive) << report;
    EXPECT_NE(report.subject, "");
  }
  EXPECT_THROW(take_census(transform, options), Interrupted);
  EXPECT_THROW(emit(
                   generator, {}, EmitFormat::raw, [](std::string_view) {}, options),
               Interrupted);
}

TEST(Outputs, NeverReplaceData) {
  const Shell shell;
  shell.run(kEmit + std::string("-o a.npy; cp a.npy b.npy; echo '[1, 2]' > list.json"));
  const std::string audit = "randassay audit a.npy --dist normal ";
  for (const std::string output : {"--json b.npy", "--html b.npy", "--junit list.json"})
    expect_error(shell, audit + output, "will not be overwritten");
  EXPECT_EQ(shell.read("b.npy"), shell.read("a.npy"));
  const std::string reports = audit + "--json j --junit x --html h";
  EXPECT_EQ(shell.run(reports + " && " + reports).status, 0);
}

TEST(Outputs, LeaveNoDraftAfterAKill) {
  const Shell shell;
  if (!Descriptor(::open(shell.path("").c_str(), O_TMPFILE | O_WRONLY, 0600)).is_open())
    GTEST_SKIP() << "this file system has no unnamed files";
  // Once the pipe has taken more than it holds, emit has written some of it.
  const Outcome run = shell.run(
      "mkfifo in; randassay emit stdin32 -o out.bin < in & "
      "{ head -c 8000000 /dev/zero; kill -KILL $!; } > in; wait; ls");
  EXPECT_EQ(run.out, "in\n");
}

TEST(Checkpoints, ServeOneRunAtATime) {
  const Shell shell;
  const std::string audit =
      "randassay audit rocrand:xorwow --dist normal -n 1e4 --checkpoint saved";
  {
    LockedFile other_run(shell.path("saved"));
    ASSERT_EQ(shell.run(audit).status, 0);  // Neither found a file, and this one wrote first.
    EXPECT_THAT(error_of([&] { other_run.replace({"x"}); }), HasSubstr("in use by another run"));
  }
  {
    LockedFile other_run(shell.path("saved"));
    expect_error(shell, audit, "in use by another run");
    other_run.replace({shell.read("saved")});
    expect_error(shell, audit, "in use by another run");
  }
  EXPECT_EQ(shell.run(audit + " > /dev/null && ls").out, "saved\n");
}

TEST(Crashes, OfAGeneratorAreErrorsWithAMessage) {
  const Shell shell;
  expect_error(shell, "randassay audit flawed:crash --dist normal", "flawed:crash: Aborted");
  if (checkout().empty() || shell.run("command -v cc").status != 0) GTEST_SKIP() << "no compiler";
  shell.write("plugin.c", R"(#include <randassay/plugin.h>
#include <signal.h>
#include <stdlib.h>
static const char* fill(void* state, void* values, size_t count) { END; return NULL; }
const char* randassay_plugin_open_v1(const randassay_plugin_request* r, randassay_plugin_stream* s) {
  s->type = "u32";
  s->fill = fill;
  return NULL;
})");
  for (const auto& [end, words] : {std::pair{"raise(SIGILL)", "testing plugin:p.so: Illegal"},
                                   {"exit(0)", "testing plugin:p.so: exit() was called"}}) {
    expect_error(shell,
                 "cc -shared -fPIC -I'" + checkout() + "/include' '-DEND=" + end +
                     "' plugin.c -o p.so && randassay bits plugin:p.so",
                 words);
  }
}

TEST(Reports, RepeatACommandWithAnyBytesInIt) {
  const Shell shell;
  shell.run(kEmit + std::string("-o a.npy"));
  for (const std::string name : {"-tab\there %s.npy", "bell\a'\\\xff\n.npy", "it's"}) {
    shell.write(name, shell.read("a.npy"));
    shell.write("name", name);
    const Report first =
        from_json(shell.run(R"x(randassay audit "./$(cat name)" --dist uniform --json -)x").out);
    const std::string text = to_text(first);
    const Outcome again = shell.run(text.substr(text.rfind("randassay audit")));
    EXPECT_EQ(again.status, 1) << again.err;
  }
}

TEST(Reports, HaveNoDotInAClassNameForJenkins) {
  const Report report = audit(Sample(200, 0.5), Normal(0, 0.0081));
  EXPECT_THAT(to_junit(report), HasSubstr("classname=\"the values against normal(0,0_0081)"));
}

}  // namespace
}  // namespace randassay::tests
