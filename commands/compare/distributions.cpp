// compare(): in memory where the values fit, and through sketches where they do not.
#include <algorithm>

#include <randassay/compare.hpp>

#include "commands/compare/common_digits.hpp"
#include "commands/compare/kept_source.hpp"
#include "commands/compare/memory_limit.hpp"
#include "commands/compare/source_pair.hpp"
#include "commands/compare/verdict.hpp"
#include "runs/blocks.hpp"
#include "stats/ranks/pair_sketch.hpp"
#include "support/threads.hpp"

namespace randassay {
namespace commands {
namespace {

constexpr std::uint64_t kMostOnDevice = std::uint64_t{1} << 31;  // Two of these fit any card.

Comparison examine_sketches(std::array<KeptSource, 2>& sources, bool on_device,
                            const CommonDigits& digits, const Options& options) {
  const std::array pilots = {sources[0].pilot(), sources[1].pilot()};
  stats::PairSketch sketch(digits.round(pilots[0].view(), 0).view(),
                           digits.round(pilots[1].view(), 0).view());
  Comparison comparison;
  for (const int sample : {0, 1}) {
    Progress progress(options, sources[sample].info().size.value_or(0));
    std::vector<Profile> profiles(worker_count(options.threads));
    const auto add = [&](unsigned worker, std::uint64_t first, View read) {
      const Array rounded = digits.round(read, first);
      const View values = rounded.view();
      profiles[worker].add(first, values);
      sketch.add(sample, values);
    };
    const Blocks blocks{on_device ? kDeviceBlock : kHostBlock,
                        static_cast<unsigned>(profiles.size()), on_device};
    read_blocks(sources[sample], blocks, {}, progress, add);
    for (const Profile& profile : profiles) comparison.profiles[sample].merge(profile);
  }
  if (comparison.has_nan()) return comparison;
  auto summary = sketch.summary();
  comparison.ks = summary.ks;
  comparison.table = std::move(summary.table);
  comparison.unseen_gap = summary.unseen_gap;
  return comparison;
}

// The values where the user wants the work done.
Array placed(const View& values, Device device) {
  const bool on_gpu = uses_gpu(device, is_on_device(values.memory()));
  return contiguous(in_storage_order(values), on_gpu ? Memory::device : Memory::host);
}

}  // namespace
}  // namespace commands

Report compare(View a, View b, const Options& options) {
  using namespace commands;
  validate(options, "a comparison", kFollowsAlpha | kFollowsTolerance);
  const DeviceScope scope_of_b(b);
  const DeviceScope scope_of_a(a);
  return run_to_verdict(options, [&](Report& report) {
    report = judge(examine(placed(a, options.device), placed(b, options.device), options), options);
  });
}

Report compare(const SourcePair& pair, const Options& options) {
  using namespace commands;
  validate(options, "a comparison", kFollowsAlpha | kFollowsTolerance);
  return run_to_verdict(options, [&](Report& report) {
    const Sources sources = open_pair(pair, options);
    const SourceInfo& a = sources[0]->info();
    const SourceInfo& b = sources[1]->info();
    const bool on_device = uses_gpu(options.device, a.on_device && b.on_device);
    std::uint64_t most_bytes = pair.most_bytes ? *pair.most_bytes : usable_memory() / 8;
    if (on_device && !pair.most_bytes) most_bytes = std::min(most_bytes, kMostOnDevice);

    Progress progress(options, a.size && b.size ? *a.size + *b.size : 0);
    std::array kept = {KeptSource(*sources[0], most_bytes, on_device, options.threads, progress),
                       KeptSource(*sources[1], most_bytes, on_device, options.threads, progress)};
    const CommonDigits digits(sources[0]->rounding(), sources[1]->rounding(), kept);
    report = judge(kept[0].is_whole() && kept[1].is_whole()
                       ? examine(digits.round(kept[0].kept(), 0).view(),
                                 digits.round(kept[1].kept(), 0).view(), options)
                       : examine_sketches(kept, on_device, digits, options),
                   options);
    digits.describe(report);
    name_sources(report, sources);
    describe_device(report, on_device);
  });
}

}  // namespace randassay
