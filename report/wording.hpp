// What the renderers say alike, and how they keep users' text from being taken as anything else.
#pragma once

#include <string>
#include <string_view>

#include <randassay/report.hpp>

namespace randassay::reporting {

// An exact report has no p-values: what its checks saw is the result.
inline bool is_exact(const Report& report) { return report.alpha == 0; }

std::string_view headline(Verdict verdict);

// "16,777,216 values, alpha 1e-09, 0.2 s"
std::string extent(const Report& report);

std::string p_text(const Check& check);

// printable(), as the content or a quoted attribute of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace randassay::reporting
