# undula_embed(TARGET FUNCTION FOLDER FILE...) defines undula::embedded::FUNCTION(), which returns the files.
function(undula_embed target function folder)
    set(entries "")
    foreach(name IN LISTS ARGN)
        file(READ ${folder}/${name} text)
        string(APPEND entries "        {\"${name}\", R\"embedded(${text})embedded\"},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    endforeach()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "core/embedded.hpp"

std::span<const undula::embedded::File> undula::embedded::@function@() {
    static constexpr File files[] = {
@entries@    };
    return files;
}
]])
    target_sources(${target} PRIVATE ${source})
endfunction()
