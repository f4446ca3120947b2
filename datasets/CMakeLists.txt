add_executable(upend-generate generate.c)
target_link_libraries(upend-generate PRIVATE Threads::Threads)
set_target_properties(upend-generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
