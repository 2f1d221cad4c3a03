# The .deb and the archive that `cpack` makes, and the licences of what is compiled into them.

install(FILES THIRD_PARTY.md TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
# Further Debian packages may follow the component.
function(randassay_install_licenses destination component)
  foreach(package libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcli11-dev libeigen3-dev
          libfmt-dev libgtest-dev libhwy-dev librandom123-dev librocprim-dev librocrand-dev
          libtbb-dev nlohmann-json3-dev ${ARGN})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${destination} COMPONENT ${component}
            RENAME ${package}.txt OPTIONAL)
  endforeach()
endfunction()
randassay_install_licenses(${CMAKE_INSTALL_DOCDIR}/licenses Unspecified)

if(RANDASSAY_BACKEND STREQUAL nvidia)
  # This back end links CUDA's runtime statically, and packages ship no NVIDIA library.
  add_custom_target(package
    COMMAND ${CMAKE_COMMAND} -E echo "Packages come from the none and amd presets; use cmake --install"
    COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
  return()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The randassay contributors" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_VENDOR "The randassay contributors")
set(CPACK_PACKAGE_DESCRIPTION "Audits random number generators and files of samples against a
distribution. It has a command line, a C++ library and GoogleTest matchers.")
set(CPACK_PACKAGE_FILE_NAME
    randassay-${PROJECT_VERSION}-${RANDASSAY_BACKEND}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The command loads this one itself, so the line above does not find it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libmuparser2v5)
# What find_package(randassay) needs, and the command does not.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfmt-dev, libgmock-dev, libhwy-dev, libtbb-dev")
include(CPack)
