# Writes PAGE from TEMPLATE, with what PROGRAM's --help says as @SYNOPSIS@ and @OPTIONS@.
# Usage: cmake -DPROGRAM=FILE -DVERSION=X.Y.Z -DTEMPLATE=FILE -DPAGE=FILE -P man_page.cmake
cmake_minimum_required(VERSION 3.22)

# The help of a command, or of the program if none is given, with roff's special signs escaped.
function(read_help help)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "…" "..." text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  set(${help} "${text}" PARENT_SCOPE)
endfunction()

function(describe)
  read_help(help ${ARGN})
  if(NOT help MATCHES "^Usage:\n  ([^\n]+)\n\n(.+)\n\nHelp Options:.*Application Options:(.+)$")
    message(FATAL_ERROR "Cannot make a man page of this help:\n${help}")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  set(purpose "${CMAKE_MATCH_2}")
  string(STRIP "${CMAKE_MATCH_3}" options)
  string(REGEX REPLACE "\n  ((\\\\-., )?[^ ]+) +" "\n.TP\n\\\\fB\\1\\\\fR\n"
         options "\n  ${options}")
  string(REGEX REPLACE "^([^[]+) \\[" "\\\\fB\\1\\\\fR [" usage "${usage}")
  set(SYNOPSIS "${SYNOPSIS}${usage}\n.br\n" PARENT_SCOPE)
  if(ARGN)
    set(options ".SS ${ARGN}\n${purpose}.${options}")
  endif()
  string(STRIP "${OPTIONS}\n${options}" options)
  set(OPTIONS "${options}" PARENT_SCOPE)
endfunction()

read_help(help)
if(help MATCHES "\nCommands:((\n  [^\n]+)+)")
  string(REGEX MATCHALL "\n  [a-z]+" commands "${CMAKE_MATCH_1}")
  list(TRANSFORM commands STRIP)
  foreach(command IN LISTS commands)
    describe(${command})
  endforeach()
else()
  describe()
endif()
string(STRIP "${SYNOPSIS}" SYNOPSIS)
configure_file("${TEMPLATE}" "${PAGE}" @ONLY)
file(TOUCH "${PAGE}") # an unchanged page would stay older than the program
