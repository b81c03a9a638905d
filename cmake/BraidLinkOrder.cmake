# Braid::attach ends with MLIR's archives, for whatever a static program has not linked. A shared MLIR
# must come before those. CMake lists what each library needs in the order of the libraries, so once
# the project has been read, Braid::attach is made the last wherever it is named.
cmake_policy(VERSION 3.19...3.25)

function(braid_move_to_end library directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if(library IN_LIST libraries)
      list(REMOVE_ITEM libraries ${library})
      set_property(TARGET ${target} PROPERTY LINK_LIBRARIES ${libraries} ${library})
    endif()
  endforeach()
  get_property(children DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(child ${children})
    braid_move_to_end(${library} ${child})
  endforeach()
endfunction()

function(braid_link_last library)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
    CALL braid_move_to_end ${library} [[${CMAKE_SOURCE_DIR}]])")
endfunction()
