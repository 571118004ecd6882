#include "cli/program.hpp"

int main(int argc, char** argv) {
    return undula::cli::program({argv + 1, argv + argc});
}
