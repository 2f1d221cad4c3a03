#include "cli/ranks.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <string>

#include <randassay/error.hpp>

namespace randassay::cli {
namespace {

// The number in the first of these variables that is set, or -1.
int from_launcher(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::atoi(value);
  }
  return -1;
}

// Open MPI's launcher; those of MPICH and Intel, and srun --mpi=pmi2; srun --mpi=pmix.
bool is_one_of_several() {
  return from_launcher({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) > 1 ||
         (from_launcher({"PMIX_RANK"}) >= 0 && from_launcher({"SLURM_STEP_NUM_TASKS"}) > 1);
}

std::unique_ptr<Team> start_mpi() {
  // MPI's own plugins look for its symbols globally.
  void* module = ::dlopen("librandassay_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* start = module != nullptr ? ::dlsym(module, "randassay_start_mpi") : nullptr;
  if (start == nullptr) {
    throw DeviceError(
        std::string("without MPI every rank would do all the work, so start it alone: ") +
        ::dlerror());
  }
  return std::unique_ptr<Team>(reinterpret_cast<Team* (*)()>(start)());
}

std::unique_ptr<Team> joined;

}  // namespace

void join_team() {
  if (is_one_of_several()) joined = start_mpi();
}

void leave_team() { joined.reset(); }

Team* team() { return joined.get(); }

int local_rank() {
  if (!is_one_of_several()) return -1;
  return from_launcher({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"});
}

}  // namespace randassay::cli
