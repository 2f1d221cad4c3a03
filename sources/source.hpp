// The one run-time interface behind which generators, files and buffers give their values.
#pragma once

#include <any>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <randassay/distribution.hpp>
#include <randassay/fact.hpp>
#include <randassay/options.hpp>
#include <randassay/source.hpp>
#include <randassay/view.hpp>

namespace randassay {

// What a generator lets its caller choose, and what it promises, for `contracts`.
struct GeneratorContract {
  bool takes_threads = false;
  bool takes_streams = false;
  // The largest offset that it can jump to. Unset: any, or none if the source is sequential.
  std::optional<std::uint64_t> farthest_offset;
  bool promises_split_calls = true;
  bool promises_same_words_on_cpu = true;
  bool promises_graphs = true;
};

// One call of a generator, for the values that follow those of the last one.
struct Call {
  std::uint64_t first;
  std::size_t count;
  void* out;               // On the device if the source is.
  unsigned threads = 0;    // In a block. 0: the generator's choice.
  void* stream = nullptr;  // A hipStream_t.
};

struct SourceInfo {
  std::string name;
  Type type = Type::f32;
  // The number of values to take. Unset: until the input ends.
  std::optional<std::uint64_t> size;
  // The lengths of their axes. Empty for one axis. Without a size, the first length is 0.
  Shape shape;
  // Whether a generator or a plugin makes them, and from what seed. Otherwise they are stored.
  bool generated = false;
  std::optional<std::uint64_t> seed;
  // The file that holds them or the plugin that makes them, if there is one.
  std::string path;
  // Whether reads must come one at a time, each where the last one ended.
  bool sequential = false;
  // Whether the values are made or kept on the GPU, so that read_device() is the natural way.
  bool on_device = false;
  // Whether reads on that side give the values where they lie, and so need no scratch memory.
  bool in_place = false;
  // Whether the values are the coordinates of a low-discrepancy sequence. Each coordinate is then
  // one consecutive run of size / dimensions values.
  bool quasi_random = false;
  unsigned dimensions = 1;
  // The ends that the generator documents.
  std::optional<Bounds> bounds;
  // For the report: the call, the library's version, the seed.
  std::vector<Fact> facts;
  // The library's function that makes the values, such as "rocrand_normal4", if there is one.
  std::string routine;
  GeneratorContract contract;
};

// Writing a value x as text moved it by max(absolute, relative * |x|) at most.
struct Rounding {
  double absolute = 0;
  double relative = 0;
};

// Value i depends on i alone, however the reads are cut. Unless the source is sequential, any
// number of threads may read at once.
class Source {
 public:
  explicit Source(SourceInfo info) : info_(std::move(info)) {}
  virtual ~Source() = default;

  const SourceInfo& info() const { return info_; }

  // Values first ... first + count - 1 on the host, or fewer where the input ends. They are put in
  // `scratch`, which has room for them, unless they already lie somewhere. A sequential source
  // throws unless `first` is where its last read ended.
  View read(std::uint64_t first, std::size_t count, void* scratch) {
    return read_in_order(&Source::produce, first, count, scratch);
  }

  // The same in device memory.
  View read_device(std::uint64_t first, std::size_t count, void* scratch) {
    return read_in_order(&Source::produce_on_device, first, count, scratch);
  }

  // Has the generator write straight to the caller's memory, with no buffer between them to hide
  // its faults. Not to be mixed with reads.
  virtual void call(const Call& call);

  // The device functor that makes the values, for those who know its type and can fuse it.
  virtual std::any sampler() const { return {}; }

  // The coarsest rounding that fits all the values read so far. Only text has any.
  virtual Rounding rounding() const { return {}; }

  // What was passed over in the reads so far, for the report.
  virtual std::vector<std::string> notes() const { return {}; }

 protected:
  // What read() and read_device() do once the position is checked, so a sequential source may
  // ignore `first`. By default the second produces on the host and copies.
  virtual View produce(std::uint64_t first, std::size_t count, void* scratch) = 0;
  virtual View produce_on_device(std::uint64_t first, std::size_t count, void* scratch);

 private:
  View read_in_order(decltype(&Source::produce) how, std::uint64_t first, std::size_t count,
                     void* scratch);

  SourceInfo info_;
  std::uint64_t position_ = 0;  // Of a sequential source: where its last read ended.
};

struct Request {
  SourceSpec spec;
  // What a generator is to sample. Unset: its raw words.
  std::optional<Distribution> distribution;
  Device device = Device::automatic;
  // Once this is true, a pipe ends after the last whole value that has come.
  const std::atomic<bool>* stop = nullptr;
  // For tests of bits: an engine whose words do not fill their type gives its "packed" variant.
  bool full_words = false;
  // Whether the spec was also meant for another source, so that a file may ignore parts of it.
  bool is_shared = false;
};

// Whether each draw is a row of values, as a permutation is.
inline bool wants_rows(const Request& request) {
  return request.distribution && !request.distribution->draw_shape().empty();
}

// Values in memory, of which the first has the number `first`.
std::unique_ptr<Source> open_view(View values, std::uint64_t first = 0);

// Whether work is to be done on the GPU, given the user's choice and whether the GPU would suit it.
// Throws if the GPU is demanded and there is none.
bool uses_gpu(Device choice, bool suits_gpu = true);

}  // namespace randassay
