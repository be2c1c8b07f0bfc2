# The example, unchanged, as firmware. Configure it with `--toolchain toolchain.cmake`.
cmake_minimum_required(VERSION 3.21)
project(PipitBoard C)

add_subdirectory(.. pipit)

file(GLOB sources CONFIGURE_DEPENDS ../example/*.c)
add_executable(example ${sources})
target_link_libraries(example PRIVATE Pipit::pipit)
