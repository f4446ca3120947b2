add_library(naive STATIC analyze.c english.c index.c porter.c write.c)
target_link_libraries(naive PRIVATE PkgConfig::ICU)

add_executable(upend-naive main.c)
target_link_libraries(upend-naive PRIVATE naive)
set_target_properties(upend-naive PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
