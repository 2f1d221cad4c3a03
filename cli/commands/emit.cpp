#include <unistd.h>

#include <optional>

#include <randassay/emit.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/output_file.hpp"
#include "cli/shared_options.hpp"

namespace randassay::cli {
namespace {

constexpr Option kGenerator{"GENERATOR", "", "A generator, such as rocrand:xorwow"};
constexpr Option kOutput{"-o,--output", "PATH",
                         "A file to write: an array if it ends in .npy, else raw values"};

int run(const Arguments& arguments) {
  const Options options = read_options(arguments);
  const SourceSpec source = read_source(arguments, kGenerator);
  const std::optional<Distribution> distribution = read_distribution(arguments);
  const std::string path = arguments.text(kOutput).value_or("-");
  std::optional<OutputFile> file;
  if (path.ends_with(".csv") || path.ends_with(".tsv") || path.ends_with(".txt")) {
    throw ArgumentError("emit writes binary values, and " + path +
                        " would be taken for text; name a .npy or .bin file");
  }
  if (path != "-") {
    file.emplace(path, arguments);
    catch_interrupts();  // To remove the draft.
  } else if (::isatty(STDOUT_FILENO) != 0) {
    throw ArgumentError(
        "standard output is a terminal; pipe the values on, or name a file with -o");
  }
  const auto write = [&](std::string_view bytes) { file ? file->write(bytes) : print(bytes); };
  try {
    emit(source, distribution, path.ends_with(".npy") ? EmitFormat::npy : EmitFormat::raw, write,
         options);
  } catch (const Interrupted&) {
    throw Error("interrupted; " + path + " was not written");
  }
  clear_progress();
  if (file) file->commit();
  return kExitPass;
}

const Registration registration([] {
  return Command{80,
                 "emit",
                 "Write a generator's values, or without --dist its words, in binary",
                 "  randassay emit rocrand:xorwow --dist normal -n 1e6 -o normals.npy\n"
                 "  randassay emit rocrand:xorwow -n 2^40 | RNG_test stdin32\n",
                 {kGenerator, kDist, kType, kCount, kShape, kOutput, kSeed, kOffset, kVariant,
                  kOrdering, kDimensions, kColumn, kDecimal, kSkip, kDevice},
                 run};
});

}  // namespace
}  // namespace randassay::cli
