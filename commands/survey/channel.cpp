#include "commands/survey/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "support/archive.hpp"

namespace randassay::commands {
namespace {

// The options are those that survey() follows.
void list_members(auto& archive, CellRequest& request) {
  Options& options = request.options;
  int resolution = options.resolution.value_or(0);
  archive(request.name, request.n, request.seed, options.alpha, options.tolerance, options.strict,
          options.device, resolution);
  if (resolution != 0) options.resolution = resolution;
}

}  // namespace

Message to_message(CellRequest request) {
  Saver saver;
  list_members(saver, request);
  return {Message::request, saver.take()};
}

CellRequest to_request(const Message& message) {
  CellRequest request;
  Loader loader(message.text);
  list_members(loader, request);
  return request;
}

void Channel::send(const Message& message) const {
  const std::string bytes = saved(message.kind, message.text);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(sent);
  }
}

std::optional<Message> Channel::take_whole_message() {
  Message message;
  std::uint64_t length = 0;
  constexpr std::size_t kHeader = sizeof message.kind + sizeof length;
  if (unread_.size() < kHeader) return std::nullopt;
  Loader{unread_}(message.kind, length);
  if (unread_.size() - kHeader < length) return std::nullopt;
  message.text = unread_.substr(kHeader, length);
  unread_.erase(0, kHeader + length);
  return message;
}

// Silence is counted in waits that ran out, and not by the clock, so that a survey which is
// suspended and continued finds no hang.
std::optional<Message> Channel::receive(double seconds, const std::atomic<bool>* stop) {
  constexpr int kMilliseconds = 100;
  for (double silence = 0;;) {
    if (std::optional<Message> message = take_whole_message()) return message;
    if (is_closed_ || silence >= seconds || (stop != nullptr && *stop)) return std::nullopt;
    pollfd waiting{socket_.get(), POLLIN, 0};
    const int ready = ::poll(&waiting, 1, kMilliseconds);
    if (ready == 0) silence += kMilliseconds / 1000.0;
    if (ready <= 0) continue;
    std::array<char, 1 << 16> bytes;
    const ssize_t got = ::read(socket_.get(), bytes.data(), bytes.size());
    if (got > 0) unread_.append(bytes.data(), got);
    is_closed_ = got == 0 || (got < 0 && errno != EINTR);
  }
}

}  // namespace randassay::commands
