// Cuts batches of any sizes into the blocks that an accumulator takes.
//
// Small batches, and what is left at the end of a large one, wait in a buffer. The accumulator thus
// sees the blocks that it would see of one array, and the counts are the same.
#include <algorithm>
#include <optional>

#include <randassay/array.hpp>
#include <randassay/auditor.hpp>

#include "commands/audit/accumulators.hpp"
#include "commands/audit/batch_shapes.hpp"
#include "commands/audit/scored_batches.hpp"
#include "device/workspace.hpp"
#include "runs/block_queue.hpp"
#include "runs/run.hpp"

namespace randassay {

using commands::BatchShapes;
using commands::Question;

class Auditor::State {
 public:
  State(Distribution distribution, Options options)
      : question_{std::move(distribution), Type::f64, std::move(options)},
        progress_(question_.options, 0) {
    validate(question_.options, "an audit of values in memory", kFollowsAll & ~kFollowsRounds);
  }

  std::uint64_t n() const { return merged_n_ + counted_ + waiting_; }

  // Says that there will be one batch, which saves counting for an axis of batches.
  void expect_one_batch() { one_batch_ = true; }

  void update(const View& values) { update(values, BatchShapes(values.shape())); }

  void merge(State& other) {
    if (&other == this) throw ArgumentError("an auditor cannot be merged with itself");
    refuse_if_half_counted();
    other.refuse_if_half_counted();
    const Options& mine = question_.options;
    const Options& theirs = other.question_.options;
    if (question_.distribution.fingerprint() != other.question_.distribution.fingerprint() ||
        mine.bounds != theirs.bounds || mine.strict != theirs.strict ||
        mine.quasi_random != theirs.quasi_random) {
      throw ArgumentError("auditors must have the same distribution and options to be merged");
    }
    stopped_ = stopped_ || other.stopped_;
    if (other.n() == other.waiting_) return update(other.waiting(), other.shapes_);
    admit(other.question_.type, other.n(), other.question_.on_gpu);
    shapes_.append(other.shapes_);
    const std::string their_counts = other.with_all_counted([&] { return other.counts().save(); });
    merged_counts_ = with_all_counted([&] {
      counts().merge(their_counts, n());
      return counts().save();
    });
    merged_n_ = n() + other.n();
    counted_ = waiting_ = 0;
    counts().clear();
  }

  Report report(bool is_last) {
    return run_to_verdict(question_.options, [&](Report& report) {
      refuse_if_half_counted();
      if (n() == 0 && question_.options.stopped()) throw Interrupted();
      if (n() == 0) throw InputError("there are no values to judge");
      const DeviceScope scope(marker_);
      progress_.add(is_last ? waiting_ : 0);
      commands::begin_report(report, "the values", question_);
      report.interrupted = stopped_;
      report.seconds = seconds_;
      report.shape = shapes_.whole();
      if (n() == waiting_) {  // A short run gets bins that suit its length.
        Question known = question_;
        known.n = n();
        known.shape = report.shape;
        known.may_join_first_axes = false;
        const auto all = commands::make_accumulator(known);
        count(*all, waiting(), 0);
        return commands::judge_counts(*all, n(), report);
      }
      const auto judge = [&] {
        commands::judge_counts(counts(), n(), report);
        return 0;
      };
      with_all_counted(judge, !is_last);
    });
  }

 private:
  void refuse_if_half_counted() const {
    if (is_half_counted_) throw ArgumentError("an earlier batch was left half counted by an error");
  }

  // `shapes` are those of the batches that the values came in.
  void update(const View& values, const BatchShapes& shapes) {
    refuse_if_half_counted();
    if (values.empty() || stopped_) return;
    const DeviceScope of_values(values);
    const bool on_device = is_on_device(values.memory());
    admit(values.type(), values.size(), on_device);
    const DeviceScope of_counts(marker_);
    if (on_device && question_.on_gpu && values.device() >= 0 &&
        values.device() != marker_.view().device()) {
      throw ArgumentError("all batches must lie on one GPU");
    }
    shapes_.append(shapes);
    take(values);
    if (on_device || question_.on_gpu) device::wait_for(nullptr);
  }

