#include "sources/files/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "sources/files/npy.hpp"

namespace randassay::files {
namespace {

using namespace std::string_view_literals;

// A format whose own bytes would be judged if it were taken for raw values.
struct Container {
  std::string_view name;
  std::string_view extensions;  // Each is followed by a space.
  // How it starts; '?' is any byte. Each fixes four bytes or more, so that random words match one
  // with a chance of about 1e-8.
  std::array<std::string_view, 11> signatures;
  std::string_view advice = "save the values as .npy or .csv";
};

constexpr std::array kContainers = {
    Container{"a zip archive",
              ".npz .xlsx .xlsm .ods .zip .pt .pth ",
              {"PK\3\4"},
              "unpack it, or save the values as .npy or .csv"},
    Container{"compressed by gzip",
              ".gz .tgz ",
              {"\x1f\x8b\x08\0"sv, "\x1f\x8b\x08\x08"},
              "pipe it through zcat, or if it is R's, save the values as .csv"},
    Container{"compressed by bzip2", ".bz2 ", {"BZh?1AY&SY"}, "pipe it through bzcat"},
    Container{"compressed by xz", ".xz .lzma ", {"\xfd\x37zXZ"}, "pipe it through xzcat"},
    Container{"compressed by zstd", ".zst ", {"\x28\xb5\x2f\xfd"}, "pipe it through zstdcat"},
    Container{"compressed by lz4", ".lz4 ", {"\x04\x22\x4d\x18"}, "pipe it through lz4cat"},
    Container{"an archive", ".tar .7z .rar ", {"7z\xbc\xaf", "Rar!\x1a"}, "unpack it"},
    Container{"a MATLAB or Octave file", ".mat ", {"MATLAB ?.? MAT", "Octave-1-"}},
    Container{
        "HDF5 or netCDF", ".h5 .hdf5 .nc .jld2 ", {"\x89HDF", "CDF\1", "CDF\2", "HDF5-based"}},
    Container{"a safetensors file", ".safetensors ", {"????\0\0\0\0{\""sv}},
    Container{"a Python pickle",
              ".pkl .pickle .joblib ",
              {"\x80?\x95????\0\0\0\0"sv, "\x80?cnumpy", "\x80\2\x8a\nl\xfc", "\x80??q\0("sv,
               "\x80?}q\0X"sv, "\x80?cpandas", "?q\0X?\0\0\0"sv, "]q\0("sv, "cnumpy", "ccopy_reg",
               "(?p0\n"}},
    Container{"an R data file", ".rds .rdata .rda ", {"RDX?\nX\n", "X\n\0\0\0?\0"sv}},
    Container{"Parquet or Arrow", ".parquet .feather .arrow ", {"PAR1", "ARROW1", "FEA1"}},
    Container{"an old Excel workbook", ".xls ", {"\xd0\xcf\x11\xe0"}},
    Container{
        "a database or a model", ".sqlite .gguf .root ", {"SQLite format", "GGUF", "root\0"sv}},
    Container{"an image or a sound",
              ".fits .png .tif .tiff .wav ",
              {"SIMPLE  =", "\x89PNG", "II*\0\x08\0\0\0"sv, "RIFF"}},
    Container{"UTF-16 or UTF-32 text",
              "",
              {"\xff\xfe?\0?\0"sv, "\xfe\xff\0?\0"sv, "\0\0\xfe\xff"sv},
              "save it as UTF-8, or pipe it through iconv"},
};

// In lower case, and followed by a space. Empty if there is none.
std::string extension_of(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension.empty() ? "" : extension + ' ';
}

bool is_among(const std::string& extension, std::string_view extensions) {
  return !extension.empty() && extensions.find(extension) != std::string_view::npos;
}

void refuse_containers(const Input& input, std::string_view head, const std::string& extension) {
  const auto matches = [&](std::string_view signature) {
    return !signature.empty() &&
           std::ranges::equal(signature, head.substr(0, signature.size()),
                              [](char due, char seen) { return due == '?' || due == seen; });
  };
  const auto* found = std::ranges::find_if(kContainers, [&](const Container& container) {
    return std::ranges::any_of(container.signatures, matches);
  });
  if (found == kContainers.end()) {
    constexpr std::size_t kTarSignature = 257;
    const bool is_tar = head.substr(std::min(kTarSignature, head.size())).starts_with("ustar");
    found = std::ranges::find_if(kContainers, [&](const Container& container) {
      return is_among(is_tar ? ".tar " : extension, container.extensions);
    });
  }
  if (found != kContainers.end())
    throw InputError(fmt::format("{} is {}; {}", input.name(), found->name, found->advice));
}

bool has_control_bytes(std::string_view head) {
  return std::ranges::any_of(head, [](unsigned char c) {
    return c < ' ' && "\t\n\r\f\x1a"sv.find(static_cast<char>(c)) == std::string_view::npos;
  });
}

// Small counts in raw bytes may all be printable, but do not also fall into lines or lists of
// numbers.
bool has_written_numbers(std::string_view head) {
  const auto has_any = [&](std::string_view bytes) {
    return head.find_first_of(bytes) != head.npos;
  };
  const bool is_list = head.starts_with('[') || head.starts_with("array(") ||
                       head.starts_with("tensor(") ||
                       head.find_first_not_of("0123456789abcdefABCDEF+-.,; ") == head.npos;
  return has_any("0123456789") && (has_any("\n\r") || (has_any(",; ") && is_list));
}

}  // namespace

Format format_of(Input& input, bool has_type) {
  const std::string_view head = input.head(4096);
  const std::string extension = extension_of(input.path());
  if (head.empty() && input.stopped()) throw Interrupted();
  if (head.empty()) throw InputError(input.name() + " is empty");
  if (head.starts_with(kNpyMagic)) return Format::npy;
  const bool is_binary = has_control_bytes(head);
  if (is_binary) refuse_containers(input, head, extension);
  if (extension == ".npy ") return Format::npy;
  if (is_among(extension, ".txt .csv .tsv .json ")) return Format::text;
  if (is_binary || (has_type && is_among(extension, ".bin .raw "))) return Format::raw;
  return !has_type || has_written_numbers(head) ? Format::text : Format::raw;
}

}  // namespace randassay::files
