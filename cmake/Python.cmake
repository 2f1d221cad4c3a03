# The Python package, in BUILD/python. pip builds it through pyproject.toml, which sets SKBUILD.

# The tests use the system's packages, so the system's interpreter comes before any other in PATH.
if(NOT DEFINED Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)
endif()
if(SKBUILD)
  set(needed REQUIRED)
else()
  set(needed QUIET)
endif()
find_package(Python 3.10 ${needed} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 ${needed} CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "randassay: no Python package, for lack of Python's headers or of pybind11")
  return()
endif()
message(STATUS "randassay: the Python package is for ${Python_EXECUTABLE}")

set(package ${PROJECT_BINARY_DIR}/python/randassay)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/randassay
     python/randassay/*.py* python/randassay/py.typed python/randassay/surveys)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/randassay/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# The module holds the command line too, so that a wheel has one copy of the library.
file(GLOB sources CONFIGURE_DEPENDS python/binding/*.cpp)
Python_add_library(randassay_python MODULE WITH_SOABI ${sources}
                   "$<FILTER:$<TARGET_OBJECTS:randassay_cli>,EXCLUDE,/main[.]cpp[.]o$>")
randassay_set_warnings(randassay_python)
target_include_directories(randassay_python PRIVATE ${PROJECT_BINARY_DIR}/layers/cli)
target_link_libraries(randassay_python PRIVATE randassay::randassay pybind11::pybind11 fmt::fmt)
# The work is in the library, and -O1 halves the time to compile the binding.
target_compile_options(randassay_python PRIVATE -O1)
# It exports its entry alone, so that its GPU runtime and a framework's cannot bind to each other.
# An RPATH, unlike a RUNPATH, lets a conda environment's own C++ library come before the system's.
target_link_options(randassay_python PRIVATE LINKER:--disable-new-dtags
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/python/binding/exports.map)
set_target_properties(randassay_python PROPERTIES OUTPUT_NAME _core CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  find_program(RANDASSAY_PATCHELF patchelf REQUIRED)
  install(TARGETS randassay_python DESTINATION randassay COMPONENT python)
  install(CODE "
    set(module \"\${CMAKE_INSTALL_PREFIX}/randassay/$<TARGET_FILE_NAME:randassay_python>\")
    set(built \"$<TARGET_FILE:randassay_python>\")
    set(muparser \"$<TARGET_FILE:muparser::muparser>\")
    set(patchelf \"${RANDASSAY_PATCHELF}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/WheelLibraries.cmake\")" COMPONENT python)
  randassay_install_licenses(randassay/libs/licenses python libgomp1 libmuparser-dev pybind11-dev)
endif()

if(RANDASSAY_BUILD_TESTS)
  add_test(NAME Python COMMAND Python::Interpreter -m pytest -q tests/python
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST Python PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
