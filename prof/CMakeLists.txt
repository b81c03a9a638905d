add_library(braid_prof STATIC
  commands/diff.c
  commands/export.c
  commands/html.c
  commands/options.c
  commands/plot.c
  commands/policies.c
  commands/ranking.c
  commands/report.c
  commands/run.c
  commands/selection.c
  commands/simulate.c
  commands/table.c
  format.c
  library.c
  model/critical_path.c
  model/names.c
  model/pace.c
  model/phases.c
  model/profile.c
  model/summary.c
  model/tree.c
  model/workflow.c
  predict/advice.c
  predict/forecast.c
  predict/predict.c
  predict/serial_advice.c
  predict/simulated_trace.c)
target_include_directories(braid_prof PUBLIC include . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(braid_prof PUBLIC braid_sched m)

# The page is put together when configuring, so that page.h exists for tools that do not build.
file(READ page/page.html page)
foreach(part style.css dom.js format.js spans.js search.js address.js painter.js reasons.js details.js
    timeline.js controls.js table.js prediction.js memory.js jobs.js race.js report.js build.js)
  file(READ page/${part} text)
  string(REPLACE "@${part}@" "${text}" page "${page}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html)
string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
file(CONFIGURE OUTPUT page.h CONTENT "static const unsigned char page_html[] = {${bytes}0};\n")
