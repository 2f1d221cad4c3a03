# Compiles .hip sources for the back end, in this project and in those that use it. It reads
# RANDASSAY_BACKEND, RANDASSAY_GPU_TARGETS, and RANDASSAY_NVCC or RANDASSAY_HIPCC.

# A macro, since a language cannot be enabled inside a function.
macro(randassay_enable_gpu_language)
  if(RANDASSAY_BACKEND STREQUAL "nvidia")
    if(NOT CMAKE_CUDA_COMPILER)
      set(CMAKE_CUDA_COMPILER ${RANDASSAY_NVCC} CACHE FILEPATH "" FORCE)
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES ${RANDASSAY_GPU_TARGETS})
    endif()
    enable_language(CUDA)
    # CMake learned this flag in 3.25.2; Debian 12 has 3.25.1.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endmacro()

# hipcc takes the C and C++ libraries in /usr. Where the host's compiler has others, as that of a
# module or a conda environment has, the two compilers' objects link only if hipcc takes those too.
function(randassay_match_host_compiler target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  foreach(question libgcc-file-name sysroot)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-${question} OUTPUT_VARIABLE ${question}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  get_filename_component(gcc_folder "${libgcc-file-name}" DIRECTORY)
  if(NOT gcc_folder MATCHES "^/usr/lib")
    target_compile_options(${target} PRIVATE --gcc-install-dir=${gcc_folder})
  endif()
  if(sysroot)
    # Without --rocm-path it may then look for ROCm under that root too.
    get_filename_component(rocm ${RANDASSAY_HIPCC}/../.. ABSOLUTE)
    target_compile_options(${target} PRIVATE --sysroot=${sysroot} --rocm-path=${rocm})
  endif()
endfunction()

# Makes a target whose sources are all HIP compile them for the back end.
function(randassay_compile_hip target)
  get_target_property(sources ${target} SOURCES)
  target_link_libraries(${target} PRIVATE randassay::backend)
  if(RANDASSAY_BACKEND STREQUAL "nvidia")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)
    if(CMAKE_CXX_STANDARD)
      set_property(TARGET ${target} PROPERTY CUDA_STANDARD ${CMAKE_CXX_STANDARD})
    endif()
    target_compile_options(${target} PRIVATE --expt-relaxed-constexpr
                           $<$<BOOL:${RANDASSAY_WERROR}>:-Werror=all-warnings>)
  else()
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endif()
  if(RANDASSAY_BACKEND STREQUAL "amd")
    if(NOT RANDASSAY_HIPCC)
      message(FATAL_ERROR "The amd back end needs hipcc: install it, or set ROCM_PATH")
    endif()
    # enable_language(HIP) does not find Debian's layout, so hipcc stands in for the C++ compiler.
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
                 sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/use_hipcc.sh ${RANDASSAY_HIPCC})
    list(TRANSFORM RANDASSAY_GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
    target_compile_options(${target} PRIVATE "SHELL:-x hip" -Wno-unknown-warning-option
                           ${architectures})
    randassay_match_host_compiler(${target})
  endif()
  target_compile_options(${target} PRIVATE ${RANDASSAY_HIP_FLAGS})
endfunction()

# randassay_add_kernels(TARGET SOURCE...) adds HIP sources to a user's target, with that target's
# include folders and definitions. They form the object library TARGET_kernels.
macro(randassay_add_kernels target)
  randassay_enable_gpu_language()
  add_library(${target}_kernels OBJECT ${ARGN})
  target_include_directories(${target}_kernels PRIVATE
                             $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target}_kernels PRIVATE
                             $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_features(${target}_kernels PRIVATE cxx_std_17)
  set_property(TARGET ${target}_kernels PROPERTY POSITION_INDEPENDENT_CODE ON)
  randassay_compile_hip(${target}_kernels)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_kernels>)
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
endmacro()
