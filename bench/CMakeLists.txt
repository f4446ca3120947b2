add_executable(search_rate search_rate.c)
target_link_libraries(search_rate PRIVATE upend_search)
