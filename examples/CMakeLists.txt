# A project of its own, which needs only an installed libterrane:  cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(TerraneExamples LANGUAGES C CXX)

find_package(Terrane 1 REQUIRED)

add_executable(road_bot road_bot.c)
target_link_libraries(road_bot PRIVATE Terrane::terrane m)

add_executable(own_mesh own_mesh.cpp)
target_compile_features(own_mesh PRIVATE cxx_std_11)
target_link_libraries(own_mesh PRIVATE Terrane::terrane)
