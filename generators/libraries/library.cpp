#include "generators/libraries/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstring>
#include <string_view>

namespace randassay::generators::libraries {
namespace {

constexpr Names kRocrand{
    .product = "rocRAND",
    .get_version = "rocrand_get_version",
    .version_major = 100000,
    .create = "rocrand_create_generator",
    .create_on_host = "rocrand_create_generator_host_blocking",
    .destroy = "rocrand_destroy_generator",
    .initialize = "rocrand_initialize_generator",
    .set_seed = "rocrand_set_seed",
    .set_offset = "rocrand_set_offset",
    .set_ordering = "rocrand_set_ordering",
    .set_dimensions = "rocrand_set_quasi_random_generator_dimensions",
    .set_stream = "rocrand_set_stream",
    .get_directions = "rocrand_get_direction_vectors",
    .get_scramble_constants = "rocrand_get_scramble_constants",
    .create_poisson_table = "rocrand_create_poisson_distribution",
    .create_table = "rocrand_create_discrete_distribution",
    .destroy_table = "rocrand_destroy_discrete_distribution",
};

constexpr Names kCurand{
    .product = "cuRAND",
    .get_version = "curandGetVersion",
    .version_major = 1000,
    .create = "curandCreateGenerator",
    .create_on_host = "curandCreateGeneratorHost",
    .destroy = "curandDestroyGenerator",
    .initialize = "curandGenerateSeeds",
    .set_seed = "curandSetPseudoRandomGeneratorSeed",
    .set_offset = "curandSetGeneratorOffset",
    .set_ordering = "curandSetGeneratorOrdering",
    .set_dimensions = "curandSetQuasiRandomGeneratorDimensions",
    .set_stream = "curandSetStream",
    .get_directions = "curandGetDirectionVectors",
    .get_scramble_constants = "curandGetScrambleConstants",
    .create_poisson_table = "curandCreatePoissonDistribution",
    .create_table = "",
    .destroy_table = "curandDestroyDistribution",
};

// The statuses with which both libraries decline a request.
const char* refusal(int status) {
  switch (status) {
    case 103:
      return "this engine does not take it";
    case 104:
      return "an argument is out of range";
    case 105:
      return "the count is not a multiple of what it needs";
    default:
      return nullptr;
  }
}

}  // namespace

Library::Library(const Names& names, const std::vector<std::string>& files) : names_(names) {
  for (const std::string& file : files) {
    handle_ = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    if (failure_.empty()) failure_ = ::dlerror();
  }
}

std::string Library::version() const {
  int number = 0;
  call(names_.get_version, &number);
  return fmt::format("{} {}.{}.{}", names_.product, number / names_.version_major,
                     number % names_.version_major / 100, number % 100);
}

std::string Library::why_not_on_gpu() const {
  if (handle_ == nullptr) return failure_;
  // A build for AMD brings HIP's runtime with it.
  const bool for_amd = has("hipMalloc");
  if (std::string_view(device::backend()) != (for_amd ? "amd" : "nvidia")) {
    return fmt::format("its library is for {} GPUs, and the back end is {}",
                       for_amd ? "AMD" : "NVIDIA", device::backend());
  }
  return device::why_unavailable();
}

std::string Library::why_no_generators(Device device) const {
  if (handle_ == nullptr) return failure_;
  if (device != Device::gpu && has(names_.create_on_host)) {
    // A build for AMD frees pinned memory in every generator, and aborts if it cannot.
    int gpus = 0;
    if (!has("hipGetDeviceCount") || (status_of("hipGetDeviceCount", &gpus) == 0 && gpus > 0))
      return "";
    return "even the host generators of " + version() + " need an AMD GPU";
  }
  if (device == Device::cpu) return version() + " has no host generators";
  return why_not_on_gpu();
}

std::string Library::why_no_directions() const {
  if (handle_ == nullptr) return "its direction vectors are in the library: " + failure_;
  if (has(std::string(names_.get_directions) + "32")) return "";
  return version() + " does not give out its direction vectors";
}

std::string Library::why_no_tables(Device device) const {
  const std::string why = device == Device::cpu ? "the CPU was chosen" : why_not_on_gpu();
  return why.empty() ? why : "the library builds its table on a GPU only (" + why + ")";
}

void Library::copy_directions(unsigned bits, bool scrambled, unsigned dimension, void* vectors,
                              void* scramble) const {
  constexpr int kJoeKuo32 = 101;  // Then come scrambled, 64 bits, and 64 bits scrambled.
  const std::size_t bytes = bits / 8;
  const char* table = nullptr;
  call(names_.get_directions + std::to_string(bits), &table,
       kJoeKuo32 + (bits == 64 ? 2 : 0) + (scrambled ? 1 : 0));
  std::memcpy(vectors, table + dimension * bits * bytes, bits * bytes);
  if (!scrambled) return;
  call(names_.get_scramble_constants + std::to_string(bits), &table);
  std::memcpy(scramble, table + dimension * bytes, bytes);
}

std::shared_ptr<void> Library::build_table(const Distribution& distribution) const {
  const std::vector<double>& parameters = distribution.parameters();
  void* table = nullptr;
  if (distribution.is(find_family("poisson"))) {
    call(names_.create_poisson_table, parameters[0], &table);
  } else {
    call(names_.create_table, parameters.data(), static_cast<unsigned>(parameters.size()), 0U,
         &table);
  }
  return {table, [this](void* done) { status_of(names_.destroy_table, done); }};
}

void* Library::find(const std::string& function) const {
  return handle_ != nullptr ? ::dlsym(handle_, function.c_str()) : nullptr;
}

void* Library::require(const std::string& function) const {
  if (handle_ == nullptr) throw DeviceError(failure_);
  void* address = find(function);
  if (address == nullptr) {
    throw Unsupported(fmt::format("this version of {} has no {}", names_.product, function));
  }
  return address;
}

void Library::check(const std::string& function, int status) const {
  if (const char* why = refusal(status)) {
    throw Unsupported(fmt::format("{} declined: {}", function, why));
  }
  if (status != 0) {
    throw DeviceError(
        fmt::format("{} failed, with {}'s status {}", function, names_.product, status));
  }
}

// A chosen installation is the only one tried, so that the library matches the headers.
const Library& rocrand() {
  static const Library library(kRocrand, {RANDASSAY_LIBROCRAND});
  return library;
}

const Library& curand() {
  static const Library library(kCurand, {"libcurand.so.10", RANDASSAY_LIBCURAND});
  return library;
}

}  // namespace randassay::generators::libraries
