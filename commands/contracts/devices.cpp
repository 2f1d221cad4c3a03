// Where and how a call runs changes none of its values.
#include <fmt/core.h>

#include "commands/contracts/stream.hpp"
#include "commands/contracts/subject.hpp"

namespace randassay::commands::contract {
namespace {

constexpr std::size_t kCount = 300000;

Finding not_on_gpu() { return unjudged("it is not running on a GPU"); }

// Has `run` make a call on a new stream into a zeroed buffer, and compares that with a plain call.
template <class Run>
std::string difference_on_stream(Subject& subject, Run run) {
  const Values plain = subject.draw(subject.main(), kCount);
  const Stream stream;
  const auto source = subject.open(subject.main(), kCount);
  Buffer<std::byte> out(std::vector<std::byte>(plain.bytes.size()), Memory::device);
  device::synchronize();
  run(stream, out, [&] { source->call({0, kCount, out.data(), 0, stream.handle()}); });
  stream.wait();
  subject.count(kCount);
  return difference(plain, {plain.width, out.to_host()});
}

Finding without_streams(const SourceInfo& info) {
  return info.on_device ? unjudged("it leaves launches to its caller") : not_on_gpu();
}

}  // namespace

Finding launch_shape(Subject& subject) {
  if (!subject.info().contract.takes_threads) return unjudged("its caller chooses no launch here");
  const Values usual = subject.draw(subject.main(), kCount);
  for (const unsigned threads : {1, 32, 100, 256}) {
    const auto source = subject.open(subject.main(), kCount);
    const Values shaped = subject.draw(*source, {0, kCount, nullptr, threads});
    if (const auto wrong = difference(usual, shaped); !wrong.empty()) {
      return broken(fmt::format("in blocks of {}, {}", threads, wrong));
    }
  }
  return kept("blocks of 1, 32, 100 and 256 threads give the same values");
}

// Words only: the two have different sines and logarithms.
Finding cpu_equals_gpu(Subject& subject) {
  if (!subject.info().on_device) return not_on_gpu();
  if (subject.main().distribution) return unjudged("it gives no raw words");
  Request on_cpu = subject.main();
  on_cpu.device = Device::cpu;
  const generators::Generator* generator = generators::find_generator(on_cpu.spec.name);
  if (const auto why = generator ? generator->why_unavailable(Device::cpu) : ""; !why.empty()) {
    return unjudged(why);
  }
  const auto wrong = difference(subject.draw(on_cpu, kCount), subject.draw(subject.main(), kCount));
  if (wrong.empty()) return kept("the GPU's words are the CPU's");
  return broken("on the GPU, " + wrong + " as on the CPU",
                subject.info().contract.promises_same_words_on_cpu);
}

Finding managed_memory(Subject& subject) {
  constexpr std::size_t kFew = 4096;
  if (!subject.info().on_device) return not_on_gpu();
  for (const Request& call : subject.calls()) {
    const auto source = subject.open(call, kFew);
    const Values managed = subject.draw(*source, {0, kFew, nullptr}, Memory::managed);
    if (const auto wrong = difference(subject.draw(call, kFew), managed); !wrong.empty()) {
      return broken(
          fmt::format("from {} into managed memory, {}", name_of_call(source->info()), wrong));
    }
  }
  return kept("managed memory gets the values that device memory gets");
}

Finding other_stream(Subject& subject) {
  if (!subject.info().contract.takes_streams) return without_streams(subject.info());
  const auto wrong = difference_on_stream(subject, [](auto&, auto&, const auto& call) { call(); });
  if (wrong.empty()) return kept("a non-blocking stream changes nothing");
  return broken("on a non-blocking stream, " + wrong);
}

Finding captured_graph(Subject& subject) {
  if (!subject.info().contract.takes_streams) return without_streams(subject.info());
  const auto replay = [](const Stream& stream, Buffer<std::byte>& out, const auto& call) {
    const auto launch = stream.capture(call);
    // Whatever ran at once, and so is not in the graph, is wiped.
    device::synchronize();
    device::set(out.data(), 0, out.bytes());
    device::synchronize();
    launch();
    stream.wait();
  };
  const bool promised = subject.info().contract.promises_graphs;
  try {
    const auto wrong = difference_on_stream(subject, replay);
    if (wrong.empty()) return kept("a call that is captured and launched changes nothing");
    return broken("launched from a graph, " + wrong, promised);
  } catch (const Error& error) {
    return broken(std::string("a call cannot be captured: ") + error.what(), promised);
  }
}

}  // namespace randassay::commands::contract
