#include "commands/audit/scored_batches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <randassay/audit.hpp>
#include <randassay/detail/wording.hpp>

#include "report/causes.hpp"
#include "runs/run.hpp"

namespace randassay::commands {
namespace {

constexpr unsigned kParts = 1 << 14;  // Each has kMostToAudit counters of the hash.
constexpr std::uint64_t kTooFewToShow = 4;

// The values if they lie on a GPU, else an argument that does, if any.
View on_some_gpu(const View& values, const Distribution& distribution) {
  for (const Argument& argument : distribution.arguments()) {
    if (!is_on_device(values.memory()) && argument.is_array() &&
        is_on_device(argument.array().view().memory())) {
      return argument.array();
    }
  }
  return values;
}

// The shape that a batch has among the others: one axis takes on those of its draws.
Shape shape_as_draws(const View& values, const Shape& draws, const Distribution& distribution) {
  const Shape shape = shape_of_draws(draws, distribution);
  return values.shape().size() == 1 && !shape.empty() ? shape : values.shape();
}

// Whether the values are the next rows, or the next values, of one pass through the arguments.
bool is_piece(const View& values, const Distribution& distribution, std::uint64_t cycled) {
  Shape whole = distribution.batch_shape();
  const Shape draw = distribution.draw_shape();
  whole.insert(whole.end(), draw.begin(), draw.end());
  const Shape shape = values.shape();
  const bool fits = cycled + values.size() <= count_of(whole) && values.size() < count_of(whole);
  if (!distribution.varies() || !fits || values.size() % count_of(draw) != 0) return false;
  return shape.size() == 1 || (shape.size() <= whole.size() &&
                               std::equal(shape.rbegin(), shape.rend() - 1, whole.rbegin()));
}

bool is_too_short(const Report& report) { return report.n < kFewestToJudge; }

// Makes one report of two on different values, each of which was given all of alpha.
void join(Report& report, const Report& earlier) {
  // A part that is only too short leaves the verdict to the other. One that is too coarse does not.
  report.enough_data = is_too_short(report)
                           ? earlier.enough_data
                           : report.enough_data && (earlier.enough_data || is_too_short(earlier));
  report.notes.push_back(
      fmt::format("{} values under the auditor's own law came before any batch that brought one, "
                  "and were judged apart from the rest",
                  detail::with_commas(earlier.n)));
  if (!is_too_short(earlier)) {
    for (const std::string& note : earlier.notes)
      report.notes.push_back("in those earlier values, " + note);
  }
  std::vector<Diagnosis> causes = reporting::causes_of(earlier);
  std::ranges::move(reporting::causes_of(report), std::back_inserter(causes));
  report.diagnosis = reporting::joined(std::move(causes));
  report.checks.insert(report.checks.begin(), earlier.checks.begin(), earlier.checks.end());
  stats::pool_checks(report.checks);
  if (earlier.verdict == Verdict::fail) report.plots = earlier.plots;
  report.n += earlier.n;
  report.shape = {};
  report.seconds += earlier.seconds;
  report.interrupted = report.interrupted || earlier.interrupted;
  report.power_claims.clear();
}

}  // namespace

ScoredBatches::ScoredBatches(std::optional<Distribution> distribution, Options options)
    : distribution_(std::move(distribution)), options_(std::move(options)), progress_(options_, 0) {
  validate(options_, "an audit of values in memory", kFollowsAll & ~kFollowsRounds);
}

void ScoredBatches::set_part(unsigned part) {
  if (part >= kParts) throw ArgumentError("an auditor's part must be below 16,384");
  part_ = part;
}

Question ScoredBatches::question_for(const View& values, const Distribution& distribution) const {
  if (!failure_.empty()) throw ArgumentError(failure_);
  if (values.size() > kMostToAudit - n_) throw ArgumentError("an audit takes at most 2^50 values");
  if (question_ && values.type() != question_->type) {
    throw ArgumentError(fmt::format("a batch of {} cannot follow values of {}",
                                    name_of(values.type()), name_of(question_->type)));
  }
  const View& marker = marker_;
  if (!marker.empty() && is_on_device(values.memory()) && device::current() != marker.device())
    throw ArgumentError("all batches must lie on one GPU");
  return {distribution, values.type(), options_,
          uses_gpu(options_.device, is_on_device(values.memory()))};
}

void ScoredBatches::update(const View& values) {
  if (!distribution_)
    throw ArgumentError("this auditor has no distribution, so each batch must bring its own");
  if (values.empty() || stopped_) return;
  const DeviceScope scope(on_some_gpu(values, *distribution_));
  const Question question = question_for(values, *distribution_);
  const bool piece = !one_batch_ && is_piece(values, *distribution_, cycled_);
  if (!piece && cycled_ != 0) {
    throw ArgumentError(
        fmt::format("values of the shape {} do not fit {:.200}: the batches before them ended {} "
                    "values into its "
                    "parameters, which vary over the shape {}",
                    shape_text(values.shape()), distribution_->to_string(), cycled_,
                    shape_text(distribution_->batch_shape())));
  }
  const Shape& batch = distribution_->batch_shape();
  const Shape draws = piece ? batch : stats::draws_among(*distribution_, values.shape());
  if (!bound_ || (distribution_->varies() && draws != bound_draws_)) {
    const bool is_one_of_many = !stats::needs_scores(*distribution_);
    bound_ = std::make_shared<BoundLaw>(scoring_request(question, is_one_of_many), draws);
    bound_draws_ = draws;
  }
  count(question, values, piece ? values.shape() : shape_as_draws(values, draws, *distribution_),
        bound_, cycled_);
  if (piece)
    cycled_ = (cycled_ + values.size()) % (count_of(batch) * count_of(distribution_->draw_shape()));
}

void ScoredBatches::update(const View& values, const Distribution& distribution) {
  if (values.empty() || stopped_) return;
  const DeviceScope scope(on_some_gpu(values, distribution));
  const Question question = question_for(values, distribution);
  const Shape draws = stats::draws_among(distribution, values.shape());
  count(question, values, shape_as_draws(values, draws, distribution),
        std::make_shared<BoundLaw>(scoring_request(question, true), draws), 0);
  has_own_laws_ = true;
}

void ScoredBatches::start(const Question& question, const SketchChoice& choice) {
  question_ = question;
  question_->shape = one_batch_ ? shapes_.whole() : shapes_.continued();
  question_->may_join_first_axes = !one_batch_ && shapes_.can_stack();
  question_->in_batches = !one_batch_;
  choice_ = choice;
  if (choice.uses_gpu) marker_ = Array(Type::f32, {1}, Memory::device);
  counts_ = std::make_unique<ScoreAccumulator>(*question_, choice);
}

void ScoredBatches::count(const Question& question, const View& values, const Shape& shape,
                          std::shared_ptr<const BoundLaw> law, std::uint64_t cycled) {
  const Stopwatch stopwatch;
  const DeviceScope scope(marker_);
  shapes_.append(BatchShapes(shape));
  if (!counts_) start(question, law->sketch_choice());
  const bool used_gpu = law->scorer->on_gpu() || !marker_.view().empty();
  const std::uint64_t first = n_ - merged_n_;
  counts_->set_law(std::move(law), first - cycled);
  counts_->set_hash_start(part_ * kMostToAudit + merged_n_);
  counts_->expect(n_ + values.size());
  parts_.insert(part_);
  try {
    const std::uint64_t counted =
        progress_.stopped() ? 0 : counts_->count(*open_view(values), {}, first, progress_);
    n_ += counted;
    stopped_ = counted < values.size();
  } catch (const std::exception& error) {
    failure_ = std::string("an earlier batch was left half counted: ") + error.what();
    throw;
  }
  if (used_gpu) device::wait_for(nullptr);
  counts_->set_law(nullptr, 0);
  seconds_ += stopwatch.seconds();
}

// Calls `use` while the accumulator holds every value so far, and then puts it back as it was.
template <class Use>
void ScoredBatches::with_all_counted(Use use, bool restore) {
  if (!failure_.empty()) throw ArgumentError(failure_);
  const DeviceScope scope(marker_);
  const std::string before = restore ? counts_->save() : "";
  counts_->count_waiting();
  if (merged_n_ != 0) {
    const std::string since = counts_->save();
    counts_->clear();
    counts_->merge(merged_counts_, 0);
    counts_->merge(since, merged_n_);
  }
  failure_ = "the auditor's counts were lost to an earlier error";
  use();
  failure_.clear();
  if (!restore) return;
  counts_->clear();
  counts_->merge(before, 0);
}

void ScoredBatches::check_merge(ScoredBatches& other) {
  if (&other == this) throw ArgumentError("an auditor cannot be merged with itself");
  const auto fingerprint = [](const ScoredBatches& one) {
    return one.distribution_ ? one.distribution_->fingerprint() : 0;
  };
  if (fingerprint(*this) != fingerprint(other) || options_.bounds != other.options_.bounds ||
      options_.strict != other.options_.strict ||
      options_.quasi_random != other.options_.quasi_random) {
    throw ArgumentError("auditors must have the same distribution and options to be merged");
  }
  if (n_ == 0 || other.n_ == 0) return;
  if (other.n_ > kMostToAudit - n_) throw ArgumentError("an audit takes at most 2^50 values");
  if (question_->type != other.question_->type)
    throw ArgumentError("auditors must have values of one type to be merged");
  if (choice_.most_binned != other.choice_.most_binned)
    throw ArgumentError("an auditor that began with classes merges only with another that did");
  // Values that are spread by the same hashes would look like copies of each other.
  const auto is_spread = [](ScoredBatches& one) {
    std::uint64_t unspread = 0;
    one.with_all_counted([&] { unspread = one.counts_->unspread(); });
    return one.n_ - unspread > kTooFewToShow;
  };
  const auto is_mine = [&](unsigned part) { return parts_.contains(part); };
  if (std::ranges::any_of(other.parts_, is_mine) && is_spread(*this) && is_spread(other)) {
    throw ArgumentError(
        "to merge auditors of such values, give each its own number with set_part() before its "
        "first batch");
  }
}

void ScoredBatches::merge(ScoredBatches& other) {
  stopped_ = stopped_ || other.stopped_;
  if (other.n_ == 0) return;
  std::string theirs;
  other.with_all_counted([&] { theirs = other.counts_->save(); });
  shapes_.append(other.shapes_);
  if (!counts_) {
    question_ = other.question_;
    marker_ = other.marker_;
    choice_ = other.choice_;
    const DeviceScope scope(marker_);
    counts_ = std::make_unique<ScoreAccumulator>(*question_, choice_);
  }
  counts_->learn_plans_of(*other.counts_);
  with_all_counted(
      [&] {
        counts_->merge(theirs, n_);
        merged_counts_ = counts_->save();
        counts_->clear();
        counts_->forget_waiting();
      },
      false);
  merged_n_ = n_ += other.n_;
  parts_.insert(other.parts_.begin(), other.parts_.end());
  has_own_laws_ = has_own_laws_ || other.has_own_laws_;
}

Report ScoredBatches::report(const std::optional<Report>& earlier, bool is_last) {
  return run_to_verdict(options_, [&](Report& report) {
    if (!failure_.empty()) throw ArgumentError(failure_);
    if (n_ == 0 && options_.stopped()) throw Interrupted();
    if (n_ == 0) throw InputError("there are no values to judge");
    begin_report(report, "the values", *question_);
    if (has_own_laws_) {
      report.subject =
          fmt::format("the values against the laws of their batches, as {}", name_of(*report.type));
    }
    report.n = n_;
    report.interrupted = stopped_;
    report.seconds = seconds_;
    report.shape = shapes_.whole();
    with_all_counted([&] { counts_->judge_after(earlier ? earlier->n : 0, n_, report); }, !is_last);
    const bool are_too_few = is_too_short(report) && (!earlier || is_too_short(*earlier));
    if (earlier) join(report, *earlier);
    if (are_too_few)
      report.notes.push_back(fmt::format("an audit needs at least {} values", kFewestToJudge));
  });
}

}  // namespace randassay::commands
