// The worker's side of a survey.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <cmath>
#include <cstdlib>
#include <thread>

#include "commands/survey/channel.hpp"
#include "runs/progress.hpp"

namespace randassay {
namespace {

using commands::kWorkerSocket;
using commands::Message;

// A sampler that hangs must not outlive a survey that was killed.
[[noreturn]] void exit_once_the_survey_ends() {
  pollfd socket{kWorkerSocket, POLLRDHUP, 0};
  while (::poll(&socket, 1, -1) <= 0) {
  }
  std::_Exit(0);
}

}  // namespace

void serve_survey(const AuditCell& audit_cell,
                  const std::function<void(const CellRequest&)>& prepare) {
  if (struct stat file{}; ::fstat(kWorkerSocket, &file) != 0 || !S_ISSOCK(file.st_mode))
    throw ArgumentError("this is a survey's worker, and only a survey can start it");
  // A program that a sampler starts would otherwise keep the socket open, and hide a crash.
  ::fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  std::thread(exit_once_the_survey_ends).detach();

  commands::Channel channel(kWorkerSocket);
  const auto answer = [&](CellRequest request) -> Message {
    request.options.threads = 1;
    request.options.progress = [&, since = Stopwatch()](std::uint64_t, std::uint64_t) mutable {
      if (since.seconds() < 0.05) return;
      since = {};
      channel.send({Message::alive});
    };
    try {
      if (prepare) {
        CellRequest quiet = request;  // The timeout starts with the first sign of life.
        quiet.options.progress = [](std::uint64_t, std::uint64_t) {};
        prepare(quiet);
      }
      channel.send({Message::alive});
      const std::optional<Report> report = audit_cell(request);
      return report ? Message{Message::report, to_json(*report)} : Message{Message::left_out};
    } catch (const ArgumentError& error) {
      return {Message::refused, error.what()};
    } catch (const std::exception& error) {
      return {Message::error, error.what()};
    }
  };
  channel.send({Message::alive});
  while (const std::optional<Message> message = channel.receive(HUGE_VAL))
    channel.send(answer(to_request(*message)));
  std::_Exit(0);
}

}  // namespace randassay
