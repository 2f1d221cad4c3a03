#include <randassay/emit.hpp>

#include "generators/catalog.hpp"
#include "runs/blocks.hpp"
#include "runs/run.hpp"
#include "sources/files/npy.hpp"

namespace randassay {

void emit(const SourceSpec& source, const std::optional<Distribution>& distribution,
          EmitFormat format, const std::function<void(std::string_view)>& write,
          const Options& options) {
  validate(options, "emit, which judges nothing,", 0);
  const auto opened = open_source({source, distribution, options.device, options.stop});
  const SourceInfo& info = opened->info();
  if (format == EmitFormat::npy) {
    if (!info.size)
      throw ArgumentError("a .npy file starts with the number of values; give it with -n");
    write(files::npy_header(info.type, info.shape.empty() ? Shape{*info.size} : info.shape));
  }
  Progress progress(options, info.size.value_or(0));
  read_blocks(*opened, {1 << 16}, {}, progress, [&](unsigned, std::uint64_t, const View& values) {
    write({values.as<char>(), values.bytes()});
  });
  if (options.stopped()) throw Interrupted();
}

}  // namespace randassay
