# The steps of an installation that depend on its prefix. It is given `program`, `orc`, `libpq` and `bundle`.
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE)
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

if(EXISTS "${root}/bin/pig" AND NOT IS_SYMLINK "${root}/bin/pig")
  message(WARNING "${root}/bin/pig is another program, so it stays; use `drover pig`")
else()
  file(CREATE_LINK drover "${root}/bin/pig" SYMBOLIC)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/drover@.service.in" "${root}/lib/systemd/system/drover@.service" @ONLY)

# With these, the program outlives the checkout and its environment. It opens the two modules when it needs them.
if(bundle)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" MODULES "${orc}" "${libpq}" RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^(ld-linux.*|libc|libdl|libm|libpthread|libresolv|librt)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")
  foreach(library IN LISTS libraries libpq)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" file)
    file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/drover" RENAME "${name}" MESSAGE_NEVER)
  endforeach()
  file(RPATH_SET FILE "${root}/bin/drover" NEW_RPATH "$ORIGIN/../lib/drover")
endif()
