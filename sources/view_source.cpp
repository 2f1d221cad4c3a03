// Values in memory, as a source.
#include <randassay/array.hpp>

#include "sources/source.hpp"

namespace randassay {
namespace {

class ViewSource final : public Source {
 public:
  ViewSource(View values, std::uint64_t first)
      : Source(describe(values, first)), values_(values), first_(first) {}

  View produce(std::uint64_t first, std::size_t count, void* scratch) override {
    return read_into(first - first_, count, scratch, Memory::host);
  }

  View produce_on_device(std::uint64_t first, std::size_t count, void* scratch) override {
    return read_into(first - first_, count, scratch, Memory::device);
  }

 private:
  static SourceInfo describe(const View& values, std::uint64_t first) {
    SourceInfo info;
    info.name = "the values";
    info.type = values.type();
    info.size = first + values.size();
    if (values.shape().size() > 1) info.shape = values.shape();
    info.on_device = is_on_device(values.memory());
    info.in_place = values.is_contiguous();
    return info;
  }

  View read_into(std::uint64_t first, std::size_t count, void* scratch, Memory memory) const {
    if (info().in_place && info().on_device == is_on_device(memory))
      return values_.subview(first, count);
    count = first < values_.size() ? std::min(count, values_.size() - first) : 0;
    gather(values_, first, count, scratch, memory);
    return {scratch, count, values_.type(), memory};
  }

  View values_;
  std::uint64_t first_;
};

}  // namespace

std::unique_ptr<Source> open_view(View values, std::uint64_t first) {
  return std::make_unique<ViewSource>(values, first);
}

}  // namespace randassay
