# Read as cpack starts. Whoever makes the packages names themselves as for Debian's own tools.
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Terrane project")
if(NOT "$ENV{DEBFULLNAME}" STREQUAL "" AND NOT "$ENV{DEBEMAIL}" STREQUAL "")
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
endif()
