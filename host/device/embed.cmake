# cmake -DNAME=symbol -DOUTPUT=file.c "-DSOURCES=a.cl;b.cl" -P embed.cmake
# Joins kernel files into one C string, since drivers' caches miss changes in included files.
set(text "")
foreach(source IN LISTS SOURCES)
  file(READ ${source} content)
  string(APPEND text "${content}")
endforeach()
string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${NAME}[] = {${bytes}0};\n")
