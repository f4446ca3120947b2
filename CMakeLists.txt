cmake_minimum_required(VERSION 3.18)
project(upend VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(UPEND_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
option(UPEND_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g")
set(CMAKE_CXX_FLAGS_RELEASE "-O3 -g -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${UPEND_WERROR}>:-Werror>)
if(UPEND_SANITIZE)
  add_compile_options(-O1 -fsanitize=${UPEND_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${UPEND_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# One static library per folder of host/. What each links is all that it may include.
function(upend_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/${name}/*.c ${PROJECT_SOURCE_DIR}/host/${name}/*.cpp)
  add_library(upend_${name} STATIC ${sources})
  target_include_directories(upend_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/host)
  target_link_libraries(upend_${name} PUBLIC ${ARGN})
endfunction()

upend_library(base Threads::Threads m)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(LZMA REQUIRED IMPORTED_TARGET liblzma)
find_package(simdjson REQUIRED)

add_subdirectory(host/chinese)
upend_library(text upend_base upend_chinese PkgConfig::ICU stemmer)
upend_library(input upend_base simdjson::simdjson PkgConfig::ISAL PkgConfig::ZSTD bz2
  PkgConfig::ARCHIVE PkgConfig::LZMA)
upend_library(index upend_base upend_text PkgConfig::ZSTD)
upend_library(output upend_index PkgConfig::ISAL PkgConfig::ZSTD)
add_subdirectory(host/device)
upend_library(group upend_input upend_text upend_output PkgConfig::PCRE2)
upend_library(engine upend_group upend_input upend_text upend_device upend_index upend_output)
add_subdirectory(host/search)
add_subdirectory(host/exchange)

# What uses this sees the public headers alone.
add_library(upend_api INTERFACE)
target_include_directories(upend_api INTERFACE include)
target_link_libraries(upend_api INTERFACE $<LINK_ONLY:upend_engine> $<LINK_ONLY:upend_search>
  $<LINK_ONLY:upend_exchange>)

file(GLOB cli_sources CONFIGURE_DEPENDS host/cli/*.c)
add_executable(upend ${cli_sources})
target_compile_definitions(upend PRIVATE UPEND_VERSION="${PROJECT_VERSION}")
target_link_libraries(upend PRIVATE upend_api)

add_subdirectory(bench)
add_subdirectory(datasets)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  enable_testing()
  add_subdirectory(tests)
endif()
