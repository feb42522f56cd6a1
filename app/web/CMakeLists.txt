# Bundles the page and embeds it. Without npm, or with -DDROVER_WEB=OFF, the program gets a notice in its place.
option(DROVER_WEB "Build the daemon's web page, which needs npm" ON)
find_program(NPM npm)
drover_library(web)
set(bundle ${CMAKE_CURRENT_BINARY_DIR})

if(DROVER_WEB AND NPM)
  set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
  add_custom_command(OUTPUT ${installed} DEPENDS package-lock.json WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${NPM} ci --ignore-scripts --prefer-offline --loglevel=error COMMENT "Installing the page's libraries")
  add_custom_target(web_libraries DEPENDS ${installed})
  add_dependencies(web web_libraries)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
  add_custom_command(OUTPUT ${bundle}/main.js ${bundle}/main.css DEPENDS ${installed} ${sources} tsconfig.json
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the page"
    COMMAND node_modules/.bin/esbuild src/main.tsx --bundle --minify --format=esm --log-level=warning
      --loader:.woff2=dataurl --outdir=${bundle})
  drover_embed(web kPageHtml index.html)
  drover_embed(web kPageScript ${bundle}/main.js)
  drover_embed(web kPageStyle ${bundle}/main.css)
  add_test(NAME page COMMAND node --test tests/page.test.ts WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(page PROPERTIES ENVIRONMENT DROVER=$<TARGET_FILE:drover> SKIP_REGULAR_EXPRESSION "no Chromium")
else()
  drover_embed(web kPageHtml unbuilt.html)
  drover_embed(web kPageScript ${PROJECT_BINARY_DIR}/empty.cpp)
  drover_embed(web kPageStyle ${PROJECT_BINARY_DIR}/empty.cpp)
endif()
