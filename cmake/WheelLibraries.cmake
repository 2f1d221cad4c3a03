# Copies the shared libraries that the Python module needs into its wheel. It runs on installing,
# and reads `module`, `built` (the module before that), `muparser` and `patchelf`.
#
# Each copy gets a name of its own. Otherwise a package that is imported later, and needs a newer
# oneTBB, would be given ours.

# These belong to the machine: the C and C++ runtimes, and ROCm's, which must suit its driver.
file(GET_RUNTIME_DEPENDENCIES MODULES ${built} LIBRARIES ${muparser} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|amdhip64))\\.so")

function(patch file)
  execute_process(COMMAND ${patchelf} ${ARGN} ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

cmake_path(REPLACE_FILENAME module libs OUTPUT_VARIABLE folder)
file(MAKE_DIRECTORY ${folder})
# muparser is loaded by the name of its file, which therefore stays.
set(copies ${folder}/libmuparser.so.2)
file(COPY_FILE ${muparser} ${copies})
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  string(REPLACE ".so" "-randassay.so" own_name ${name})
  file(COPY_FILE ${library} ${folder}/${own_name})
  patch(${folder}/${own_name} --set-soname ${own_name})
  list(APPEND copies ${folder}/${own_name})
  list(APPEND replacements --replace-needed ${name} ${own_name})
endforeach()

foreach(file IN LISTS copies module)
  patch(${file} ${replacements})
  patch(${file} --force-rpath --set-rpath "$ORIGIN:$ORIGIN/libs")
endforeach()
