// A command, as data. Only command_line.cpp knows the argument parser, which is slow to compile.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace randassay::cli {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitError = 2;

struct Option {
  std::string_view name;   // "--seed", "SOURCE" for a required argument, or "[PATTERN]"
  std::string_view value;  // What --help calls its value. Empty for a flag or an argument.
  std::string_view help;   // Empty for a flag that is not for users.
};

// What the user typed.
struct Arguments {
  std::map<std::string, std::string, std::less<>> given;
  std::vector<std::string> words;  // The whole command line, after the program's name.

  bool has(const Option& option) const { return given.contains(option.name); }
  std::optional<std::string> text(const Option& option) const;
  // The values that belong to no option, such as the names of sources.
  std::vector<std::string> positionals() const;
  // These throw ArgumentError, naming the option, for a value that is not of the kind.
  std::optional<double> real(const Option& option) const;
  std::optional<std::uint64_t> whole(const Option& option) const;  // 1000, 0x3e8, 1e9, 2^64-1
  std::optional<std::uint64_t> bytes(const Option& option) const;  // As whole(), or 512M, 1G, 1T
  // The value's place among `choices`.
  std::optional<std::size_t> choice(const Option& option,
                                    const std::vector<std::string_view>& choices) const;
};

struct Command {
  int rank;  // Its place in --help.
  std::string_view name;
  std::string_view summary;
  std::string_view examples;
  std::vector<Option> options;
  int (*run)(const Arguments&);
};

std::string_view version();

// A file in commands/ adds its command by defining one of these.
struct Registration {
  explicit Registration(Command (*describe)());
};

}  // namespace randassay::cli
