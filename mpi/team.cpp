// A Team of MPI ranks. It is a module that the command loads under a launcher, since merely loading
// some MPI libraries takes half a second.
#include <mpi.h>

#include <chrono>
#include <climits>
#include <thread>

#include <randassay/error.hpp>
#include <randassay/team.hpp>

namespace randassay {
namespace {

class MpiTeam final : public Team {
 public:
  MpiTeam() : Team(world(MPI_Comm_rank), world(MPI_Comm_size)) {}
  ~MpiTeam() override { MPI_Finalize(); }

 private:
  static unsigned world(int (*ask)(MPI_Comm, int*)) {
    int answer = 0;
    ask(MPI_COMM_WORLD, &answer);
    return answer;
  }

  void send(unsigned to, std::string_view message) override {
    if (message.size() > INT_MAX) throw Error("the counts are too large for one MPI message");
    MPI_Send(message.data(), message.size(), MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }

  std::string receive(unsigned from) override {
    MPI_Status status;
    int arrived = 0;
    // MPI's own wait spins, on a core that a survey's workers or a slower rank may need.
    while (MPI_Iprobe(from, 0, MPI_COMM_WORLD, &arrived, &status), arrived == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string message(size, '\0');
    MPI_Recv(message.data(), size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }
};

}  // namespace
}  // namespace randassay

// The caller owns the team, and ends MPI by deleting it. `local_rank` is set to this rank's number
// among those on its machine.
extern "C" randassay::Team* randassay_start_mpi(int* local_rank) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, local_rank);
  MPI_Comm_free(&machine);
  return new randassay::MpiTeam();
}
