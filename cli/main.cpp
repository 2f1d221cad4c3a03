#include <filesystem>

#include "cli/command_line.hpp"

int main(int argc, char** argv) {
  std::error_code ignored;  // Only a survey needs the path, and says so if it cannot start it.
  const std::string self = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return randassay::cli::run_command_line(argc, argv, {{self}});
}
