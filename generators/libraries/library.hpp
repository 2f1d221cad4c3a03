// librocrand and libcurand, loaded when first asked for. Their C interfaces differ in little but
// names and numbers, which are written here so that neither library's headers are needed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "generators/catalog.hpp"

namespace randassay::generators::libraries {

struct Names {
  const char* product;
  const char* get_version;
  int version_major;  // What the version's number is divided by to give its first part.
  const char* create;
  const char* create_on_host;
  const char* destroy;
  const char* initialize;
  const char* set_seed;
  const char* set_offset;
  const char* set_ordering;
  const char* set_dimensions;
  const char* set_stream;
  // These two end in 32 or 64.
  const char* get_directions;
  const char* get_scramble_constants;
  const char* create_poisson_table;
  const char* create_table;
  const char* destroy_table;
};

class Library {
 public:
  // Tries each file in turn. It stays loaded, since neither library can be unloaded safely.
  Library(const Names& names, const std::vector<std::string>& files);

  const Names& names() const { return names_; }
  std::string version() const;
  bool has(const std::string& function) const { return find(function) != nullptr; }

  // Calls a function that returns a status, and returns that.
  template <class... Arguments>
  int status_of(const std::string& function, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(require(function))(arguments...);
  }

  // The same, but throws: Unsupported if the library declines, and DeviceError if it fails.
  template <class... Arguments>
  void call(const std::string& function, Arguments... arguments) const {
    check(function, status_of(function, arguments...));
  }

  // Each of these is empty if nothing stands in the way.
  std::string why_not_on_gpu() const;
  std::string why_no_generators(Device device) const;
  std::string why_no_directions() const;
  std::string why_no_tables(Device device) const;

  bool chooses_gpu(Device device) const { return uses_gpu(device) && why_not_on_gpu().empty(); }

  // Copies `bits` words of that many bits, and for a scrambled engine one more to `scramble`.
  void copy_directions(unsigned bits, bool scrambled, unsigned dimension, void* vectors,
                       void* scramble) const;

  // A table on the GPU for the kernel API's discrete calls, of a Poisson or a categorical.
  std::shared_ptr<void> build_table(const Distribution& distribution) const;

 private:
  void* find(const std::string& function) const;
  void* require(const std::string& function) const;
  void check(const std::string& function, int status) const;

  Names names_;
  void* handle_ = nullptr;
  std::string failure_;
};

const Library& rocrand();
const Library& curand();

}  // namespace randassay::generators::libraries
