# The indexes that tfprov uses when nothing else names one: the factory settings of the build
# machine's clients. Each is asked with an empty environment and no configuration file, so that
# neither that machine's mirrors nor its credentials end up in the program.

function(ask_client result pattern)
  execute_process(
    COMMAND env -i "PATH=$ENV{PATH}" "HOME=${PROJECT_BINARY_DIR}/no-home" PIP_CONFIG_FILE=/dev/null
            COLUMNS=400 ${ARGN}
    OUTPUT_VARIABLE answer ERROR_QUIET)
  if(NOT ${result} AND answer MATCHES "${pattern}")
    set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  endif()
endfunction()

set(url "(https://[-A-Za-z0-9./]*[A-Za-z0-9])")

if(NOT TFPROV_DEFAULT_PYPI_INDEX)
  foreach(python python3 /usr/bin/python3)
    ask_client(pypi_index "Package[ \n]+Index[ \n]+\\(default[ \n]+${url}"
               ${python} -m pip --isolated download --help)
  endforeach()
  if(NOT pypi_index)
    message(WARNING "pip was not found, so tfprov will have no default Python index. "
                    "Install pip, or set TFPROV_DEFAULT_PYPI_INDEX.")
  endif()
  set(TFPROV_DEFAULT_PYPI_INDEX "${pypi_index}" CACHE STRING "The default simple index" FORCE)
endif()

# It mirrors two channels. Under any other name it has what its own users have published.
set(conda_mirror "https://prefix.dev")
if(NOT TFPROV_DEFAULT_CONDA_BASE)
  ask_client(conda_base "\"channel_alias\": \"${url}"
             micromamba config list --all --json --no-rc --no-env)
  ask_client(conda_base "\"default_value\": \"${url}" conda config --describe channel_alias --json)
  if(NOT conda_base)
    set(conda_base "${conda_mirror}")
  endif()
  set(TFPROV_DEFAULT_CONDA_BASE "${conda_base}" CACHE STRING "Channel names are appended to it" FORCE)
endif()

if(NOT TFPROV_DEFAULT_CONDA_DEFAULTS)
  ask_client(conda_defaults "\"default_channels\": \\[[ \n]*\"${url}/main\""
             micromamba config list --all --json --no-rc --no-env)
  ask_client(conda_defaults "${url}/main\"" conda config --describe default_channels --json)
  set(TFPROV_DEFAULT_CONDA_DEFAULTS "${conda_defaults}" CACHE STRING
      "The folder with the channels that `defaults` stands for" FORCE)
endif()

file(CONFIGURE OUTPUT generated/plugins/default_indexes.hpp @ONLY CONTENT [[
#pragma once

namespace tfprov {

constexpr const char* kDefaultPypiIndex = "@TFPROV_DEFAULT_PYPI_INDEX@";
constexpr const char* kDefaultCondaBase = "@TFPROV_DEFAULT_CONDA_BASE@";
constexpr const char* kDefaultCondaDefaults = "@TFPROV_DEFAULT_CONDA_DEFAULTS@";
constexpr const char* kPartialCondaMirror = "@conda_mirror@";

}  // namespace tfprov
]])
