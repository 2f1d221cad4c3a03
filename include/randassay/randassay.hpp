// The whole library, without GoogleTest and without emit.hpp, since Qt makes `emit` a macro. Link
// randassay::randassay.
#pragma once

#include <randassay/accepted_failures.hpp>
#include <randassay/array.hpp>
#include <randassay/audit.hpp>
#include <randassay/auditor.hpp>
#include <randassay/bits.hpp>
#include <randassay/buffer.hpp>
#include <randassay/catalog.hpp>
#include <randassay/cdf.hpp>
#include <randassay/compare.hpp>
#include <randassay/contracts.hpp>
#include <randassay/density.hpp>
#include <randassay/edf.hpp>
#include <randassay/exhaust.hpp>
#include <randassay/hypothesis.hpp>
#include <randassay/moments.hpp>
#include <randassay/survey.hpp>
#include <randassay/team.hpp>
