#include "cli/shared_options.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include <randassay/catalog.hpp>
#include <randassay/device.hpp>

#include "cli/output.hpp"
#include "cli/ranks.hpp"

namespace randassay::cli {
namespace {

// Takes a shape as Python prints it, too: "(64, -1, 128)".
std::vector<std::int64_t> read_shape(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.text(kShape);
  if (!given) return {};
  std::string text = *given;
  std::erase_if(text, [](char c) { return std::string_view("()[]").find(c) != std::string::npos; });
  std::vector<std::int64_t> shape;
  std::istringstream list(text);
  for (std::string length; std::getline(list >> std::ws, length, ',');) {
    const Arguments one{{{std::string(kShape.name), length}}, {}};
    shape.push_back(
        length == "-1" ? -1 : std::min<std::uint64_t>(one.whole(kShape).value_or(0), INT64_MAX));
  }
  if (shape.empty()) throw ArgumentError("--shape is empty");
  return shape;
}

bool is_stored(const std::string& name) {
  const SourceSpec spec(name);
  std::error_code ignored;
  return !is_generator(spec) && std::filesystem::exists(input_path(spec), ignored);
}

}  // namespace

Options read_options(const Arguments& arguments) {
  Options options;
  options.alpha = arguments.real(kAlpha).value_or(options.alpha);
  options.tolerance = arguments.real(kTolerance).value_or(options.tolerance);
  if (const auto bits = arguments.whole(kResolution)) {
    if (*bits < 1 || *bits > 64) throw ArgumentError("--resolution must lie between 1 and 64");
    options.resolution = static_cast<int>(*bits);
  }
  options.strict = arguments.has(kStrict);
  if (const auto i = arguments.choice(kBounds, {"closed", "open", "closed-open", "open-closed"})) {
    options.bounds = static_cast<Bounds>(*i);
  }
  if (const auto i = arguments.choice(kDevice, {"auto", "cpu", "gpu"})) {
    options.device = static_cast<Device>(*i);
  }
  if (const auto threads = arguments.whole(kThreads)) {
    if (*threads == 0) throw ArgumentError("--threads is 0; it must be 1 or more");
    options.threads = static_cast<unsigned>(std::min<std::uint64_t>(*threads, 1 << 16));
  }
  options.checkpoint = arguments.text(kCheckpoint).value_or("");
  if (arguments.has(kCheckpoint) && options.checkpoint.empty())
    throw ArgumentError("--checkpoint is empty");
  options.team = team();
  if (options.device != Device::cpu && local_rank() > 0) device::select(local_rank());
  if (is_first_rank()) options.progress = terminal_progress();
  options.stop = interruption();
  return options;
}

SourceSpec read_source(const Arguments& arguments, const Option& name) {
  SourceSpec spec(arguments.text(name).value_or(""));
  if (const auto type = arguments.text(kType)) spec.type = parse_type(*type);
  spec.n = arguments.whole(kCount);
  if (spec.n == 0U) throw ArgumentError("-n is 0; it must be 1 or more");
  spec.column = arguments.text(kColumn).value_or("");
  if (const auto i = arguments.choice(kDecimal, {"point", "comma"})) spec.decimal = ".,"[*i];
  spec.skip = arguments.whole(kSkip);
  spec.shape = read_shape(arguments);
  // The library cannot tell the default seed from one that was given.
  if (arguments.has(kSeed) && std::ranges::all_of(arguments.positionals(), is_stored))
    throw ArgumentError("--seed is for generators, and '" + spec.name + "' is none");
  spec.seed = arguments.whole(kSeed).value_or(spec.seed);
  spec.offset = arguments.whole(kOffset).value_or(spec.offset);
  spec.variant = arguments.text(kVariant).value_or("");
  spec.ordering = arguments.text(kOrdering).value_or("");
  const std::uint64_t dimensions = arguments.whole(kDimensions).value_or(1);
  if (dimensions == 0 || dimensions > kMostDimensions) {
    throw ArgumentError("--dimensions must lie between 1 and " + std::to_string(kMostDimensions));
  }
  spec.dimensions = static_cast<unsigned>(dimensions);
  return spec;
}

std::optional<Distribution> read_distribution(const Arguments& arguments) {
  const auto text = arguments.text(kDist);
  return text ? std::optional(Distribution::parse(*text)) : std::nullopt;
}

}  // namespace randassay::cli
