cmake_minimum_required(VERSION 3.20...4.0)
project(yuvkit LANGUAGES C)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)
find_package(Threads REQUIRED)

# Each vector tier compiles to nothing on other processors, and needs no flag on its own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/yuvkit/core/*.c)
python_add_library(_core MODULE USE_SABI 3.11 WITH_SOABI ${sources})
set_target_properties(_core PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_link_libraries(_core PRIVATE Threads::Threads)
if(MSVC)
  target_compile_options(_core PRIVATE /W3)
else()
  # No fused multiply-add, so that every tier gives the same bits.
  target_compile_options(_core PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno)
endif()
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # GCC does not align the stack for 32-byte vectors on Windows.
  target_compile_options(_core PRIVATE -Wa,-muse-unaligned-vector-move)
endif()

install(TARGETS _core LIBRARY DESTINATION yuvkit/core)

# Both rest on POSIX signals. On Windows, Rust aborts in a way that no handler sees, and there is no Xlib.
if(NOT WIN32)
  foreach(name guard mapping)
    python_add_library(_${name} MODULE USE_SABI 3.11 WITH_SOABI src/yuvkit/${name}.c)
    set_target_properties(_${name} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
    target_compile_options(_${name} PRIVATE -Wall -Wextra)
    install(TARGETS _${name} LIBRARY DESTINATION yuvkit)
  endforeach()
endif()
