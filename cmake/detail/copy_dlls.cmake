# cmake -DLIST_FILE=<file> -P copy_dlls.cmake, where the file lists a directory and then the DLLs
# for it.
cmake_minimum_required(VERSION 3.22)

# Programs in one directory need the same DLLs, and Windows refuses a copy to a file that another
# copy has open. So the copies take a lock.
cmake_path(REPLACE_FILENAME LIST_FILE dlls.lock OUTPUT_VARIABLE lock)
file(LOCK "${lock}")

file(READ "${LIST_FILE}" dlls)
list(POP_FRONT dlls directory)
file(MAKE_DIRECTORY "${directory}")
foreach(dll IN LISTS dlls)
  cmake_path(GET dll FILENAME name)
  if(name)
    file(COPY_FILE "${dll}" "${directory}/${name}" ONLY_IF_DIFFERENT)
  endif()
endforeach()
