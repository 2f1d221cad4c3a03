#include "sources/files/npy.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <charconv>
#include <utility>
#include <vector>

#include "sources/files/binary.hpp"

namespace randassay::files {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kLongestHeader = 1 << 16;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 62;

struct Header {
  std::uint64_t size = 0;  // In bytes, from the start of the file.
  std::string descr;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
};

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

// The header is a Python dict. This gives what follows a key's colon.
std::string_view value_of(std::string_view dict, std::string_view key) {
  const std::size_t at = dict.find(key);
  if (at == std::string_view::npos) throw InputError(fmt::format("its header has no {}", key));
  return skip(skip(dict.substr(at + key.size()), "'\""), ": ");
}

std::vector<std::uint64_t> parse_shape(std::string_view text) {
  constexpr const char* kDamaged = "the shape in its header is not a list of sizes";
  if (!text.starts_with('(')) throw InputError(kDamaged);
  std::vector<std::uint64_t> shape;
  for (text = skip(text.substr(1), " "); !text.starts_with(')');) {
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, shape.emplace_back());
    if (error != std::errc()) throw InputError(kDamaged);
    text = skip({end, last}, "L, ");  // Python 2 wrote 1000L.
  }
  return shape;
}

Header read_header(Input& input) {
  std::string_view bytes = input.head(kLongestHeader + 12);
  if (!kNpyMagic.starts_with(bytes.substr(0, kNpyMagic.size()))) {
    throw InputError("it does not start as a .npy file does");
  }
  if (bytes.size() < 12) throw InputError("it is truncated inside its header");
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) throw InputError(fmt::format("there is no version {}", version));
  std::uint32_t length = 0;
  const std::size_t start =
      8 + bytes.copy(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4, 8);
  if (length > kLongestHeader) {
    throw InputError(
        fmt::format("its header claims {} bytes; the limit is {}", length, kLongestHeader));
  }
  if (start + length > bytes.size()) throw InputError("it is truncated inside its header");
  const std::string_view dict = bytes.substr(start, length);

  Header header;
  header.size = start + length;
  const std::string_view descr = value_of(dict, "descr");
  if (descr.starts_with('['))
    throw InputError("it holds records; save the one field that is to be read");
  const std::string_view name = skip(descr, "'\"");
  header.descr = name.substr(0, std::min<std::size_t>(name.find_first_of("'\""), 16));
  const std::string_view order = value_of(dict, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) {
    throw InputError("the fortran_order in its header is neither True nor False");
  }
  header.shape = parse_shape(value_of(dict, "shape"));
  return header;
}

// Such as "f4".
std::string code_of(Type type) {
  return fmt::format("{}{}", type == Type::bf16 ? 'V' : name_of(type)[0], size_of(type));
}

// Fills in how one value is stored, and returns the number of values in an element.
unsigned read_type(const std::string& descr, std::optional<Type> asked, Storage& storage) {
  std::string code(skip(descr, "<>|="));
  const unsigned parts = code.starts_with('c') ? 2 : 1;
  if (code == "b1") code = "u1";
  if (code == "c8") code = "f4";
  if (code == "c16") code = "f8";
  storage.swapped = descr.starts_with('>');
  storage.long_double = (code == "f16" || code == "c32") && sizeof(long double) == 16;
  if (storage.long_double) code = "f8";

  std::optional<Type> own;
  for (const std::string_view name : detail::kTypeNames) {
    if (code_of(parse_type(name)) == code) own = parse_type(name);
  }
  if (!own) throw InputError(fmt::format("its type, '{}', is not a kind of number", descr));
  // Integers stand in for types that NumPy or PyTorch lacks.
  const bool same_bits = asked && !is_floating(*own) && size_of(*asked) == size_of(*own) &&
                         (*asked == Type::bf16 || !is_floating(*asked));
  if (asked && asked != own && !same_bits) {
    throw InputError(
        fmt::format("it holds {} values, and --type is {}", name_of(*own), name_of(*asked)));
  }
  storage.type = asked.value_or(*own);
  storage.stride = storage.long_double ? sizeof(long double) : size_of(storage.type);
  return parts;
}

void select_column(const Header& header, const std::string& column, Storage& storage) {
  const std::uint64_t rows = header.shape[0];
  const std::uint64_t columns = header.shape[1];
  std::uint64_t number = 0;
  const char* last = column.data() + column.size();
  if (std::from_chars(column.data(), last, number).ptr != last || number < 1 || number > columns) {
    throw InputError(fmt::format("it has no column '{}'; they go from 1 to {}", column, columns));
  }
  storage.start += (number - 1) * storage.stride * (header.fortran_order ? rows : 1);
  if (!header.fortran_order) storage.stride *= columns;
  storage.count = rows;
}

Storage locate_values(const Header& header, const Request& request, std::vector<Fact>& facts) {
  const SourceSpec& spec = request.spec;
  Storage storage;
  const unsigned parts = read_type(header.descr, spec.type, storage);
  std::uint64_t bytes = parts * storage.stride;
  for (const std::uint64_t extent : header.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > kMostBytes) {
      throw InputError("its header claims more bytes than a file can hold");
    }
  }
  storage.start = header.size;
  storage.count = bytes / storage.stride;
  storage.end = header.size + bytes;
  facts.push_back({"format", fmt::format(".npy of {}, shape ({}){}{}", header.descr,
                                         fmt::join(header.shape, ", "),
                                         header.fortran_order ? ", read by columns" : "",
                                         parts == 2 ? ", real and imaginary parts in turn" : "")});
  if (wants_rows(request) && header.fortran_order && header.shape.size() > 1) {
    throw InputError(
        "it is stored by columns, and permutations are read by rows; save "
        "numpy.ascontiguousarray(x)");
  }
  const bool may_ignore = header.shape.size() < 2 && (request.is_shared || spec.column == "1");
  if (!spec.column.empty() && spec.column != "all" && !may_ignore && bytes != 0) {
    if (header.shape.size() != 2 || parts == 2) {
      throw InputError("--column needs a real array of two dimensions");
    }
    select_column(header, spec.column, storage);
    facts.push_back({"column", spec.column});
  }
  return storage;
}

}  // namespace

std::unique_ptr<Source> open_npy(std::unique_ptr<Input> input, const Request& request) {
  std::vector<Fact> facts;
  Storage storage;
  try {
    storage = locate_values(read_header(*input), request, facts);
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", input->name(), error.what()));
  }
  return open_binary(std::move(input), storage, request.spec.n, std::move(facts));
}

std::string npy_header(Type type, std::uint64_t count) {
  constexpr std::size_t kDict = 118;  // With the ten bytes before it, a multiple of 64.
  const bool ordered = size_of(type) > 1 && type != Type::bf16;
  const std::string dict =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  ordered ? '<' : '|', code_of(type), count);
  return std::string(kNpyMagic) + std::string{1, 0, kDict, 0} +
         fmt::format("{:{}}\n", dict, kDict - 1);
}

}  // namespace randassay::files
