// The readers' libFuzzer target, which .ci/fuzz runs under sanitizers. Any input must be refused
// with an Error or give values, and the same ones from a file and a pipe, however the reads are
// cut.
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "sources/files/load_array.hpp"
#include "tests/files/memory_file.hpp"

namespace {

using namespace randassay;

std::optional<std::string> values_in(std::string_view bytes, Request request, bool piped) {
  const tests::MemoryFile file(bytes, piped);
  request.spec.name = file.path();
  try {
    const auto source = files::open_file(request);
    std::string values = tests::read_bytes(*source, piped ? 3 : 1000);
    const Rounding rounding = source->rounding();
    if (!(rounding.absolute >= 0 && rounding.relative >= 0)) std::abort();
    return values.empty() ? std::nullopt : std::optional(values);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Plain rows take a faster way than those with a comment after them, which must not show.
void compare_with_comment(const std::string& row, SourceSpec spec) {
  if (row.find_first_of("\"#\r") != std::string::npos) return;
  const std::string usual = spec.column == "2" ? "label;1.000000;end\n" : "1.00000000000000\n";
  std::string rows;  // Enough to settle the format and the layout.
  for (int i = 0; i < 260; ++i) rows += usual;
  spec.type = spec.type.value_or(Type::f64);
  if (values_in(rows + row + "\n" + rows, {spec, std::nullopt}, false) !=
      values_in(rows + row + "# comment\n" + rows, {spec, std::nullopt}, false)) {
    std::abort();
  }
}

std::optional<Shape> shape_of_array(std::string_view bytes, bool piped) {
  try {
    return copy_of(files::load_array(tests::MemoryFile(bytes, piped).path()), Memory::host)
        .view()
        .shape();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

// The first byte chooses the options.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || size > 60000) return 0;
  SourceSpec spec("");
  spec.column = std::array{"", "all", "2", "x"}[data[0] % 4];
  if ((data[0] & 4) != 0) spec.decimal = (data[0] & 8) != 0 ? ',' : '.';
  if (data[0] / 16 >= 4) spec.type = static_cast<Type>(data[0] / 16 - 4);
  if (data[0] / 16 == 3) spec.skip = size % 3;
  Request request{spec, std::nullopt};
  request.full_words = (data[0] & 12) == 8;
  const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
  if (values_in(bytes, request, false) != values_in(bytes, request, true)) std::abort();
  if (data[0] / 16 == 2 && shape_of_array(bytes, false) != shape_of_array(bytes, true))
    std::abort();
  // This takes ten times as long as the rest, and so is for some options only.
  if (size < 64 && (data[0] & 13) == 0)
    compare_with_comment(std::string(bytes.substr(0, bytes.find('\n'))), spec);
  return 0;
}
