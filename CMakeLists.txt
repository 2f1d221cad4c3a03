cmake_minimum_required(VERSION 3.25)
project(randassay VERSION 0.1.0 DESCRIPTION "Tests the quality of random numbers" LANGUAGES CXX)

option(RANDASSAY_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RANDASSAY_WERROR "Treat compiler warnings as errors" $ENV{RANDASSAY_WERROR})
set(RANDASSAY_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
set(RANDASSAY_SANITIZE_FOLDERS ".*" CACHE STRING "The folders to sanitize, as a regular expression")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(cmake/Dependencies.cmake)
include(cmake/Backend.cmake)
include(cmake/Rocrand.cmake)
include(cmake/Layers.cmake)

# Data flows one way: source -> accumulators -> checks -> Report -> renderer.
randassay_add_layer(support LIBRARIES fmt::fmt TBB::tbb)
randassay_add_layer(device)
randassay_add_layer(report LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
randassay_add_layer(sources USES support device LIBRARIES fmt::fmt hwy::hwy)
randassay_add_layer(stats USES support device report sources LIBRARIES Boost::boost Eigen3::Eigen
                    fmt::fmt hwy::hwy hwy::hwy_contrib TBB::tbb ${CMAKE_DL_LIBS})
randassay_add_layer(generators USES sources stats LIBRARIES Eigen3::Eigen fmt::fmt hwy::hwy
                    ${CMAKE_DL_LIBS})
randassay_add_layer(runs USES sources report LIBRARIES Boost::boost fmt::fmt)
randassay_add_layer(commands USES stats generators runs LIBRARIES Boost::boost fmt::fmt hwy::hwy
                    hwy::hwy_contrib TBB::tbb)
randassay_add_layer(testkit USES commands LIBRARIES fmt::fmt GTest::gmock TBB::tbb)
target_link_libraries(randassay_device PRIVATE randassay_runtime)
# GCC copies a struct of vectors 16 bytes at a time, and each whole vector that is then loaded stalls.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=512 RANDASSAY_HAS_MOVE_MAX)
if(RANDASSAY_HAS_MOVE_MAX)
  set_property(SOURCE stats/scores/formulas/in_vectors.cpp PROPERTY COMPILE_OPTIONS
               -mmove-max=512 -mstore-max=512)
endif()
find_library(RANDASSAY_LIBCURAND curand PATHS ${CUDAToolkit_LIBRARY_DIR} ENV CUDA_PATH /usr/local/cuda
             PATH_SUFFIXES lib64 lib)
set_property(SOURCE generators/libraries/library.cpp PROPERTY COMPILE_DEFINITIONS
             RANDASSAY_LIBROCRAND="${RANDASSAY_LIBROCRAND}" RANDASSAY_LIBCURAND="${RANDASSAY_LIBCURAND}")
# muparser is loaded when a formula needs it, and not linked. formula.cpp says why.
get_target_property(muparser_includes muparser::muparser INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(randassay_stats SYSTEM PRIVATE ${muparser_includes})
set_property(SOURCE stats/laws/density/formula.cpp PROPERTY COMPILE_DEFINITIONS
             RANDASSAY_LIBMUPARSER="$<TARGET_FILE:muparser::muparser>")

add_library(randassay_library INTERFACE)
add_library(randassay::randassay ALIAS randassay_library)
# Whoever links it sees the public headers alone. That includes the command line.
target_link_libraries(randassay_library INTERFACE randassay_headers $<LINK_ONLY:randassay_commands>
                      randassay_backend randassay_runtime)

add_library(randassay_gtest INTERFACE)
add_library(randassay::gtest ALIAS randassay_gtest)
target_link_libraries(randassay_gtest INTERFACE randassay_testkit randassay_library GTest::gmock)

# Objects and not an archive, since nothing names a command but its own registration.
add_library(randassay_cli OBJECT)
randassay_add_folder(randassay_cli cli)
target_link_libraries(randassay_cli PUBLIC randassay::randassay PRIVATE CLI11::CLI11 fmt::fmt)
add_executable(randassay)
target_link_libraries(randassay PRIVATE randassay_cli)
set_property(SOURCE cli/command_line.cpp PROPERTY COMPILE_DEFINITIONS
             RANDASSAY_VERSION="${PROJECT_VERSION}")

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
message(STATUS "randassay: MPI found: ${MPI_CXX_FOUND}")
if(MPI_CXX_FOUND)
  add_library(randassay_mpi MODULE)
  randassay_add_folder(randassay_mpi mpi)
  target_link_libraries(randassay_mpi PRIVATE randassay_headers MPI::MPI_CXX)
  add_dependencies(randassay randassay_mpi)
  set_property(TARGET randassay PROPERTY BUILD_RPATH $ORIGIN)
endif()

include(cmake/Install.cmake)

if(RANDASSAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT RANDASSAY_SANITIZE)
  include(cmake/Python.cmake)
endif()