  // The first values decide the type, and where the work is done.
  void admit(Type type, std::uint64_t count, bool on_device) {
    if (count > commands::kMostToAudit - n())
      throw ArgumentError("an audit takes at most 2^50 values");
    if (n() != 0 && type != question_.type) {
      throw ArgumentError("a batch of " + std::string(name_of(type)) + " cannot follow values of " +
                          std::string(name_of(question_.type)));
    }
    if (n() != 0) return;
    question_.type = type;
    question_.on_gpu = uses_gpu(question_.options.device, on_device);
    queue_.reset();
    counts_.reset();
    buffer_ = {};
    capacity_ = question_.on_gpu ? (one_batch_ ? 1 << 22 : commands::kGatheredOnGpu) : 1 << 16;
    if (question_.on_gpu) marker_ = make_buffer(1);
  }

  // Room for so many values, on the side of the bus where they are counted.
  Array make_buffer(std::size_t count) const {
    return question_.on_gpu ? device::borrow_array(question_.type, count)
                            : Array(question_.type, {count});
  }

  void make_counts() {
    if (counts_) return;
    question_.shape = one_batch_ ? shapes_.whole() : shapes_.continued();
    question_.may_join_first_axes = !one_batch_ && shapes_.can_stack();
    counts_ = commands::make_accumulator(question_);
    queue_.emplace(*counts_);
    unit_ = counts_->blocks().unit;
    capacity_ = (capacity_ + unit_ - 1) / unit_ * unit_;
  }

  Accumulator& counts() {
    make_counts();
    queue_->finish();
    return *counts_;
  }

  View waiting() const { return buffer_.view().subview(0, waiting_); }

  void take(const View& values) {
    const Stopwatch stopwatch;
    if (waiting_ + values.size() >= capacity_) make_counts();
    is_half_counted_ = true;
    for (std::size_t taken = 0; taken < values.size() && !stopped_;) {
      const std::size_t left = values.size() - taken;
      taken += waiting_ == 0 && left >= capacity_
                   ? count_in_place(values, taken, left / unit_ * unit_)
                   : fill_buffer(values, taken, std::min(left, capacity_ - waiting_));
    }
    is_half_counted_ = false;
    seconds_ += stopwatch.seconds();
  }

  // These two take `count` values of a batch, from its index `first`, and return that count.
  std::size_t count_in_place(const View& values, std::size_t first, std::size_t count) {
    counts().expect(n() + values.size() - first);
    const Extent extent{counted_, counted_ + count};
    if (!progress_.stopped())
      counted_ = accumulate(*open_view(values, counted_ - first), extent, counts(), progress_);
    stopped_ = counted_ < extent.end;
    return count;
  }

  std::size_t fill_buffer(const View& values, std::size_t first, std::size_t count) {
    const Memory memory = question_.on_gpu ? Memory::device : Memory::host;
    if (waiting_ + count > buffer_.view().size()) {
      // An audit of one array needs no more room than for its last values.
      Array larger = make_buffer(waiting_ == 0 && n() == first ? count : capacity_);
      gather(buffer_, 0, waiting_, larger.writable(), memory);
      buffer_ = std::move(larger);
    }
    char* end = static_cast<char*>(buffer_.writable()) + waiting_ * size_of(question_.type);
    gather(values, first, count, end, memory);
    waiting_ += count;
    if (waiting_ == capacity_) {
      if (question_.on_gpu) {
        State::count(counts(), buffer_, counted_);
      } else {
        buffer_ = queue_->push(std::move(buffer_), counted_);
      }
      counted_ += std::exchange(waiting_, 0);
      progress_.add(capacity_);
    }
    return count;
  }

  // Counts values from the buffer, which are too few to be worth stopping for.
  static void count(Accumulator& counts, const View& values, std::uint64_t first) {
    if (values.empty()) return;
    const Options never_stopped;
    Progress unwatched(never_stopped, 0);
    accumulate(*open_view(values, first), {first}, counts, unwatched);
  }

