// Processes that share one run, such as the ranks of an MPI job. The library needs only their
// messages, and so does not depend on MPI.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace randassay {

class Team {
 public:
  using Merge = std::function<std::string(const std::string&, const std::string&)>;

  Team(unsigned rank, unsigned size) : rank_(rank), size_(size) {}
  virtual ~Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  unsigned rank() const { return rank_; }
  unsigned size() const { return size_; }

  // Every member calls this in turn, and gets the merge of what all gave, in order of rank. It
  // takes 2 log2(size) messages one after another. Throws Error if a member has failed.
  std::string all_reduce(const std::string& own, const Merge& merge);

  // Takes the place of a member's next all_reduce(), so that the others do not wait for it: theirs
  // throw. Returns the reason of the first member that failed. The team does not meet again.
  std::string fail(const std::string& reason);

  // Waits until every member has called this. Throws if one has failed, or still has work to share.
  void finish();

 protected:
  // Messages from one member to another arrive in order. Either call may wait for the other.
  virtual void send(unsigned to, std::string_view message) = 0;
  virtual std::string receive(unsigned from) = 0;

 private:
  std::string exchange(std::string message, const Merge& merge);

  unsigned rank_;
  unsigned size_;
  std::string failure_;
};

}  // namespace randassay
