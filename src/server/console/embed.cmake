# Writes the console's files as a C table. Run with cmake -P, given:
#   SOURCE    the console's folder
#   FILES     the files in it that are served, relative to it
#   CHART     Chart.js, and CHART_LICENCE its notice
#   OUTPUT    the C file
cmake_minimum_required(VERSION 3.20)

set(TYPE.html "text/html; charset=utf-8")
set(TYPE.js "text/javascript; charset=utf-8")
set(TYPE.css "text/css; charset=utf-8")
set(TYPE.txt "text/plain; charset=utf-8")
set(TYPE.svg "image/svg+xml")

function(embed path file)
  get_filename_component(extension "${file}" LAST_EXT)
  if(NOT extension)
    set(extension .txt)
  endif()
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  file(SIZE "${file}" size)
  file(SHA256 "${file}" digest)
  string(SUBSTRING "${digest}" 0 32 digest)
  file(APPEND "${OUTPUT}.part" "{\"${path}\", \"${TYPE${extension}}\", \"\\\"${digest}\\\"\", "
    "${size}, (const unsigned char[]){${bytes}}},\n")
endfunction()

# boot.js stands in the page itself, so the content security policy has to name its digest.
file(READ "${SOURCE}/boot.js" BOOT)
configure_file("${SOURCE}/index.html" "${OUTPUT}.html" @ONLY)
string(SHA256 digest "${BOOT}")
string(TOUPPER "${digest}" digest)
execute_process(COMMAND printf ${digest} COMMAND basenc --decode --base16 COMMAND base64
  OUTPUT_VARIABLE digest OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(WRITE "${OUTPUT}.part" "#include \"server/endpoints/console.h\"\n"
  "const char CONSOLE_BOOT_DIGEST[] = \"sha256-${digest}\";\n"
  "const struct console_file console_files[] = {\n")
embed(/ "${OUTPUT}.html")
embed(/console/plot/chart.min.js "${CHART}")
embed(/console/plot/chart-licence.txt "${CHART_LICENCE}")
list(REMOVE_ITEM FILES index.html boot.js)
foreach(file IN LISTS FILES)
  embed("/console/${file}" "${SOURCE}/${file}")
endforeach()
file(APPEND "${OUTPUT}.part" "{0}};\n")
file(RENAME "${OUTPUT}.part" "${OUTPUT}")
