// The generator whose contracts are checked, and the checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <randassay/report.hpp>

#include "generators/catalog.hpp"

namespace randassay::commands::contract {

using generators::Unsupported;

// Values of any type, compared by their bits.
struct Values {
  std::size_t width;
  std::vector<std::byte> bytes;

  std::size_t size() const { return bytes.size() / width; }
  std::uint64_t operator[](std::size_t i) const;
};

// The first of `actual` that is not expected[skip + i], in words. Empty if there is none.
std::string difference(const Values& expected, const Values& actual, std::size_t skip = 0);

class Subject {
 public:
  using Open = std::function<std::unique_ptr<Source>(const Request&)>;

  // `main` is what the checks of seeds and offsets draw: raw words, where there are any.
  Subject(Open open, Request main, std::vector<Request> calls);

  const Request& main() const { return main_; }
  const SourceInfo& info() const { return info_; }
  const std::vector<Request>& calls() const { return calls_; }
  std::uint64_t drawn() const { return drawn_; }

  // A source that is to give `count` values.
  std::unique_ptr<Source> open(Request request, std::uint64_t count);

  // Makes one call, whose `out` is chosen here.
  Values draw(Source& source, Call call, Memory on_device = Memory::device);
  Values draw(const Request& request, std::size_t count);
  Values draw_at(std::uint64_t offset, std::size_t count);
  void count(std::uint64_t values) { drawn_ += values; }

 private:
  Open open_;
  Request main_;
  std::vector<Request> calls_;
  SourceInfo info_;
  std::uint64_t drawn_ = 0;
};

// "rocrand_normal4 (f32)"
std::string name_of_call(const SourceInfo& info);

struct Finding {
  Verdict verdict;
  std::string detail;
};

inline Finding kept(std::string detail) { return {Verdict::pass, std::move(detail)}; }
inline Finding unjudged(std::string detail) { return {Verdict::inconclusive, std::move(detail)}; }
inline Finding broken(std::string detail, bool promised = true) {
  if (promised) return {Verdict::fail, std::move(detail)};
  return unjudged("not promised, and not so: " + detail);
}

Finding known_answers(Subject& subject);
Finding seed(Subject& subject);
Finding offset(Subject& subject);
Finding far_offset(Subject& subject);
Finding subsequence(Subject& subject);
Finding split_calls(Subject& subject);
Finding fresh_values(Subject& subject);
Finding launch_shape(Subject& subject);
Finding cpu_equals_gpu(Subject& subject);
Finding managed_memory(Subject& subject);
Finding other_stream(Subject& subject);
Finding captured_graph(Subject& subject);
Finding buffers(Subject& subject);

// Runs them all.
Report check_contracts(Subject& subject, const Options& options);

}  // namespace randassay::commands::contract
