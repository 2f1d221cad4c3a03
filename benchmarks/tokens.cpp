// Times whole audits of tokens, for tokens.py, and prints the seconds of each on a line.
//   bench_tokens cpu|gpu TOKENS.npy LAW [TOKENS.npy LAW]...
// On the CPU that is the processor time of one thread. On the GPU, where the tokens and the logits
// then lie, it is wall time. A law that starts with "bf16:" has its logits rounded to that.
#include <fmt/format.h>

#include <span>
#include <string_view>

#include <randassay/audit.hpp>

#include "benchmarks/timing.hpp"

namespace {

using namespace randassay;

template <class T>
Array rounded_copy(const View& floats, Memory memory) {
  std::vector<T> rounded(floats.size());
  std::ranges::transform(std::span(floats.as<float>(), floats.size()), rounded.begin(),
                         [](float x) { return T(x); });
  return copy_of(View(rounded).reshaped(floats.shape()), memory);
}

Distribution law_in(Memory memory, std::string_view text) {
  const bool in_bf16 = text.starts_with("bf16:");
  const Distribution law = Distribution::parse(text.substr(in_bf16 ? 5 : 0));
  const View& rows = law.arguments()[0].array();
  return law.with_parameter(0,
                            in_bf16 ? rounded_copy<BFloat16>(rows, memory) : copy_of(rows, memory));
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 4 || count % 2 != 0)
    throw ArgumentError("usage: bench_tokens cpu|gpu TOKENS.npy LAW [TOKENS.npy LAW]...");
  const bool on_gpu = std::string_view(arguments[1]) == "gpu";
  const Memory memory = on_gpu ? Memory::device : Memory::host;
  Options options;
  options.threads = on_gpu ? 0 : 1;
  for (int i = 2; i < count; i += 2) {
    const Array tokens = copy_of(Argument::from_file(arguments[i]).array(), memory);
    const Distribution law = law_in(memory, arguments[i + 1]);
    const auto work = [&] {
      const Report report = audit(tokens, law, options);
      if (!report.passed()) throw Error(to_text(report));
    };
    fmt::print("{}\n", on_gpu ? benchmarks::median_seconds(work)
                              : benchmarks::least_processor_seconds(work));
  }
} catch (const Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
