#include "commands/survey/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

namespace randassay::commands {
namespace {

// Loading a library and starting the GPU are not the cell's time.
constexpr double kStartSeconds = 120;

// The report of a cell that gave none of its own.
std::string failure(std::string name, std::string detail) {
  Report report;
  report.checks = {{std::move(name), 0, -HUGE_VAL, std::move(detail), 0}};
  report.enough_data = true;  // So that the cell passes where this failure is accepted.
  decide(report);
  return to_json(report);
}

}  // namespace

// The worker has a process group of its own. So Ctrl-C reaches the survey alone, and end() reaches
// whatever the worker has started.
void Worker::spawn() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw InputError(fmt::format("cannot start a worker: {}", std::strerror(errno)));
  channel_.emplace(ends[0]);
  const Descriptor workers_end(ends[1]);
  std::vector<char*> arguments;
  arguments.reserve(command_.size() + 1);
  for (std::string& word : command_) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], kWorkerSocket);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error =
      ::posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw InputError(fmt::format("cannot start {}: {}", command_[0], std::strerror(error)));
  process_ = process;
}

std::string Worker::end() {
  int status = 0;
  if (process_ != 0) {
    ::kill(-process_, SIGKILL);
    while (::waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
  }
  process_ = 0;
  channel_.reset();
  return WIFSIGNALED(status) ? fmt::format("was ended: {}", ::strsignal(WTERMSIG(status)))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::optional<std::string> Worker::run(const CellRequest& request, double timeout) {
  const auto stopped = [&] { return stop_ != nullptr && *stop_; };
  if (process_ == 0) {
    spawn();
    // A command that cannot serve at all says nothing about any sampler.
    if (!channel_->receive(kStartSeconds, stop_) && !stopped()) {
      const bool has_ended = channel_->is_closed();
      const std::string how = end();
      throw InputError(fmt::format("the survey's worker {} did not start serving: it {}",
                                   command_[0], has_ended ? how : "was silent for two minutes"));
    }
  }
  channel_->send(to_message(request));
  double allowed = kStartSeconds + timeout;
  std::optional<Message> answer;
  while ((answer = channel_->receive(allowed, stop_)) && answer->kind == Message::alive)
    allowed = timeout;
  if (answer && answer->kind == Message::report) return std::move(answer->text);
  if (answer && answer->kind == Message::left_out) return std::nullopt;
  if (answer && answer->kind == Message::refused) {
    Report report;
    report.notes = {answer->text};
    return to_json(report);
  }
  // The process ends even after an error, since a GPU may then refuse all further work.
  const bool has_crashed = channel_->is_closed();
  const std::string how = end();
  if (stopped()) return std::nullopt;
  if (answer) return failure("error", answer->text);
  return has_crashed
             ? failure("crash", "the process " + how)
             : failure("hang", fmt::format("the sampler made no progress for {} s", allowed));
}

}  // namespace randassay::commands
