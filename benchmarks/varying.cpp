// Times an audit with a parameter for each value, for varying.py, and prints the seconds.
//   bench_varying cpu VALUES.npy LAW   processor time on one thread, with everything in memory
//   bench_varying gpu VALUES.npy LAW   wall time, with the values and their parameters on the GPU
#include <fmt/format.h>

#include <string_view>

#include <randassay/audit.hpp>

#include "benchmarks/timing.hpp"

namespace {

using namespace randassay;

Distribution with_arrays_in(Memory memory, Distribution law) {
  for (std::size_t i = 0; i < law.arguments().size(); ++i) {
    if (law.arguments()[i].is_array())
      law = law.with_parameter(i, copy_of(law.arguments()[i].array(), memory));
  }
  return law;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw ArgumentError("usage: bench_varying cpu|gpu VALUES.npy LAW");
  const bool on_gpu = std::string_view(arguments[1]) == "gpu";
  const Memory memory = on_gpu ? Memory::device : Memory::host;
  const Array values = copy_of(Argument::from_file(arguments[2]).array(), memory);
  const Distribution law = with_arrays_in(memory, Distribution::parse(arguments[3]));
  Options options;
  options.threads = on_gpu ? 0 : 1;
  const auto work = [&] {
    const Report report = audit(values, law, options);
    if (!report.passed()) throw Error(to_text(report));
  };
  fmt::print("{}\n",
             on_gpu ? benchmarks::median_seconds(work) : benchmarks::least_processor_seconds(work));
} catch (const Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
