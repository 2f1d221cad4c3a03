#include "commands/compare/source_pair.hpp"

#include <fmt/core.h>

#include <set>

#include "commands/compare/verdict.hpp"
#include "generators/catalog.hpp"
#include "runs/run.hpp"
#include "sources/files/files.hpp"

namespace randassay::commands {

Sources open_pair(const SourcePair& pair, const Options& options) {
  const std::set<std::string> piped = {"-", "stdin8", "stdin16", "stdin32", "stdin64"};
  if (piped.contains(pair.a.name) && piped.contains(pair.b.name)) {
    throw ArgumentError("only one of the two sources can be standard input");
  }
  // What both sources share is left to the one that can follow it.
  for (const auto& [one, other] : {std::pair{&pair.a, &pair.b}, {&pair.b, &pair.a}}) {
    const bool is_shared =
        generators::is_generator(*other) &&
        (one == &pair.a || (one->offset == other->offset && one->variant == other->variant));
    if (!generators::is_generator(*one) && !is_shared) files::refuse_generator_options(*one);
  }
  const auto open = [&](const SourceSpec& spec) {
    Request request{spec, pair.distribution, options.device, options.stop};
    request.is_shared = true;
    return open_source(request);
  };
  Sources sources = {open(pair.a), open(pair.b)};
  const Type a = sources[0]->info().type;
  const SourceSpec& whole = is_floating(a) ? pair.b : pair.a;
  if (is_floating(a) != is_floating(sources[1]->info().type) && !pair.distribution &&
      generators::is_generator(whole)) {
    throw ArgumentError(whole.name +
                        " gives raw words, and the other source has floats; pass --dist");
  }
  return sources;
}

void name_sources(Report& report, const Sources& sources) {
  report.subject =
      fmt::format("{} (A) and {} (B)", sources[0]->info().name, sources[1]->info().name);
  for (const int sample : {0, 1}) {
    add_notes(report, *sources[sample]);
    for (const Fact& fact : sources[sample]->info().facts) {
      report.facts.push_back({fmt::format("{} {}", kLetters[sample], fact.name), fact.value});
    }
  }
}

}  // namespace randassay::commands
