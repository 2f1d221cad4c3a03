// The accumulator for rows that should be random permutations. It counts on the CPU.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <randassay/audit.hpp>

#include "commands/audit/accumulators.hpp"
#include "runs/run.hpp"
#include "stats/checks/checks.hpp"
#include "stats/permutations/counts.hpp"
#include "support/threads.hpp"

namespace randassay::commands {
namespace {

using stats::PermutationCounts;

class PermutationAccumulator final : public Accumulator {
 public:
  PermutationAccumulator(const stats::PermutationModel& model, unsigned workers)
      : length_(model.length), empty_(model.length, model.first), counts_(workers, empty_) {}

  // Rows are also compared in pairs.
  Blocks blocks() const override {
    const std::size_t two_rows = 2 * length_;
    return {two_rows * std::max<std::size_t>(1, (1 << 16) / two_rows),
            static_cast<unsigned>(counts_.size()), false, two_rows};
  }

  void add(unsigned worker, std::uint64_t first, const View& values) override {
    counts_[worker].add(first / length_, values);
  }

  std::string save() override { return total().save(); }

  void merge(std::string_view saved, std::uint64_t shift) override {
    if (shift % length_ != 0) throw InputError("values cannot follow part of a permutation");
    counts_[0].merge_saved(saved, shift / length_);
  }

  void clear() override { std::ranges::fill(counts_, empty_); }

  void judge(std::uint64_t n, Report& report) override {
    std::erase_if(report.facts, [](const Fact& fact) { return fact.name == "device"; });
    describe_device(report, false);
    report.checks = stats::check_permutations(total());
    const auto rows = static_cast<double>(total().rows);
    report.enough_data = rows > 0 && n >= kFewestToJudge;
    if (n % length_ != 0) {
      report.notes.push_back(
          fmt::format("the last {} values are not a whole row, and were left out", n % length_));
    }
    const double errors =
        std::sqrt(2 * std::log(2 * report.checks.size() / report.alpha)) + stats::kPowerDeviate;
    if (const double bias = errors / (2 * std::sqrt(rows)); bias < 0.5)
      report.power_claims.push_back({"parity", "a share of even permutations off by", bias});
    report.power_claims.push_back({"rows", "any row that is no permutation"});
  }

 private:
  const PermutationCounts& total() {
    for (std::size_t i = 1; i < counts_.size(); ++i)
      counts_[0].merge(std::exchange(counts_[i], empty_));
    return counts_[0];
  }

  std::size_t length_;
  PermutationCounts empty_;
  std::vector<PermutationCounts> counts_;  // By worker.
};

}  // namespace

std::unique_ptr<Accumulator> make_permutation_accumulator(const Question& question,
                                                          const stats::PermutationModel& model) {
  validate(question.options, "an audit of permutations", kFollowsAlpha | kFollowsRounds);
  return std::make_unique<PermutationAccumulator>(model, worker_count(question.options.threads));
}

}  // namespace randassay::commands
