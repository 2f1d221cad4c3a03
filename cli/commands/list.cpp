#include <fmt/ranges.h>

#include <algorithm>

#include <randassay/catalog.hpp>
#include <randassay/device.hpp>
#include <randassay/distribution.hpp>
#include <randassay/transform.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"

namespace randassay::cli {
namespace {

int run(const Arguments& /*arguments*/) {
  const std::vector<GeneratorInfo> all = list_generators();
  std::size_t width = 0;
  for (const auto& generator : all) width = std::max(width, generator.name.size());

  std::string text = "Generators\n";
  for (const auto& generator : all) {
    const std::string& obstacle = generator.why_unavailable;
    text += fmt::format("  {:{}}  {}\n", generator.name, width,
                        obstacle.empty() ? generator.summary : "not available: " + obstacle);
  }
  text += fmt::format("\nDistributions\n  {}\n", fmt::join(distribution_names(), "\n  "));
  text += fmt::format("\nTransforms, for exhaust\n  {}\n", fmt::join(transform_names(), "\n  "));
  const std::string reason = device::why_unavailable();
  text += fmt::format("\nDevices\n  cpu  available\n  gpu  {} (back end: {})\n",
                      reason.empty() ? device::properties().name : "not available: " + reason,
                      device::backend());
  print(text);
  return kExitPass;
}

const Registration registration([] {
  return Command{90, "list", "What this build and this machine can run", "", {}, run};
});

}  // namespace
}  // namespace randassay::cli
