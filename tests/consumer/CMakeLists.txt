cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(undula REQUIRED)
foreach(name sloshing planck harmonics)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE undula::undula)
endforeach()
