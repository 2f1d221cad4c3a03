// The batches of an Auditor that are judged by their scores: all of them if its law needs scores,
// and otherwise those from the first that brings a law of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>

#include "commands/audit/batch_shapes.hpp"
#include "commands/audit/scores.hpp"

namespace randassay::commands {

class ScoredBatches {
 public:
  // `distribution` is for the batches that bring none.
  ScoredBatches(std::optional<Distribution> distribution, Options options);

  std::uint64_t n() const { return n_; }
  void set_part(unsigned part);
  // Says that there will be one batch, which must then fit its arguments whole.
  void expect_one_batch() { one_batch_ = true; }

  void update(const View& values);
  void update(const View& values, const Distribution& distribution);

  // Throws unless merge() can follow.
  void check_merge(ScoredBatches& other);
  void merge(ScoredBatches& other);

  // `earlier` is the report on the values that came before these, if there were any.
  Report report(const std::optional<Report>& earlier, bool is_last);

 private:
  Question question_for(const View& values, const Distribution& distribution) const;
  // `cycled` values of the law's draws have come before.
  void count(const Question& question, const View& values, const Shape& shape,
             std::shared_ptr<const BoundLaw> law, std::uint64_t cycled);
  void start(const Question& question, const SketchChoice& choice);
  template <class Use>
  void with_all_counted(Use use, bool restore = true);

  std::optional<Distribution> distribution_;
  Options options_;
  Progress progress_;
  bool one_batch_ = false;
  unsigned part_ = 0;
  std::set<unsigned> parts_;  // Whose hashes the values so far were spread by.

  std::optional<Question> question_;  // As the first batch asked it.
  bool has_own_laws_ = false;
  SketchChoice choice_;
  Array marker_;  // Lies on the GPU that counts, if one does.
  BatchShapes shapes_;
  // The auditor's own law for batches of one shape, and the values that have gone through its
  // cycle.
  std::shared_ptr<const BoundLaw> bound_;
  Shape bound_draws_;
  std::uint64_t cycled_ = 0;

  // The run is the values up to the last merge, and then those that the accumulator has.
  std::string merged_counts_;
  std::uint64_t merged_n_ = 0;
  std::unique_ptr<ScoreAccumulator> counts_;
  std::uint64_t n_ = 0;
  bool stopped_ = false;
  std::string failure_;  // Why a batch was left half counted, if one was.
  double seconds_ = 0;
};

}  // namespace randassay::commands
