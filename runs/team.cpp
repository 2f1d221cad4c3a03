// Messages are merged up a binomial tree, and the result comes down the same way.
#include <exception>

#include <randassay/error.hpp>
#include <randassay/team.hpp>

namespace randassay {
namespace {

// A message's last byte says what the rest is.
constexpr char kResult = 'r';
constexpr char kFailure = 'f';
constexpr char kFinished = 'e';

void combine(std::string& left, std::string right, const Team::Merge& merge) {
  if (left.back() == kFailure) return;
  if (right.back() == kFailure) {
    left = std::move(right);
    return;
  }
  if (left.back() == kFinished || right.back() == kFinished) {
    if (left != right)
      left = std::string("the ranks read different values, and so ended apart") + kFailure;
    return;
  }
  left.pop_back();
  right.pop_back();
  try {
    left = merge(left, right) + kResult;
  } catch (const std::exception& error) {
    left = std::string(error.what()) + kFailure;
  }
}

}  // namespace

std::string Team::exchange(std::string message, const Merge& merge) {
  unsigned step = 1;
  for (; step < size_ && (rank_ & step) == 0; step *= 2) {
    if (rank_ + step < size_) combine(message, receive(rank_ + step), merge);
  }
  if (rank_ != 0) {
    send(rank_ - step, message);
    message = receive(rank_ - step);
  }
  for (step /= 2; step > 0; step /= 2) {
    if (rank_ + step < size_) send(rank_ + step, message);
  }
  const bool failed = message.back() == kFailure;
  message.pop_back();
  if (failed) failure_ = message;
  return message;
}

std::string Team::all_reduce(const std::string& own, const Merge& merge) {
  std::string all = failure_.empty() ? exchange(own + kResult, merge) : "";
  if (!failure_.empty()) throw InputError(failure_);
  return all;
}

void Team::finish() {
  if (failure_.empty()) exchange({kFinished}, {});
  if (!failure_.empty()) throw InputError(failure_);
}

std::string Team::fail(const std::string& reason) {
  if (failure_.empty()) exchange((reason.empty() ? "a rank failed" : reason) + kFailure, {});
  return failure_;
}

}  // namespace randassay
