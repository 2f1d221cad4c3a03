// What the library throws. Every message is one line, fit to show to a user.
#pragma once

#include <stdexcept>

namespace randassay {

// The base of the kinds below, which say where the fault lies.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An argument or an option is out of range, or does not fit the call.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

// The values cannot be judged, or a file, a pipe or a generator that carries them has failed.
class InputError : public Error {
 public:
  using Error::Error;
};

// The GPU or its libraries are missing or have failed, or memory has run out.
class DeviceError : public Error {
 public:
  using Error::Error;
};

// Options::stop has ended a function that returns no Report, before it had its result.
class Interrupted : public Error {
 public:
  Interrupted() : Error("the run was interrupted") {}
};

}  // namespace randassay
