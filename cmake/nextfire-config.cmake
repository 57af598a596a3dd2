# What find_package(nextfire) reads. It looks for another package only when COMPONENTS names an extension.

include("${CMAKE_CURRENT_LIST_DIR}/nextfire-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nextfire-extensions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nextfire-compiled.cmake")

foreach(_nextfire_name IN LISTS nextfire_FIND_COMPONENTS)
  nextfire_find_extension(${_nextfire_name})
  if(TARGET nextfire::${_nextfire_name})
    set(nextfire_${_nextfire_name}_FOUND TRUE)
  else()
    set(nextfire_${_nextfire_name}_FOUND FALSE)
    if(nextfire_FIND_REQUIRED_${_nextfire_name})
      set(nextfire_FOUND FALSE)
      string(APPEND nextfire_NOT_FOUND_MESSAGE "${nextfire_${_nextfire_name}_PROBLEM}\n")
    endif()
  endif()
endforeach()
