// Pairs an engine with every call that takes it. For .hip files.
//
// A layout says where each value of a run comes from. It has:
//   State                                        the library's type
//   kWidestCall                                  the most values that it can take from one call
//   open<Call>(SourceInfo, Request, Prepared)    the source
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generators/catalog.hpp"
#include "generators/kernel_api/calls.hpp"

namespace randassay::generators::kernel_api {

template <class... Calls>
struct CallList {};

struct Prepared {
  Arguments arguments{};
  std::shared_ptr<void> table;
};

// Chooses the device, and reads the distribution's parameters.
Prepared prepare(SourceInfo& info, const Request& request);

// The first call for a distribution and a type is the default. Later ones are named after their
// stem and their width, as "normal4" is.
void add_routine(std::vector<Routine>& routines, Routine routine, int width);

template <class Layout, class Call>
std::unique_ptr<Source> open_call(SourceInfo info, const Request& request) {
  Prepared prepared = prepare(info, request);
  if constexpr (uses_tables<Call>) {
    prepared.table = Call::Tables::build(request, info);
    prepared.arguments.table = prepared.table.get();
  }
  if constexpr (requires { Call::kBounds; }) {
    if (is_standard_uniform(request)) info.bounds = Call::kBounds;
  }
  return Layout::template open<Call>(std::move(info), request, prepared);
}

template <class Layout, class Call>
void add_call(std::vector<Routine>& routines) {
  if constexpr (takes_state<Call, typename Layout::State>) {
    using Drawn = Drawing<typename Layout::State, Call>;
    if constexpr (Drawn::kWidth <= Layout::kWidestCall) {
      const auto add = [&](const char* distribution, Obstacle obstacle) {
        add_routine(routines,
                    {distribution, type_of<typename Drawn::Value>(), Call::kVariant, Call::name(),
                     open_call<Layout, Call>, std::move(obstacle)},
                    Drawn::kWidth);
      };
      if constexpr (uses_tables<Call>) {
        for (const auto& [name, obstacle] : Call::Tables::distributions()) add(name, obstacle);
      } else {
        add(Call::kDistribution, {});
      }
    }
  }
}

template <class Layout, class... Calls>
std::vector<Routine> routines_of(CallList<Calls...> /*calls*/) {
  std::vector<Routine> routines;
  (add_call<Layout, Calls>(routines), ...);
  return routines;
}

}  // namespace randassay::generators::kernel_api
