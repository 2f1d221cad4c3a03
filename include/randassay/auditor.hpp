// An audit of values that come in batches, as those of repeated calls of a sampler do.
#pragma once

#include <cstdint>
#include <memory>

#include <randassay/audit.hpp>
#include <randassay/distribution.hpp>
#include <randassay/options.hpp>
#include <randassay/report.hpp>
#include <randassay/view.hpp>

namespace randassay {

// Its memory does not grow with the values. One thread may use it at a time.
class Auditor {
 public:
  explicit Auditor(Distribution distribution, Options options = {});
  Auditor(Auditor&& other) noexcept;
  Auditor& operator=(Auditor&& other) noexcept;
  ~Auditor();

  // Adds the next values, of any number and in any memory. All batches must have one type. The
  // values may be overwritten as soon as this returns. Unless Options::device says otherwise, the
  // work is done where the first batch lies.
  //
  // Batches of one shape are judged as if stacked on a new first axis, those that differ only in
  // their first length as if concatenated along it, and any others as one flat array.
  void update(const View& values);

  // Adds all the values of another auditor of the same distribution, as if they came next.
  void merge(const Auditor& other);

  std::uint64_t n() const;

  // What audit() would say of all the values so far. More may be added afterwards.
  //
  // Each report has the chance alpha to fail a sound source, so k reports have k × alpha at most.
  // To stop at the first failure among k, set alpha to a kth of the risk that you accept.
  Report report() const&;
  // The same, without the cost of keeping the auditor usable.
  Report report() &&;

 private:
  friend Report audit(View values, const Distribution& distribution, const Options& options);

  class State;
  std::unique_ptr<State> state_;
};

}  // namespace randassay
