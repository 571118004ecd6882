cmake_minimum_required(VERSION 3.25)
project(sloshing LANGUAGES CXX)

find_package(undula REQUIRED)
add_executable(sloshing sloshing.cpp)
target_link_libraries(sloshing PRIVATE undula::undula)
