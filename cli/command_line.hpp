// The whole command line as a function, for the executable and for the Python package.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <randassay/survey.hpp>

namespace randassay::cli {

// What the program that runs the command line tells it.
struct Program {
  // Starts the same program again, when the command line's arguments follow it.
  std::vector<std::string> command;
  // A survey that the program adds, with its worker command, or nothing if the pattern names none.
  std::function<std::optional<Survey>(const std::string& pattern, const Options&)> survey = {};
};

// Returns the exit status. A process may call it once.
int run_command_line(int argc, char** argv, Program program);

// What run_command_line() was given.
const Program& program();

}  // namespace randassay::cli
