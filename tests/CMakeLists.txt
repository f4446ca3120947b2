# upend_run_test(NAME COMMAND...) registers a run of a test program.
function(upend_run_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/device/lsan.supp)
endfunction()

# upend_test(FOLDER/NAME LIBRARY...) builds FOLDER/NAME.c as build/tests/NAME and registers it.
function(upend_test path)
  get_filename_component(name ${path} NAME)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/tests/${path}.c)
  target_link_libraries(${name} PRIVATE ${ARGN} test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  upend_run_test(${name} ${name})
endfunction()

# upend_tests(FOLDER LIBRARY...) does so for each FOLDER/test_*.c.
function(upend_tests folder)
  file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/tests/${folder}/test_*.c)
  foreach(test ${tests})
    string(REGEX REPLACE "[.]c$" "" path ${test})
    upend_test(${path} ${ARGN})
  endforeach()
endfunction()

# upend_thread_tests(NAME...) has those tests run under ThreadSanitizer too.
add_custom_target(thread_tests)
function(upend_thread_tests)
  set_tests_properties(${ARGN} PROPERTIES LABELS threads)
  add_dependencies(thread_tests ${ARGN})
endfunction()

add_library(test_support STATIC support/scratch.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC upend_base PkgConfig::CMOCKA)

# A sanitizer's runtime must be the first library loaded, and Oclgrind puts its own there.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT UPEND_SANITIZE)
  set(CAN_SIMULATE TRUE)
endif()

add_subdirectory(naive)
add_subdirectory(device)
add_subdirectory(engine)
add_subdirectory(chinese)
add_subdirectory(search)
add_subdirectory(exchange)
add_subdirectory(library)
add_subdirectory(install)
add_subdirectory(fuzz)

upend_test(base/test_keyed_sort)
upend_test(base/test_parallel)
upend_test(base/test_string_sort)
upend_test(index/test_damage engine_trial)
upend_test(index/test_postings upend_index)
upend_test(index/test_segment upend_index)
upend_test(index/test_wide_counts upend_engine)
upend_tests(input engine_trial)
upend_tests(text upend_text naive)
upend_thread_tests(test_documents test_parallel test_streams)
