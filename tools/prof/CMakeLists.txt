add_executable(braid-prof advice.c critical_path.c diff.c format.c html.c main.c names.c options.c
  pace.c predict.c profile.c ranking.c report.c selection.c serial_advice.c simulate.c simulated_trace.c summary.c
  table.c tree.c)
target_include_directories(braid-prof PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(braid-prof PRIVATE braid_sched)
set_target_properties(braid-prof PROPERTIES ENABLE_EXPORTS ON) # for policy plugins

# The page is put together when configuring, so that page.h exists for tools that do not build.
file(READ page/page.html page)
foreach(part style.css dom.js format.js spans.js search.js history.js painter.js details.js
    timeline.js controls.js table.js prediction.js memory.js report.js build.js)
  file(READ page/${part} text)
  string(REPLACE "@${part}@" "${text}" page "${page}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html)
string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT page.h CONTENT "static const unsigned char page_html[] = {${bytes}0};\n")
