// Gives a source's values their shape: the one that they were stored with, or the user's.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sources/source.hpp"

namespace randassay {

// Sets the shape of a source that takes the first info.size values of an array of the shape
// `whole`, whose first length is ignored. The last axes stay as far as the values fill them, and
// the others become one: 1,408 values of (64, 10, 128) have the shape (11, 128). Returns a note for
// the report if no axis stays.
std::vector<std::string> inherit_shape(SourceInfo& info, const Shape& whole);

// Calls `open`, and gives the values the shape in the request's spec, if it has one. A generator is
// asked for as many values as fill it. Any other source must have that many.
std::unique_ptr<Source> open_shaped(
    const Request& request, bool is_generator,
    const std::function<std::unique_ptr<Source>(const Request&)>& open);

}  // namespace randassay
