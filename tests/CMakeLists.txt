find_package(doctest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources} fuzz/targets.cpp)
target_link_libraries(unit_tests PRIVATE cli doctest::doctest)
reuse_headers(unit_tests)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(unit/vectors_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            TFPROV_SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")

set_source_files_properties(unit/found_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            TFPROV_FOUND="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/found")

if(NOT WIN32)
  add_library(standin_faults MODULE standin/faults.cpp)
  add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/entry.cpp fuzz/targets.cpp)  # Needs clang.
  target_link_libraries(fuzzer PRIVATE cli -fsanitize=fuzzer)
endif()

add_library(standin_cuda MODULE standin/cuda.cpp)
target_compile_options(standin_cuda PRIVATE ${fastest})

if(NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit QUIET)
endif()
if(CUDAToolkit_FOUND)
  add_library(probe_headers OBJECT headers.cpp)
  target_include_directories(probe_headers SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
