# Turns folders into targets. Sources are found by their extension, so adding one edits no list.

add_library(randassay_headers INTERFACE)
target_include_directories(randassay_headers INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(randassay_headers INTERFACE cxx_std_17)

function(randassay_set_warnings target)
  # GCC 12 reports overlaps inside std::string that cannot happen (its bug 105651).
  set(warnings -Wall -Wextra -Wshadow $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
               $<$<BOOL:${RANDASSAY_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

# Adds .cpp and .hip files to a target. The .hip ones get a target of their own, which alone sees
# the back end and rocRAND.
function(randassay_add_sources target)
  set(host ${ARGN})
  set(kernels ${ARGN})
  list(FILTER host INCLUDE REGEX "\\.cpp$")
  list(FILTER kernels INCLUDE REGEX "\\.hip$")
  target_sources(${target} PRIVATE ${host})
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  randassay_set_warnings(${target})
  if(kernels)
    add_library(${target}_hip OBJECT ${kernels})
    target_include_directories(${target}_hip PRIVATE
                               $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_link_libraries(${target}_hip PRIVATE randassay_rocrand)
    randassay_set_warnings(${target}_hip)
    randassay_compile_hip(${target}_hip)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_hip>)
  endif()
endfunction()

# Lets a target, and those that link it, write #include "FOLDER/name.hpp". The include path holds
# a link to that one folder, so an include that goes against the layering does not compile.
function(randassay_expose_folder target folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()

# The tests' own code is left as it is, which halves the time that this build takes.
function(randassay_sanitize target)
  if(RANDASSAY_SANITIZE AND TARGET ${target})
    set(flags -fsanitize=${RANDASSAY_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${flags} -O1 -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC ${flags})
  endif()
endfunction()

function(randassay_add_folder target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hip)
  randassay_add_sources(${target} ${sources})
  if(folder MATCHES "^(${RANDASSAY_SANITIZE_FOLDERS})$")
    randassay_sanitize(${target})
    randassay_sanitize(${target}_hip)
  endif()
  randassay_expose_folder(${target} ${folder})
endfunction()

function(randassay_add_layer folder)
  cmake_parse_arguments(arg "" "" "USES;LIBRARIES" ${ARGN})
  list(TRANSFORM arg_USES PREPEND randassay_)
  add_library(randassay_${folder} STATIC)
  randassay_add_folder(randassay_${folder} ${folder})
  target_link_libraries(randassay_${folder} PUBLIC randassay_headers ${arg_USES}
                        PRIVATE ${arg_LIBRARIES})
endfunction()
