// The parts of routines.hpp and layouts.hpp that are the same for every engine and call.
#include <algorithm>
#include <cstring>

#include "generators/kernel_api/layouts.hpp"

namespace randassay::generators::kernel_api {
namespace {

class PointSource final : public Source {
 public:
  PointSource(SourceInfo info, OpenCoordinate open_coordinate)
      : Source(std::move(info)), open_coordinate_(std::move(open_coordinate)) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    if (info().on_device) {
      Buffer<std::byte> made(count * size_of(info().type));
      device::copy(scratch, produce_on_device(first, count, made.data()).data(), made.bytes());
    } else {
      read_each(&Source::read, first, count, scratch);
    }
    return {scratch, count, info().type};
  }

  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    read_each(&Source::read_device, first, count, scratch);
    return {scratch, count, info().type, Memory::device};
  }

 private:
  void read_each(View (Source::*read_part)(std::uint64_t, std::size_t, void*), std::uint64_t first,
                 std::size_t count, void* scratch) {
    const std::uint64_t points = info().size.value_or(0) / info().dimensions;
    for (std::size_t done = 0; done < count;) {
      const std::uint64_t point = (first + done) % points;
      const std::size_t part = std::min<std::uint64_t>(count - done, points - point);
      const auto coordinate =
          open_coordinate_(info(), static_cast<unsigned>((first + done) / points));
      (*coordinate.*read_part)(point, part,
                               static_cast<char*>(scratch) + done * size_of(info().type));
      done += part;
    }
  }

  OpenCoordinate open_coordinate_;
};

}  // namespace

Prepared prepare(SourceInfo& info, const Request& request) {
  info.on_device = uses_gpu(request.device);
  Prepared prepared;
  for (std::size_t i = 0; request.distribution && i < 2; ++i) {
    const std::vector<double>& parameters = request.distribution->parameters();
    prepared.arguments.wide[i] = i < parameters.size() ? parameters[i] : 0;
    prepared.arguments.narrow[i] = static_cast<float>(prepared.arguments.wide[i]);
  }
  return prepared;
}

void add_routine(std::vector<Routine>& routines, Routine routine, int width) {
  const bool has_default = std::any_of(routines.begin(), routines.end(), [&](const Routine& other) {
    return other.distribution == routine.distribution && other.type == routine.type;
  });
  if (!has_default) {
    routine.variant.clear();
  } else if (width > 1 || routine.variant == "words") {
    routine.variant += std::to_string(width);
  }
  routines.push_back(std::move(routine));
}

std::unique_ptr<Source> open_points(SourceInfo info, const SourceSpec& spec,
                                    std::uint64_t last_point, OpenCoordinate open_coordinate) {
  const std::uint64_t points = info.size.value_or(0) / info.dimensions;
  if (spec.offset > last_point || points - 1 > last_point - spec.offset) {
    throw Unsupported(spec.name + " can start no later than at point " +
                      std::to_string(last_point) + ", which this offset and count go beyond");
  }
  info.contract.farthest_offset = last_point;
  // Opening the last coordinate now refuses more dimensions than there are directions for.
  auto last = open_coordinate(info, info.dimensions - 1);
  if (info.dimensions == 1) return last;
  return std::make_unique<PointSource>(std::move(info), std::move(open_coordinate));
}

std::unique_ptr<Source> open_block(SourceInfo info, const SourceSpec& spec, View seeded,
                                   FillFromBlock fill) {
  constexpr unsigned kMostThreads = 256;
  if (spec.offset != 0) throw Unsupported(spec.name + " has no offsets");
  const auto block = std::make_shared<Buffer<char>>(
      std::vector<char>(seeded.as<char>(), seeded.as<char>() + seeded.bytes()),
      info.on_device ? Memory::device : Memory::host);
  info.contract.takes_threads = info.on_device;
  const std::size_t width = size_of(info.type);
  return open_bulk(std::move(info), [block, width, fill = std::move(fill)](const Call& call) {
    // Every thread must make every call, so a smaller block makes the rest.
    const unsigned threads = call.threads != 0 ? call.threads : kMostThreads;
    const auto rest = static_cast<unsigned>(call.count % threads);
    const std::size_t whole = call.count - rest;
    if (whole != 0) fill(block->data(), threads, whole, call.out);
    if (rest != 0) fill(block->data(), rest, rest, static_cast<char*>(call.out) + whole * width);
  });
}

}  // namespace randassay::generators::kernel_api
