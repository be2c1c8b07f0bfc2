# A game's project. It takes Pipit from its sources if FROM_SOURCE is set, and else as installed.
cmake_minimum_required(VERSION 3.21)
project(Game C)

if(FROM_SOURCE)
    add_subdirectory(../.. pipit)
else()
    find_package(Pipit 0.1 REQUIRED)
endif()

add_executable(float ../float.c ../../example/engine.c ../../example/game.c)
target_include_directories(float PRIVATE ../../example)
target_link_libraries(float PRIVATE Pipit::pipit)
