// Tells the formats apart.
#include "sources/files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <utility>

#include "sources/files/binary.hpp"
#include "sources/files/input.hpp"
#include "sources/files/npy.hpp"
#include "sources/files/text.hpp"

namespace randassay::files {
namespace {

// The type that a name such as stdin32 stands for.
std::optional<Type> piped_word_type(const std::string& name) {
  for (const Type type : {Type::u8, Type::u16, Type::u32, Type::u64}) {
    if (name == fmt::format("stdin{}", 8 * size_of(type))) return type;
  }
  return std::nullopt;
}

std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

struct ForeignFormat {
  std::string_view magic;
  std::string_view extensions;
  std::string_view advice;
};

constexpr std::array kForeignFormats = {
    ForeignFormat{"PK\3\4", ".npz .xlsx .ods .zip .pt .pth ",
                  "a zip archive; unpack it, or save the values as .npy or .csv"},
    ForeignFormat{"\x1f\x8b", ".gz .rds .rdata ", "compressed; pipe it through zcat"},
    ForeignFormat{"\x89HDF", ".h5 .hdf5 .nc ", "HDF5; save the values as .npy or .csv"},
    ForeignFormat{"PAR1", ".parquet ", "Parquet; save the values as .npy or .csv"},
    ForeignFormat{"\xff\xfe", ".txt .csv .tsv ", "UTF-16 text; save it as UTF-8"},
    ForeignFormat{"\xfe\xff", ".txt .csv .tsv ", "UTF-16 text; save it as UTF-8"},
};

// Random bytes may start with any magic number, so where they may be meant the name must agree.
void refuse_foreign_formats(const Input& input, std::string_view head, const std::string& extension,
                            bool may_be_raw) {
  for (const ForeignFormat& format : kForeignFormats) {
    const bool named = !extension.empty() && format.extensions.find(extension + ' ') != head.npos;
    if (head.starts_with(format.magic) && (named || !may_be_raw)) {
      throw InputError(fmt::format("{} is {}", input.name(), format.advice));
    }
  }
}

bool is_text(std::string_view head, const std::string& extension, bool may_be_raw) {
  if (extension == ".txt" || extension == ".csv" || extension == ".tsv") return true;
  if (may_be_raw && (extension == ".bin" || extension == ".raw")) return false;
  constexpr std::string_view kSpacing = "\t\n\r\f\x1a";
  const auto is_control = [&](unsigned char c) { return c < ' ' && kSpacing.find(c) == head.npos; };
  if (std::ranges::any_of(head, is_control)) return false;
  if (!may_be_raw) return true;
  // Small counts in raw bytes may all be printable, but do not also fall into lines of digits.
  return head.find_first_of("0123456789") != head.npos &&
         (head.find_first_of("\n\r") != head.npos ||
          (head.find_first_of(",; ") != head.npos &&
           head.find_first_not_of("0123456789+-.eE,; ") == head.npos));
}

}  // namespace

void refuse_generator_options(const SourceSpec& spec) {
  for (const auto& [option, is_given] : {std::pair{"offset", spec.offset != 0},
                                         {"variant", !spec.variant.empty()},
                                         {"ordering", !spec.ordering.empty()},
                                         {"dimensions", spec.dimensions != 1}}) {
    if (is_given)
      throw InputError(fmt::format("--{} is for generators, and '{}' is none", option, spec.name));
  }
}

std::unique_ptr<Source> open_file(const Request& request) {
  const SourceSpec& spec = request.spec;
  if (!request.is_shared) refuse_generator_options(spec);
  if (const std::optional<Type> word = piped_word_type(spec.name)) {
    if (spec.type && size_of(*spec.type) != size_of(*word)) {
      throw InputError(fmt::format("{} does not hold {} values", spec.name, name_of(*spec.type)));
    }
    return open_raw(std::make_unique<Input>("-", request.stop), spec.type.value_or(*word), spec.n);
  }
  auto input = std::make_unique<Input>(spec.name, request.stop);
  const std::string_view head = input->head(4096);
  const std::string extension = extension_of(spec.name);
  if (head.empty() && input->stopped()) throw Interrupted();
  if (head.empty()) throw InputError(fmt::format("{} is empty", input->name()));
  if (head.starts_with(kNpyMagic) || extension == ".npy")
    return open_npy(std::move(input), request);
  refuse_foreign_formats(*input, head, extension, spec.type.has_value());
  if (is_text(head, extension, spec.type.has_value())) return open_text(std::move(input), request);
  if (!spec.type) {
    throw InputError(
        fmt::format("{} holds raw values: name their type with --type", input->name()));
  }
  if (!request.is_shared && !spec.column.empty() && spec.column != "all") {
    throw InputError(fmt::format("{} holds raw values, and so has no columns", input->name()));
  }
  return open_raw(std::move(input), *spec.type, spec.n);
}

}  // namespace randassay::files
