#include "commands/audit/accumulators.hpp"

#include <fmt/format.h>

#include <randassay/audit.hpp>

#include "commands/audit/draws.hpp"
#include "commands/audit/scores.hpp"
#include "runs/run.hpp"

namespace randassay::commands {

void refuse_idle_resolution(const Question& question) {
  if (!question.options.resolution || !question.distribution.is_discrete()) return;
  throw ArgumentError(fmt::format(
      "a resolution is for continuous draws, and {:.200} is discrete; a tolerance accepts the "
      "error that a coarse uniform leaves in its CDF",
      question.distribution.to_string()));
}

Question question_for(const Source& source, const Distribution& distribution,
                      const Options& options) {
  const SourceInfo& info = source.info();
  if (info.size > kMostToAudit) throw ArgumentError("an audit takes at most 2^50 values");
  Question question{distribution, info.type,
                    options,      uses_gpu(options.device, info.on_device),
                    info.size,    [&source] { return source.rounding(); }};
  question.shape = info.shape;
  question.generated = info.generated;
  if (!options.bounds) question.options.bounds = info.bounds;
  return question;
}

std::unique_ptr<Accumulator> make_accumulator(const Question& question) {
  if (stats::needs_scores(question.distribution)) return make_score_accumulator(question);
  refuse_idle_resolution(question);
  const Model& model = question.distribution.model();
  if (const auto* permutation = dynamic_cast<const stats::PermutationModel*>(&model))
    return make_permutation_accumulator(question, *permutation);
  if (auto with_mask = make_mask_accumulator(question)) return with_mask;
  return std::make_unique<DrawAccumulator>(question);
}

void begin_report(Report& report, const std::string& values, const Question& question) {
  report.subject = fmt::format("{} against {:.200}, as {}", values,
                               question.distribution.to_string(), name_of(question.type));
  report.alpha = question.options.alpha;
  report.type = question.type;
  describe_device(report, question.on_gpu);
}

void judge_counts(Accumulator& counts, std::uint64_t n, Report& report) {
  report.n = n;
  if (!report.shape.empty()) {
    const auto row = static_cast<std::uint64_t>(row_major_strides(report.shape)[0]);
    report.shape[0] = (n + row - 1) / row;
  }
  counts.judge(n, report);
  if (n < kFewestToJudge)
    report.notes.push_back(fmt::format("an audit needs at least {} values", kFewestToJudge));
}

}  // namespace randassay::commands
