cmake_minimum_required(VERSION 3.20)
project(surefoot LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
option(SUREFOOT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SUREFOOT_PORTABLE "Build for every processor of this architecture, not for this one alone" OFF)
option(SUREFOOT_COMPILE_PYTHON "Compile the modules in cmake/compiled_modules.txt" ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)

# The cmeel-eigen wheel puts Eigen's headers below site-packages.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.metadata as m; print(m.distribution('cmeel-eigen').locate_file('cmeel.prefix/include/eigen3').as_posix())"
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE EIGEN_HEADERS COMMAND_ERROR_IS_FATAL ANY)

# Each folder is compiled as one unit, since most of a file's time goes into Eigen's templates.
foreach(folder hierarchy control estimation bindings)
  file(GLOB sources CONFIGURE_DEPENDS cpp/${folder}/*.cpp)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  list(APPEND SOURCES ${sources})
endforeach()

# One module for each instruction set; surefoot._native picks between them on import.
function(add_core name)
  nanobind_add_module(${name} NOMINSIZE NB_DOMAIN ${name} ${SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PRIVATE cpp)
  target_include_directories(${name} SYSTEM PRIVATE "${EIGEN_HEADERS}")
  target_compile_definitions(${name} PRIVATE SUREFOOT_MODULE=${name})
  target_compile_options(${name} PRIVATE ${ARGN})
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -fno-math-errno -fno-plt)
  endif()
  if(NOT MSVC AND NOT SUREFOOT_SANITIZE)
    # The loops that matter are vectorised by hand, so -O3 would only cost compile time.
    target_compile_options(${name} PRIVATE -O2)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC raises these falsely inside the vectorised code of Eigen.
    target_compile_options(${name} PRIVATE -Wno-maybe-uninitialized -Wno-array-bounds)
  endif()
  if(SUREFOOT_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${sanitizers} -Og -g1 -UNDEBUG)
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION surefoot/_native)
endfunction()

set(avx2 OFF)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64"
   AND NOT SUREFOOT_SANITIZE)
  if(CMAKE_CROSSCOMPILING)
    set(SUREFOOT_PORTABLE ON)
  endif()
  if(SUREFOOT_PORTABLE)
    set(avx2 ON)
  else()
    include(CheckCXXSourceRuns)
    set(CMAKE_REQUIRED_INCLUDES "${CMAKE_SOURCE_DIR}/cpp")
    check_cxx_source_runs(
      "#include \"processor/processor.hpp\"\nint main() { return !surefoot::runs_avx2(); }" RUNS_AVX2)
    set(avx2 ${RUNS_AVX2})
  endif()
endif()

if(SUREFOOT_PORTABLE OR NOT avx2)
  add_core(_baseline)
endif()
if(avx2)
  if(MSVC)
    add_core(_avx2 /arch:AVX2)
  else()
    add_core(_avx2 -mavx2 -mfma)
  endif()
  # Loading the AVX2 build may already run its instructions, so a plain module asks first.
  Python_add_library(_processor MODULE WITH_SOABI cpp/processor/module.cpp)
  target_include_directories(_processor PRIVATE cpp)
  install(TARGETS _processor LIBRARY DESTINATION surefoot/_native)
endif()

# The scalar arithmetic of a tick is typed Python, which Cython turns into C.
if(SUREFOOT_COMPILE_PYTHON)
  enable_language(C)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/compiled_modules.txt)
  file(STRINGS cmake/compiled_modules.txt modules)
  list(TRANSFORM modules REPLACE "^src/(.*)py$" "${CMAKE_BINARY_DIR}/python/\\1c" OUTPUT_VARIABLE generated)
  add_custom_command(
    OUTPUT python/stamp BYPRODUCTS ${generated}
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_SOURCE_DIR}/cmake/to_c.py" python
    COMMAND "${CMAKE_COMMAND}" -E touch python/stamp
    DEPENDS ${modules} cmake/to_c.py cmake/c_math.pxd)
  add_custom_target(python_to_c DEPENDS python/stamp)
  foreach(module source IN ZIP_LISTS modules generated)
    string(MAKE_C_IDENTIFIER ${module} target)
    string(REGEX MATCH "^src/(.*)/(.*)\\.py$" _ ${module})
    Python_add_library(${target} MODULE WITH_SOABI ${source})
    add_dependencies(${target} python_to_c)
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${CMAKE_MATCH_2} LIBRARY_OUTPUT_DIRECTORY modules/${CMAKE_MATCH_1})
    target_compile_definitions(${target} PRIVATE CYTHON_CCOMPLEX=0)
    if(NOT MSVC)
      # More optimisation doubles the time to compile, and gains nothing that can be measured.
      target_compile_options(${target} PRIVATE -O1 -ffp-contract=off -fno-math-errno -fno-plt)
    endif()
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_MATCH_1})
  endforeach()
endif()
