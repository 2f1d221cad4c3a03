// A formula in x, as muparser reads it.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace randassay::stats::density {

// One thread at a time may use it.
class Formula {
 public:
  // Throws ArgumentError if the text is no formula.
  explicit Formula(std::string text);
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;

  double operator()(double x);

  // The points where a narrow peak, a jump or a singularity may lie: the numbers in the text, with
  // either sign, and the zeros of each part in brackets.
  std::vector<double> landmarks() const;

 private:
  std::string text_;
  double x_ = 0;  // The parser reads it here.
  std::shared_ptr<void> parser_;
};

}  // namespace randassay::stats::density
