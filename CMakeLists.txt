cmake_minimum_required(VERSION 4.4)
project(tfprov VERSION 0.2.0 LANGUAGES CXX)

# There is no GCC 16 to cross-compile with yet, so the source keeps to what GCC 15 has too.
set(least_gcc 16)
if(CMAKE_CROSSCOMPILING)
  set(least_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS least_gcc)
  message(FATAL_ERROR "tfprov needs GCC ${least_gcc}, and this is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Set CXX to a newer g++, and delete the build folder.")
endif()

option(TFPROV_TESTS "Build the tests" ON)
option(TFPROV_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TFPROV_WERROR})
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_SKIP_RPATH ON)
if(MSVC)
  add_compile_options(/W3 /utf-8 /permissive- /Zc:preprocessor /bigobj)
else()
  # The hot loops are in the libraries, and -O1 builds much sooner than -O2.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
  set(fastest -O3)
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion)
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)

foreach(package BZip2 CLI11 CURL fmt LibArchive nlohmann_json Threads tomlplusplus yaml-cpp)
  find_package(${package} REQUIRED)
endforeach()
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
include(cmake/default_indexes.cmake)
if(WIN32)
  set(other_system posix)
  include(cmake/windows.cmake)
else()
  set(other_system windows)
  find_package(OpenSSL REQUIRED)
  set(system_libraries OpenSSL::Crypto ${CMAKE_DL_LIBS})
endif()

function(reuse_headers target)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM base)
  endif()
endfunction()

# One library for each layer. tests/e2e/test_layers.py holds the order of their folders.
function(add_part name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(/main|-${other_system})\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  # With CMAKE_UNITY_BUILD, the files of each folder are compiled as one, which takes far less time.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH group)
    cmake_path(GET group FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  if(NOT name STREQUAL base)
    reuse_headers(${name})
  endif()
endfunction()

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} manifests/*.yaml plugins/*/*.py
     plugins/*/*.ptx engine/*/*.json)
add_custom_command(
  OUTPUT generated/embedded.cpp
  COMMAND embed ${PROJECT_BINARY_DIR}/generated/embedded.cpp ${embedded}
  DEPENDS ${embedded} embed
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

add_part(base base fmt::fmt nlohmann_json::nlohmann_json yaml-cpp Threads::Threads ${system_libraries})
add_executable(embed cmake/embed.cpp)
target_link_libraries(embed PRIVATE base)
add_library(embedded STATIC ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
target_precompile_headers(base PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <mutex>
                          <optional> <set> <thread> <fmt/core.h> <nlohmann/json.hpp>)
add_part(cache cache base LibArchive::LibArchive BZip2::BZip2 ${ISAL_LIBRARY} ${XXHASH_LIBRARY}
         ${ZSTD_LIBRARY})
if(WIN32)
  target_link_libraries(cache PUBLIC CURL::libcurl ${static_dependencies})
elseif(TFPROV_PORTABLE)
  target_link_directories(cache PUBLIC ${CMAKE_PREFIX_PATH}/lib)
  target_link_libraries(cache PUBLIC CURL::libcurl OpenSSL::SSL lzma zstd z)
  set_source_files_properties(cache/transfer.cpp PROPERTIES COMPILE_DEFINITIONS TFPROV_PORTABLE)
else()
  set_source_files_properties(cache/http.cpp cache/transfer.cpp cache/url.cpp PROPERTIES
                              INCLUDE_DIRECTORIES "${CURL_INCLUDE_DIRS}"
                              COMPILE_DEFINITIONS TFPROV_CURL_LIBRARY="libcurl.so.4")
endif()
set_source_files_properties(cache/bzip2.cpp PROPERTIES COMPILE_OPTIONS "${fastest}" SKIP_PRECOMPILE_HEADERS ON)
add_part(engine engine cache embedded)
add_part(plugins plugins engine tomlplusplus::tomlplusplus)
add_part(cli cli plugins CLI11::CLI11)
set_source_files_properties(cli/arguments.cpp PROPERTIES COMPILE_DEFINITIONS
                            TFPROV_VERSION="${PROJECT_VERSION}")

add_executable(tfprov cli/main.cpp ${resources})
target_link_libraries(tfprov PRIVATE cli)
# `image` puts the program's libraries here. DT_RPATH, unlike DT_RUNPATH, serves theirs too.
set(image_libraries /usr/local/lib/tfprov)
set_source_files_properties(plugins/oci/program.cpp PROPERTIES COMPILE_DEFINITIONS
                            TFPROV_IMAGE_LIBRARIES="${image_libraries}")
if(TFPROV_PORTABLE)  # Its compiler adds a search path of the build machine's.
  file(GENERATE OUTPUT no_rpath.cmake CONTENT "file(RPATH_REMOVE FILE [[$<TARGET_FILE:tfprov>]])")
  add_custom_command(TARGET tfprov POST_BUILD COMMAND ${CMAKE_COMMAND} -P no_rpath.cmake)
elseif(NOT WIN32)
  # Most machines, and many stacks that tfprov runs in, have an older C++ library than its compiler.
  target_link_options(tfprov PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--disable-new-dtags,-rpath,${image_libraries})
endif()

include(cmake/install.cmake)

if(TFPROV_TESTS)
  add_subdirectory(tests)
endif()
