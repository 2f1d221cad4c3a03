#include "cli/ranks.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <randassay/error.hpp>

namespace randassay::cli {
namespace {

// The variables by which a launcher tells a process its place. Not all of them give the size.
struct Launcher {
  const char* rank;
  const char* size;
  const char* local_rank;
};

// An mpirun inside a batch job passes the scheduler's variables on, so MPI's own come first.
constexpr Launcher kSlurm{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"};
constexpr std::array kLaunchers = {
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    Launcher{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_RANK"},
    Launcher{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},  // MPICH, Intel MPI, srun --mpi=pmi2.
    Launcher{"PALS_RANKID", "", "PALS_LOCAL_RANKID"},
    Launcher{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_TASK_LOCAL_ID"},
    kSlurm,
    Launcher{"PMIX_RANK", "", ""}};

// MPI's answer is kept in the environment, so that a survey's workers take their rank's GPU.
constexpr const char* kLocalRank = "RANDASSAY_LOCAL_RANK";

std::optional<int> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional<int>(std::strtol(value, nullptr, 10)) : std::nullopt;
}

// The launcher that started this process, if it may have started others too.
const Launcher* launcher_of_several() {
  for (const Launcher& launcher : kLaunchers) {
    if (const auto size = number_in(launcher.size)) return *size > 1 ? &launcher : nullptr;
    // A batch script has rank 0 and no size, so that alone means several only where none is given.
    const int least_rank = *launcher.size == '\0' ? 0 : 1;
    if (number_in(launcher.rank) >= least_rank) return &launcher;
  }
  return nullptr;
}

[[noreturn]] void refuse(const std::string& reason) {
  throw DeviceError(fmt::format(
      "without MPI every rank would do all the work, and {}. Start it alone, or with the launcher "
      "of the MPI that it was built with; RANDASSAY_MPI=0 lets each process run on its own",
      reason));
}

std::unique_ptr<Team> start_mpi(const Launcher& launcher) {
  // Open MPI would end the process here, with the status that means a failed audit.
  if (std::string_view(launcher.rank) == kSlurm.rank && !number_in("PMIX_RANK"))
    refuse("srun has set up no PMI (`srun --mpi=list` shows the choices)");

  // MPI's own plugins look for its symbols globally.
  void* module = ::dlopen("librandassay_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* start = module != nullptr ? ::dlsym(module, "randassay_start_mpi") : nullptr;
  if (start == nullptr) refuse(fmt::format("its MPI module did not load ({})", ::dlerror()));
  int local = 0;
  std::unique_ptr<Team> started(reinterpret_cast<Team* (*)(int*)>(start)(&local));

  // Under another MPI's launcher, MPI starts each process as a job of one.
  const int size = number_in(launcher.size).value_or(number_in(launcher.rank).value_or(0) + 1);
  if (started->size() == 1 && size > 1) {
    const char* variable = number_in(launcher.size) ? launcher.size : launcher.rank;
    refuse(fmt::format("its MPI sees one rank where {} is {}", variable, *number_in(variable)));
  }
  ::setenv(kLocalRank, std::to_string(local).c_str(), 1);
  return started;
}

std::unique_ptr<Team> joined;

}  // namespace

void join_team() {
  const Launcher* launcher = launcher_of_several();
  if (launcher != nullptr && number_in("RANDASSAY_MPI") != 0) joined = start_mpi(*launcher);
}

void leave_team() { joined.reset(); }

Team* team() { return joined.get(); }

int local_rank() {
  if (const auto from_mpi = number_in(kLocalRank)) return *from_mpi;
  if (launcher_of_several() == nullptr) return -1;
  for (const Launcher& launcher : kLaunchers) {
    if (const auto local = number_in(launcher.local_rank)) return *local;
  }
  return -1;
}

}  // namespace randassay::cli