  // Calls `use` while the accumulator holds every value so far, and then puts it back as it was.
  template <class Use>
  std::invoke_result_t<Use> with_all_counted(Use use, bool restore = true) {
    const DeviceScope scope(marker_);
    // Only values that end within a unit must be taken out again, since more may follow them.
    if (Accumulator& all = counts(); restore && waiting_ % unit_ == 0) {
      count(all, waiting(), counted_);
      progress_.add(waiting_);
      counted_ += std::exchange(waiting_, 0);
    }
    restore = restore && (waiting_ != 0 || merged_n_ != 0);
    const std::string before = restore ? counts().save() : "";
    const auto put_back = [&] {
      if (!restore) return;
      counts().clear();
      counts().merge(before, 0);
    };
    try {
      count(counts(), waiting(), counted_);
      if (merged_n_ != 0) {
        const std::string since = counts().save();
        counts().clear();
        counts().merge(merged_counts_, 0);
        counts().merge(since, merged_n_);
      }
      auto result = use();
      put_back();
      return result;
    } catch (...) {
      put_back();
      throw;
    }
  }

  Question question_;
  Progress progress_;
  BatchShapes shapes_;
  bool one_batch_ = false;
  Array marker_;  // Lies on the GPU that counts, if one does.

  // The run is these three, in this order: the values up to the last merge, those that the
  // accumulator has counted since, and those that wait in the buffer.
  std::string merged_counts_;
  std::uint64_t merged_n_ = 0;
  std::unique_ptr<Accumulator> counts_;
  std::optional<BlockQueue> queue_;
  std::uint64_t counted_ = 0;
  Array buffer_;
  std::size_t waiting_ = 0;

  std::size_t unit_ = 1;      // Of the accumulator's blocks.
  std::size_t capacity_ = 0;  // The buffer is counted when it would hold so many.
  bool stopped_ = false;      // Options::stop has cut a batch short, so no value can follow.
  // An error, such as one of Options::progress, left counts that n() does not know of.
  bool is_half_counted_ = false;
  double seconds_ = 0;
};

Auditor::Auditor(Distribution distribution, Options options)
    : scored_(std::make_unique<commands::ScoredBatches>(distribution, options)) {
  if (!stats::needs_scores(distribution))
    state_ = std::make_unique<State>(std::move(distribution), std::move(options));
}
Auditor::Auditor(Options options)
    : scored_(std::make_unique<commands::ScoredBatches>(std::nullopt, std::move(options))) {}
Auditor::Auditor(Auditor&&) noexcept = default;
Auditor& Auditor::operator=(Auditor&&) noexcept = default;
Auditor::~Auditor() = default;

void Auditor::update(const View& values) {
  if (state_ && scored_->n() == 0) return state_->update(values);
  scored_->update(values);
}

void Auditor::update(const View& values, const Distribution& distribution) {
  scored_->update(values, distribution);
}

void Auditor::merge(const Auditor& other) {
  scored_->check_merge(*other.scored_);
  if (state_) state_->merge(*other.state_);
  scored_->merge(*other.scored_);
}

void Auditor::set_part(unsigned part) { scored_->set_part(part); }
std::uint64_t Auditor::n() const { return (state_ ? state_->n() : 0) + scored_->n(); }

Report Auditor::make_report(bool is_last) const {
  if (state_ && scored_->n() == 0) return state_->report(is_last);
  const bool has_earlier = state_ && state_->n() != 0;
  return scored_->report(has_earlier ? std::optional(state_->report(is_last)) : std::nullopt,
                         is_last);
}

Report Auditor::report() const& { return make_report(false); }
Report Auditor::report() && { return Auditor(std::move(*this)).make_report(true); }

Report audit(View values, const Distribution& distribution, const Options& options) {
  Options with_total = options;
  if (options.progress) {
    with_total.progress = [&](std::uint64_t done, std::uint64_t /*unknown*/) {
      options.progress(done, values.size());
    };
  }
  Auditor auditor(distribution, with_total);
  if (auditor.state_) auditor.state_->expect_one_batch();
  auditor.scored_->expect_one_batch();
  auditor.update(values);
  return std::move(auditor).report();
}

}  // namespace randassay
