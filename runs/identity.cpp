#include "runs/identity.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "runs/run.hpp"

namespace randassay {

std::vector<Fact> identity_of(const Options& options) {
  std::vector<Fact> facts = {
      {"alpha", fmt::to_string(options.alpha)},
      {"bounds", options.bounds ? fmt::to_string(static_cast<int>(*options.bounds)) : "default"},
      {"tolerance", fmt::to_string(options.tolerance)},
      {"strict", fmt::to_string(options.strict)},
      {"quasi-random", fmt::to_string(options.quasi_random)}};
  if (options.resolution) facts.push_back({"resolution", fmt::to_string(*options.resolution)});
  return facts;
}

std::vector<Fact> identity_of(const SourceSpec& spec, const SourceInfo& info,
                              const Options& options) {
  constexpr unsigned kAllButRounds = kFollowsAll & ~kFollowsRounds;
  if (!info.generated && info.sequential) validate(options, "a pipe or text", kAllButRounds);
  std::vector<Fact> facts = {{"source", spec.name},
                             {"type", std::string(name_of(info.type))},
                             {"n", fmt::to_string(info.size.value_or(0))},
                             {"variant", spec.variant}};
  facts.insert(facts.end(), info.facts.begin(), info.facts.end());
  if (struct stat file{}; !info.path.empty() && ::stat(info.path.c_str(), &file) == 0) {
    facts.push_back({"file", fmt::format("{} bytes, changed at {}.{:09}", file.st_size,
                                         file.st_mtim.tv_sec, file.st_mtim.tv_nsec)});
  } else if (!info.generated) {
    validate(options, "standard input", kAllButRounds);
  }
  for (Fact& fact : identity_of(options)) facts.push_back(std::move(fact));
  return facts;
}

Fact made_on(bool gpu) { return {"made on", gpu ? device::backend() : "the CPU"}; }

}  // namespace randassay
