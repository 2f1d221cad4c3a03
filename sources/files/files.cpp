#include "sources/files/files.hpp"

#include <fmt/format.h>

#include <utility>

#include "sources/files/binary.hpp"
#include "sources/files/format.hpp"
#include "sources/files/npy.hpp"
#include "sources/files/text.hpp"
#include "sources/files/words.hpp"

namespace randassay::files {
namespace {

// The type that a name such as stdin32 stands for.
std::optional<Type> piped_word_type(const std::string& name) {
  for (const Type type : {Type::u8, Type::u16, Type::u32, Type::u64}) {
    if (name == fmt::format("stdin{}", 8 * size_of(type))) return type;
  }
  return std::nullopt;
}

std::unique_ptr<Source> open_npy(std::unique_ptr<Input> input, const Request& request) {
  const SourceSpec& spec = request.spec;
  const Storage storage = locate_npy(*input, request);
  if (request.full_words && storage.boolean)
    return pack_bits(open_binary(std::move(input), storage, std::nullopt), storage.type, spec.n);
  if (request.full_words && !spec.type) refuse_widened_words(*input, storage);
  std::unique_ptr<Source> source = open_binary(std::move(input), storage, spec.n);
  return spec.type && spec.type != storage.type ? narrow(std::move(source), *spec.type)
                                                : std::move(source);
}

std::unique_ptr<Source> open_raw(std::unique_ptr<Input> input, const Request& request) {
  const SourceSpec& spec = request.spec;
  if (!spec.type)
    throw ArgumentError(input->name() + " holds raw values: name their type with --type");
  if (!request.is_shared && !spec.column.empty() && spec.column != "all")
    throw ArgumentError(input->name() + " holds raw values, and so has no columns");
  const Storage storage = locate_raw_or_record(*input, *spec.type, spec.n);
  return open_binary(std::move(input), storage, spec.n);
}

}  // namespace

bool is_standard_input(const std::string& name) { return name == "-" || piped_word_type(name); }

std::unique_ptr<Source> open_file(const Request& request) {
  const SourceSpec& spec = request.spec;
  if (const std::optional<Type> word = piped_word_type(spec.name)) {
    if (spec.type && size_of(*spec.type) != size_of(*word)) {
      throw ArgumentError(
          fmt::format("{} does not hold {} values", spec.name, name_of(*spec.type)));
    }
    auto input = std::make_unique<Input>("-", request.stop);
    const Storage storage = locate_raw(*input, spec.type.value_or(*word), spec.n);
    return open_binary(std::move(input), storage, spec.n);
  }
  auto input = std::make_unique<Input>(spec.name, request.stop);
  const Format format = format_of(*input, spec.type.has_value());
  if (format != Format::text && spec.skip && !request.is_shared)
    throw ArgumentError(input->name() + " is not text, and so has no lines to skip");
  if (request.full_words && is_text_of_bits(*input, spec))
    return open_text_of_bits(std::move(input), spec);
  if (format == Format::text) return open_text(std::move(input), request, false);
  return format == Format::npy ? open_npy(std::move(input), request)
                               : open_raw(std::move(input), request);
}

}  // namespace randassay::files
