#pragma once

#include <string>

namespace randassay {

// Something that a reader needs to know about a run, such as {"library", "rocRAND 4.2.0"}.
struct Fact {
  std::string name;
  std::string value;
};

}  // namespace randassay
