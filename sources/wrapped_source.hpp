// The base of a source that describes or converts the values of another.
#pragma once

#include <memory>
#include <utility>

#include "sources/source.hpp"

namespace randassay {

class WrappedSource : public Source {
 public:
  WrappedSource(SourceInfo info, std::unique_ptr<Source> inner)
      : Source(std::move(info)), inner_(std::move(inner)) {}

  Rounding rounding() const override { return inner_->rounding(); }
  std::vector<std::string> notes() const override { return inner_->notes(); }

 protected:
  Source& inner() const { return *inner_; }

 private:
  std::unique_ptr<Source> inner_;
};

}  // namespace randassay
