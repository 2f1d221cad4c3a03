#include "runs/checkpoint.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/archive.hpp"

namespace randassay {
namespace {

constexpr std::string_view kMagic = "randassay checkpoint\n";

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace

std::optional<Checkpoint> load_checkpoint(const std::string& path, const std::string& identity) {
  const auto refusal = [&](std::string_view why) {
    return InputError(fmt::format("the checkpoint {} {}; it is left as it was", path, why));
  };
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::not_found) return std::nullopt;
  if (type != std::filesystem::file_type::regular) throw refusal("is not a plain file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refusal("cannot be read");

  // The start is read alone, since the path may name a huge file of another kind by mistake.
  std::string head(kMagic.size() + sizeof kCheckpointFormat + sizeof(std::uint32_t), '\0');
  if (!file.read(head.data(), head.size()) || !head.starts_with(kMagic)) {
    throw refusal("is damaged, or is no checkpoint");
  }
  std::uint32_t format = 0;
  std::uint32_t sum = 0;
  Loader(std::string_view(head).substr(kMagic.size()))(format, sum);
  if (format == 0 || format > kCheckpointFormat) {
    throw refusal(fmt::format("has format {}, and this version reads formats up to {}", format,
                              kCheckpointFormat));
  }
  std::ostringstream body;
  body << file.rdbuf();
  if (checksum(body.view()) != sum) throw refusal("is damaged: its checksum is wrong");

  Checkpoint checkpoint;
  Loader(body.view())(checkpoint.identity, checkpoint.done, checkpoint.counts);
  // Format 1 lacks the last lines of an identity.
  if (format == 1 ? !identity.starts_with(checkpoint.identity) : checkpoint.identity != identity) {
    throw refusal("is of another run: " + first_difference(checkpoint.identity, identity));
  }
  checkpoint.identity = identity;
  checkpoint.format = format;
  return checkpoint;
}

void save_checkpoint(LockedFile& file, const Checkpoint& checkpoint) {
  const std::string body = saved(checkpoint.identity, checkpoint.done, checkpoint.counts);
  file.replace({kMagic, saved(kCheckpointFormat, checksum(body)), body});
}

std::string first_difference(const std::string& one, const std::string& other) {
  std::istringstream left(one);
  std::istringstream right(other);
  std::string a;
  std::string b;
  while (a == b && (left || right)) {
    a = b = "";
    std::getline(left, a);
    std::getline(right, b);
  }
  return fmt::format("'{:.200}' against '{:.200}'", a, b);
}

}  // namespace randassay
