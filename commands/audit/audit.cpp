// Audits of a named source and of a user's device sampler.
#include <fmt/format.h>

#include <optional>

#include <randassay/audit.hpp>
#include <randassay/detail/device_sampler.hpp>

#include "commands/audit/accumulators.hpp"
#include "generators/catalog.hpp"
#include "runs/counting.hpp"
#include "runs/identity.hpp"
#include "runs/run.hpp"
#include "sources/peek.hpp"
#include "stats/sketch/binning.hpp"

namespace randassay {
namespace {

constexpr unsigned kAllButRounds = kFollowsAll & ~kFollowsRounds;

void audit_source(Source& source, const Request& request, const Options& options, Rounds* rounds,
                  Report& report) {
  const SourceInfo& info = source.info();
  const auto question = commands::question_for(source, *request.distribution, options);
  describe_source(report, info);
  commands::begin_report(report, info.name, question);
  if (info.quasi_random) {
    commands::audit_quasi_random(source, request, question, report);
  } else {
    const std::unique_ptr<Accumulator> counts = commands::make_accumulator(question);
    Counting counting(source, *counts, options, rounds, info.size.value_or(0));
    counting.count_to(UINT64_MAX);
    commands::judge_counts(*counts, counting.done(), report);
  }
  add_notes(report, source);
  if (rounds != nullptr) rounds->describe(report);
}

std::vector<Fact> identity_of_audit(const Request& request, const SourceInfo& info,
                                    const Options& options) {
  const Distribution& distribution = *request.distribution;
  std::vector<Fact> identity = identity_of(request.spec, info, options);
  identity.insert(identity.begin(), {"run", "audit against " + distribution.to_string()});
  identity.push_back(made_on(info.on_device));
  identity.push_back({"the law's fingerprint", fmt::format("{:016x}", distribution.fingerprint())});
  return identity;
}

class SamplerSource final : public Source {
 public:
  SamplerSource(const detail::DeviceSampler& sampler, std::uint64_t n)
      : Source(describe(sampler.type, n)), sampler_(sampler) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    Buffer<std::byte> made(count * size_of(info().type));
    device::copy(scratch, produce_on_device(first, count, made.data()).data(), made.bytes());
    return {scratch, count, info().type};
  }

  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    if (count != 0) sampler_.fill(first, first + count, scratch);
    return {scratch, count, info().type, Memory::device};
  }

  std::any sampler() const override { return sampler_.scan; }

 private:
  static SourceInfo describe(Type type, std::uint64_t n) {
    SourceInfo info;
    info.name = "the sampler";
    info.type = type;
    info.size = n;
    info.on_device = true;
    return info;
  }

  const detail::DeviceSampler& sampler_;
};

}  // namespace

Report detail::audit_device_sampler(const DeviceSampler& sampler, std::uint64_t n,
                                    const Distribution& distribution, const Options& options) {
  validate(options, "a sampler's audit", kAllButRounds);
  device::require();
  SamplerSource source(sampler, n);
  return run_to_verdict(options, [&](Report& report) {
    audit_source(source, {SourceSpec(""), distribution}, options, nullptr, report);
  });
}

Report audit(const SourceSpec& source, const Distribution& distribution, const Options& options) {
  validate(options, "an audit", kFollowsAll);
  return run_to_verdict(options, [&](Report& report) {
    report.subject = fmt::format("{} against {:.200}", source.name, distribution.to_string());
    report.alpha = options.alpha;
    const Request request{source, distribution, options.device, options.stop};
    std::unique_ptr<Source> opened = open_source(request);
    if (opened->info().quasi_random) validate(options, "a quasi-random audit", kAllButRounds);
    std::optional<Rounds> rounds;
    if (Rounds::are_needed(options)) {
      rounds.emplace(options, identity_of_audit(request, opened->info(), options));
    } else {
      opened = peek(std::move(opened), stats::kFinelyBinned);
    }
    audit_source(*opened, request, options, rounds ? &*rounds : nullptr, report);
  });
}

}  // namespace randassay
