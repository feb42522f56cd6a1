# What `cmake --install` puts under the prefix.
option(DROVER_BUNDLE_LIBRARIES "Install copies of the libraries that the system does not provide" ON)

install(PROGRAMS $<TARGET_FILE:drover> DESTINATION bin)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME drover)
install(FILES completion.fish DESTINATION share/fish/vendor_completions.d RENAME drover.fish)
install(FILES completion.zsh DESTINATION share/zsh/site-functions RENAME _drover)
install(FILES project.schema.json view.schema.json DESTINATION share/drover)
install(FILES ../README.md ../LICENSE DESTINATION share/drover)
install(DIRECTORY ../docs ../examples DESTINATION share/drover PATTERN warehouse EXCLUDE PATTERN .drover EXCLUDE)

# The room in which installing writes the path of the copies.
set_target_properties(drover PROPERTIES BUILD_RPATH "$ORIGIN/../lib/drover")
install(CODE "
  set(program \"$<TARGET_FILE:drover>\")
  set(orc \"$<TARGET_FILE:orc_module>\")
  set(libpq \"${pq_LIBRARY}.5\")
  set(bundle ${DROVER_BUNDLE_LIBRARIES})
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/install.cmake\")")
