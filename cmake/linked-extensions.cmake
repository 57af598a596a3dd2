# In a source tree there are no COMPONENTS to ask with, so to link nextfire::sqlite is to ask for it.

include("${CMAKE_CURRENT_LIST_DIR}/nextfire-extensions.cmake")

# Defines each extension that <target> links.
function(_nextfire_find_extensions_of target)
  get_target_property(own ${target} LINK_LIBRARIES)
  get_target_property(passed_on ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "nextfire::[a-z_]+" linked "${own};${passed_on}")
  foreach(library IN LISTS linked)
    string(REPLACE "nextfire::" "" name ${library})
    nextfire_find_extension(${name})
    if(NOT TARGET ${library})
      message(FATAL_ERROR "${target} links ${library}. ${nextfire_${name}_PROBLEM}")
    endif()
  endforeach()
endfunction()

# Defines each extension that a target in or below <directory> links.
function(_nextfire_find_linked_extensions directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets nextfire_compiled) # It names each store, but links only those that others ask for.
  foreach(target IN LISTS targets)
    _nextfire_find_extensions_of(${target})
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _nextfire_find_linked_extensions("${subdirectory}")
  endforeach()
endfunction()

# Only at the end of the outermost project are all targets known.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _nextfire_find_linked_extensions "${CMAKE_SOURCE_DIR}")
