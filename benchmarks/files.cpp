// Times the readers: bench_files FILE [COLUMN [TYPE]] prints the values in the file and the least
// CPU seconds that reading them took. files.py sets that beside numpy.loadtxt.
#include "sources/files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <vector>

int main(int argc, char** argv) try {
  using namespace randassay;
  if (argc < 2) throw Error("usage: bench_files FILE [COLUMN [TYPE]]");
  SourceSpec spec(argv[1]);
  if (argc > 2) spec.column = argv[2];
  if (argc > 3) spec.type = parse_type(argv[3]);
  std::vector<double> scratch(1 << 14);
  std::uint64_t count = 0;
  double least = 1e300;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    const auto source = files::open_file(spec);
    count = 0;
    while (const std::size_t got = source->read(count, scratch.size(), scratch.data()).size()) {
      count += got;
    }
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  fmt::print("{} {}\n", count, least);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
