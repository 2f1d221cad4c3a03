// Both sides speak in lines of fields, parted by tabs. A request is a cell and its alpha. The
// answer is any number of "alive" and "check" lines, and then "done", "unsupported" or "error".
#include "commands/survey/worker.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <istream>
#include <ostream>
#include <sstream>
#include <utility>

#include <randassay/audit.hpp>

#include "generators/catalog.hpp"
#include "runs/run.hpp"
#include "stats/numerics/tails.hpp"

namespace randassay::commands {
namespace {

// Loading a library and starting the GPU are not the cell's time.
constexpr double kStartSeconds = 120;

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream stream(line + '\t');
  for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
  return fields;
}

double number(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

Report broken(std::string name, std::string detail) {
  Report report;
  report.verdict = Verdict::fail;
  report.checks = {
      {std::move(name), 0, stats::kLogImpossible, std::move(detail), 0, Verdict::fail}};
  return report;
}

}  // namespace

void serve_cells(std::istream& in, std::ostream& out, const SourceSpec& spec, Options options) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  options.progress = [&out, since = Stopwatch()](std::uint64_t, std::uint64_t) mutable {
    if (since.seconds() < 0.1) return;
    since = {};
    out << "alive" << std::endl;
  };
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string> fields = fields_of(line);
    SourceSpec cell = spec;
    cell.name = fields.at(0);
    cell.type = parse_type(fields.at(2));
    cell.variant = fields.at(3);
    options.alpha = number(fields.at(4));
    try {
      static_cast<void>(uses_gpu(options.device));
      static_cast<void>(generators::find_generator(cell.name)->why_unavailable(options.device));
      out << "alive" << std::endl;
      const Distribution distribution = Distribution::parse(fields[1]);
      Options own = options;
      if (distribution.is_discrete()) own.resolution.reset();
      const Report report = audit(cell, distribution, own);
      for (const Check& check : report.checks) {
        out << fmt::format("check\t{}\t{}\t{}\t{}\t{}\n", check.name, check.statistic, check.log_p,
                           static_cast<int>(check.verdict), check.detail);
      }
      out << fmt::format("done\t{}\t{}", report.n, static_cast<int>(report.verdict)) << std::endl;
    } catch (const generators::Unsupported&) {
      out << "unsupported" << std::endl;
    } catch (const Error& error) {
      out << "error\t" << error.what() << std::endl;
    }
  }
}

Worker::Worker(std::vector<std::string> command, double timeout, const Options& options)
    : command_(std::move(command)), timeout_(timeout), options_(options) {}

void Worker::start() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw ArgumentError(fmt::format("cannot start a worker: {}", std::strerror(errno)));
  }
  std::vector<char*> arguments;
  for (std::string& word : command_) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int error =
      ::posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  socket_ = ends[0];
  ended_ = false;
  if (error != 0) {
    process_ = 0;
    throw ArgumentError(fmt::format("cannot start {}: {}", command_[0], std::strerror(error)));
  }
}

int Worker::end() {
  int status = 0;
  if (process_ != 0) {
    ::kill(process_, SIGKILL);
    ::waitpid(std::exchange(process_, 0), &status, 0);
  }
  if (socket_ >= 0) ::close(std::exchange(socket_, -1));
  unread_.clear();
  return status;
}

std::optional<std::string> Worker::read_line(double seconds) {
  const Stopwatch silence;
  while (unread_.find('\n') == std::string::npos) {
    if (ended_ || options_.stopped() || silence.seconds() > seconds) return std::nullopt;
    pollfd waiting{socket_, POLLIN, 0};
    if (::poll(&waiting, 1, 100) <= 0) continue;
    char bytes[4096];
    const ssize_t got = ::read(socket_, bytes, sizeof bytes);
    ended_ = got <= 0;
    if (got > 0) unread_.append(bytes, got);
  }
  const std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::optional<Report> Worker::run(const GridCell& cell, double alpha) {
  if (process_ == 0) start();
  const std::string request = fmt::format("{}\t{}\t{}\t{}\t{}\n", cell.generator, cell.distribution,
                                          name_of(cell.type), cell.variant, alpha);
  ::send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
  Report report;
  const bool slow = generators::find_generator(cell.generator)->slow_to_seed;
  const double timeout = timeout_ + (slow ? kStartSeconds : 0);
  for (auto line = read_line(kStartSeconds); line; line = read_line(timeout)) {
    const std::vector<std::string> fields = fields_of(*line);
    if (fields[0] == "unsupported") return std::nullopt;
    if (fields[0] == "error") {
      end();  // After an error a GPU may refuse all further work.
      return broken("error", fields.at(1));
    }
    if (fields[0] == "check") {
      report.checks.push_back({fields.at(1), number(fields.at(2)), number(fields.at(3)),
                               fields.at(5), 1, static_cast<Verdict>(std::stoi(fields[4]))});
    } else if (fields[0] == "done") {
      report.n = std::stoull(fields.at(1));
      report.verdict = static_cast<Verdict>(std::stoi(fields.at(2)));
      return report;
    }
  }
  const bool crashed = ended_;
  const int status = end();
  if (options_.stopped()) return std::nullopt;
  if (!crashed)
    return broken("hang", fmt::format("the sampler made no progress for {} s", timeout));
  return broken("crash",
                WIFSIGNALED(status)
                    ? fmt::format("the process was ended: {}", ::strsignal(WTERMSIG(status)))
                    : fmt::format("the process exited with status {}", WEXITSTATUS(status)));
}

}  // namespace randassay::commands
