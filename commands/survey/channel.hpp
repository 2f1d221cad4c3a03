// The messages between a survey and one of its workers, over a socket.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <randassay/survey.hpp>

#include "support/descriptor.hpp"

namespace randassay::commands {

// Where a worker finds its socket. Standard output would not do, since samplers may print.
inline constexpr int kWorkerSocket = 3;

// A worker starts with `alive`. It answers each request with `alive` once it has prepared, then
// with more of those as it makes progress, and then with one of the last four kinds.
struct Message {
  enum Kind : std::uint8_t {
    request,
    alive,
    report,    // The text is JSON.
    left_out,  // The library lacks the cell's sampler.
    refused,   // The text is that of an ArgumentError.
    error,     // The text is that of any other exception.
  };

  Kind kind = alive;
  std::string text = {};
};

Message to_message(CellRequest request);
CellRequest to_request(const Message& message);

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  // A message to a peer that has gone is lost, and the next receive() says so.
  void send(const Message& message) const;

  // Unset if the peer has gone, if it is silent for that long, or once `stop` is true.
  std::optional<Message> receive(double seconds, const std::atomic<bool>* stop = nullptr);
  bool is_closed() const { return is_closed_; }

 private:
  std::optional<Message> take_whole_message();

  Descriptor socket_;
  bool is_closed_ = false;
  std::string unread_;
};

}  // namespace randassay::commands
