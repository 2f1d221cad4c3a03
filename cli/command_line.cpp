// Parses the command line, runs the command, and turns any error into one line and status 2.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include <randassay/catalog.hpp>
#include <randassay/detail/nearest.hpp>
#include <randassay/error.hpp>

#include "cli/command.hpp"
#include "cli/crashes.hpp"
#include "cli/output.hpp"
#include "cli/ranks.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr const char* kFooter = R"help(Examples:
  randassay audit rocrand:philox4x32_10 --dist "normal(0,1)"
  randassay audit samples.csv --dist "uniform(0,1)" --html report.html
  randassay compare old.npy new.npy
  randassay audit --help

Exit status: 0 pass, 1 fail, 2 error or too little data to judge.)help";

Program the_program;

std::vector<Command>& commands() {
  static std::vector<Command> all;
  return all;
}

void declare(CLI::App& app, const Command& command, Arguments& arguments) {
  CLI::App* parser = app.add_subcommand(std::string(command.name), std::string(command.summary));
  parser->footer(command.examples.empty() ? "" : "Examples:\n" + std::string(command.examples));
  for (const Option& option : command.options) {
    const std::string name(option.name);
    const std::string help(option.help);
    const auto keep = [&arguments, name](const CLI::results_t& values) {
      if (name.starts_with('-') && values.back().starts_with("--"))
        throw ArgumentError(name + " needs a value, and got " + values.back());
      arguments.given[name] = values.back();
      return true;
    };
    if (name.starts_with('[')) {
      parser->add_option(name.substr(1, name.size() - 2), keep, help);
    } else if (help.empty()) {
      parser->add_flag_callback(name, [keep] { keep({""}); })->group("");
    } else if (!name.starts_with('-')) {
      parser->add_option(name, keep, help)->required();
    } else if (option.value.empty()) {
      parser->add_flag_callback(
          name, [keep] { keep({""}); }, help);
    } else {
      parser->add_option(name, keep, help)->type_name(std::string(option.value));
    }
  }
}

// Called when parsing has failed. A mistyped name is then the likeliest cause, whatever else it
// has left missing.
void refuse_unknown_names(const CLI::App& app, const std::vector<std::string>& words) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& parser = chosen.empty() ? app : *chosen.front();
  std::vector<std::string> names;
  for (const CLI::Option* option : parser.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  if (chosen.empty()) {
    for (const Command& command : commands()) names.emplace_back(command.name);
  }
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return;
  const std::string help = chosen.empty() ? "" : parser.get_name() + " ";
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  const bool is_option = word.size() > 1 && word.starts_with('-');
  const bool is_command = !is_option && chosen.empty() && word == words.front();
  throw ArgumentError((is_option    ? "unknown option '"
                       : is_command ? "unknown command '"
                                    : "unexpected argument '") +
                      word + "'" +
                      (is_option || is_command ? detail::did_you_mean(word, names) : "") +
                      "; see `randassay " + help + "--help`");
}

// The commands that take a checkpoint are those whose counts merge, and so can share a run.
bool is_for_a_team(const std::vector<std::string>& words) {
  if (words.empty() || std::ranges::count(words, kWorker.name) != 0) return false;
  const auto command = std::ranges::find(commands(), words[0], &Command::name);
  return command != commands().end() &&
         std::ranges::count(command->options, kCheckpoint.name, &Option::name) != 0;
}

int run(int argc, char** argv) {
  CLI::App app("Tests the quality of random numbers.", "randassay");
  app.set_version_flag("--version", "randassay " RANDASSAY_VERSION);
  app.footer(kFooter);
  app.get_formatter()->column_width(26);
  app.require_subcommand(0, 1);
  Arguments arguments;
  arguments.words.assign(argv + 1, argv + argc);
  if (is_for_a_team(arguments.words)) join_team();
  std::ranges::sort(commands(), {}, &Command::rank);
  for (const Command& command : commands()) declare(app, command, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return is_first_rank() ? app.exit(help) : kExitPass;
  } catch (const CLI::ParseError&) {
    refuse_unknown_names(app, arguments.words);
    throw;
  }
  std::string generators;
  for (const std::string& name : arguments.positionals()) {
    if (is_generator(SourceSpec(name))) generators += (generators.empty() ? "" : " and ") + name;
  }
  std::optional<CrashReporter> crash_reporter;
  if (!generators.empty()) crash_reporter.emplace(generators);
  for (const Command& command : commands()) {
    if (app.got_subcommand(std::string(command.name))) return command.run(arguments);
  }
  throw ArgumentError("name a command; `randassay --help` lists them");
}

int complain(std::string message) {
  clear_progress();
  if (team() != nullptr) message = team()->fail(message);
  if (is_first_rank()) std::fprintf(stderr, "randassay: %s\n", printable(message).c_str());
  return kExitError;
}

int run_to_the_end(int argc, char** argv) {
  try {
    const int status = run(argc, argv);
    // A launcher ends all ranks once one exits with a failure, so they wait for the report.
    if (team() != nullptr) team()->finish();
    return status;
  } catch (const std::bad_alloc&) {
    return complain("out of memory");
  } catch (const std::exception& error) {
    return complain(error.what());
  }
}

}  // namespace

std::string_view version() { return RANDASSAY_VERSION; }

Registration::Registration(Command (*describe)()) { commands().push_back(describe()); }

const Program& program() { return the_program; }

int run_command_line(int argc, char** argv, Program program) {
  the_program = std::move(program);
  const int status = run_to_the_end(argc, argv);
  leave_team();
  return status;
}

}  // namespace randassay::cli
